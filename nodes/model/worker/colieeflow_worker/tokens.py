"""Fits users' texts into prompts."""

import hashlib
import re
from array import array
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

# Enough for a pool of 10,000 whole cases, in 256 MB. A text is charged for its bookkeeping too.
REMEMBERED_TOKENS = 64_000_000
ENTRY_TOKENS = 64


@dataclass(frozen=True)
class Counted:
    """A text, and where each of its tokens ends."""

    text: str
    ends: Sequence[int]

    def __len__(self) -> int:
        return len(self.ends)

    def first(self, n: int) -> str:
        if n >= len(self):
            return self.text
        return self.text[: self.ends[n - 1]] if n > 0 else ""

    def last(self, n: int) -> str:
        return self.text if n >= len(self) else self.text[self.ends[-n - 1] :]


class Counter:
    """Counts tokens, and keeps a text from acting as part of the prompt around it."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        added = [t.content for t in tokenizer.added_tokens_decoder.values() if t.special]
        self.special = re.compile("|".join(map(re.escape, sorted({*added, *tokenizer.all_special_tokens}))) or "(?!)")
        self.ends = OrderedDict[bytes, Sequence[int]]()
        self.remembered = 0

    def plain(self, text: str) -> str:
        """Breaks up any special token, such as <|im_end|>, with a space."""
        return self.special.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)

    def count(self, texts: Iterable[str]) -> dict[str, Counted]:
        """Remembers what it has tokenised, since a whole case comes again with every pair that it is in."""
        keys = {text: hashlib.sha256(text.encode()).digest() for text in set(texts)}
        plain = {key: self.plain(text) for text, key in keys.items()}
        if new := [key for key in plain if key not in self.ends]:
            found = self.tokenizer([plain[key] for key in new], add_special_tokens=False, return_offsets_mapping=True)
            for key, spans in zip(new, found["offset_mapping"], strict=True):
                self.ends[key] = array("I", [end for _, end in spans])
                self.remembered += len(spans) + ENTRY_TOKENS
        counted = {text: Counted(plain[key], self.ends[key]) for text, key in keys.items()}
        while self.remembered > REMEMBERED_TOKENS:
            self.remembered -= len(self.ends.popitem(last=False)[1]) + ENTRY_TOKENS
        return counted


def share(lengths: list[int], room: int) -> list[int]:
    """Cuts the longest texts first until all fit the room, and returns how many tokens each keeps."""
    kept = list(lengths)
    for done, i in enumerate(sorted(range(len(lengths)), key=lengths.__getitem__)):
        kept[i] = min(lengths[i], room // (len(lengths) - done))
        room -= kept[i]
    return kept


def fill(template: str, **values: str) -> str:
    """Replaces each {name} in one pass, so that braces in a value stay text."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)
