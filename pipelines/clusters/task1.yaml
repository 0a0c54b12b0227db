# A cluster file for Task 1, to copy and edit: the partitions, the account and the sizes are placeholders.
# See docs/cluster.md.

# shared: /scratch/me/colieeflow   # by default a folder in the cache, which every node must then see
default:
  partition: gpu
  account: my-lab
  gpus: 1
  cpus: 4
  memory: 48G
  time: 4h
  setup:
    - export HF_HUB_OFFLINE=1 # `colieeflow setup` has fetched the models

kinds:
  learn.fit_lora: {time: 24h}
  retrieve.maxsim: {partition: cpu, gpus: 0, cpus: 32, time: 30m} # calls no model, so the whole step is a job

models:
  embed_a: {shards: 8, min_items: 2000}
  embed_b: {shards: 8, min_items: 2000}
  rerank_a: {shards: 8, min_items: 2000}
  rerank_b: {shards: 8, min_items: 2000}
