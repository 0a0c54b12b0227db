# /// script
# requires-python = "==3.13.*"
# dependencies = ["maxsim-cpu", "numpy"]
# ///
"""Times maxsim-cpu on the vectors in a folder, and prints the seconds and the first query's scores as JSON.

It runs apart from the other peers, because it has no build for a later Python.
"""

import json
import sys
import time
from pathlib import Path

import maxsim_cpu
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def texts(stem: Path) -> list[Floats]:
    ids = np.loadtxt(stem.with_suffix(".txt"), dtype=int)
    return np.split(np.load(stem.with_suffix(".npy")), np.flatnonzero(np.diff(ids)) + 1)


def score(query: Floats, docs: list[Floats]) -> Floats:
    # Its wheel crashes on a query of many more values than this, for want of a BLAS.
    rows = 12288 // query.shape[1]
    parts = [maxsim_cpu.maxsim_scores_variable(query[i : i + rows], docs) for i in range(0, len(query), rows)]
    scores: Floats = np.sum(parts, axis=0)
    return scores


def main() -> None:
    queries, docs = (texts(Path(sys.argv[1], name)) for name in ("queries", "docs"))
    # It takes one query at a time, so a few queries give its rate.
    few, start = queries[:4], time.perf_counter()
    scores = [score(query, docs) for query in few]
    seconds = (time.perf_counter() - start) * sum(map(len, queries)) / sum(map(len, few))
    print(json.dumps({"seconds": seconds, "scores": scores[0].tolist()}))


if __name__ == "__main__":
    main()
