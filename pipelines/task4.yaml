# COLIEE Task 4: do the given articles entail a statement?
# docs/task4.md maps the paper to these nodes. "Ours" marks what the paper leaves open.

params:
  data: ../examples/task4
  train: $data/train
  test_questions: $data/test/task4.xml
  test_labels: $data/test/labels.xml
  language: auto     # en or jp, for a training folder that holds both
  year: ""           # the past year to score; see the runs H30, R01 and R02
  related: question  # what ties questions into one fold: the exam question, or also shared articles
  tag: demo1
  shots: 12          # 6 Yes and 6 No
  clip: 0            # characters of an article or an example that an LLM sees; 0 is all
  fallback: fail     # for a reply that stays unreadable: fail, Y or N
  method: floor      # the node that is submitted: floor, few_shot, cot or routed
  # The prompts' wording and the keywords are ours.
  few_shot_en: prompts/en/task4_few_shot.txt
  few_shot_ja: prompts/ja/task4_few_shot.txt
  cot_en: prompts/en/task4_cot.txt
  cot_ja: prompts/ja/task4_cot.txt

splits:
  train: {questions: $train, labels: $train, year: "", earlier: false}
  test:  {questions: $test_questions, labels: $test_labels, year: $year, earlier: true}

nodes:
  queries:  {use: load.questions, file: $split.questions, language: $language, year: $split.year, related: $related}
  articles: {use: load.given_articles, file: $split.questions, language: $language, year: $split.year}
  gold:     {use: load.gold_answers, file: $split.labels, language: $language, year: $split.year}
  # The training answers that may be used: for a past year, those of earlier years.
  known:    {use: filter.earlier, answers: gold@train, examples: queries@train, queries: queries, enabled: $split.earlier}

  # Run 1: the balanced few-shot solver on every question.
  vectors:    {use: embed.model, docs: queries, model: embed_examples, side: query}
  neighbours: {use: retrieve.maxsim, queries: vectors, docs: vectors@train, k: 5000}
  examples:
    {use: llm.examples, ranking: neighbours, queries: queries, k: $shots, balance: true, earlier: $split.earlier,
     examples: queries@train, context: articles@train, answers: known}
  few_shot_prompts:
    {use: llm.prompt, queries: queries, context: articles, examples: examples, template: $few_shot_en, japanese: $few_shot_ja, clip: $clip}
  few_shot_replies: {use: llm.ask, prompts: few_shot_prompts, model: solver}
  few_shot:         {use: llm.read, replies: few_shot_replies, fallback: $fallback}

  # Run 2: the zero-shot chain-of-thought solver on every question.
  cot_prompts: {use: llm.prompt, queries: queries, context: articles, template: $cot_en, japanese: $cot_ja, clip: $clip}
  cot_replies: {use: llm.ask, prompts: cot_prompts, model: solver}
  cot:         {use: llm.read, replies: cot_replies, fallback: $fallback}

  # Run 3, step 1: rules flag the hard questions, and an LLM looks at the rest.
  flagged:   {use: llm.rules, queries: queries, context: articles, many: 2, keywords: [prompts/en/hard_keywords.txt, prompts/ja/hard_keywords.txt]}
  unflagged: {use: llm.route, queries: queries, by: flagged, take: N}
  router_prompts:
    {use: llm.prompt, queries: unflagged, context: articles, clip: $clip,
     template: prompts/en/task4_router.txt, japanese: prompts/ja/task4_router.txt}
  router_replies: {use: llm.ask, prompts: router_prompts, model: router}
  looks_hard:     {use: llm.read, replies: router_replies, fallback: $fallback}
  is_hard:        {use: llm.choose, if: flagged, else: looks_hard}

  # Run 3, step 2: each solver gets its own questions. A call made for run 1 or run 2 is not made again.
  easy: {use: llm.route, queries: queries, by: is_hard, take: N}
  easy_prompts:
    {use: llm.prompt, queries: easy, context: articles, examples: examples, template: $few_shot_en, japanese: $few_shot_ja, clip: $clip}
  easy_replies: {use: llm.ask, prompts: easy_prompts, model: solver}
  easy_answers: {use: llm.read, replies: easy_replies, fallback: $fallback}
  hard:         {use: llm.route, queries: queries, by: is_hard, take: Y}
  hard_prompts: {use: llm.prompt, queries: hard, context: articles, template: $cot_en, japanese: $cot_ja, clip: $clip}
  hard_replies: {use: llm.ask, prompts: hard_prompts, model: solver}
  hard_answers: {use: llm.read, replies: hard_replies, fallback: $fallback}
  routed:       {use: llm.choose, if: is_hard, then: hard_answers, else: easy_answers, routes: [hard, easy]}

  # Offline, all ours: a small classifier over surface features, as a floor.
  features:   {use: features.entailment, queries: queries, context: articles}
  columns:    {use: features.join, tables: [features]}
  classifier: {use: learn.fit_answers, features: columns@train, answers: known}
  floor:      {use: learn.answers, model: classifier, features: columns}

  submission: {use: write.answers, task: 4, answers: $method, queries: queries, year: $year, tag: $tag}
  description:
    {use: write.system, task: 4, tag: $tag, explanation: "A logistic regression over surface features of the statement and its articles."}
  scores:     {use: eval.answers, answers: $method, labels: gold, queries: queries}
  by_route:   {use: eval.routes, answers: $method, labels: gold, routes: [easy, hard]}
  unread:     {use: eval.fallbacks, answers: [$method]}

output: [submission, description]
report: [scores, by_route, unread]
metric: accuracy
default: {run: offline, split: test}

runs:
  offline: {}
  run1: {method: few_shot, description.explanation: "An LLM with a balanced set of the nearest training questions as examples."}
  run2: {method: cot, description.explanation: "An LLM with a zero-shot chain-of-thought prompt."}
  run3: {method: routed, description.explanation: "Rules and an LLM send easy questions to a few-shot prompt, and hard ones to a chain-of-thought prompt."}
  # Past years, each answered from earlier years only: --run H30,R01,R02 --set method=routed
  H30: {year: H30, test_questions: $train, test_labels: $train, description.explanation: &past "A past year, answered from earlier years only."}
  R01: {year: R01, test_questions: $train, test_labels: $train, description.explanation: *past}
  R02: {year: R02, test_questions: $train, test_labels: $train, description.explanation: *past}

grids:
  ablation:
    base: offline
    each:
      no_overlap: {columns.drop: [overlap]}
      no_wording: {columns.drop: [wording]}
      no_words:   {columns.drop: [words]}
  review:
    base: run3
    each:
      router_is_solver: {router_replies.model: solver}
      rules_only:       {is_hard: {use: llm.choose, if: flagged}}
      # With the base, these two give each solver's accuracy on each route.
      few_shot_on_hard: {routed.then: few_shot}
      cot_on_easy:      {routed.else: cot}
