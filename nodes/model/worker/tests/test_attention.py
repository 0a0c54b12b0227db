import statistics

import pytest
import torch
from colieeflow_worker import attention
from common import QUERY, SMOL, TEXTS, call, folder, reply
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoModelForCausalLM, AutoTokenizer

HEADS = [[3, 1], [11, 8], [11, 2], [17, 5]]
LIST = {"query": QUERY, "documents": TEXTS}


@pytest.fixture(scope="module")
def direct():
    """Scores TEXTS for any heads, from the full attention matrices of two ordinary passes."""
    model = AutoModelForCausalLM.from_pretrained(folder(SMOL), dtype=torch.float32, attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(folder(SMOL))
    numbered = [f"[{i}] {text}" for i, text in enumerate(TEXTS, 1)]
    context = "\n\n".join(["<|im_start|>user Here are some paragraphs:", *numbered, ""])
    means = []
    for query in (QUERY, "N/A"):
        tail = "Please find information that are relevant to the following query in the paragraphs above."
        encoded = tokenizer(f"{context}{tail}\n\nQuery: {query}<|im_end|>\n<|im_start|>assistant", return_tensors="pt")
        with torch.no_grad():
            full = torch.cat(model(**encoded, output_attentions=True).attentions)
        means.append(full[:, :, encoded.char_to_token(len(context)) :].mean(2))

    def scores(heads):
        result = []
        for text in numbered:
            first, last = (encoded.char_to_token(context.index(text) + at) for at in (0, len(text) - 1))
            c = [sum(float(means[0][i, j, t] - means[1][i, j, t]) for i, j in heads) for t in range(first, last + 1)]
            result.append(sum(x for x in c if x > statistics.mean(c) - 2 * statistics.stdev(c)))
        return result

    return scores


@pytest.mark.parametrize("slice_tokens", [512, 23])
def test_scores_equal_those_from_full_matrices(direct, monkeypatch, slice_tokens):
    monkeypatch.setattr(attention, "SLICE_TOKENS", slice_tokens)
    [result] = call("attention", SMOL, [LIST], {"heads": HEADS})
    assert result["scores"] == [pytest.approx(direct(HEADS), abs=1e-6)]
    assert result["cut"] == 0


def test_detection_scores_every_head_alone(direct):
    [result] = call("attention", SMOL, [LIST], {"heads": []})
    assert len(result["heads"]) == 30 * 9
    for head, row in zip(result["heads"], result["scores"], strict=True):
        assert row == pytest.approx(direct([(head["layer"], head["head"])]), abs=1e-5)


class Largest(TorchDispatchMode):
    """Finds the largest matrix, by the last two dimensions, that any operation returns."""

    cells = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        out = function(*args, **(kwargs or {}))
        if isinstance(out, torch.Tensor):
            self.cells = max(self.cells, out.shape[-2:].numel())
        return out


def test_a_long_prompt_never_has_a_full_matrix():
    call("attention", SMOL, [LIST], {"heads": [[1, 0]]})
    with Largest() as largest:
        [result] = call("attention", SMOL, [{"query": QUERY, "documents": ["law " * 400] * 12}], {"heads": [[1, 0]]})
    assert result["tokens"] > 4800
    assert result["tokens"] < largest.cells <= attention.SLICE_TOKENS * result["tokens"]


def test_a_list_is_cut_evenly_to_fit():
    tokenizer = AutoTokenizer.from_pretrained(folder(SMOL))
    prompt = attention.Prompter(tokenizer, 200).fitted(QUERY, ["law " * 900, "Short.", "", "法律" * 900], 0)
    long, short, empty, japanese = (tokenizer.decode(prompt.context[a:b]) for a, b in prompt.spans)
    assert len(prompt.context + prompt.tail) <= 200 and prompt.cut > 1700
    assert (short, empty.strip()) == ("[2] Short.", "[3]") and QUERY in tokenizer.decode(prompt.tail)
    assert long.startswith("[1] law law") and japanese.startswith("[4] 法律法律")


def test_a_head_that_the_model_lacks_is_refused():
    assert "has no head 40-0: its last is 29-8" in reply("attention", SMOL, [LIST], {"heads": [[40, 0]]})["error"]
