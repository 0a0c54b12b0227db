"""What every workload uses: timers, the colieeflow binary and a row of the table."""

import contextlib
import functools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


class Skip(Exception):
    """A workload cannot run here, for the reason given."""


@dataclass(frozen=True)
class Row:
    """One comparison, in seconds. Its ratio is the fastest peer's time over ours."""

    work: str
    ours: float
    peers: dict[str, float]
    target: float | None = None
    # Evidence that both sides did the same job, such as the largest difference in their results.
    check: str = ""

    @property
    def ratio(self) -> float:
        return min(self.peers.values()) / self.ours


@dataclass(frozen=True)
class Bench:
    # An empty folder, which is removed after the workload.
    scratch: Path
    # A folder that lasts between runs, for inputs that are slow to make.
    kept: Path
    repeats: int
    # Asks for inputs small enough to try a workload in seconds. Their ratios mean little.
    quick: bool
    # Restricts a workload to the cases whose name contains this.
    only: str

    def best(self, measure: Callable[[], float]) -> float:
        """Returns the least of several measurements."""
        return min(measure() for _ in range(self.repeats))

    def time(self, work: Callable[[], object]) -> float:
        """Returns the least of several wall times of work."""
        return self.best(lambda: wall(work))

    def data(self) -> Path:
        """Returns the folder of real data sets."""
        if not os.environ.get("COLIEEFLOW_DATA"):
            raise Skip("COLIEEFLOW_DATA is not set")
        return Path(os.environ["COLIEEFLOW_DATA"])

    def program(self, package: str = "./cmd/colieeflow") -> Path:
        """Builds a Go program of this checkout, once."""
        return _build(package, self.kept)

    def run(self, pipeline: Path, *flags: str, cache: str = "") -> dict[str, Any]:
        """Runs a pipeline, by default on an empty cache, and returns its JSON report. Outputs go to scratch/out."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as empty:
            out = self.scratch / "out"
            report: dict[str, Any] = json.loads(
                output(self.program(), "run", pipeline, "--json", "--cache", cache or empty, "--out", out, *flags)
            )
        return report


def step_seconds(report: dict[str, Any], node: str) -> float:
    """Returns the time that a run spent in a node's own work."""
    return float(sum(step["seconds"] for step in report["steps"] if step["node"] == node))


def wall(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Keeps what a peer's native code prints out of the table."""
    saved = {fd: os.dup(fd) for fd in (1, 2)}
    with open(os.devnull, "w") as null, contextlib.redirect_stdout(null), contextlib.redirect_stderr(null):
        try:
            for fd in saved:
                os.dup2(null.fileno(), fd)
            yield
        finally:
            for fd, copy in saved.items():
                os.dup2(copy, fd)
                os.close(copy)


def output(*argv: str | Path, cwd: Path | None = None) -> str:
    """Runs a command and returns what it printed."""
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{argv[0]} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


@functools.cache
def _build(package: str, folder: Path) -> Path:
    binary = folder / Path(package).name
    output("go", "build", "-o", binary, package, cwd=ROOT)
    return binary
