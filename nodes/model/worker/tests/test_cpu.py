"""oneDNN must give what torch's default gives, on any processor."""

import pytest
import torch
from colieeflow_worker import cpu, lora
from common import CROSS_ENCODER, MINILM, QUERY, SMOL, TEXTS, call
from test_embed import vectors
from test_lora import DATA, folders, options


@pytest.fixture
def both_ways(monkeypatch):
    """Returns work's result through oneDNN and without it, having checked that `kernel` ran in the first alone."""
    monkeypatch.setattr(cpu, "LEAST_ROWS", 8)

    def run(work, kernel="aten::mkldnn_linear"):
        for rerouted in (True, False):
            monkeypatch.setattr(cpu, "mkl_is_slow", lambda rerouted=rerouted: rerouted)
            with torch.profiler.profile() as profile:
                result = work()
            assert any(event.key == kernel for event in profile.key_averages()) == rerouted
            yield result

    return run


@pytest.mark.parametrize("bias", [True, False])
def test_gradients_agree_inside_two_contexts(both_ways, bias):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(24, 12, bias), torch.randn(7, 5, 24, requires_grad=True)

    def gradients():
        with cpu.fast_products(x.device), cpu.fast_products(x.device):
            y = layer(x.transpose(0, 1))
        return torch.autograd.grad(y.sin().sum(), [x, *layer.parameters()])

    torch.testing.assert_close(*both_ways(gradients, "aten::mkldnn_linear_backward"))


def test_embeddings_agree(both_ways):
    rerouted, plain = both_ways(lambda: vectors(call("embed", MINILM, [{"text": t} for t in TEXTS])))
    torch.testing.assert_close(rerouted, plain, atol=1e-6, rtol=0)


def test_attention_scores_agree(both_ways):
    items = [{"query": QUERY, "documents": TEXTS}]
    rerouted, plain = both_ways(lambda: call("attention", SMOL, items, {"heads": [[2, 1]]})[0]["scores"])
    torch.testing.assert_close(rerouted, plain, atol=1e-5, rtol=0)


def test_an_adapter_learns_the_same(both_ways, tmp_path):
    def loss():
        return call("fit_lora", CROSS_ENCODER, [DATA], options({}), **folders(tmp_path))[0]["after"]

    rerouted, plain = both_ways(loss, "aten::mkldnn_linear_backward")
    assert rerouted == pytest.approx(plain, abs=1e-3)


def test_an_adapter_trains_when_layers_are_recomputed(monkeypatch, tmp_path):
    monkeypatch.setattr(cpu, "mkl_is_slow", lambda: True)
    monkeypatch.setattr(cpu, "LEAST_ROWS", 8)
    monkeypatch.setattr(lora, "RECOMPUTE_TOKENS", 0)
    [report] = call("fit_lora", CROSS_ENCODER, [DATA], options({}), **folders(tmp_path))
    assert report["after"] < report["before"]
