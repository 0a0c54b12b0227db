"""The training loop: AdamW on a cosine schedule, with early stopping, and checkpoints that resume exactly."""

import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from .protocol import Fatal, Json, Request

CHECKPOINT_SECONDS = 60.0


@dataclass(frozen=True)
class Schedule:
    """The fields of Schedule and Stopping in nodes/model/schedule.go."""

    epochs: int
    batch: int
    learning_rate: float
    warmup: float = 0
    weight_decay: float = 0
    seed: int = 0
    checks: int = 1
    patience: int = 0

    def rate(self, update: int, updates: int) -> float:
        """Returns the share of the peak rate."""
        rising = math.ceil(self.warmup * updates)
        if update < rising:
            return (update + 1) / rising
        return (1 + math.cos(math.pi * (update - rising) / (updates - rising))) / 2


@dataclass
class History:
    """The held-out loss at each check, and the weights at the best."""

    losses: list[tuple[int, float]] = field(default_factory=list)
    best_weights: list[torch.Tensor] = field(default_factory=list)

    def best(self) -> int:
        return min(range(len(self.losses)), key=lambda i: self.losses[i][1])

    def add(self, update: int, loss: float, weights: list[torch.nn.Parameter]) -> None:
        self.losses.append((update, loss))
        if self.best() == len(self.losses) - 1:
            self.best_weights = [w.detach().to("cpu", copy=True) for w in weights]

    def stalled(self, patience: int) -> bool:
        return bool(self.losses and patience) and len(self.losses) - 1 - self.best() >= patience

    def report(self) -> Json:
        if not self.losses:
            return {}
        update, loss = self.losses[self.best()]
        return {"before": self.losses[0][1], "after": loss, "best": update, "held_out_losses": self.losses}


def fit[T](
    module: torch.nn.Module,
    examples: Sequence[T],
    loss: Callable[[list[T]], torch.Tensor],
    schedule: Schedule,
    request: Request,
    held_out_loss: Callable[[], float] | None = None,
    groups: list[dict[str, Any]] | None = None,
) -> Json:
    """Trains the parameters that require a gradient, and returns a report.

    With held_out_loss, the module is left with the weights that had the lowest, which may be those it began with.
    groups are AdamW's parameter groups, for parts that need a rate of their own.
    """
    weights = [w for w in module.parameters() if w.requires_grad]
    optimizer = torch.optim.AdamW(
        groups or weights, lr=schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    peaks = [group["lr"] for group in optimizer.param_groups]
    per_epoch = math.ceil(len(examples) / schedule.batch)
    updates = min(per_epoch * schedule.epochs, request.model.max_updates or sys.maxsize)
    checks = {math.ceil(per_epoch * i / schedule.checks) for i in range(schedule.epochs * schedule.checks)} | {updates}
    checkpoint = Checkpoint(request.checkpoints, weights, optimizer)
    done, history = checkpoint.load()

    def check() -> None:
        if held_out_loss and done in checks:
            module.eval()
            with torch.no_grad():
                history.add(done, finite(held_out_loss()), weights)

    if not history.losses:
        check()
    order: list[int] = []
    while done < updates and not history.stalled(schedule.patience):
        epoch, at = divmod(done, per_epoch)
        if at == 0 or not order:
            shuffler = torch.Generator().manual_seed(schedule.seed * 1_000_003 + epoch)
            order = torch.randperm(len(examples), generator=shuffler).tolist()
        # With a seed for each update, a checkpoint needs no generator's state.
        torch.manual_seed(schedule.seed * 1_000_003 + done)
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * schedule.rate(done, updates)
        module.train()
        value = loss([examples[i] for i in order[at * schedule.batch : (at + 1) * schedule.batch]])
        torch.autograd.backward(value)
        finite(float(torch.nn.utils.clip_grad_norm_(weights, 1.0)))
        optimizer.step()
        optimizer.zero_grad()
        done += 1
        check()
        checkpoint.save_if_due(done, history)
        request.progress(done, updates)
    if history.losses:
        assign(weights, history.best_weights)
    module.eval()
    return {"updates": done, "capped": updates < per_epoch * schedule.epochs, **history.report()}


class Checkpoint:
    def __init__(self, folder: str, weights: list[torch.nn.Parameter], optimizer: torch.optim.Optimizer) -> None:
        self.path, self.weights, self.optimizer = Path(folder, "checkpoint.pt"), weights, optimizer
        self.saved = time.monotonic()

    def load(self) -> tuple[int, History]:
        if not self.path.exists():
            return 0, History()
        state = torch.load(self.path, map_location="cpu")
        assign(self.weights, state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        return state["done"], History(**state["history"])

    def save_if_due(self, done: int, history: History) -> None:
        if time.monotonic() - self.saved < CHECKPOINT_SECONDS:
            return
        weights = [w.detach() for w in self.weights]
        state = {"done": done, "history": vars(history), "weights": weights, "optimizer": self.optimizer.state_dict()}
        partial = self.path.with_suffix(".partial")
        with partial.open("wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path)
        self.saved = time.monotonic()


def assign(weights: list[torch.nn.Parameter], values: list[torch.Tensor]) -> None:
    with torch.no_grad():
        for weight, value in zip(weights, values, strict=True):
            weight.copy_(value)


def finite(value: float) -> float:
    if not math.isfinite(value):
        raise Fatal("the training diverged: lower learning_rate, or use dtype bf16 or fp32")
    return value
