"""Picks each reply's tokens with a seed of its own, so that a reply does not depend on its batch."""

from typing import Any

import torch
from transformers import MinPLogitsWarper, TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from .protocol import Json


def warpers(options: Json, defaults: Any) -> list[Any] | None:
    """Returns the filters of sampling, or None for greedy decoding. What the role leaves unset is the model's."""

    def setting(name: str) -> Any:
        return options.get(name, getattr(defaults, name, None))

    temperature = setting("temperature")
    if temperature == 0 or not (defaults.do_sample or options.keys() & {"temperature", "top_k", "top_p", "min_p"}):
        return None
    filters: list[Any] = [TemperatureLogitsWarper(float(temperature or 1))]
    for name, warper in (("top_k", TopKLogitsWarper), ("top_p", TopPLogitsWarper), ("min_p", MinPLogitsWarper)):
        if (setting(name) or 0) > 0:
            filters.append(warper(setting(name)))
    return filters


class Reply:
    """One reply in the making: free text, and then, if it has choices, the tokens of one of them."""

    def __init__(self, seed: int, limit: int, ends: list[int], choices: dict[str, list[int]]) -> None:
        self.random = torch.Generator().manual_seed(seed % 2**63)
        self.limit, self.ends, self.choices = limit, ends, choices
        self.free: list[int] = []
        self.forced: list[int] = []
        self.choice = ""
        self.finish = ""

    def step(self, logits: torch.Tensor, filters: list[Any] | None) -> int:
        """Returns the next token, which is an end token once the reply is complete."""
        if self.finish:
            return self.ends[0]
        if not self.forced and len(self.free) < self.limit:
            token = self.pick(logits, filters)
            if token not in self.ends:
                self.free.append(token)
                if len(self.free) < self.limit or self.choices:
                    return token
                self.finish = "length"
        if not self.choices:
            self.finish = self.finish or "stop"
            return self.ends[0]
        return self.step_towards_choice(logits, filters)

    def step_towards_choice(self, logits: torch.Tensor, filters: list[Any] | None) -> int:
        at = len(self.forced)
        allowed = sorted({ids[at] for ids in self.choices.values()})
        token = allowed[self.pick(logits[allowed], filters)]
        self.forced.append(token)
        self.choices = {text: ids for text, ids in self.choices.items() if ids[at] == token}
        if len(self.choices) == 1:
            self.choice, self.finish = next(iter(self.choices)), "stop"
            return self.ends[0]
        return token

    def pick(self, logits: torch.Tensor, filters: list[Any] | None) -> int:
        if logits.isnan().any():
            raise ValueError("the model's output is not a number: try dtype bf16 or fp32")
        if filters is None:
            return int(logits.argmax())
        scores = logits[None]
        for warp in filters:
            scores = warp(None, scores)
        cumulative = scores[0].softmax(0).cumsum(0)
        draw = 1 - float(torch.rand((), generator=self.random))
        return int(torch.searchsorted(cumulative, draw * cumulative[-1]))


class Picker:
    """A logits processor that leaves greedy decoding just one token in each row: the one its Reply picks."""

    def __init__(self, replies: list[Reply], filters: list[Any] | None) -> None:
        self.replies, self.filters = replies, filters

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        picked = [reply.step(row, self.filters) for reply, row in zip(self.replies, scores, strict=True)]
        only = torch.full_like(scores, -torch.inf)
        only[range(len(picked)), picked] = 0
        return only
