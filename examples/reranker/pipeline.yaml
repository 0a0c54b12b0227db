# From this folder: colieeflow run pipeline.yaml --models models.yaml
params:
  data: ../task1/test
  depth: 5

nodes:
  cases:      {use: load.docs, dir: $data/cases}
  queries:    {use: load.queries, file: $data/queries.json, docs: cases}
  labels:     {use: load.labels, file: $data/labels.json, docs: cases}
  candidates: {use: filter.without, docs: cases, queries: queries}
  shortlist:  {use: retrieve.bm25, queries: queries, docs: candidates, k: $depth}
  reranked:   {use: rerank.model, ranking: shortlist, queries: queries, docs: candidates, model: mine}
  scores:     {use: eval.ranking, ranking: reranked, labels: labels, metrics: [map]}

output: [reranked]
report: [scores]
