"""retrieve.maxsim against numpy and maxsim-cpu: 400 queries, 7,700 documents of about 12 chunks, top 200."""

import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from embeddings import Embedder, embed
from harness import ROOT, Bench, Row, output, step_seconds, wall

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

K = 200
E5 = Embedder("intfloat/e5-large-v2", words=4, prefix="passage: ", layers=4)
REAL = [
    ("MiniLM", Embedder("sentence-transformers/all-MiniLM-L6-v2"), 384),
    ("MPNet", Embedder("sentence-transformers/all-mpnet-base-v2"), 768),
    ("E5-large", E5, 1024),
    ("four layers of E5-large", E5, 4096),  # the embedders of this size need a GPU
]
PIPELINE = f"""
nodes:
  queries: {{use: load.vectors, file: queries.npy, ids: queries.txt}}
  docs:    {{use: load.vectors, file: docs.npy, ids: docs.txt}}
  dense:   {{use: retrieve.maxsim, queries: queries, docs: docs, k: {K}}}
  run:     {{use: write.trec, ranking: dense}}
output: [run]
"""


@dataclass(frozen=True)
class Texts:
    """Text i has the rows starts[i] to starts[i + 1]."""

    vectors: Floats
    starts: Ints

    def __len__(self) -> int:
        return len(self.starts) - 1

    def part(self, start: int, end: int) -> Texts:
        starts = self.starts[start : end + 1]
        return Texts(self.vectors[starts[0] : starts[-1]], starts - starts[0])


def layout(texts: int) -> Ints:
    return np.concatenate([[0], np.random.default_rng(1).integers(4, 21, texts).cumsum()])


def unit(vectors: Floats, starts: Ints) -> Texts:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return Texts(vectors, starts)


def bunched(texts: int, dim: int) -> Texts:
    """Unit vectors around one direction, as an embedder's are: unrelated chunks have a cosine of about 0.7."""
    rng, starts = np.random.default_rng(dim), layout(texts)

    def normal(shape: int | tuple[int, int]) -> Floats:
        return rng.standard_normal(shape, dtype=np.float32)

    # The chunks of one text share a mixture of 32 topics.
    topics = np.repeat(normal((texts, 32)), np.diff(starts), axis=0) + normal((starts[-1], 32))
    vectors: Floats = normal((starts[-1], dim))
    vectors += topics @ (normal((32, dim)) / 8)
    vectors += 2.2 * normal(dim)
    return unit(vectors, starts)


def scattered(texts: int, dim: int) -> Texts:
    """Random unit vectors, whose scores lie too close together for a screen in 8 bits: our worst case."""
    starts = layout(texts)
    return unit(np.random.default_rng(dim).standard_normal((starts[-1], dim), dtype=np.float32), starts)


def by_numpy(queries: Texts, docs: Texts, block: int) -> Floats:
    """One BLAS product for each block of whole documents, and one column maximum for each document."""
    scores = np.empty((len(docs), len(queries)), np.float32)
    products = np.empty((block * np.diff(docs.starts).max(), len(queries.vectors)), np.float32)
    best = np.empty((block, len(queries.vectors)), np.float32)
    for first in range(0, len(docs), block):
        part = docs.part(first, first + block)
        np.matmul(part.vectors, queries.vectors.T, out=products[: len(part.vectors)])
        for i, (start, end) in enumerate(pairwise(part.starts)):
            products[start:end].max(axis=0, out=best[i])
        scores[first : first + block] = np.add.reduceat(best[: len(part)], queries.starts[:-1], axis=1)
    return scores.T


def difference(run: str, scores: Floats) -> float:
    """Checks that a TREC run is the top K by scores, up to ties of 1e-5, and returns how far its scores are off."""
    query, doc, score = np.loadtxt(run.splitlines(), usecols=(0, 2, 4), unpack=True)
    found, floors = scores[query.astype(int), doc.astype(int)], np.sort(scores)[query.astype(int), -K]
    off = float(np.abs(found - score).max())
    if len(found) != K * len(scores) or off > 1e-4 or (found < floors - 1e-5).any():
        raise AssertionError(f"the ranking is not numpy's; scores are off by {off:.1e}")
    return off


def compare(bench: Bench, work: str, texts: Texts, target: float) -> Row:
    count = len(texts) * 4 // 81
    queries, docs = texts.part(0, count), texts.part(count, len(texts))
    for name, side in (("queries", queries), ("docs", docs)):
        np.save(bench.scratch / f"{name}.npy", side.vectors)
        np.savetxt(bench.scratch / f"{name}.txt", np.repeat(np.arange(len(side)), np.diff(side.starts)), fmt="%d")
    pipeline = bench.scratch / "maxsim.yaml"
    pipeline.write_text(PIPELINE)
    bench.program()
    os.sync()  # or our cold run would wait for these files to reach the disk

    trial = docs.part(0, 256)
    block = min((32, 64, 128, 256), key=lambda block: bench.time(lambda: by_numpy(queries, trial, block)))
    scores = np.empty((len(queries), len(docs)), np.float32)

    def rank() -> None:
        scores[:] = by_numpy(queries, docs, block)
        np.argpartition(scores, -K)

    # Both sides start with their vectors loaded, and take turns so that a busy spell slows both.
    # Each of our turns has a k of its own, down to K, which keeps it from the cache.
    with tempfile.TemporaryDirectory(dir=bench.scratch) as cache:
        cold = wall(lambda: bench.run(pipeline, f"--set=dense.k={K + bench.repeats}", cache=cache))
        turns = [
            (step_seconds(bench.run(pipeline, f"--set=dense.k={k}", cache=cache), "dense"), wall(rank))
            for k in reversed(range(K, K + bench.repeats))
        ]
    ours, peers = min(turn[0] for turn in turns), {"numpy": min(turn[1] for turn in turns)}
    peer = json.loads(output("uv", "run", "--script", ROOT / "bench" / "maxsim_peer.py", bench.scratch))
    np.testing.assert_allclose(peer["scores"], scores[0], atol=1e-4)
    peers["maxsim-cpu"] = peer["seconds"]
    off = difference(next((bench.scratch / "out").rglob("*.trec")).read_text(), scores)
    return Row(
        work, ours, peers, target, f"same top {K}, scores within {off:.0e}; the whole command, cold, {cold:.3g} s"
    )


def run(bench: Bench) -> Iterator[Row]:
    texts = 810 if bench.quick else 8100
    for make, target in ((bunched, 1.7), (scattered, 1)):
        for dim in (384, 1024, 4096):
            if bench.only in (work := f"MaxSim, {make.__name__}, dim {dim}"):
                yield compare(bench, work, make(texts, dim), target)
    starts = layout(texts)
    for name, embedder, dim in REAL:
        if bench.only in (work := f"MaxSim, {name}, dim {dim}"):
            yield compare(bench, work, unit(embed(bench, embedder, np.diff(starts), dim), starts), 2)
