# COLIEE Task 3: which articles of the code settle a statement, and is it correct?
# docs/task3.md maps the paper to these nodes. "Ours" marks what the paper leaves open.

params:
  data: ../examples/task3
  code_file: $data/civil.xml
  train: $data/train
  test_questions: $data/test/task3.xml
  test_labels: $data/test/labels.xml
  test_answers: $test_labels  # or an answer key
  language: auto     # en or jp, for a training folder that holds both
  year: ""           # a past year to score from the years before it; point test_questions and test_labels at $train
  unknown: error     # for a gold article that the code lacks: error or keep
  tag: demo1
  depth: 20          # articles that the reasoner sees
  head_examples: 32  # training questions on which attention heads are detected
  shots: 3           # ours: the paper does not say how many
  clip: 0            # characters of an article or an example that an LLM sees; 0 is all
  fallback: fail     # for a reply that stays unreadable: fail, Y or N
  reasoner: reason_b
  expect: answer     # both also asks again when a reply names no usable articles

  # These name nodes, and are what a run changes.
  context: dense_top  # what the reasoner sees
  ranked: by_learner  # what MAP and the top-100 file rank
  selected: needed    # the articles that are submitted
  method: floor       # the answers that are submitted
  lists: listed_1     # the reasoner's own choice of articles, behind `refined`

splits:
  train: {questions: $train, labels: $train, answers: $train, year: "", before: $year}
  test:  {questions: $test_questions, labels: $test_labels, answers: $test_answers, year: $year, before: ""}

nodes:
  code:    {use: load.civil_code, file: $code_file}
  queries: {use: load.questions, file: $split.questions, language: $language, year: $split.year, before: $split.before}
  # Only training questions come with their articles, so this is always used as solutions@train.
  solutions:
    {use: load.given_articles, file: $split.questions, code: code, language: $language, year: $split.year, before: $split.before}
  labels:
    {use: load.gold_articles, file: $split.labels, code: code, unknown: $unknown, language: $language, year: $split.year, before: $split.before}
  gold: {use: load.gold_answers, file: $split.answers, language: $language, year: $split.year, before: $split.before}

  # Dense retrieval by cosine. Run 1 reorders the top 20 by attention.
  query_vectors: {use: embed.model, docs: queries, model: embed_statutes, side: query}
  code_vectors:  {use: embed.model, docs: code, model: embed_statutes, side: document}
  dense:         {use: retrieve.maxsim, queries: query_vectors, docs: code_vectors, k: 100}
  dense_top:     {use: cutoff.top, ranking: dense, k: $depth}
  heads:  # the published ones where the model has them, else detected on training questions
    {use: learn.fit_heads, ranking: dense_top@train, queries: queries@train, docs: code, labels: labels@train,
     model: attention, depth: $depth, prefer_published: true, examples: $head_examples}
  by_attention: {use: rerank.qrhead, ranking: dense_top, queries: queries, docs: code, model: attention, depth: $depth, heads: heads}

  # Few-shot prompts from the most similar training triplets. Their wording is ours.
  neighbours: {use: retrieve.maxsim, queries: query_vectors, docs: query_vectors@train, k: 200}
  examples:
    {use: llm.examples, ranking: neighbours, queries: queries, k: $shots,
     examples: queries@train, context: solutions@train, answers: gold@train}
  prompts_1:
    {use: llm.prompt, queries: queries, ranking: $context, docs: code, examples: examples, clip: $clip,
     template: prompts/en/task3_1.txt, japanese: prompts/ja/task3_1.txt}
  prompts_2:
    {use: llm.prompt, queries: queries, ranking: $context, docs: code, examples: examples, clip: $clip,
     template: prompts/en/task3_2.txt, japanese: prompts/ja/task3_2.txt}
  prompts_3:
    {use: llm.prompt, queries: queries, ranking: $context, docs: code, examples: examples, clip: $clip,
     template: prompts/en/task3_3.txt, japanese: prompts/ja/task3_3.txt}
  replies_1: {use: llm.ask, prompts: prompts_1, model: $reasoner, expect: $expect}
  replies_2: {use: llm.ask, prompts: prompts_2, model: $reasoner, expect: $expect}
  replies_3: {use: llm.ask, prompts: prompts_3, model: $reasoner, expect: $expect}
  prompt_1:  {use: llm.read, replies: replies_1, fallback: $fallback}
  prompt_2:  {use: llm.read, replies: replies_2, fallback: $fallback}
  prompt_3:  {use: llm.read, replies: replies_3, fallback: $fallback}
  majority:  {use: llm.vote, answers: [prompt_1, prompt_2, prompt_3], rule: majority}

  # The reasoner's own articles, from the same replies. A list that names an
  # article which it was not shown leaves the retrieved set as it is.
  listed_1:    {use: llm.read_docs, replies: replies_1, fallback: all}
  listed_2:    {use: llm.read_docs, replies: replies_2, fallback: all}
  listed_3:    {use: llm.read_docs, replies: replies_3, fallback: all}
  most_listed: {use: llm.vote, answers: [listed_1, listed_2, listed_3], rule: majority}
  refined:     {use: llm.accepted, ranking: $context, answers: $lists, least: 1}

  # From here on, all is ours. BM25 reads Japanese as character bigrams, and English as stems.
  bm25:      {use: retrieve.bm25, queries: queries, docs: code, k: 100, stem: true, stop: true, repeats: once}
  linked:    {use: retrieve.references, ranking: bm25, docs: code, from: 3}
  shortlist: {use: cutoff.top, ranking: linked, k: 100}
  phrases:   {use: rerank.bm25, ranking: shortlist, queries: queries, docs: code, ngrams: [2], stem: true, stop: true, repeats: once}

  # A learned selection of only the needed articles.
  by_rank:    {use: features.rankings, ranking: shortlist, rankings: [bm25, phrases], names: [bm25, phrases], group: lexical}
  by_content: {use: features.articles, ranking: shortlist, queries: queries, docs: code}
  features:   {use: features.join, tables: [by_rank, by_content]}
  # A logistic model with no anchor, because the cutoff needs probabilities and not only an order.
  selector:   {use: learn.fit_mlp, features: features@train, labels: labels@train, hidden: [], anchor: false, rate: 0.01}
  by_learner: {use: learn.score, model: selector, features: features}
  # Beside a sure first article, a second raises the expected F2 from a probability of about a quarter.
  needed: {use: cutoff.threshold, ranking: by_learner, score: 0.25, least: 1, most: 4}

  # Or a selection by an LLM, as a step of its own before the reasoner.
  offered: {use: cutoff.top, ranking: by_learner, k: $depth}
  select_prompts:
    {use: llm.prompt, queries: queries, ranking: offered, docs: code, clip: $clip,
     template: prompts/en/task3_select.txt, japanese: prompts/ja/task3_select.txt}
  select_replies: {use: llm.ask, prompts: select_prompts, model: $reasoner, expect: docs}
  select_lists:   {use: llm.read_docs, replies: select_replies}
  chosen:         {use: llm.accepted, ranking: offered, answers: select_lists, least: 1}

  # Yes or No without a model: a small classifier over surface features, as a floor.
  solved_cues: {use: features.entailment, queries: queries, context: solutions}
  classifier:  {use: learn.fit_answers, features: solved_cues@train, answers: gold@train}
  cues:        {use: features.entailment, queries: queries, ranking: $selected, docs: code}
  floor:       {use: learn.answers, model: classifier, features: cues}

  submission: {use: write.articles, ranking: $selected, year: $year, tag: $tag}
  ranking:    {use: write.articles, ranking: $ranked, year: $year, tag: $tag, name: task3-L}
  answers:    {use: write.answers, task: 3, answers: $method, queries: queries, year: $year, tag: $tag}
  description:
    {use: write.system, task: 3, tag: $tag,
     explanation: "BM25 and cross-references between articles, a learned selection, and a logistic Yes/No classifier."}

  answer_scores:  {use: eval.answers, answers: $method, labels: gold, selected: $selected, articles: labels, queries: queries}
  article_scores: {use: eval.selection, selected: $selected, labels: labels, queries: queries, average: macro}
  rank_scores:    {use: eval.ranking, ranking: $ranked, labels: labels, queries: queries, metrics: [map, rprec, recall@5, recall@10, recall@20]}
  unread:         {use: eval.fallbacks, answers: [$method]}

