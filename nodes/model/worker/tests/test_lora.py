import math

import pytest
from colieeflow_worker import training
from common import CROSS_ENCODER, SMOL, T5, call, reply

# Relevance here is the word "granted", which no reranker was trained to look for.
SUBJECTS = ["appeal", "motion", "petition", "claim", "stay", "injunction"]
TEXTS = ["Which requests succeeded?", *(f"The {s} is {verb}." for s in SUBJECTS for verb in ("granted", "denied"))]
PAIRS = [[0, i, i % 2] for i in range(1, len(TEXTS))]
DATA = {"texts": TEXTS, "train": PAIRS[:8], "held_out": PAIRS[8:]}
TEMPLATE = {"template": "Query: {query} Document: {document} Relevant? Answer:\n"}


def options(scoring, patience=0, **schedule):
    return {
        "scoring": scoring,
        "adapter": {"rank": 4, "alpha": 16, "dropout": 0.05},
        "schedule": {"epochs": 2, "batch": 4, "learning_rate": 1e-3, "seed": 1} | schedule,
        "stopping": {"checks": 1, "patience": patience},
    }


def folders(root):
    for name in ("checkpoints", "output"):
        (root / name).mkdir(parents=True, exist_ok=True)
    return {"checkpoints": str(root / "checkpoints"), "output": str(root / "output")}


def held_out_loss(name, scoring, **fields):
    results = call(
        "score", name, [{"query": TEXTS[q], "document": TEXTS[d]} for q, d, _ in PAIRS[8:]], scoring, **fields
    )
    return (
        -sum(math.log(r["score"] if y else 1 - r["score"]) for r, (_, _, y) in zip(results, PAIRS[8:], strict=True)) / 4
    )


@pytest.mark.parametrize(("name", "scoring"), [(CROSS_ENCODER, {}), (T5, TEMPLATE), (SMOL, TEMPLATE)])
def test_the_saved_weights_have_the_lower_loss_that_is_reported(name, scoring, tmp_path):
    fitted = folders(tmp_path)
    [report] = call("fit_lora", name, [DATA], options(scoring), **fitted)
    assert report["after"] < report["before"] - 0.01
    assert held_out_loss(name, scoring, weights=fitted["output"]) == pytest.approx(report["after"], abs=1e-4)
    assert sorted(p.name for p in (tmp_path / "output").iterdir()) == [
        "adapter_config.json",
        "adapter_model.safetensors",
    ]
    if name != SMOL:
        merged = folders(tmp_path / "merged")
        call("merge_lora", name, [{}], scoring, weights=fitted["output"], **merged)
        assert held_out_loss(merged["output"], scoring) == pytest.approx(report["after"], abs=1e-4)


def test_a_resumed_training_writes_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    whole = call("fit_lora", CROSS_ENCODER, [DATA], options({}), **folders(tmp_path / "whole"))
    seen = []

    def stop_once(done, total):
        seen.append(done)
        if seen == [1, 2, 3]:
            raise InterruptedError

    assert "error" in reply("fit_lora", CROSS_ENCODER, [DATA], options({}), progress=stop_once, **folders(tmp_path))
    assert call("fit_lora", CROSS_ENCODER, [DATA], options({}), progress=stop_once, **folders(tmp_path)) == whole
    assert seen == [1, 2, 3, 4]
    for file in (tmp_path / "output").iterdir():
        assert file.read_bytes() == (tmp_path / "whole" / "output" / file.name).read_bytes()


def test_training_that_only_harms_stops_early_and_changes_nothing(tmp_path):
    # Every training pair is called irrelevant, and every held-out one relevant.
    data = {
        "texts": TEXTS,
        "train": [[q, d, 0] for q, d, _ in PAIRS[:8]],
        "held_out": [[q, d, 1] for q, d, _ in PAIRS[8:]],
    }
    fitted = folders(tmp_path)
    [report] = call("fit_lora", CROSS_ENCODER, [data], options({}, patience=2, epochs=9), **fitted)
    assert (report["updates"], report["best"]) == (4, 0)
    assert held_out_loss(CROSS_ENCODER, {}, weights=fitted["output"]) == pytest.approx(held_out_loss(CROSS_ENCODER, {}))
