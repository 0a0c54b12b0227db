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
  # What the generative rerankers read. For a model with a short window, set these to windows and passages.
  rerank_queries: queries
  rerank_docs: candidates

splits:
  train: {cases: $train_cases, queries: $train_labels, labels: $train_labels}
  test:  {cases: $test_cases,  queries: $test_queries, labels: $test_labels}

nodes:
  # Stage 1: clean the texts and filter the candidates.
  raw:         {use: load.docs, dir: $split.cases}
  labels:      {use: load.labels, file: $split.labels, docs: raw}
  # --limit and --folds cut `queries`, so the filter reads the whole list from here.
  all_queries: {use: load.queries, file: $split.queries, docs: raw}
  queries:     {use: text.drop_french, docs: all_queries}
  cases:       {use: filter.without, docs: raw, queries: all_queries}
  candidates:  {use: text.drop_french, docs: cases}
  others:      {use: filter.all, queries: queries, docs: candidates}
  # Ours: only dates that are written out count, so that a docket number cannot rule a case out.
  dates:       {use: text.dates, docs: candidates}
  query_dates: {use: text.dates, docs: queries, late: true}
  pool:        {use: filter.year, pool: others, queries: query_dates, docs: dates}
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
  shortlist:
    {use: fuse.sum, rankings: [by_windows, by_case, dense], weights: [1, 0.3, 0.3], normalise: zscore, depth: $depth}

  # Stage 3: rerank by pair features. Ours: the features' definitions, and windows as propositions.
  corpus:       {use: features.fit_corpus, docs: candidates}
  propositions: {use: features.propositions, ranking: shortlist, propositions: windows, corpus: corpus}
  quotations:   {use: features.quotations, ranking: shortlist, queries: queries, corpus: corpus, dates: dates}
  overlap:      {use: features.overlap, ranking: shortlist, queries: queries, corpus: corpus}
  legal:        {use: features.legal, ranking: shortlist, queries: queries, docs: candidates, dates: dates}
  cosines:      {use: features.vectors, ranking: shortlist, queries: window_vectors, docs: doc_vectors, name: window}
  lexical:      {use: features.rankings, ranking: shortlist, rankings: [by_windows, by_case], names: [windows, case], group: lexical}
  semantic:     {use: features.rankings, ranking: shortlist, rankings: [dense], names: [maxsim], group: semantic}
  features:
    {use: features.join, tables: [propositions, quotations, overlap, legal, cosines, lexical, semantic], centre: 50}
  # Ours: no hidden layer, which is better on 80 training queries; with many more, try [64]. Many features
  # are about as good as the best, so an anchor on that one only holds the learner back.
  mlp:
    {use: learn.fit_mlp, features: features@train, labels: labels@train,
     hidden: [], batch: 1024, rate: 0.01, decay: 3, folds: 10, anchor: false}
  trees:        {use: learn.fit_trees, features: features@train, labels: labels@train, anchor: false}
  reranked:     {use: learn.score, model: mlp, features: features}

  # Stage 4: how many cases to return. Ours: the predictor also sees markers and score gaps.
  query_features: {use: features.queries, queries: queries, ranking: by_windows}
  counter:        {use: learn.fit_counts, features: query_features@train, labels: labels@train}
  counts:         {use: learn.counts, model: counter, features: query_features}
  # Ours: the count is weighed with each case's score. The paper returns just that many (cutoff.adaptive).
  odds:           {use: cutoff.fit_odds, ranking: reranked@train, counts: counts@train, labels: labels@train}
  answer:         {use: cutoff.odds, model: odds, ranking: reranked, counts: counts}

  submission:     {use: write.task1, selected: answer, tag: $tag}
  ranking:        {use: write.trec, ranking: reranked, tag: $tag}
  scores:         {use: eval.selection, selected: answer, labels: labels, queries: queries}
  ranking_scores: {use: eval.ranking, ranking: reranked, labels: labels, queries: queries}
  query_filter:   {use: eval.pool, pool: others, labels: labels, queries: queries, prefix: query_filter_}
  year_filter:    {use: eval.pool, pool: pool, before: others, labels: labels, queries: queries, prefix: year_filter_}

  # The paper's stage 2, for run1 to run3. Ours: the size of a chunk, and that each embedder
  # rescores the fused shortlist, so that sim in eq. 4 is the mean of two cosines.
  passages:       {use: text.chunks, docs: candidates, words: 256}
  query_passages: {use: text.chunks, docs: queries, words: 256}
  docs_a:         {use: embed.model, docs: passages, model: embed_a}
  docs_b:         {use: embed.model, docs: passages, model: embed_b}
  queries_a:      {use: embed.model, docs: query_passages, model: embed_a, side: query}
  queries_b:      {use: embed.model, docs: query_passages, model: embed_b, side: query}
  dense_a:        {use: retrieve.maxsim, queries: queries_a, docs: docs_a, pool: pool, k: $depth}
  dense_b:        {use: retrieve.maxsim, queries: queries_b, docs: docs_b, pool: pool, k: $depth}
  sim_a:          {use: retrieve.maxsim, queries: queries_a, docs: docs_a, pool: shortlist, k: $depth, normalise: mean}
  sim_b:          {use: retrieve.maxsim, queries: queries_b, docs: docs_b, pool: shortlist, k: $depth, normalise: mean}
  sim:            {use: fuse.sum, rankings: [sim_a, sim_b], weights: [0.5, 0.5]}

  # The paper's stage 3, approach 1: two fine-tuned rerankers, and eq. 4.
  # Ours: the number of negatives, the margin, the schedule of the rate, and the queries held out.
  triples:
    {use: learn.triples, ranking: sim, queries: $rerank_queries, docs: $rerank_docs, labels: labels, negatives: 7, margin: 0.02}
  lora_a: &lora
    {use: learn.fit_lora, triples: triples@train, model: rerank_a,
     rank: 16, alpha: 32, dropout: 0.05, learning_rate: 1.0e-6, batch: 1, epochs: 3}
  lora_b:   {<<: *lora, model: rerank_b}
  by_a:     {use: rerank.model, ranking: shortlist, queries: $rerank_queries, docs: $rerank_docs, model: rerank_a, weights: lora_a}
  by_b:     {use: rerank.model, ranking: shortlist, queries: $rerank_queries, docs: $rerank_docs, model: rerank_b, weights: lora_b}
  ensemble: {use: fuse.sum, rankings: [sim, by_a, by_b], weights: [0.5, 1.0, 1.5]}
  # Name these under `output` to have them written.
  merged_a: {use: learn.merge_lora, weights: lora_a, model: rerank_a}
  merged_b: {use: learn.merge_lora, weights: lora_b, model: rerank_b}
  swift:    {use: write.swift, triples: triples@train}

  # The paper's stage 3, approach 2: an MLP over pair features. Ours: the prompt, and passages in place of sentences.
  stated:          {use: text.propositions, docs: windows, model: propositions}
  stated_vectors:  {use: embed.model, docs: stated, model: embed_features, side: query}
  passage_vectors: {use: embed.model, docs: passages, model: embed_features}
  stated_words:    {use: features.propositions, ranking: shortlist, propositions: stated, corpus: corpus}
  stated_cosines:
    {use: features.vectors, ranking: shortlist, queries: stated_vectors, docs: passage_vectors, name: proposition, bins: 10}
  bm25:            {use: rerank.bm25, ranking: shortlist, queries: queries, docs: candidates}
  bm25_scores:     {use: features.rankings, ranking: shortlist, rankings: [bm25], names: [bm25], group: lexical}
  dense_scores:    {use: features.rankings, ranking: shortlist, rankings: [sim_a, sim_b], names: [a, b], group: semantic}
  paper_features:
    {use: features.join, tables: [stated_words, stated_cosines, quotations, overlap, legal, bm25_scores, dense_scores]}
  paper_mlp:       {use: learn.fit_mlp, features: paper_features@train, labels: labels@train, loss: bce, anchor: false}
  by_mlp:          {use: learn.score, model: paper_mlp, features: paper_features}
  both:            {use: fuse.sum, rankings: [ensemble, by_mlp], normalise: minmax} # ours: min-max

  # The paper's stage 4 reads the query's embedding.
  count_vectors: {use: embed.model, docs: query_passages, model: embed_count}

