"""Times every command on all five pipelines, small and large, and lists the slowest node kinds.

The small inputs are the examples. The large ones are recombined from real text, at about twice COLIEE's size
(Task 1: a quarter of it), and serve for timing only. Other arguments, such as --models and --run, go to every command.
"""

import argparse
import json
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import ROOT, Bench, output, wall
from workloads.task1 import spliced

TASKS = ["task1", "task2", "task3", "task4", "pilot"]


def paragraphs(bench: Bench, root: Path) -> None:
    """Task 2: 2,000 cases of 35 paragraphs. A fragment is the start of one of them."""
    cases = sorted((bench.data() / "task1-irled" / "train" / "cases").glob("*.txt"))[:500]
    words, rng = [word for case in cases for word in case.read_text(errors="replace").split()], random.Random(1)
    for split, ids in (("train", range(1800)), ("test", range(1800, 2000))):
        labels = {}
        for case in ids:
            folder, start, gold = (
                root / split / "cases" / f"{case:04}",
                rng.randrange(len(words) - 9000),
                rng.randrange(35),
            )
            (folder / "paragraphs").mkdir(parents=True)
            texts = [" ".join(words[start + 120 * i : start + 120 * (i + 1)]) for i in range(35)]
            for i, text in enumerate(texts):
                (folder / "paragraphs" / f"{i + 1:03}.txt").write_text(f"[{i + 1}] {text}")
            (folder / "entailed_fragment.txt").write_text(" ".join(rng.sample(texts[gold].split(), 30)))
            (folder / "base_case.txt").write_text(" ".join(words[start + 4200 : start + 9000]))
            labels[folder.name] = [f"{gold + 1:03}.txt"]
        (root / split / "labels.json").write_text(json.dumps(labels))


def statutes(bench: Bench, root: Path) -> None:
    """Tasks 3 and 4: 2,400 training and 200 test questions, each a real one with the end of another."""
    source = bench.data() / "statute-ja"
    text = (source / "train" / "riteval_X01_jp.xml").read_text()
    real = re.findall(r'label="(\w)">\s*(<t1>.*?</t1>)\s*<t2>(.*?)</t2>', text, re.DOTALL)

    def write(name: str, year: str, count: int, articles: bool, labels: bool) -> None:
        pairs, rng = [], random.Random(year)
        for i in range(count):
            (label, given, statement), other = rng.choice(real), rng.choice(real)[2]
            head = f'<pair id="{year}-{i + 1}-A"' + (f' label="{label}">' if labels else ">")
            pairs.append(f"{head}\n{given * articles}\n<t2>{statement.strip()}{other.strip()[-40:]}</t2>\n</pair>\n")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"<dataset>\n{''.join(pairs)}</dataset>\n")

    for year in range(11, 31):
        write(f"train/riteval_H{year}_jp.xml", f"H{year}", 120, articles=True, labels=True)
    for name, articles, labels in (("task3", False, False), ("task4", True, False), ("labels", True, True)):
        write(f"test/{name}.xml", "R07", 200, articles, labels)
    shutil.copy(source / "civil.xml", root)


def large(bench: Bench, task: str) -> Path:
    if task == "task1":
        return spliced(bench, 2400, 600)
    root = bench.kept / {"task2": "paragraphs", "pilot": "torts"}.get(task, "statutes")
    if not root.exists():
        draft = bench.scratch / "draft"
        if task == "pilot":
            sizes = ("-train", "13000", "-test", "1600", "-filler", "4")
            output(bench.program("./examples/pilot/generate"), "-out", draft, *sizes)
        else:
            (paragraphs if task == "task2" else statutes)(bench, draft)
        draft.rename(root)
    return root


def commands(bench: Bench, task: str, data: Path, flags: list[str], kinds: Counter[str]) -> Iterator[tuple[str, float]]:
    """Yields each command's time, on one cache, and notes the most time that a kind took in the cold run."""
    program, pipeline, cache = bench.program(), ROOT / "pipelines" / f"{task}.yaml", bench.scratch / "cache"
    shutil.rmtree(cache, ignore_errors=True)
    shared = ["--set", f"data={data}", "--cache", str(cache), "--out", str(bench.scratch / "out"), *flags]
    printed: list[str] = []
    yield "run, cold", wall(lambda: printed.append(output(program, "run", pipeline, "--json", *shared)))
    report, own = json.loads(printed[0]), Counter[str]()
    for step in report["steps"]:
        own[f"{step['kind']} in {task}"] += step["seconds"]
    kinds |= own
    submission = next(iter(report["runs"].values()))["files"]["submission"]
    for command in ("run", "check", "plan", "graph", "show submission", "audit", "report"):
        name, *more = command.split()
        yield command, wall(partial(output, program, name, pipeline, *more, *shared))
    yield (
        "validate",
        wall(lambda: output(program, "validate", "--task", task.removeprefix("task"), "--data", data, submission)),
    )
    for upkeep in ("size", "check", "prune"):
        yield f"cache {upkeep}", wall(partial(output, program, "cache", upkeep, "--cache", cache))


def arguments(description: str) -> tuple[argparse.Namespace, list[str]]:
    """Returns a survey's own arguments, and those that go to every command."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--work", type=Path, default=ROOT / "bench" / ".work", help="folder for binaries and inputs")
    args, flags = parser.parse_known_args()
    args.work.mkdir(parents=True, exist_ok=True)
    return args, flags


def main() -> None:
    args, flags = arguments(__doc__)
    cells: dict[str, list[str]] = {}
    kinds = Counter[str]()
    with tempfile.TemporaryDirectory(dir=args.work) as scratch:
        bench = Bench(Path(scratch), args.work.resolve(), repeats=1, quick=False, only="")
        for task in args.tasks:
            small = dict(commands(bench, task, ROOT / "examples" / task, flags, kinds))
            for command, seconds in commands(bench, task, large(bench, task), flags, kinds):
                cells.setdefault(command, []).append(f"{small[command]:.2f} / {seconds:.2f}")
    print(f"| Seconds, small / large | {' | '.join(args.tasks)} |\n|---|{'--:|' * len(args.tasks)}")
    for command, row in cells.items():
        print(f"| `{command}` | {' | '.join(row)} |")
    print("\n| Kind | Seconds |\n|---|--:|")
    for kind, seconds in kinds.most_common(30):
        print(f"| {kind} | {seconds:.2f} |")


if __name__ == "__main__":
    main()
