"""Sets Task 1's learned ranker against its best single feature, with few training queries or no citation markers.

Each draw deals the training queries of task1-irled into some to learn from and the rest to score. The test split is
never read. The best feature is chosen on the scored queries themselves, which flatters it.
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from harness import ROOT, Bench, output

Labels = dict[str, list[str]]


def write_split(folder: Path, cases: Path, labels: Labels, queries: list[str], markers: bool) -> None:
    """Gives a split every candidate, and its own queries."""
    (folder / "cases").mkdir(parents=True)
    for case in cases.glob("*.txt"):
        if case.name in queries:
            text = case.read_text(errors="replace")
            (folder / "cases" / case.name).write_text(text if markers else re.sub(r"<?\w+_SUPPRESSED>?", "", text))
        elif case.name not in labels:
            (folder / "cases" / case.name).symlink_to(case.resolve())
    for name in ("labels.json", "queries.json"):
        (folder / name).write_text(json.dumps({query: labels[query] for query in queries}))


def best_feature(table: Path, labels: Labels) -> float:
    """Returns the highest MAP of any column, upwards or downwards."""
    rows = defaultdict(list)
    for row in map(json.loads, table.read_text().splitlines()):
        query = row["query"] + ".txt"
        rows[query].append([row["doc"] + ".txt" in labels[query], *row["features"].values()])
    precisions = []
    for query, block in rows.items():
        # Shuffled, so that the shortlist's order does not break a feature's ties.
        values = np.random.default_rng(1).permutation(np.array(block))
        hits = values[np.argsort(np.c_[-values[:, 1:], values[:, 1:]], axis=0, kind="stable"), 0]
        precisions.append((hits * hits.cumsum(0) / np.arange(1, len(hits) + 1)[:, None]).sum(0) / len(labels[query]))
    return float(np.mean(precisions, axis=0).max())


def draw(bench: Bench, count: int, markers: bool, seed: int, flags: list[str]) -> tuple[float, float]:
    """Returns the MAP of the ranker and of the best feature."""
    source = bench.data() / "task1-irled" / "train"
    labels: Labels = json.loads((source / "labels.json").read_text())
    queries = random.Random(seed).sample(sorted(labels), len(labels))
    with tempfile.TemporaryDirectory(dir=bench.scratch) as data:
        for split, share in (("train", queries[:count]), ("test", queries[count:])):
            write_split(Path(data, split), source / "cases", labels, share, markers)
        places = ("--set", f"data={data}", "--cache", bench.scratch / "cache", "--out", Path(data, "out"))
        report = output(
            bench.program(), "run", ROOT / "pipelines" / "task1.yaml", "--output=features", "--json", *places, *flags
        )
        run = json.loads(report)["runs"]["offline"]
        return run["metrics"]["map"], best_feature(Path(run["files"]["features"]), labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `colieeflow run`.")
    parser.add_argument("--queries", type=int, nargs="+", default=[10, 25], help="numbers of training queries")
    parser.add_argument("--draws", type=int, default=5)
    args, flags = parser.parse_known_args()
    print("| Training queries | Markers | MAP of the ranker | MAP of the best feature | Least lead in a draw |")
    print("|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(work), Path(work), repeats=1, quick=False, only="")
        for count in args.queries:
            for markers in (True, False):
                ours, best = np.array([draw(bench, count, markers, seed, flags) for seed in range(args.draws)]).T
                kept = "kept" if markers else "deleted"
                print(
                    f"| {count} | {kept} | {ours.mean():.3f} | {best.mean():.3f} | {min(ours - best):+.3f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
