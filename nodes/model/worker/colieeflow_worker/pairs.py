"""Turns a query and a document into a reranker's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import tokens
from .protocol import Fatal, Json


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    segments: list[int] | None
    query: str
    document: str
    cut: int


class PairEncoder:
    """Cuts the query and the document, never the template around them.

    Each side is first held to its own budget. If the pair is still too long, the longer side gives way.
    """

    def __init__(self, tokenizer: Any, limit: int, options: Json, special_tokens: bool) -> None:
        self.tokenizer, self.limit, self.special_tokens = tokenizer, limit, special_tokens
        self.counter = tokens.Counter(tokenizer)
        self.template = options.get("template", "")
        self.instruction = options.get("instruction", "")
        self.budgets = options.get("query_tokens") or limit, options.get("document_tokens") or limit
        self.room = limit - len(self.tokenize([("", "")])["input_ids"][0])
        if self.room < 8:
            raise Fatal(f"the template leaves no room for the texts in {limit} tokens: raise max_length")

    def tokenize(self, pairs: Sequence[tuple[str, str]]) -> Any:
        if not self.template:
            return self.tokenizer([query for query, _ in pairs], [document for _, document in pairs])
        prompts = [tokens.fill(self.template, instruction=self.instruction, query=q, document=d) for q, d in pairs]
        return self.tokenizer(prompts, add_special_tokens=self.special_tokens)

    def encode(self, pairs: Sequence[tuple[str, str]]) -> list[Encoded]:
        counted = self.counter.count(text for pair in pairs for text in pair)
        return self.fit([(counted[query], counted[document]) for query, document in pairs], self.room)

    def fit(self, pairs: Sequence[tuple[tokens.Counted, tokens.Counted]], room: int) -> list[Encoded]:
        kept = [tokens.share([min(len(q), self.budgets[0]), min(len(d), self.budgets[1])], room) for q, d in pairs]
        texts = [(q.first(k[0]), d.first(k[1])) for (q, d), k in zip(pairs, kept, strict=True)]
        batch = self.tokenize(texts)
        encoded = []
        for i, (ids, (query, document)) in enumerate(zip(batch["input_ids"], pairs, strict=True)):
            if len(ids) > self.limit:
                # A text can take a few more tokens inside the prompt than it does alone.
                encoded += self.fit([pairs[i]], max(0, sum(kept[i]) - (len(ids) - self.limit)))
                continue
            segments = batch["token_type_ids"][i] if "token_type_ids" in batch else None
            encoded.append(Encoded(ids, segments, *texts[i], len(query) + len(document) - sum(kept[i])))
        return encoded
