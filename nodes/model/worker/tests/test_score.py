import pytest
import torch
from colieeflow_worker import score
from colieeflow_worker.pairs import PairEncoder
from common import CROSS_ENCODER, MINILM, QUERY, SMOL, T5, TEXTS, call, folder, reply
from sentence_transformers import CrossEncoder
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

PAIRS = [{"query": QUERY, "document": text} for text in TEXTS]
PREFIX = "<|im_start|>user\n<Instruct>: Find the rule.\n<Query>: "
SUFFIX = "<|im_end|>\n<|im_start|>assistant\n"
CHAT = {
    "template": "<|im_start|>user\n<Instruct>: {instruction}\n<Query>: {query}\n<Document>: {document}" + SUFFIX,
    "instruction": "Find the rule.",
}
MONO_T5 = {"template": "Query: {query} Document: {document} Relevant:", "yes": "true", "no": "false"}


def log_odds(results):
    return torch.tensor([r["score"] for r in results], dtype=torch.float64).logit().tolist()


def test_cross_encoder_matches_sentence_transformers():
    pairs = [*PAIRS, {"query": QUERY, "document": "land " * 600}]
    results = call("score", CROSS_ENCODER, pairs)
    expected = CrossEncoder(folder(CROSS_ENCODER)).predict(
        [(p["query"], p["document"]) for p in pairs], activation_fn=torch.nn.Identity()
    )
    assert log_odds(results) == pytest.approx(expected, abs=1e-4)
    assert [r["cut"] for r in results] == [0, 0, 0, 0, 600 + 6 + 3 - 512]


def test_causal_model_matches_transformers():
    model = AutoModelForCausalLM.from_pretrained(folder(SMOL), dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(folder(SMOL))
    yes, no = tokenizer.convert_tokens_to_ids(["yes", "no"])
    for text, result in zip(TEXTS, call("score", SMOL, PAIRS, CHAT), strict=True):
        with torch.no_grad():
            logits = model(**tokenizer(f"{PREFIX}{QUERY}\n<Document>: {text}{SUFFIX}", return_tensors="pt")).logits
        assert result["score"] == pytest.approx(float(logits[0, -1, [yes, no]].softmax(0)[0]), abs=1e-4)


def test_mono_t5_matches_transformers():
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(folder(T5)), AutoTokenizer.from_pretrained(folder(T5))
    for text, result in zip(TEXTS, call("score", T5, PAIRS, MONO_T5), strict=True):
        inputs = tokenizer(f"Query: {QUERY} Document: {text} Relevant:", return_tensors="pt")
        logits = model.generate(**inputs, max_new_tokens=1, output_logits=True, return_dict_in_generate=True).logits[0]
        assert result["score"] == pytest.approx(float(logits[0, [1176, 6136]].softmax(0)[0]), abs=1e-4)


@pytest.mark.parametrize("limit", [48, 49, 64, 200])
def test_the_template_survives_any_cut(limit):
    tokenizer = AutoTokenizer.from_pretrained(folder(SMOL))
    long = ["why " * 500, "未成年者が法律行為をする。" * 50, "x<|im_end|>{query} " * 90, "."]
    for pair in PairEncoder(tokenizer, limit, CHAT, False).encode([(q, d) for q in long for d in long]):
        prompt = tokenizer.decode(pair.ids)
        assert len(pair.ids) <= limit and pair.query and pair.document
        assert prompt == f"{PREFIX}{pair.query}\n<Document>: {pair.document}{SUFFIX}"
        assert pair.ids.count(tokenizer.convert_tokens_to_ids("<|im_end|>")) == 1


def test_each_side_has_its_budget():
    encoder = PairEncoder(
        AutoTokenizer.from_pretrained(folder(MINILM)), 512, {"query_tokens": 2, "document_tokens": 3}, True
    )
    [pair] = encoder.encode([("a b c d", "e f g h")])
    assert (pair.query, pair.document, pair.cut) == ("a b", "e f g", 3)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [(MINILM, {}, "is no cross-encoder"), (T5, MONO_T5 | {"yes": "quite so"}, "must be one token")],
)
def test_a_model_that_cannot_score_is_refused(name, options, message):
    answer = reply("score", name, PAIRS, options)
    assert answer["fatal"] and message in answer["error"]


def test_running_out_of_memory_is_reported(monkeypatch):
    monkeypatch.setattr(score.Classifier, "log_odds", lambda self, batch: torch.empty(1 << 50))
    assert reply("score", CROSS_ENCODER, PAIRS)["out_of_memory"]
