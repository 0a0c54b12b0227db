# The content of the script and of stop_words.txt is the model's identity:
# after an edit to either, the pairs are scored again.
mine: {backend: command, command: [python3, reranker.py, stop_words.txt]}
