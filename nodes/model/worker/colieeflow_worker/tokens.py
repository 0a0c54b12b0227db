"""Fits users' texts into prompts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Counted:
    """A text, and where each of its tokens ends."""

    text: str
    ends: list[int]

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

    def plain(self, text: str) -> str:
        """Breaks up any special token, such as <|im_end|>, with a space."""
        return self.special.sub(lambda found: f"{found[0][0]} {found[0][1:]}", text)

    def count(self, texts: Iterable[str]) -> dict[str, Counted]:
        """Tokenises each distinct text once, since a long query comes with every one of its candidates."""
        plain = {text: self.plain(text) for text in set(texts)}
        offsets = self.tokenizer(list(plain.values()), add_special_tokens=False, return_offsets_mapping=True)
        return {
            text: Counted(plain[text], [end for _, end in spans])
            for text, spans in zip(plain, offsets["offset_mapping"], strict=True)
        }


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
