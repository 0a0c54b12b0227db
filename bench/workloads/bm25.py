"""retrieve.bm25 against scikit-learn, bm25s and PyTerrier: 7,700 cases, 2,000 whole cases as queries, top 200."""

import json
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import bm25s
import numpy as np
import pyterrier as pt
from numpy.typing import NDArray
from pyterrier_pisa import PisaIndex
from sklearn.feature_extraction.text import CountVectorizer

from harness import Bench, Row, Skip, silenced, step_seconds

Floats = NDArray[np.float32]

K, K1, B = 200, 1.2, 0.75
WORD = r"(?u)\w+"
PIPELINE = f"""
nodes:
  queries: {{use: load.docs, file: queries.jsonl}}
  docs:    {{use: load.docs, file: docs.jsonl}}
  bm25:    {{use: retrieve.bm25, queries: queries, docs: docs, k: {K}, k1: {K1}, b: {B}}}
  run:     {{use: write.trec, ranking: bm25}}
output: [run]
"""


def cases(bench: Bench, count: int) -> list[str]:
    """Stretches of real cases, of about 4,700 words as COLIEE's are. They overlap, since there are too few."""
    paths = sorted((bench.data() / "task1-irled" / "train" / "cases").glob("*.txt"))
    text = re.sub(r"\w+_SUPPRESSED", "", "\n".join(path.read_text("ascii", "ignore") for path in paths))
    return [text[start : start + 27400] for start in np.random.default_rng(1).integers(0, len(text) - 27400, count)]


def by_sklearn(queries: list[str], docs: list[str]) -> tuple[Floats, float, float]:
    """Returns the scores, the time in all, and that of the search alone. Common terms go through BLAS."""
    start = time.perf_counter()
    counter = CountVectorizer(token_pattern=WORD, dtype=np.float32)
    index = counter.fit_transform(docs)
    length, df = np.asarray(index.sum(axis=1)).ravel(), np.bincount(index.indices)
    idf = np.log1p((len(docs) - df + 0.5) / (df + 0.5)).astype(np.float32)
    norms = np.repeat(K1 * (1 - B + B * length / length.mean()), np.diff(index.indptr))
    index.data *= idf[index.indices] * (K1 + 1) / (index.data + norms)
    common = df > 0.05 * len(docs)
    dense, sparse = index[:, common].toarray().T, index[:, ~common].T.tocsr()
    counts = counter.transform(queries)
    searching = time.perf_counter()
    scores: Floats = counts[:, common].toarray() @ dense + (counts[:, ~common] @ sparse).toarray()
    np.argpartition(scores, -K)
    end = time.perf_counter()
    return scores, end - start, end - searching


def by_bm25s(queries: list[str], docs: list[str]) -> float:
    """Returns the time in all. It takes one query at a time, so a few give its rate."""
    start = time.perf_counter()
    retriever = bm25s.BM25(k1=K1, b=B)
    retriever.index(bm25s.tokenize(docs, token_pattern=WORD, stopwords=None, show_progress=False), show_progress=False)
    indexed, few = time.perf_counter(), queries[:20]
    tokens = bm25s.tokenize(few, token_pattern=WORD, stopwords=None, show_progress=False)
    retriever.retrieve(tokens, k=K, n_threads=-1, show_progress=False)
    return indexed - start + (time.perf_counter() - indexed) * len(queries) / len(few)


def by_pyterrier(backend: str, folder: Path, queries: list[str], docs: list[str]) -> float:
    """Returns the time in all, from the rate of a few queries. Starting Java is not counted."""
    records = ({"docno": str(i), "text": text} for i, text in enumerate(docs))
    # Terrier's query language would read punctuation as operators.
    few, cores = pt.new.queries([" ".join(re.findall(WORD, query)) for query in queries[:8]]), os.cpu_count()
    with silenced():
        if backend == "Terrier":
            pt.java.init()
        start = time.perf_counter()
        if backend == "Terrier":
            index = pt.terrier.IterDictIndexer(str(folder), stemmer=None, stopwords=None, threads=cores).index(records)
            search = pt.terrier.Retriever(index, wmodel="BM25", num_results=K, threads=cores)
        else:
            index = PisaIndex(str(folder), text_field="text", stemmer="none", stops="none", threads=cores).index(
                records
            )
            # With thousands of terms in a query, this is several times as fast as the default, which prunes.
            search = index.bm25(k1=K1, b=B, num_results=K, threads=cores, query_algorithm="ranked_or")
        indexing = time.perf_counter() - start
        search(few[:1])  # warms up Java, and opens the index
        start = time.perf_counter()
        found = search(few)
    if len(found) != K * len(few):
        raise AssertionError(f"{backend} returned {len(found)} results")
    return indexing + (time.perf_counter() - start) * len(queries) / len(few)


def run(bench: Bench) -> Iterator[Row]:
    if bench.only not in "BM25 from raw text, and the queries alone":
        return
    texts = cases(bench, 970 if bench.quick else 9700)
    queries, docs = texts[: len(texts) * 20 // 97], texts[len(texts) * 20 // 97 :]
    pipeline = bench.scratch / "bm25.yaml"
    pipeline.write_text(PIPELINE)

    def ours(queries: list[str]) -> float:
        for name, side in (("queries", queries), ("docs", docs)):
            lines = (json.dumps({"id": str(i), "text": text}) + "\n" for i, text in enumerate(side))
            (bench.scratch / f"{name}.jsonl").write_text("".join(lines))
        return bench.best(lambda: step_seconds(bench.run(pipeline), "bm25"))

    # No index is kept, so the search alone is the time beyond that for one query of all the same words.
    indexing = ours([" ".join(sorted({word for query in queries for word in query.split()}))])
    whole = ours(queries)
    scores, in_all, searching = min((by_sklearn(queries, docs) for _ in range(bench.repeats)), key=lambda r: r[1])
    lines = next((bench.scratch / "out").rglob("*.trec")).read_text().splitlines()
    query, doc, score = np.loadtxt(lines, usecols=(0, 2, 4), unpack=True)
    found, floor = scores[query.astype(int), doc.astype(int)], np.sort(scores)[query.astype(int), -K]
    off = float(np.abs(found / score - 1).max())
    if len(score) != K * len(queries) or off > 1e-4 or (found < floor * (1 - 1e-4)).any():
        raise AssertionError(f"the ranking is not scikit-learn's; scores are off by {off:.1e}")
    peers = {"scikit-learn": in_all, "bm25s": by_bm25s(queries, docs)}
    for backend in ("PISA", "Terrier"):
        peers[f"PyTerrier with {backend}"] = by_pyterrier(backend, bench.scratch / backend, queries, docs)
    yield Row("BM25 from raw text", whole, peers, 5, f"same top {K}, scores within {off:.0e}")
    if whole <= indexing:
        raise Skip("the search alone is lost in the noise: use a quiet machine, or more repeats")
    yield Row("BM25, the queries alone", whole - indexing, {"scipy and BLAS": searching}, 1, "ours tokenises them too")
