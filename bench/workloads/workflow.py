"""The engine's own cost, beside other workflow engines: layers of `echo` steps, and a folder of inputs."""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import ROOT, Bench, Row, output, wall

LAYERS = 10
PHASES = ["cold", "nothing changed", "one leaf edited"]
TOOLS = Path(sys.executable).parent
# A step's name, the word that it prints and the steps that it depends on.
Step = tuple[str, str, list[str]]


def layers(count: int, last_word: str) -> list[Step]:
    """Each step below the first layer depends on two in the layer above."""
    width = count // LAYERS
    steps = []
    for layer in range(LAYERS):
        for i in range(width):
            above = [f"s{layer - 1}_{(i + j) % width}" for j in (0, 1)] if layer else []
            steps.append((f"s{layer}_{i}", f"w{layer}_{i}", above))
    steps[-1] = (steps[-1][0], last_word, steps[-1][2])
    return steps


def leaves(steps: list[Step]) -> list[str]:
    return [name for name, _, _ in steps[-len(steps) // LAYERS :]]


def colieeflow_file(steps: list[Step]) -> str:
    nodes = (f"  {n}: {{use: exec.text, command: [echo, {w}], inputs: [{', '.join(up)}]}}\n" for n, w, up in steps)
    return f"nodes:\n{''.join(nodes)}output: [{', '.join(leaves(steps))}]\n"


def doit_file(steps: list[Step]) -> str:
    return (
        "from doit.tools import config_changed\n"
        "def task_step():\n"
        f"    for n, w, up in {steps!r}:\n"
        "        yield dict(name=n, actions=[f'echo {w} > {n}'], file_dep=up, targets=[n],\n"
        "                   uptodate=[config_changed(w)])\n"
    )


def snakemake_file(steps: list[Step]) -> str:
    # One wildcard rule is much faster for Snakemake than a rule for each step.
    return (
        f"STEPS = { {n: (w, up) for n, w, up in steps}!r}\n"
        f"rule all:\n    input: {leaves(steps)!r}\n"
        "rule step:\n    input: lambda w: STEPS[w.n][1]\n    output: '{n}'\n"
        "    params: word=lambda w: STEPS[w.n][0]\n    shell: 'echo {params.word} > {output}'\n"
    )


def dvc_file(steps: list[Step]) -> str:
    return json.dumps({"stages": {n: {"cmd": f"echo {w} > {n}", "deps": up, "outs": [n]} for n, w, up in steps}})


def start_dvc(folder: Path) -> None:
    output(TOOLS / "dvc", "init", "--no-scm", cwd=folder)


def ninja_file(steps: list[Step]) -> str:
    builds = (f"build {n}: echo {' '.join(up)}\n  word = {w}\n" for n, w, up in steps)
    return "rule echo\n  command = echo $word > $out\n" + "".join(builds)


def engines(bench: Bench) -> dict[str, tuple[str, Callable[[list[Step]], str], list[str | Path]]]:
    """Gives each engine's file name, its writer and its command, with two jobs."""
    return {
        "colieeflow": ("p.yaml", colieeflow_file, [bench.program(), "run", "p.yaml", "--jobs=2", "--cache=cache"]),
        "doit": ("dodo.py", doit_file, [TOOLS / "doit", "-n", "2", "-P", "thread"]),
        "serial doit": ("dodo.py", doit_file, [TOOLS / "doit"]),
        "Snakemake": ("Snakefile", snakemake_file, [TOOLS / "snakemake", "--cores", "2", "--quiet", "all"]),
        "DVC": ("dvc.yaml", dvc_file, [TOOLS / "dvc", "repro", "--quiet"]),
        "ninja": ("build.ninja", ninja_file, [TOOLS / "ninja", "-j", "2"]),
    }


def phases(bench: Bench, engine: str, count: int) -> tuple[float, float, float]:
    """Times a cold run, a run with nothing changed and a run after one leaf is edited."""
    name, text, argv = engines(bench)[engine]
    folder = bench.scratch / engine

    def timed(word: str, cold: bool = False) -> float:
        if cold:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            if engine == "DVC":
                start_dvc(folder)
        steps = layers(count, word)
        if cold or word != "first":
            (folder / name).write_text(text(steps))
        seconds = wall(lambda: output(*argv, cwd=folder))
        leaf = steps[-1][0]
        made = folder / (f"out/default/{leaf}.txt" if engine == "colieeflow" else leaf)
        if made.read_text().split()[0] != word:
            raise RuntimeError(f"{engine} did not bring {leaf} up to date")
        return seconds

    slow = engine in ("Snakemake", "DVC") or count > 10_000
    cold = timed("first", cold=True) if slow else bench.best(lambda: timed("first", cold=True))
    return cold, bench.best(lambda: timed("first")), bench.best(lambda: timed(f"at{time.time_ns()}"))


def steps_rows(bench: Bench) -> Iterator[Row]:
    count = 100 if bench.quick else 1000
    times = {engine: phases(bench, engine, count) for engine in engines(bench) if engine != "DVC"}
    for i, phase in enumerate(PHASES):
        work, ours = f"{count:,} steps, {phase}", times["colieeflow"][i]
        ninja = f"ninja, which keeps no content, takes {times['ninja'][i]:.3g}"
        yield Row(work, ours, {name: times[name][i] for name in ("doit", "serial doit")}, 5 if i else 1, ninja)
        yield Row(work, ours, {"Snakemake": times["Snakemake"][i]}, 40 if i else None)


def dvc_rows(bench: Bench) -> Iterator[Row]:
    """DVC rewrites its lock file after each step, so it gets fewer of them."""
    count = 20 if bench.quick else 100
    for phase, ours, dvc in zip(PHASES, phases(bench, "colieeflow", count), phases(bench, "DVC", count), strict=True):
        yield Row(f"{count} steps, {phase}", ours, {"DVC": dvc})


def scale_rows(bench: Bench) -> Iterator[Row]:
    small = 100 if bench.quick else 10_000
    few, many = phases(bench, "colieeflow", small), phases(bench, "colieeflow", 10 * small)
    for i, phase in enumerate(PHASES[:2]):
        yield Row(f"{10 * small:,} steps, {phase}", many[i], {f"10 times our {small:,}": 10 * few[i]})


def files_rows(bench: Bench) -> Iterator[Row]:
    """Task 1's example, its test pool padded with short cases."""
    count, data = 500 if bench.quick else 10_000, bench.scratch / "data"
    shutil.copytree(ROOT / "examples" / "task1", data)
    for i in range(count - sum(1 for _ in data.glob("*/cases/*"))):
        (data / "test" / "cases" / f"9{i:05}.txt").write_text(f"Case {i} concerns lot {i % 97} and permit {i % 89}.\n")
    (bench.scratch / "dodo.py").write_text(
        "from glob import glob\n"
        "def task_all():\n"
        "    return dict(actions=['echo > done'], file_dep=glob('data/*/cases/*'), targets=['done'])\n"
    )
    stage = {"cmd": "echo > made", "deps": ["data"], "outs": ["made"]}
    (bench.scratch / "dvc.yaml").write_text(json.dumps({"stages": {"all": stage}}))
    start_dvc(bench.scratch)
    time.sleep(2)  # A file is trusted by its times only once they are this old.
    pipeline = ROOT / "pipelines" / "task1.yaml"
    ours: list[str | Path] = [bench.program(), "run", pipeline, "--set=data=data", "--cache=cache", "--json"]
    peers: dict[str, list[str | Path]] = {"doit": [TOOLS / "doit"], "DVC": [TOOLS / "dvc", "repro", "--quiet"]}
    for argv in (ours, *peers.values()):
        output(*argv, cwd=bench.scratch)
    if not all(step["cached"] for step in json.loads(output(*ours, cwd=bench.scratch))["steps"]):
        raise RuntimeError("a second run executed a step")
    yield Row(
        f"Task 1 on {count:,} files, nothing changed",
        bench.time(lambda: output(*ours, cwd=bench.scratch)),
        {name: bench.time(partial(output, *argv, cwd=bench.scratch)) for name, argv in peers.items()},
        5,
    )


def run(bench: Bench) -> Iterator[Row]:
    os.environ["DVC_NO_ANALYTICS"] = "1"
    for case, rows in {"steps": steps_rows, "dvc": dvc_rows, "files": files_rows, "scale": scale_rows}.items():
        if bench.only in case:
            yield from rows(bench)
