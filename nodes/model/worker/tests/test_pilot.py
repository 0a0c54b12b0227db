"""The mechanics of the Pilot's models, on an untrained ModernBERT. The Go tests check that a real encoder learns."""

import random

import pytest
import torch
from colieeflow_worker import torts, training
from common import call, reply
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from transformers import ModernBertConfig, ModernBertForMaskedLM, PreTrainedTokenizerFast

TUNING = {"epochs": 2, "batch": 8, "learning_rate": 3e-3, "head_rate": 3e-3, "seed": 1}
SHAPE = {"max_claims": 6, "claim_tokens": 8, "fact_tokens": 8, "span_layers": 1, "width": 32}
OPTIONS = {"tuning": TUNING, "shape": SHAPE, "verdict_weight": 0.6, "rationale_weight": 0.4}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modernbert")
    characters = Tokenizer(
        models.WordLevel({t: i for i, t in enumerate(["<unk>", "<s>", "</s>", "<pad>", *"正誤"])}, "<unk>")
    )
    characters.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    characters.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> <s> $B </s>", [("<s>", 1), ("</s>", 2)]
    )
    inputs = ["input_ids", "attention_mask"]
    PreTrainedTokenizerFast(tokenizer_object=characters, pad_token="<pad>", model_input_names=inputs).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    ids = {"pad_token_id": 3, "bos_token_id": 1, "cls_token_id": 1, "eos_token_id": 2, "sep_token_id": 2}
    sizes = {
        "vocab_size": 6,
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    ModernBertForMaskedLM(ModernBertConfig(**sizes, **ids)).save_pretrained(folder)
    return str(folder)


def case(rng, plaintiff, defendant):
    """Each text states its own label."""
    tort, accepted = rng.random() < 0.5, [rng.random() < 0.5 for _ in range(plaintiff + defendant)]
    texts = ["誤正"[label] * rng.randint(1, 4) for label in accepted]
    return {
        "facts": ["誤正"[tort]],
        "plaintiff": texts[:plaintiff],
        "defendant": texts[plaintiff:],
        "tort": tort,
        "accepted": accepted,
    }


def unlabelled(labelled):
    return {key: labelled[key] for key in ("facts", "plaintiff", "defendant")}


RNG = random.Random(1)
CASES = [case(RNG, RNG.randint(0, 5), RNG.randint(0, 5)) for _ in range(120)]
PAIRS = [{"a": a, "b": b, "conflict": a != b} for a in "正誤" for b in "正誤"] * 40


def fit(op, base, folder, data, options, **more):
    for name in ("checkpoints", "output"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    data = {"cases" if op == "fit_torts" else "pairs": data}
    return reply(
        op, base, [data], options, checkpoints=str(folder / "checkpoints"), output=str(folder / "output"), **more
    )


@pytest.fixture(scope="module")
def weights(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    assert "error" not in fit("fit_torts", base, folder, CASES, OPTIONS)
    return folder / "output"


@pytest.mark.parametrize("plaintiff, defendant", [(0, 0), (32, 32), (65, 0), (130, 99), (3, 125)])
def test_windows_hold_each_claim_once_and_both_parties(plaintiff, defendant):
    windows = torts.deal(plaintiff, defendant, 64)
    assert sorted(i for w in windows for i in w) == list(range(plaintiff + defendant))
    assert len(windows) == max(1, -(-(plaintiff + defendant) // 64)) and max(map(len, windows)) <= 64
    if plaintiff and defendant:
        assert all(w[0] < plaintiff <= w[-1] for w in windows)


def test_claims_past_the_limit_and_empty_lists_are_judged(base, weights):
    cases = [case(RNG, 130, 99), case(RNG, 0, 0), case(RNG, 0, 3), case(RNG, 2, 0)]
    results = call("judge_torts", base, list(map(unlabelled, cases)), weights=str(weights))
    for gold, result in zip(cases, results, strict=True):
        assert result["accepted"] == gold["accepted"] == [p > 0.5 for p in result["probabilities"]]
        assert (result["probability"] > 0.5) == gold["tort"]


def test_a_case_is_judged_alike_in_any_batch(base, weights):
    long = {"facts": [], "plaintiff": ["正" * 9, ""], "defendant": []}
    [alone] = call("judge_torts", base, [long], weights=str(weights))
    _, padded = call("judge_torts", base, [unlabelled(case(RNG, 3, 3)), long], weights=str(weights))
    assert padded["probabilities"] == pytest.approx(alone["probabilities"], abs=1e-5)
    assert padded["probability"] == pytest.approx(alone["probability"], abs=1e-5)
    assert alone["cut"] == 3


@pytest.mark.parametrize(
    "op, data, options",
    [("fit_torts", CASES[:24], OPTIONS), ("fit_attacks", PAIRS[:24], {"tuning": TUNING, "tokens": 16})],
)
def test_training_is_seeded_and_resumes(base, tmp_path, monkeypatch, op, data, options):
    def trained(name, options=options, **more):
        answer = fit(op, base, tmp_path / name, data, options, **more)
        return answer.get("error") or (tmp_path / name / "output/trained.safetensors").read_bytes()

    def stop(done, total):
        if done == 4:
            raise InterruptedError

    whole, steps = trained("whole"), []
    assert trained("other", options | {"tuning": TUNING | {"seed": 2}}) != whole
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    assert "Interrupted" in trained("stopped", progress=stop)
    assert trained("stopped", progress=lambda done, total: steps.append(done)) == whole
    assert steps[0] == 5


def test_attacks_are_learned_in_both_orders(base, tmp_path):
    one_way = [pair for pair in PAIRS if (pair["a"], pair["b"]) != ("誤", "正")]
    options = {"tuning": TUNING | {"epochs": 4}, "tokens": 16}
    assert "error" not in fit("fit_attacks", base, tmp_path, one_way, options, model={"dtype": "bf16"})
    results = call("attacks", base, [{"a": p["a"], "b": p["b"]} for p in PAIRS[:4]], weights=str(tmp_path / "output"))
    assert [r["confidence"] > 0.5 for r in results] == [p["conflict"] for p in PAIRS[:4]]
