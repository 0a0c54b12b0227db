"""Times a model that only sleeps, on Slurm, with four shards beside one."""

import os
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row, Skip

MODEL = """while read -r line; do sleep 1; echo '{"results": [{"vector": [1, 2]}]}'; done"""
PIPELINE = """
nodes:
  texts: {use: load.docs, file: texts.tsv}
  vectors: {use: embed.model, docs: texts, model: sleeper}
output: vectors
"""


def run(bench: Bench) -> Iterator[Row]:
    if not (state := os.environ.get("COLIEEFLOW_TEST_SLURM")):
        raise Skip("COLIEEFLOW_TEST_SLURM does not name the folder of a cluster that .ci/slurm started")
    os.environ["SLURM_CONF"] = str(Path(state) / "slurm.conf")
    calls = 8 if bench.quick else 60
    pipeline, models, cluster = (bench.scratch / name for name in ("pipeline.yaml", "models.yaml", "cluster.yaml"))
    (bench.scratch / "texts.tsv").write_text("".join(f"d{i}\ttext {i}\n" for i in range(calls)))
    (bench.scratch / "model").write_text(MODEL)
    pipeline.write_text(PIPELINE)
    models.write_text("sleeper: {backend: command, command: [sh, model], batch: 1}")
    bench.program()

    def work() -> None:
        sent = bench.run(pipeline, "--models", str(models), "--cluster", str(cluster))["model_calls"]["sent"]
        if sent != calls:
            raise RuntimeError(f"{sent} calls were sent, not {calls}")

    def seconds(shards: int) -> float:
        cluster.write_text(f"default: {{shards: {shards}}}")
        return bench.time(work)

    yield Row(f"{calls} calls of 1 s on Slurm, in 4 shards", seconds(4), {"1 shard": seconds(1)}, 3, "all answered")
