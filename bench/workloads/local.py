"""The local backend against sentence-transformers and transformers called directly, on passages of real cases.

Both sides are timed with the model loaded. Ours is a step of the real command, so it includes the pipe and the memo.
"""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from harness import Bench, Row, step_seconds

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
T5 = "google/flan-t5-small"
TEMPLATE = "Query: {query} Document: {document} Relevant:"
QUERY = "When may a court set aside the dismissal of a workman?"

# Of two steps that run in turn, the faster found the model loaded. A space that no tokenizer sees keeps the second
# from the memo.
EMBEDDING = """
nodes:
  docs:   {use: load.docs, dir: docs}
  first:  {use: embed.model, docs: docs, model: it, side: document}
  second: {use: embed.model, docs: docs, model: it, side: query}
output: [first, second]
"""
SCORING = """
nodes:
  docs:   {use: load.docs, dir: docs}
  asked:  {use: load.docs, dir: asked}
  spaced: {use: load.docs, dir: spaced}
  all:    {use: load.run, file: all.trec}
  first:  {use: rerank.model, ranking: all, queries: asked, docs: docs, model: it}
  second: {use: rerank.model, ranking: first, queries: spaced, docs: docs, model: it}
output: [first, second]
"""


def write_inputs(bench: Bench) -> list[str]:
    """Returns passages of 40 to 200 words."""
    cases = sorted((bench.data() / "task1-irled" / "train" / "cases").glob("*.txt"))[: 16 if bench.quick else 128]
    lengths = np.random.default_rng(1).integers(40, 201, len(cases))
    texts = [" ".join(case.read_text().split()[:n]) for case, n in zip(cases, lengths, strict=True)]
    files = {f"docs/{i:04}.txt": text for i, text in enumerate(texts)}
    files |= {"asked/q.txt": QUERY, "spaced/q.txt": QUERY.replace(" ", "  ")}
    files["all.trec"] = "".join(f"q Q0 {i:04} {i + 1} {-i} all\n" for i in range(len(texts)))
    for name, text in files.items():
        (bench.scratch / name).parent.mkdir(exist_ok=True)
        (bench.scratch / name).write_text(text)
    return texts


def ours(bench: Bench, pipeline: str, **role: Any) -> float:
    (bench.scratch / "local.yaml").write_text(pipeline)
    (bench.scratch / "models.yaml").write_text(json.dumps({"it": {"backend": "local", **role}}))

    def once() -> float:
        report = bench.run(bench.scratch / "local.yaml", "--models", str(bench.scratch / "models.yaml"), "--jobs", "1")
        if report["model_calls"]["cached"]:
            raise RuntimeError("the second step was served from the memo")
        return min(step_seconds(report, node) for node in ("first", "second"))

    return bench.best(once)


def embedding(bench: Bench, texts: list[str]) -> Iterator[Row]:
    peer = SentenceTransformer(EMBEDDER)
    expected = peer.encode(texts, normalize_embeddings=True)
    peers = {"sentence-transformers": bench.time(lambda: peer.encode(texts))}
    for dtype, target in (("fp32", 0.95), ("bf16", 1.5)):
        seconds = ours(bench, EMBEDDING, name=EMBEDDER, dtype=dtype, query_prefix=" ")
        lines = next((bench.scratch / "out").rglob("second.jsonl")).read_text().splitlines()
        vectors = np.array([json.loads(line)["vectors"][0] for line in lines])
        difference, cosine = np.abs(vectors - expected).max(), (vectors * expected).sum(1).min()
        if cosine < 0.999 or (dtype == "fp32" and difference > 1e-4):
            raise RuntimeError(f"the embeddings differ: by {difference}, at a cosine of {cosine}")
        check = f"largest difference {difference:.0e}, least cosine {cosine:.4f}"
        yield Row(f"Local embedding, {dtype}, {len(texts)} passages", seconds, peers, target, check)


def scoring(bench: Bench, work: str, peer: str, score: Any, **role: Any) -> Row:
    expected = np.array(score())
    peers = {peer: bench.time(score)}
    seconds = ours(bench, SCORING, **role)
    lines = next((bench.scratch / "out").rglob("second.trec")).read_text().splitlines()
    scores = [float(line.split()[4]) for line in sorted(lines)]
    difference = np.abs(scores - expected).max()
    if difference > 1e-4:
        raise RuntimeError(f"the scores differ by {difference}")
    return Row(f"{work}, {len(scores)} pairs", seconds, peers, 0.95, f"largest difference {difference:.0e}")


def cross_encoder(bench: Bench, texts: list[str]) -> Iterator[Row]:
    peer, pairs = CrossEncoder(CROSS_ENCODER, activation_fn=torch.nn.Sigmoid()), [(QUERY, text) for text in texts]
    yield scoring(
        bench, "Local cross-encoder", "sentence-transformers", lambda: peer.predict(pairs), name=CROSS_ENCODER
    )


def mono_t5(bench: Bench, texts: list[str]) -> Iterator[Row]:
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(T5), AutoTokenizer.from_pretrained(T5)
    prompts = [TEMPLATE.format(query=QUERY, document=text) for text in texts]
    order, labels = np.argsort([len(p) for p in prompts]), tokenizer.convert_tokens_to_ids(["▁true", "▁false"])

    @torch.inference_mode()
    def score() -> Any:
        scores = np.zeros(len(prompts))
        for batch in np.array_split(order, max(1, len(order) // 16)):
            inputs = tokenizer([prompts[i] for i in batch], padding=True, return_tensors="pt")
            logits = model(**inputs, decoder_input_ids=torch.zeros(len(batch), 1, dtype=torch.long)).logits
            scores[batch] = logits[:, 0, labels].softmax(1)[:, 0].numpy()
        return scores

    yield scoring(
        bench, "Local MonoT5 scoring", "transformers", score, name=T5, template=TEMPLATE, yes="true", no="false"
    )


def run(bench: Bench) -> Iterator[Row]:
    os.environ["COLIEEFLOW_PYTHON"] = sys.executable  # both sides get the same torch
    texts = write_inputs(bench)
    for case in (embedding, cross_encoder, mono_t5):
        if bench.only in case.__name__:
            yield from case(bench, texts)
