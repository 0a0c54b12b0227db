"""Groups sequences of like length, so that little of a batch is padding."""

from collections.abc import Callable, Iterator, Sequence

import torch

from . import cpu


def batch_tokens(device: torch.device) -> int:
    """A CPU is fastest while a batch's activations stay in its caches, and a GPU when it is kept full."""
    return 1024 if device.type == "cpu" else 32768


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Yields batches of indices, each of at most `tokens` once padded. The longest go first, to fail early."""
    order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
    start = 0
    while start < len(order):
        size = max(1, tokens // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def in_batches[T](
    lengths: Sequence[int], device: torch.device, run: Callable[[list[int]], Sequence[T]], tokens: int | None = None
) -> list[T]:
    """Calls run on each batch of indices, and returns its results in the order of `lengths`."""
    results: dict[int, T] = {}
    with torch.inference_mode(), cpu.fast_products(device):
        for batch in by_length(lengths, tokens or batch_tokens(device)):
            results.update(zip(batch, run(batch), strict=True))
    return [results[i] for i in range(len(lengths))]


def padded(rows: Sequence[list[int]], value: int, device: torch.device, left: bool = False) -> torch.Tensor:
    width = max(map(len, rows))
    filled = [[value] * (width - len(row)) + row if left else row + [value] * (width - len(row)) for row in rows]
    return torch.tensor(filled, device=device)


def inputs(
    rows: Sequence[list[int]], pad: int | None, device: torch.device, left: bool = False
) -> dict[str, torch.Tensor]:
    """Returns a model's input_ids and attention_mask. Masked padding may be any token, for models that name none."""
    return {
        "input_ids": padded(rows, pad or 0, device, left),
        "attention_mask": padded([[1] * len(row) for row in rows], 0, device, left),
    }
