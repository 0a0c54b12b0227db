"""Times each kind of node that needs a model, with real small models, on small and large inputs.

The small inputs are the examples. The large ones are survey.py's, cut to what a CPU gets through in minutes: fewer
queries and, for Task 1, a smaller pool. Other arguments go to every command.
"""

import tempfile
from collections import defaultdict
from pathlib import Path

from harness import ROOT, Bench
from survey import arguments, large
from workloads.task1 import spliced

# What keeps a large input within minutes. Training reads all of its data, and stops early.
CUTS = {
    "task1": [],
    "task2": ["--limit=10"],
    "task3": ["--limit=4", "--set=head_examples=8"],
    "task4": ["--limit=8"],
    "pilot": [
        "--limit=100",
        *(f"--set=models.{role}.extra={{max_updates: 30}}" for role in ("claim_encoder", "attack")),
    ],
}


def kinds(bench: Bench, task: str, data: Path, flags: list[str]) -> dict[str, float]:
    """Makes the paper's three runs from a cold cache, one step at a time, and returns each kind's seconds."""
    pipelines, seconds = ROOT / "pipelines", defaultdict[str, float](float)
    shared = ["--run=run1,run2,run3", f"--models={pipelines / 'models' / 'small.yaml'}", "--jobs=1"]
    for step in bench.run(pipelines / f"{task}.yaml", f"--set=data={data}", *shared, *flags)["steps"]:
        seconds[step["kind"]] += step["seconds"]
    return seconds


def main() -> None:
    args, flags = arguments(__doc__)
    print("| Pipeline | Kind | Small (s) | Large (s) |\n|---|---|--:|--:|")
    with tempfile.TemporaryDirectory(dir=args.work) as scratch:
        bench = Bench(Path(scratch), args.work.resolve(), repeats=1, quick=False, only="")
        for task in args.tasks:
            small = kinds(bench, task, ROOT / "examples" / task, flags)
            # Every case of a pool is embedded, however few the queries.
            data = spliced(bench, 150, 18) if task == "task1" else large(bench, task)
            for kind, seconds in kinds(bench, task, data, CUTS[task] + flags).items():
                if seconds > 2:
                    print(f"| {task} | `{kind}` | {small[kind]:.1f} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
