"""A reranker for the command backend: one JSON request a line in, one reply a line out."""

import json
import re
import sys

# Load your model once, here. Anything that you print for yourself must go to standard error.
with open(sys.argv[1], encoding="utf-8") as file:
    STOP_WORDS = set(file.read().split())


def word_pairs(text: str) -> set[tuple[str, str]]:
    words = [word for word in re.findall(r"\w+", text.lower()) if word not in STOP_WORDS]
    return set(zip(words, words[1:], strict=False))


def score(query: str, document: str) -> float:
    """The share of the query's word pairs that the document has too. Put your model here."""
    wanted = word_pairs(query)
    return len(wanted & word_pairs(document)) / max(len(wanted), 1)


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "score":
        results = [{"score": score(item["query"], item["document"])} for item in request["items"]]
        print(json.dumps({"results": results}), flush=True)
    else:
        print(json.dumps({"error": "this program only scores pairs", "fatal": True}), flush=True)
