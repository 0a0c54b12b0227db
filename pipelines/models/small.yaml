# Small open models that run on a CPU. They exercise every stage of the paper's runs, and are far too weak to
# stand for the paper's scores. `released` is the day on which the Hub says that the model's repository was created.

# Task 1
embed_a: &minilm
  backend: local
  name: sentence-transformers/all-MiniLM-L6-v2
  homepage: https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2
  released: "2022-03-02"
  max_length: 384 # enough for a chunk of 256 words
embed_b:
  backend: local
  name: intfloat/e5-small-v2
  homepage: https://huggingface.co/intfloat/e5-small-v2
  released: "2023-05-19"
  query_prefix: "query: "
  document_prefix: "passage: "
embed_count: *minilm
embed_features: *minilm
propositions:
  backend: local
  name: google/flan-t5-small
  homepage: https://huggingface.co/google/flan-t5-small
  released: "2022-10-21"
  max_tokens: 32
rerank_a:
  backend: local
  name: cross-encoder/ms-marco-MiniLM-L6-v2
  homepage: https://huggingface.co/cross-encoder/ms-marco-MiniLM-L6-v2
  released: "2022-03-02"
  max_length: 128
  extra: {max_updates: 24} # the paper's three epochs would take a CPU hours
rerank_b:
  backend: local
  name: google/flan-t5-small
  homepage: https://huggingface.co/google/flan-t5-small
  released: "2022-10-21"
  max_length: 128
  extra: {max_updates: 24}
  template: "Query: {query}\nDocument: {document}\nIs the document relevant to the query? Answer yes or no."

# Task 2. A model this small cannot keep to a format, so `constrain` ends each reply with a verdict.
rerank_pairs:
  backend: local
  name: cross-encoder/ms-marco-MiniLM-L6-v2
  homepage: https://huggingface.co/cross-encoder/ms-marco-MiniLM-L6-v2
  released: "2022-03-02"
  max_length: 256
verify_a: &flan
  backend: local
  name: google/flan-t5-small
  homepage: https://huggingface.co/google/flan-t5-small
  released: "2022-10-21"
  constrain: true
  max_tokens: 8
verify_b: &smol
  backend: local
  name: HuggingFaceTB/SmolLM2-135M-Instruct
  homepage: https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct
  released: "2024-10-31"
  constrain: true
  max_length: 1024
  max_tokens: 8

# Task 3. The models that read Japanese are multilingual, or read its bytes.
embed_statutes: &multilingual
  backend: local
  name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  homepage: https://huggingface.co/sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  released: "2022-03-02"
attention:
  backend: local
  name: HuggingFaceTB/SmolLM2-135M-Instruct
  homepage: https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct
  released: "2024-10-31"
  max_length: 1024
reason_a: *smol
reason_b: *flan

# Task 4
embed_examples: *multilingual
router: *flan
solver: *smol

# Pilot. Two of the encoder's twelve layers train in seconds. No model this small can translate, so the role
# `translate` is left out and argument pairs are used as they are.
claim_encoder: &shallow
  backend: local
  name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  homepage: https://huggingface.co/sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  released: "2022-03-02"
  layers: 2
attack: *shallow