output: [submission, answers, ranking, description]
report: [answer_scores, article_scores, rank_scores, unread]
metric: accuracy
default: {run: offline, split: test}

runs:
  offline: {}
  run1:
    {context: by_attention, ranked: $context, selected: $context, reasoner: reason_a, method: prompt_1,
     description.explanation: "Dense retrieval, QRHead reranking of the top articles, and a few-shot prompt."}
  run2:
    {ranked: $context, selected: $context, method: prompt_1,
     description.explanation: "Dense retrieval and a few-shot prompt."}
  run3:
    {ranked: $context, selected: $context, method: majority, lists: most_listed,
     description.explanation: "Dense retrieval and a majority vote of three few-shot prompts."}
  # Run 2, submitting the articles that the reasoner says it needed.
  refine:
    {ranked: $context, selected: refined, method: prompt_1, expect: both, unread.answers: [$method, $lists],
     description.explanation: "Dense retrieval and a few-shot prompt that also chooses the articles."}
  # Ours: the two phases that the paper proposes as future work.
  select:
    {context: chosen, selected: chosen, method: prompt_1,
     description.explanation: "BM25, cross-references and a learned ranker; an LLM selects the articles, then answers from them."}

grids:
  ablation:
    base: offline
    metric: f2
    each:
      no_references: {shortlist.ranking: bm25}
      no_lexical:    {features.drop: [lexical]}
      no_rank:       {features.drop: [rank]}
      no_cover:      {features.drop: [cover]}
      no_novelty:    {features.drop: [novelty]}
      no_links:      {features.drop: [links]}
      trees:         {selector: {use: learn.fit_trees, features: features@train, labels: labels@train, anchor: false}}
      fixed_cutoff:  {needed: {use: cutoff.top, ranking: by_learner, k: 2}}
      bm25_top_2:    {ranked: bm25, needed: {use: cutoff.top, ranking: bm25, k: 2}}
      no_selection:  {selected: offered}
  # Run 1 changes the reranker and the LLM at once. This crosses the two, with the prompt fixed.
  review:
    base: run2
    cross: {context: [dense_top, by_attention], reasoner: [reason_b, reason_a]}
