import base64

import numpy as np
import torch
from common import MINILM, SMOL, TEXTS, call, folder
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, AutoTokenizer


def vectors(results):
    rows = np.stack([np.frombuffer(base64.b64decode(r["vector"]), "<f4") for r in results])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_matches_sentence_transformers_and_counts_the_cut():
    texts = [*TEXTS, "", "law " * 300]
    results = call("embed", MINILM, [{"text": t} for t in texts])
    expected = SentenceTransformer(folder(MINILM)).encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(vectors(results), expected, atol=1e-4)
    assert [r["cut"] for r in results] == [0, 0, 0, 0, 0, 302 - 256]


def test_last_token_pooling_reads_the_end_token():
    results = call("embed", SMOL, [{"text": t} for t in TEXTS[:3]], model={"pooling": "last"})
    model, tokenizer = (
        AutoModel.from_pretrained(folder(SMOL), dtype=torch.float32),
        AutoTokenizer.from_pretrained(folder(SMOL)),
    )
    for text, vector in zip(TEXTS, vectors(results), strict=False):
        with torch.no_grad():
            last = model(**tokenizer(text + tokenizer.eos_token, return_tensors="pt")).last_hidden_state[0, -1]
        np.testing.assert_allclose(vector, last / last.norm(), atol=1e-4)


def test_bf16_keeps_a_cosine_of_0_999(monkeypatch):
    # A CPU that lacks the instructions emulates them.
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    items = [{"text": t} for t in TEXTS]
    rounded, exact = (vectors(call("embed", MINILM, items, model={"dtype": d})) for d in ("bf16", "fp32"))
    assert 0.999 < (rounded * exact).sum(1).min() < 0.999999
