import pytest
import torch
from colieeflow_worker import chat, loading, protocol, sampling
from common import SMOL, T5, call, folder
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

PROMPTS = ["What is a lease?", "Translate to German: The court dismissed the appeal."]


def asking(text, **fields):
    return {"messages": [{"role": "user", "content": text}], **fields}


@pytest.mark.parametrize(("name", "auto_class"), [(SMOL, AutoModelForCausalLM), (T5, AutoModelForSeq2SeqLM)])
def test_greedy_replies_match_transformers(name, auto_class):
    results = call("chat", name, [asking(p) for p in PROMPTS], {"max_tokens": 8})
    model, tokenizer = (
        auto_class.from_pretrained(folder(name), dtype=torch.float32),
        AutoTokenizer.from_pretrained(folder(name)),
    )
    for prompt, result in zip(PROMPTS, results, strict=True):
        if name == SMOL:
            prompt = tokenizer.apply_chat_template(
                asking(prompt)["messages"], add_generation_prompt=True, tokenize=False
            )
        inputs = tokenizer(prompt, return_tensors="pt")
        written = model.generate(**inputs, max_new_tokens=8)[0, inputs.input_ids.shape[1] if name == SMOL else 1 :]
        assert result["text"] == tokenizer.decode(written, skip_special_tokens=True).strip()
        assert result["finish"] == ("stop" if written[-1] == tokenizer.eos_token_id else "length")


def test_a_seed_gives_the_same_reply_in_any_batch():
    options = {"max_tokens": 8, "temperature": 1.0, "top_p": 0.95}
    [alone] = call("chat", T5, [asking(PROMPTS[0], seed=1)], options)
    _, same, other = call(
        "chat", T5, [asking(PROMPTS[1]), asking(PROMPTS[0], seed=1), asking(PROMPTS[0], seed=2)], options
    )
    assert alone["text"] == same["text"] != other["text"]


def test_tokens_are_drawn_in_proportion():
    reply, logits = sampling.Reply(0, 1, [0], {}), torch.tensor([0.0, 0.2, 0.0, 0.8]).log()
    draws = torch.tensor([reply.pick(logits, []) for _ in range(2000)])
    assert (draws.bincount(minlength=4) / 2000).tolist() == pytest.approx([0, 0.2, 0, 0.8], abs=0.03)


@pytest.mark.parametrize("name", [T5, SMOL])
def test_a_reply_ends_with_one_of_its_choices(name):
    choices = ["Answer: Yes", "Answer: No", "Answer: No idea"]
    for result in call("chat", name, [asking(p, choices=choices) for p in PROMPTS], {"max_tokens": 2}):
        assert result["finish"] == "stop" and result["text"].splitlines()[-1] in choices


def test_a_long_prompt_loses_its_middle():
    generator = loading.held(protocol.Request(protocol.Settings(SMOL, device="cpu"), []), chat.Generator)
    ids, cut = generator.prompt(asking("First." + " law" * 500 + " Last.")["messages"], None, 64)
    prompt = generator.tokenizer.decode(ids)
    assert len(ids) <= 64 and "First." in prompt and prompt.endswith("Last.<|im_end|>\n<|im_start|>assistant\n")
    assert cut == 500 - prompt.count(" law")
