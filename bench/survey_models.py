"""Times each kind of node that needs a model, with real small models, on small and large inputs.

The small inputs are the examples. The large ones are survey.py's, with as many queries as a CPU gets through in
minutes. Other arguments go to every command.
"""

import json
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from harness import ROOT, Bench, output, wall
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
    """Makes the paper's three runs from a cold cache, and returns each kind's seconds.

    Each step gets a command of its own: within one command, a step's time includes its wait for the device.
    """
    program, pipelines, seconds = bench.program(), ROOT / "pipelines", defaultdict[str, float](float)
    pipeline, models = pipelines / f"{task}.yaml", pipelines / "models" / "small.yaml"
    with tempfile.TemporaryDirectory(dir=bench.scratch) as cache:
        for run in ("run1", "run2", "run3"):
            shared = [f"--run={run}", f"--models={models}", f"--set=data={data}", f"--cache={cache}", *flags]
            for step in json.loads(output(program, "plan", pipeline, "--json", *shared))["steps"]:
                if not step["cached"]:
                    # A split that is named is taken whole, whatever --limit says.
                    node = f"{step['node']}@{step['split']}".removesuffix("@test")
                    seconds[step["kind"]] += wall(partial(output, program, "show", pipeline, node, *shared))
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
