# The models of the NOWJ paper. The local ones load in turn, in bf16, so one GPU is enough.
#
# The chat models have 32 to 671 billion parameters, and are reached through an OpenAI-style server: set each `url`
# to your own, or to a provider's with `key_env`. The paper gives no sampling settings; these are the makers' own.

# Task 1
embed_a:
  backend: local
  name: Octen/Octen-Embedding-8B
  homepage: https://huggingface.co/Octen/Octen-Embedding-8B
  released: "2025-12-23"
  dtype: bf16 # this family can return NaN in fp16
  query_prefix: "Instruct: {instruction}\nQuery:" # with no space after it
  document_prefix: "- "
  instruction: &find_cases Given a legal case scenario, retrieve the most relevant case documents
embed_b:
  backend: local
  name: intfloat/e5-mistral-7b-instruct
  homepage: https://huggingface.co/intfloat/e5-mistral-7b-instruct
  released: "2024-02-08"
  dtype: bf16
  max_length: 4096 # its sliding window
  pooling: last # which also restores the end token that its tokenizer leaves out
  query_prefix: "Instruct: {instruction}\nQuery: "
  instruction: *find_cases
embed_count:
  backend: local
  name: Octen/Octen-Embedding-0.6B
  homepage: https://huggingface.co/Octen/Octen-Embedding-0.6B
  released: "2026-01-10"
  dtype: bf16
  query_prefix: "Instruct: {instruction}\nQuery:"
  document_prefix: " "
  instruction: *find_cases
embed_features:
  backend: local
  name: intfloat/multilingual-e5-large-instruct
  homepage: https://huggingface.co/intfloat/multilingual-e5-large-instruct
  released: "2024-02-08"
  dtype: bf16
  query_prefix: "Instruct: {instruction}\nQuery: "
  instruction: Given a legal proposition, retrieve the passage of a judgment that states it
propositions:
  backend: local
  name: google/flan-t5-xl
  homepage: https://huggingface.co/google/flan-t5-xl
  dtype: bf16
rerank_a:
  backend: local
  name: Qwen/Qwen3-Reranker-4B
  homepage: https://huggingface.co/Qwen/Qwen3-Reranker-4B
  dtype: bf16
  max_length: 16660
  template: &qwen_reranker "<|im_start|>system\nJudge whether the Document meets the requirements based on the Query and the Instruct provided. Note that the answer can only be \"yes\" or \"no\".<|im_end|>\n<|im_start|>user\n<Instruct>: {instruction}\n<Query>: {query}\n<Document>: {document}<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
  instruction: &find_cited Given a court decision whose citations are removed, retrieve the earlier cases that it cites
rerank_b:
  backend: local
  name: Qwen/Qwen3-Reranker-8B
  homepage: https://huggingface.co/Qwen/Qwen3-Reranker-8B
  dtype: bf16
  max_length: 8400
  template: *qwen_reranker
  instruction: *find_cited

# Task 2. The paper does not say which of the two MonoT5-3B checkpoints it used.
rerank_pairs:
  backend: local
  name: castorini/monot5-3b-msmarco-10k
  homepage: https://huggingface.co/castorini/monot5-3b-msmarco-10k
  released: "2022-03-28"
  dtype: bf16
  max_length: 512
  template: "Query: {query} Document: {document} Relevant:"
  "yes": "true"
  "no": "false"
verify_a: &qwen3
  backend: openai
  name: Qwen/Qwen3-235B-A22B
  homepage: https://huggingface.co/Qwen/Qwen3-235B-A22B
  released: "2025-04-29"
  url: http://127.0.0.1:8000/v1
  temperature: 0.6 # greedy decoding makes it loop
  top_p: 0.95
  top_k: 20
  min_p: 0
  max_tokens: 32768
verify_b:
  backend: openai
  name: Qwen/QwQ-32B
  homepage: https://huggingface.co/Qwen/QwQ-32B
  released: "2025-03-05"
  url: http://127.0.0.1:8001/v1
  temperature: 0.6
  top_p: 0.95
  top_k: 20
  min_p: 0
  max_tokens: 32768

# Task 3. The paper does not name QRHead's model; this one reads Japanese and has published heads.
embed_statutes:
  backend: local
  name: Qwen/Qwen3-Embedding-8B
  homepage: https://huggingface.co/Qwen/Qwen3-Embedding-8B
  released: "2025-06-05"
  dtype: bf16
  query_prefix: "Instruct: {instruction}\nQuery:"
  instruction: Given a legal scenario, retrieve the most relevant statute documents
attention:
  backend: local
  name: Qwen/Qwen2.5-7B-Instruct
  homepage: https://huggingface.co/Qwen/Qwen2.5-7B-Instruct
  released: "2024-09-19"
  dtype: bf16
reason_a: *qwen3
reason_b:
  backend: openai
  name: deepseek-ai/DeepSeek-R1-0528
  homepage: https://huggingface.co/deepseek-ai/DeepSeek-R1-0528
  released: "2025-05-28"
  url: http://127.0.0.1:8002/v1
  temperature: 0.6
  top_p: 0.95
  max_tokens: 32768

# Task 4
embed_examples:
  backend: local
  name: intfloat/multilingual-e5-large
  homepage: https://huggingface.co/intfloat/multilingual-e5-large
  released: "2024-02-08"
  dtype: bf16
  query_prefix: "query: "
  document_prefix: "passage: "
router: # the open weights in place of Groq's llama-3.3-70b-versatile, which is retired
  backend: openai
  name: meta-llama/Llama-3.3-70B-Instruct
  homepage: https://huggingface.co/meta-llama/Llama-3.3-70B-Instruct
  released: "2024-12-06"
  url: http://127.0.0.1:8003/v1
  temperature: 0 # our choice
solver: &deepseek_v3
  backend: openai
  name: deepseek-ai/DeepSeek-V3
  homepage: https://huggingface.co/deepseek-ai/DeepSeek-V3
  released: "2024-12-26"
  url: http://127.0.0.1:8004/v1
  temperature: 0.3

# Pilot. The paper names neither its attack model nor its translator.
claim_encoder: &modernbert
  backend: local
  name: sbintuitions/modernbert-ja-310m
  homepage: https://huggingface.co/sbintuitions/modernbert-ja-310m
attack: *modernbert
translate: *deepseek_v3
