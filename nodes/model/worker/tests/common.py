from colieeflow_worker import serve

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
T5 = "google/flan-t5-small"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"

TEXTS = [
    "The tenant may end the lease with one month's notice.",
    "A minor needs the consent of a guardian to sell land.",
    "The appeal is dismissed with costs.",
    "A possessor in good faith keeps the fruits of the thing, and need not account for those consumed.",
]
QUERY = "Can a child sell land?"


def reply(op, name, items, options=None, model=None, progress=lambda done, total: None, **fields):
    message = {"op": op, "model": {"name": name, "device": "cpu", **(model or {})}, "items": items, "options": options}
    return serve.answer(message | fields, progress)


def call(*args, **kwargs):
    answer = reply(*args, **kwargs)
    assert "error" not in answer, answer
    return answer["results"]


def folder(name):
    from colieeflow_worker import hub, protocol

    return str(hub.folder(protocol.Settings(name)))
