"""Rerankers: a classifier head, or the odds of one token against another."""

import json
import math
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from . import batching, loading
from .pairs import Encoded, PairEncoder
from .protocol import Fatal, Json, Request


class Scorer:
    """A model that gives the log-odds that a pair is relevant. Scoring and fine-tuning share it."""

    def __init__(self, request: Request, model: Any, special_tokens: bool = True) -> None:
        self.model, self.device = model, model.device
        self.tokenizer = loading.tokenizer(request)
        limit = loading.max_length(request.model, model.config, self.tokenizer)
        self.encoder = PairEncoder(self.tokenizer, limit, request.options, special_tokens)

    def log_odds(self, batch: Sequence[Encoded]) -> torch.Tensor:
        raise NotImplementedError

    def inputs(self, batch: Sequence[Encoded]) -> dict[str, torch.Tensor]:
        return batching.inputs([pair.ids for pair in batch], self.tokenizer.pad_token_id, self.device)

    def all_log_odds(self, pairs: Sequence[Encoded]) -> list[float]:
        return batching.in_batches(
            [len(pair.ids) for pair in pairs],
            self.device,
            lambda batch: self.log_odds([pairs[i] for i in batch]).tolist(),
        )


class Classifier(Scorer):
    """A cross-encoder. With several labels, the relevant one is named by `yes`, or is the second of two."""

    def __init__(self, request: Request) -> None:
        super().__init__(request, loading.pretrained(request, AutoModelForSequenceClassification))
        labels = [label for _, label in sorted(self.model.config.id2label.items())]
        yes = request.options.get("yes")
        if len(labels) > 2 and yes not in labels:
            raise Fatal(f"{request.model.name} has the labels {', '.join(labels)}: set yes to the relevant one")
        self.yes = labels.index(yes) if yes in labels else len(labels) - 1

    def log_odds(self, batch: Sequence[Encoded]) -> torch.Tensor:
        inputs = self.inputs(batch)
        if batch[0].segments is not None:
            inputs["token_type_ids"] = batching.padded([pair.segments or [] for pair in batch], 0, self.device)
        logits: torch.Tensor = self.model(**inputs).logits.float()
        others = [i for i in range(logits.shape[1]) if i != self.yes]
        return logits[:, self.yes] - logits[:, others].logsumexp(1) if others else logits[:, 0]


class TwoTokenHead(torch.nn.Module):
    """Stands in for a language model's head, and computes two logits at one position of each row.

    The whole head would make a logit for every token at every position, and in bf16 round many scores to ties.
    """

    weight: torch.Tensor
    bias: torch.Tensor | None

    def __init__(self, head: Any, ids: list[int]) -> None:
        super().__init__()
        self.register_buffer("weight", head.weight[ids].detach().float())
        self.register_buffer("bias", None if head.bias is None else head.bias[ids].detach().float())
        self.positions: list[int] = []

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        chosen = hidden[range(len(hidden)), self.positions].float()
        return torch.nn.functional.linear(chosen, self.weight, self.bias)[:, None]


class YesNo(Scorer):
    """A generative reranker: causal, as Qwen3-Reranker is, or with one decoder step, as MonoT5 is."""

    def __init__(self, request: Request) -> None:
        model = loading.language_model(request)
        # A causal model's template is its whole prompt, and the answer must follow it directly.
        super().__init__(request, model, special_tokens=model.config.is_encoder_decoder)
        ids = [self.token(request.options.get(word) or word) for word in ("yes", "no")]
        self.head = TwoTokenHead(model.get_output_embeddings(), ids)
        model.set_output_embeddings(self.head)

    def token(self, word: str) -> int:
        ids: list[int] = self.tokenizer(word, add_special_tokens=False)["input_ids"]
        if len(ids) != 1:
            raise Fatal(f"{word!r} is {len(ids)} tokens for this model: yes and no must be one token each")
        return ids[0]

    def log_odds(self, batch: Sequence[Encoded]) -> torch.Tensor:
        inputs = self.inputs(batch)
        if self.model.config.is_encoder_decoder:
            start = self.model.generation_config.decoder_start_token_id
            inputs["decoder_input_ids"] = torch.full((len(batch), 1), start, device=self.device)
            self.head.positions = [0] * len(batch)
        else:
            # No token sees the padding after it, and attention is faster without a mask.
            del inputs["attention_mask"]
            self.head.positions = [len(pair.ids) - 1 for pair in batch]
        logits: torch.Tensor = self.model(**inputs, use_cache=False).logits[:, 0]
        return logits[:, 0] - logits[:, 1]


def is_classifier(request: Request) -> bool:
    scoring = request.options.get("scoring", "auto")
    if scoring != "auto":
        return bool(scoring == "classifier")
    return not request.options.get("template")


def load(request: Request) -> Scorer:
    classifier = is_classifier(request)
    architectures = loading.config(request).architectures or []
    has_head = any(name.endswith("ForSequenceClassification") for name in architectures)
    if not request.options.get("template") and not (classifier and has_head):
        raise Fatal(
            f"{request.model.name} is no cross-encoder. To score with a language model, give the role a template, "
            'such as "Query: {query} Document: {document} Relevant:", and its yes and no tokens'
        )
    return Classifier(request) if classifier else YesNo(request)


def score(request: Request) -> list[Json]:
    scorer = loading.held(request, load, json.dumps(request.options, sort_keys=True))
    pairs = scorer.encoder.encode([(item["query"], item["document"]) for item in request.items])
    # In 32 bits, confident pairs would all tie at 1.
    chances = torch.tensor(scorer.all_log_odds(pairs), dtype=torch.float64).sigmoid().tolist()
    return [
        {"error": "the score is not a number: try dtype bf16 or fp32"}
        if math.isnan(chance)
        else {"score": chance, "tokens": len(pair.ids), "cut": pair.cut}
        for pair, chance in zip(pairs, chances, strict=True)
    ]
