"""Fine-tunes a reranker with low-rank adapters, and merges them into it."""

import contextlib
import dataclasses
import itertools
from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModelForSequenceClassification

from . import cpu, loading, score, training
from .pairs import Encoded
from .protocol import Json, Request

# A pair is the positions of its query and document among the texts, and its label.
Pair = list[int]
# Beyond this, keeping every layer's activations costs more memory than the model.
RECOMPUTE_TOKENS = 1024


def fit_lora(request: Request) -> list[Json]:
    [data], options = request.items, request.options
    schedule = training.Schedule(**options["schedule"], **options["stopping"])
    loading.release()
    scorer = score.load(dataclasses.replace(request, options=options["scoring"]))
    torch.manual_seed(schedule.seed)
    adapted = adapt(scorer, options["adapter"])

    # Pairs are tokenised as they are needed: all at once, whole cases would take tens of gigabytes.
    def encode(pairs: list[Pair]) -> list[Encoded]:
        return scorer.encoder.encode([(data["texts"][query], data["texts"][document]) for query, document, _ in pairs])

    def cross_entropy(log_odds: torch.Tensor, pairs: list[Pair]) -> torch.Tensor:
        return binary_cross_entropy_with_logits(log_odds, log_odds.new_tensor([label for _, _, label in pairs]))

    def loss(pairs: list[Pair]) -> torch.Tensor:
        # The backward pass would recompute a layer outside the context, and then refuse it for being different.
        with contextlib.nullcontext() if recomputes(scorer) else cpu.fast_products(scorer.device):
            return cross_entropy(scorer.log_odds(encode(pairs)), pairs)

    def held_out_loss() -> float:
        log_odds = itertools.chain(*(scorer.all_log_odds(encode(part)) for part in parts(data["held_out"])))
        return float(cross_entropy(torch.tensor(list(log_odds)), data["held_out"]))

    report = training.fit(adapted, data["train"], loss, schedule, request, held_out_loss if data["held_out"] else None)
    save(adapted, request)
    sizes = [(len(pair.ids), pair.cut) for part in parts(data["train"]) for pair in encode(part)]
    return [report | {"tokens": sum(tokens for tokens, _ in sizes), "cut": sum(cut for _, cut in sizes)}]


def parts(pairs: list[Pair], size: int = 64) -> list[list[Pair]]:
    return [pairs[i : i + size] for i in range(0, len(pairs), size)]


def recomputes(scorer: score.Scorer) -> bool:
    return bool(scorer.encoder.limit > RECOMPUTE_TOKENS and scorer.model.supports_gradient_checkpointing)


def adapt(scorer: score.Scorer, adapter: Json) -> PeftModel:
    if recomputes(scorer):
        scorer.model.activation_checkpointing_enable()
    config = LoraConfig(
        r=adapter["rank"],
        lora_alpha=adapter["alpha"],
        lora_dropout=adapter["dropout"],
        target_modules=adapter.get("layers") or "all-linear",
    )
    adapted = get_peft_model(scorer.model, config)
    assert isinstance(adapted, PeftModel)
    return adapted


def save(adapted: PeftModel, request: Request) -> None:
    """Writes the adapter in PEFT's format, with the same bytes on any machine."""
    config = adapted.active_peft_config
    config.target_modules = sorted(config.target_modules)
    adapted.save_pretrained(request.output, save_embedding_layers=False)
    name = request.model.name
    config.base_model_name_or_path = None if Path(name).is_absolute() else name
    config.save_pretrained(request.output)
    Path(request.output, "README.md").unlink(missing_ok=True)


def merge_lora(request: Request) -> list[Json]:
    loading.release()
    base = dataclasses.replace(request, weights="")
    if score.is_classifier(request):
        model = loading.pretrained(base, AutoModelForSequenceClassification)
    else:
        model = loading.language_model(base)
    PeftModel.from_pretrained(model, request.weights).merge_and_unload().save_pretrained(request.output)
    loading.tokenizer(base).save_pretrained(request.output)
    return [{}]
