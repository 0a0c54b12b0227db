"""The paper's models are Qwen and Mistral ones in bf16. Tiny random ones take the same paths through the worker."""

import pytest
import torch
from colieeflow_worker import loading, protocol
from common import QUERY, SMOL, TEXTS, call, folder
from test_embed import vectors
from test_lora import DATA, TEMPLATE, folders, options
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

SHAPE = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 8, "vocab_size": 49152}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.1}


@pytest.fixture(scope="module", params=[("qwen3", {}), ("mistral", {"sliding_window": 48})], ids=lambda p: p[0])
def tiny(request, tmp_path_factory):
    path, (architecture, more) = tmp_path_factory.mktemp("model"), request.param
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(AutoConfig.for_model(architecture, **SHAPE, **HEADS, **more)).save_pretrained(path)
    AutoTokenizer.from_pretrained(folder(SMOL)).save_pretrained(path)
    return str(path)


def test_bf16_stays_close_to_fp32(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    fitted = folders(tmp_path)
    [report] = call("fit_lora", tiny, [DATA], options(TEMPLATE, learning_rate=1e-2), {"dtype": "bf16"}, **fitted)
    assert report["after"] < report["before"]

    def outputs(dtype):
        model, pairs = {"dtype": dtype}, [{"query": QUERY, "document": text} for text in TEXTS]
        scores = call("score", tiny, pairs, TEMPLATE, model, weights=fitted["output"])
        [read] = call("attention", tiny, [{"query": QUERY, "documents": TEXTS}], {"heads": [[0, 0], [1, 3]]}, model)
        embedded = vectors(call("embed", tiny, [{"text": t} for t in TEXTS], None, model | {"pooling": "last"}))
        return [r["score"] for r in scores] + read["scores"][0] + embedded.ravel().tolist()

    rounded, exact = outputs("bf16"), outputs("fp32")
    assert rounded != exact and rounded == pytest.approx(exact, abs=0.02)


def test_a_cpu_without_bf16_computes_in_fp32(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "avx512_bf16": False})
    assert loading.dtype(protocol.Settings("any", device="cpu", dtype="bf16")) == torch.float32
    assert loading.dtype(protocol.Settings("any", device="cuda", dtype="bf16")) == torch.bfloat16


def test_a_role_can_cap_the_training(tiny, tmp_path):
    [report] = call("fit_lora", tiny, [DATA], options(TEMPLATE), {"extra": {"max_updates": 3}}, **folders(tmp_path))
    assert report["capped"] and [update for update, _ in report["held_out_losses"]] == [0, 2, 3]
