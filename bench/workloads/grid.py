"""What a grid costs beside one cold run of Task 1, and how long a large one takes to plan."""

import shutil
from collections.abc import Iterator

from harness import ROOT, Bench, Row, output, wall

# The fusion varied here is of the reranker's scores with the shortlist's, which refits nothing.
GRIDS = """
  wide:
    base: fused
    cross:
      reranked.weights: [[1, 0], [1, 0.1], [1, 0.3], [1, 1]]
      reranked.normalise: [minmax, zscore]
      answer.k: [4, 5, 6]
  deep:
    base: offline
    cross:
      depth: [20, 40, 60, 80, 100, 120, 140, 160, 180, 200]
      by_windows.k1: [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4]
      mlp.seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
"""
NODE = "nodes:\n  learned: {use: learn.score, model: mlp, features: features}\n"
RUN = """runs:
  fused:
    reranked: {use: fuse.sum, rankings: [learned, shortlist], weights: [1, 0], normalise: minmax}
    answer: {use: cutoff.top, ranking: reranked, k: 5}
"""


def run(bench: Bench) -> Iterator[Row]:
    data = ROOT / "examples" / "task1" if bench.quick else bench.data() / "task1-irled"
    pipeline = shutil.copytree(ROOT / "pipelines", bench.scratch / "pipelines") / "task1.yaml"
    text = pipeline.read_text().replace("\nnodes:\n", "\n" + NODE).replace("\nruns:\n", "\n" + RUN)
    pipeline.write_text(text + GRIDS)

    def cold(command: str, *args: str) -> float:
        shutil.rmtree(bench.scratch / "cache", ignore_errors=True)
        argv = [bench.program(), command, pipeline, *args, f"--set=data={data}", "--cache=cache"]
        return wall(lambda: output(*map(str, argv), cwd=bench.scratch))

    one = bench.best(lambda: cold("run", "--folds=2", "--run=fused"))
    grid = bench.best(lambda: cold("grid", "wide", "--folds=2"))
    yield Row("Grid of 24 cutoffs and fusions, cold", grid, {"1.5 times one run": 1.5 * one}, 1)
    yield Row("Planning a grid of 1,000 cells", bench.best(lambda: cold("plan", "--grid=deep")), {"one second": 1}, 1)
