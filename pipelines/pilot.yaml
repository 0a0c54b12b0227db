# The Pilot task: does a Japanese civil case hold a tort, and which claims does
# the court accept? Section numbers are the paper's, and "ours" marks a choice
# that it leaves open. See docs/pilot.md.
params:
  data: ../examples/pilot
  train: $data/train.jsonl
  test: $data/test.jsonl
  test_labels: $data/labels.jsonl
  pairs: ""                # argument pairs for run1 and run2, if not $data/pairs.tsv
  team: demo
  affiliation: demo
  tag: offline             # the system's name in the submission

  judge: by_ngrams         # who scores the claims and the verdict
  attacks: ngram_conflicts # who finds the conflicts
  seed: 1

splits:
  train: {queries: $train, labels: $train}
  test: {queries: $test, labels: $test_labels}

nodes:
  queries: {use: load.torts, file: $split.queries}
  labels: {use: load.outcomes, file: $split.labels}

  # Ours: scorers that need no pre-trained model and nothing but the cases.
  ngram_judge: {use: argue.fit_ngram_judge, queries: queries@train, labels: labels@train, seed: $seed}
  by_ngrams: {use: argue.ngram_judge, model: ngram_judge, queries: queries}
  opposed: {use: argue.opposed_pairs, queries: queries@train, labels: labels@train, seed: $seed}
  ngram_pairs: {use: argue.add_unrelated, pairs: opposed, ratio: 1, seed: $seed}
  ngram_attacks: {use: argue.fit_ngram_attacks, pairs: ngram_pairs, seed: $seed}
  ngram_conflicts: {use: argue.ngram_attacks, model: ngram_attacks, queries: queries}

  # 6.2.1 and 6.3. Ours: the span transformer's size, the schedule, and windows
  # for the claims past the limit.
  transformer:
    use: argue.fit_judge
    queries: queries@train
    labels: labels@train
    model: claim_encoder
    max_claims: 64
    claim_tokens: 64
    fact_tokens: 512
    verdict_weight: 0.6
    rationale_weight: 0.4
    seed: $seed
  by_transformer: {use: argue.judge, queries: queries, weights: transformer, model: claim_encoder}

  # 6.2.2. Ours: the prompt, unrelated pairs as further negatives, and the cases'
  # own opposing claims where there are no argument pairs.
  given_pairs: {use: load.pairs, file: $pairs, usual: $data/pairs.tsv, otherwise: opposed}
  translated: {use: llm.translate, pairs: given_pairs, model: translate, template: prompts/en/translate.txt}
  attack_pairs: {use: argue.add_unrelated, pairs: translated, ratio: 0.5, seed: $seed}
  attack_model: {use: argue.fit_attacks, pairs: attack_pairs, model: attack, seed: $seed}
  conflicts: {use: argue.attacks, queries: queries, weights: attack_model, model: attack}

  # 6.2.3. Ours: a conflict is one event that attacks both ways, and a tie in
  # the count goes to the defendant.
  argued: {use: argue.resolve, judgments: $judge, conflicts: $attacks, threshold: 0.5, k: 5, vote: 0.5, tie: defendant}
  # 6.3. Ours: exactly 1.5 times is enough. A ratio of 0 turns the rule off.
  answer: {use: argue.party_rule, judgments: argued, ratio: 0}

  submission: {use: write.pilot, judgments: answer, file: $split.queries, team: $team, affiliation: $affiliation, tag: $tag}
  explanations: {use: write.explanations, judgments: answer}
  scores: {use: eval.judgments, judgments: answer, labels: labels}

output: [submission, explanations]
report: [scores]
metric: accuracy
default: {run: offline, split: test}

runs:
  offline: {}
  # The graph gives the verdict, and the transformer the accepted claims.
  run1: {tag: run1, judge: by_transformer, attacks: conflicts}
  # The same, with the party-level rule on the claims.
  run2: {tag: run2, judge: by_transformer, attacks: conflicts, answer.ratio: 1.5}
  # The transformer alone.
  run3: {tag: run3, judge: by_transformer, attacks: conflicts, answer.judgments: by_transformer}

grids:
  ablation:
    base: offline
    each:
      no_graph: {answer.judgments: by_ngrams}
      party_rule: {answer.ratio: 1.5}
      graph_rationales: {argued.rationales: true}
      one_graph: {argued.k: 1}
      ties_to_model: {argued.tie: model}
      no_unrelated_pairs: {ngram_pairs.ratio: 0}
      no_trees: {ngram_judge.trees: 0}
      single_characters: {ngram_judge.ngrams: [1]}
  # The graph and the 1.5 rule, each alone, against the bare transformer.
  review:
    base: run3
    each:
      graph: {answer.judgments: argued}
      party_rule: {answer.ratio: 1.5}
