# COLIEE Task 2: which paragraphs of an earlier case entail a decision?
# docs/task2.md maps the paper to these nodes. "Ours" marks what the paper leaves open.

params:
  data: ../examples/task2
  train_cases: $data/train/cases
  train_labels: $data/train/labels.json
  test_cases: $data/test/cases
  test_labels: $data/test/labels.json
  tag: demo1
  depth: 35          # paragraphs that BM25 passes on; ours, from the team's 2025 system
  verified: 5        # paragraphs that each LLM judges; ours
  clip: 0            # characters of a paragraph that an LLM sees; 0 is all
  fallback: fail     # for a reply that stays unreadable: fail, Y or N
  method: cut        # the node that is submitted

splits:
  train: {cases: $train_cases, labels: $train_labels}
  test:  {cases: $test_cases, labels: $test_labels}

nodes:
  paragraphs: {use: load.paragraphs, dir: $split.cases}
  queries:    {use: load.fragments, dir: $split.cases, docs: paragraphs}
  labels:     {use: load.paragraph_labels, file: $split.labels, docs: paragraphs}
  own:        {use: retrieve.own, queries: queries, docs: paragraphs}
  bm25:       {use: rerank.bm25, ranking: own, queries: queries, docs: paragraphs}

  # The paper: BM25, MonoT5, a verdict from each LLM, and their consensus.
  shortlist:  {use: cutoff.top, ranking: bm25, k: $depth}
  reranked:   {use: rerank.model, ranking: shortlist, queries: queries, docs: paragraphs, model: rerank_pairs}
  finalists:  {use: cutoff.top, ranking: reranked, k: $verified}
  prompts:    # the wording is ours
    {use: llm.prompt, each: pair, ranking: finalists, queries: queries, docs: paragraphs, clip: $clip,
     template: prompts/en/task2.txt, japanese: prompts/ja/task2.txt}
  replies_a:  {use: llm.ask, prompts: prompts, model: verify_a}
  replies_b:  {use: llm.ask, prompts: prompts, model: verify_b}
  by_a:       {use: llm.read, replies: replies_a, fallback: $fallback}
  by_b:       {use: llm.read, replies: replies_b, fallback: $fallback}
  verdicts:   {use: llm.vote, answers: [by_a, by_b], rule: all}
  # Ours: a valid submission covers every case, so one that loses all its finalists returns the best.
  accepted:   {use: llm.accepted, ranking: finalists, answers: verdicts, least: 1}

  # Offline, all ours: features, a linear ranker, and a cutoff that follows its scores.
  letters:    {use: rerank.bm25, ranking: own, queries: queries, docs: paragraphs, chars: true, ngrams: [4], repeats: once}
  stems:      {use: rerank.bm25, ranking: own, queries: queries, docs: paragraphs, stem: true, stop: true, b: 0.3, repeats: once}
  casebook:   {use: learn.fit_precedents, queries: queries@train, docs: paragraphs@train, labels: labels@train}
  precedents: {use: learn.precedents, model: casebook, ranking: own, queries: queries, docs: paragraphs}
  lexical:    {use: features.rankings, ranking: own, rankings: [bm25, stems, letters], names: [words, stems, letters], group: lexical}
  alike:      {use: features.rankings, ranking: own, rankings: [precedents], names: [precedents], group: precedent}
  reading:    {use: features.paragraphs, ranking: own, queries: queries, docs: paragraphs}
  features:   {use: features.join, tables: [lexical, reading, alike]}
  ranker:     {use: learn.fit_mlp, features: features@train, labels: labels@train, hidden: [], rate: 0.01}
  learned:    {use: learn.score, model: ranker, features: features}
  cut:        {use: cutoff.threshold, ranking: learned, ratio: 0.5, least: 1, most: 5}

  submission: {use: write.task1, task: 2, selected: $method, tag: $tag}
  description:
    {use: write.system, task: 2, tag: $tag, explanation: "Lexical and precedent features, a learned ranker, and a cutoff relative to the best score."}
  scores:     {use: eval.selection, selected: $method, labels: labels, queries: queries}
  unread:     {use: eval.fallbacks}

output: [submission, description]
report: [scores, unread]
metric: f1
default: {run: offline, split: test}

runs:
  offline: {}
  run1:
    method: accepted
    verdicts.answers: [by_a]
    unread.answers: [verdicts]
    description.explanation: &one_llm "BM25, a cross-encoder, and an LLM's verdict on each of the best paragraphs."
  run2:
    method: accepted
    verdicts.answers: [by_b]
    unread.answers: [verdicts]
    description.explanation: *one_llm
  run3:
    method: accepted
    unread.answers: [verdicts]
    description.explanation: "BM25, a cross-encoder, and the paragraphs that two LLMs both accept."

grids:
  ablation:
    base: offline
    each:
      no_lexical:    {features.tables: [reading, alike]}
      no_coverage:   {features.drop: [coverage]}
      no_neighbours: {features.drop: [neighbours]}
      no_layout:     {features.drop: [layout]}
      no_precedents: {features.tables: [lexical, reading]}
      trees:         {ranker: {use: learn.fit_trees, features: features@train, labels: labels@train}}
      top_1:         {cut: {use: cutoff.top, ranking: learned, k: 1}}
      top_2:         {cut: {use: cutoff.top, ranking: learned, k: 2}}
      bm25_top_2:    {cut: {use: cutoff.top, ranking: bm25, k: 2}}
  review:
    base: run3
    each:
      no_bm25: {reranked.ranking: own}
      any:     {verdicts.rule: any}
      no_llm:  {accepted: {use: cutoff.top, ranking: finalists, k: 3}}
