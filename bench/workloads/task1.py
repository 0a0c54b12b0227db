"""Task 1's offline run on a cold cache: against a scikit-learn script, and at COLIEE's size and beyond.

COLIEEFLOW_BASELINE names the script, which is called as `SCRIPT task1 FOLDER`.
"""

import json
import os
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, Row, output

MARKER = "<FRAGMENT_SUPPRESSED>"
WORDS = 4700


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.0f} CPU s, {self.gigabytes:.2f} GB"


def cost(*argv: str | Path) -> Cost:
    return Cost(*map(float, output(sys.executable, ROOT / "bench" / "measure.py", *argv).split()))


def offline(bench: Bench, data: Path) -> Cost:
    program, costs = bench.program(), []
    for _ in range(bench.repeats):
        with tempfile.TemporaryDirectory(dir=bench.scratch) as work:
            flags = ("--set", f"data={data}", "--cache", f"{work}/cache", "--out", f"{work}/out")
            costs.append(cost(program, "run", ROOT / "pipelines" / "task1.yaml", *flags))
    return min(costs, key=lambda c: c.seconds)


def spliced(bench: Bench, cases: int, queries: int) -> Path:
    """Makes a data set in COLIEE's proportions out of stretches of real cases. It serves for timing only.

    Training has four fifths of the cases and five sixths of the queries. A query has 30 markers, and
    repeats a stretch of each of the one to seven cases that it cites.
    """
    root = bench.kept / f"task1-{cases}-{queries}"
    if (root / "test" / "queries.json").exists():
        return root
    real = sorted((bench.data() / "task1-irled" / "train" / "cases").glob("*.txt"))
    text = "\n".join(path.read_text(errors="replace") for path in real).replace(MARKER, "")
    # Later years would date nearly every case to the same one, and so empty the pools.
    text = re.sub(r"\b20\d\d\b", "1999", text)
    size, rng = len(text) // (text.count(" ") + text.count("\n")) * WORDS // 30, random.Random(1)

    def stretches(seed: int) -> list[str]:
        starts = random.Random(seed).sample(range(len(text) - size), 30)
        return [text[start : start + size] for start in starts]

    first = 0
    for split, total, asked in (("train", cases * 4 // 5, queries * 5 // 6), ("test", cases // 5, queries // 6)):
        (root / split / "cases").mkdir(parents=True, exist_ok=True)
        labels = {}
        for case in range(first, first + total):
            parts = stretches(case)
            if case < first + asked:
                cited = rng.sample(range(first + asked, first + total), rng.randint(1, 7))
                labels[f"{case:06}.txt"] = [f"{other:06}.txt" for other in cited]
                parts[: len(cited)] = [rng.choice(stretches(other)) for other in cited]
                parts = [f"{MARKER} {part}" for part in parts]
            (root / split / "cases" / f"{case:06}.txt").write_text("\n".join(parts))
        (root / split / ("labels.json" if split == "train" else "queries.json")).write_text(json.dumps(labels))
        first += total
    return root


def run(bench: Bench) -> Iterator[Row]:
    if bench.only in (work := "Task 1 offline, cold, task1-irled"):
        if script := os.environ.get("COLIEEFLOW_BASELINE"):
            data = bench.data() / "task1-irled"
            ours, peer = offline(bench, data), cost(sys.executable, script, "task1", data)
            yield Row(work, ours.seconds, {"script": peer.seconds}, 6, f"{ours} against {peer}")
        else:
            print(f"{work}: skipped, because COLIEEFLOW_BASELINE is not set", file=sys.stderr)
    cases, queries = (480, 120) if bench.quick else (9500, 2400)
    if bench.only in (work := f"Task 1 offline, cold, growth from {cases} to {10 * cases} cases"):
        small, large = (offline(bench, spliced(bench, n, queries)) for n in (cases, 10 * cases))
        yield Row(work, large.seconds, {"12 times the smaller": 12 * small.seconds}, 1, f"{small}, then {large}")