output: [submission, ranking]
report: [scores, ranking_scores, query_filter, year_filter]
metric: f1
default: {run: offline, split: test}

runs:
  offline: {}
  run1: &paper
    shortlist: {use: fuse.rrf, rankings: [dense_a, dense_b], depth: $depth}
    reranked: {use: cutoff.top, ranking: ensemble, k: $depth}
    query_features: {use: features.queries, queries: queries, vectors: count_vectors}
    answer: {use: cutoff.adaptive, ranking: reranked, counts: counts}
    tag: run1
  run2: {<<: *paper, reranked: {use: cutoff.top, ranking: by_mlp, k: $depth}, tag: run2}
  run3: {<<: *paper, reranked: {use: cutoff.top, ranking: both, k: $depth}, tag: run3}

grids:
  # One change at a time from offline. Score it on training data, with --folds.
  ablation:
    base: offline
    each:
      keep_french:        {queries.enabled: false, candidates.enabled: false}
      keep_queries:       {cases.enabled: false}
      no_year_filter:     {pool.enabled: false}
      loose_dates:        {pool.queries: queries, pool.docs: candidates}
      # A retrieval signal leaves the shortlist and the features together.
      no_windows_bm25:
        {shortlist.rankings: [by_case, dense], shortlist.weights: [1, 1], lexical.rankings: [by_case], lexical.names: [case]}
      no_case_bm25:
        {shortlist.rankings: [by_windows, dense], shortlist.weights: [1, 0.3], lexical.rankings: [by_windows], lexical.names: [windows]}
      no_dense:
        shortlist.rankings: [by_windows, by_case]
        shortlist.weights: [1, 0.3]
        features.tables: [propositions, quotations, overlap, legal, lexical]
      no_proposition:     {mlp.drop: [proposition]}
      no_quotation:       {mlp.drop: [quotation]}
      no_semantic:        {mlp.drop: [semantic]}
      no_lexical:         {mlp.drop: [lexical]}
      no_rank:            {mlp.drop: [rank]}
      no_metadata:        {mlp.drop: [metadata]}
      no_provision:       {mlp.drop: [provision]}
      no_charge:          {mlp.drop: [charge]}
      no_entity:          {mlp.drop: [entity]}
      no_structure:       {mlp.drop: [structure]}
      hidden_layer:       {mlp.hidden: [64], mlp.rate: 0.003}
      trees:              {reranked.model: trees}
      no_reranker:        {reranked: {use: cutoff.top, ranking: shortlist, k: $depth}}
      count_cutoff:       {answer: {use: cutoff.adaptive, ranking: reranked, counts: counts}}
      fixed_cutoff:       {answer: {use: cutoff.top, ranking: reranked, k: 5}}

  # Controls for the paper's claims. Every cell has the same pool and shortlist. mlp_on_dense gives the MLP only
  # the signal that eq. 4 has beside its rerankers, so it and generative differ in the reranker alone.
  review:
    base: run2
    each:
      generative:         {reranked.ranking: ensemble}
      mlp_on_dense:       {paper_features.tables: [dense_scores]}
      no_stage3:          {reranked.ranking: sim}
      fixed:              {answer: &five {use: cutoff.top, ranking: reranked, k: 5}}
      generative_fixed:   {reranked.ranking: ensemble, answer: *five}
      mlp_on_dense_fixed: {paper_features.tables: [dense_scores], answer: *five}
      no_stage3_fixed:    {reranked.ranking: sim, answer: *five}
