"""What an operation receives, and how it fails."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


class Fatal(Exception):
    """No item can succeed, so the caller need not look for the one at fault."""


@dataclass(frozen=True)
class Settings:
    """Which model to load, and how."""

    name: str
    revision: str = ""
    device: str = ""
    dtype: str = "fp32"
    pooling: str = "auto"
    max_length: int = 0
    layers: int = 0
    # From the role's `extra`: caps every fine-tuning of the model, so that one pipeline serves a CPU and a GPU.
    max_updates: int = 0


@dataclass(frozen=True)
class Request:
    """One batch. An operation is a function from a Request to one result for each item."""

    model: Settings
    items: list[Json]
    options: Json = field(default_factory=dict)
    weights: str = ""
    checkpoints: str = ""
    output: str = ""
    progress: Callable[[int, int], None] = lambda done, total: None
