"""Writes a subset of a Task 1 folder that neural models can get through on a CPU.

    python bench/task1_subset.py $COLIEEFLOW_DATA/task1-irled subset

It takes the first 12 queries of each split, by name. Both splits share one pool: the cases that these 24 cite, each cut
to its first 750 words. A query keeps the 100 words on either side of each citation marker, and every year, by
which it is dated.
"""

import json
import re
import sys
from pathlib import Path

QUERIES, CASE_WORDS, CONTEXT_WORDS = 12, 750, 100
YEAR = re.compile(r"\b(19|20)\d\d\b")


def words(path: Path) -> list[str]:
    """Each word keeps the space after it, and so the text its lines."""
    return re.findall(r"\S+\s*", path.read_text(encoding="utf-8"))


def around_markers(text: list[str]) -> list[str]:
    markers = [i for i, word in enumerate(text) if "_SUPPRESSED" in word]
    near = {i for at in markers for i in range(at - CONTEXT_WORDS, at + CONTEXT_WORDS + 1)}
    return [word for i, word in enumerate(text) if i in near or YEAR.search(word)]


def main(source: Path, target: Path) -> None:
    labels = {
        split: dict(sorted(json.loads((source / split / "labels.json").read_text()).items())[:QUERIES])
        for split in ("train", "test")
    }
    cited = {case for gold in labels.values() for cases in gold.values() for case in cases}
    for split, gold in labels.items():
        (target / split / "cases").mkdir(parents=True)
        for case in cited | gold.keys():
            text = words(source / split / "cases" / case)
            kept = around_markers(text) if case in gold else text[:CASE_WORDS]
            (target / split / "cases" / case).write_text("".join(kept), encoding="utf-8")
        (target / split / "labels.json").write_text(json.dumps(gold, indent=1))
    (target / "test" / "queries.json").write_text(json.dumps({query: [] for query in labels["test"]}, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
