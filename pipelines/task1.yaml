# Task 1: find the cases that a case cites. docs/task1.md maps the paper to these nodes.
# "Ours" marks a choice that the paper does not make.
params:
  data: ../examples/task1
  train_cases: $data/train/cases
  train_labels: $data/train/labels.json
  test_cases: $data/test/cases
  test_queries: $data/test/queries.json
  test_labels: $data/test/labels.json
  tag: offline
  depth: 200

splits:
  train: {cases: $train_cases, queries: $train_labels, labels: $train_labels}
  test:  {cases: $test_cases,  queries: $test_queries, labels: $test_labels}

nodes:
  # Stage 1: clean the texts and filter the candidates.
  raw:         {use: load.docs, dir: $split.cases}
  cases:       {use: text.drop_french, docs: raw}
  labels:      {use: load.labels, file: $split.labels, docs: raw}
  queries:     {use: load.queries, file: $split.queries, docs: cases}
  # --limit and --folds cut `queries`; the filter must still see every query.
  all_queries: {use: load.queries, file: $split.queries, docs: cases}
  candidates:  {use: filter.without, docs: cases, queries: all_queries}
  others:      {use: filter.all, queries: queries, docs: candidates}
  pool:        {use: filter.year, pool: others, queries: queries, docs: candidates}
  # With --folds, `--set pool.pool=fold_pool` gives each fold a pool as small as a test pool.
  fold_pool:   {use: filter.fold_pool, pool: others, labels: labels, size: 1450}

  # Stage 2: a shortlist. Ours: LSA stands in for the embedding models, beside BM25.
  windows:        {use: text.windows, docs: queries, before: 60, after: 120}
  chunks:         {use: text.chunks, docs: candidates, words: 256}
  query_chunks:   {use: text.chunks, docs: queries, words: 256}
  lsa:            {use: embed.fit_lsa, docs: chunks}
  doc_vectors:    {use: embed.lsa, model: lsa, docs: chunks}
  query_vectors:  {use: embed.lsa, model: lsa, docs: query_chunks}
  window_vectors: {use: embed.lsa, model: lsa, docs: windows}
  dense:          {use: retrieve.maxsim, queries: query_vectors, docs: doc_vectors, pool: pool, k: $depth}
  by_windows:
    {use: retrieve.bm25, queries: windows, docs: candidates, pool: pool, k: $depth,
     ngrams: [2], stem: true, stop: true, repeats: once, score: z}
  by_case:
    {use: retrieve.bm25, queries: queries, docs: candidates, pool: pool, k: $depth,
     ngrams: [2], stem: true, stop: true, repeats: sqrt, score: z}
  shortlist: {use: fuse.rrf, rankings: [by_windows, by_case, dense], weights: [2, 1, 1], depth: $depth}

  # Stage 3: rerank by pair features. Ours: the features' definitions, and windows as propositions.
  corpus:       {use: features.fit_corpus, docs: candidates}
  propositions: {use: features.propositions, ranking: shortlist, propositions: windows, corpus: corpus}
  quotations:   {use: features.quotations, ranking: shortlist, queries: queries, corpus: corpus}
  overlap:      {use: features.overlap, ranking: shortlist, queries: queries, corpus: corpus}
  legal:        {use: features.legal, ranking: shortlist, queries: queries, docs: candidates}
  cosines:      {use: features.vectors, ranking: shortlist, queries: window_vectors, docs: doc_vectors, name: window}
  lexical:      {use: features.rankings, ranking: shortlist, rankings: [by_windows, by_case], names: [windows, case], group: lexical}
  semantic:     {use: features.rankings, ranking: shortlist, rankings: [dense], names: [maxsim], group: semantic}
  features:     {use: features.join, tables: [propositions, quotations, overlap, legal, cosines, lexical, semantic]}
  mlp:          {use: learn.fit_mlp, features: features@train, labels: labels@train}
  trees:        {use: learn.fit_trees, features: features@train, labels: labels@train}
  reranked:     {use: learn.score, model: mlp, features: features}

  # Stage 4: how many cases to return. Ours: the predictor also sees markers and score gaps.
  query_features: {use: features.queries, queries: queries, ranking: by_windows}
  counter:        {use: learn.fit_counts, features: query_features@train, labels: labels@train}
  counts:         {use: learn.counts, model: counter, features: query_features}
  answer:         {use: cutoff.adaptive, ranking: reranked, counts: counts}

  submission:     {use: write.task1, selected: answer, tag: $tag}
  ranking:        {use: write.trec, ranking: reranked, tag: $tag}
  scores:         {use: eval.selection, selected: answer, labels: labels, queries: queries}
  ranking_scores: {use: eval.ranking, ranking: reranked, labels: labels, queries: queries}
  query_filter:   {use: eval.pool, pool: others, labels: labels, queries: queries, prefix: query_filter_}
  year_filter:    {use: eval.pool, pool: pool, before: others, labels: labels, queries: queries, prefix: year_filter_}

output: [submission, ranking]
report: [scores, ranking_scores, query_filter, year_filter]
metric: f1
default: {run: offline, split: test}

runs:
  offline: {}
