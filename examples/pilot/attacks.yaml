# Scores the two attack models on labelled argument pairs. See docs/pilot.md.
params:
  train_pairs: pairs.tsv
  test_pairs: test_pairs.tsv
  attacks: by_ngrams

nodes:
  train: {use: load.pairs, file: $train_pairs}
  with_unrelated: {use: argue.add_unrelated, pairs: train, ratio: 0.5}
  test: {use: load.pairs, file: $test_pairs}
  queries: {use: argue.pair_cases, pairs: test}

  ngrams: {use: argue.fit_ngram_attacks, pairs: with_unrelated}
  by_ngrams: {use: argue.ngram_attacks, model: ngrams, queries: queries}
  tuned: {use: argue.fit_attacks, pairs: with_unrelated, model: attack}
  by_encoder: {use: argue.attacks, queries: queries, weights: tuned, model: attack}

  scores: {use: eval.conflicts, conflicts: $attacks, pairs: test}

output: [scores]
report: [scores]
metric: macro_f1
default: {run: ngrams}

runs:
  ngrams: {}
  encoder: {attacks: by_encoder}
