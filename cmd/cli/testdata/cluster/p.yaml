params: {depth: 4}
splits:
  train: {queries: train.tsv, labels: train.qrels}
  test: {queries: test.tsv, labels: test.qrels}
nodes:
  texts: {use: load.docs, file: texts.tsv}
  queries: {use: load.docs, file: $split.queries}
  labels: {use: load.qrels, file: $split.labels}
  vectors: {use: embed.model, docs: texts, model: m}
  asked: {use: embed.model, docs: queries, model: m}
  dense: {use: retrieve.maxsim, queries: asked, docs: vectors, k: $depth}
  triples: {use: learn.triples, ranking: dense, queries: queries, docs: texts, labels: labels, margin: 0}
  tuned: {use: learn.fit_lora, triples: triples@train, model: m, held_out: 0}
  reranked: {use: rerank.model, ranking: dense, queries: queries, docs: texts, model: m, weights: tuned}
  ranking: {use: write.trec, ranking: reranked}
  scores: {use: eval.ranking, ranking: reranked, labels: labels, metrics: [map]}
output: [ranking]
report: [scores]
metric: map
default: {split: test}
grids:
  depth: {cross: {depth: [2, 3, 6]}}
