"""Training an MLP against torch and scikit-learn, and boosted trees against XGBoost and LightGBM.

Every side gets the same settings, and a row counts only if our held-out loss is within 2% of each peer's or lower.
"""

import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from harness import Bench, Row, output, wall

Floats = NDArray[np.float32]
# A peer trains on rows and targets, and returns a function from rows to probabilities or values.
Peer = Callable[[Floats, Floats], Callable[[Floats], Any]]

HIDDEN, BATCH, EPOCHS = (64, 32), 256, 5
RATE, BINS = 0.1, 64


@dataclass(frozen=True)
class Table:
    x: Floats
    y: Floats
    binary: bool

    def loss(self, predicted: Floats) -> float:
        if not self.binary:
            return float(np.mean((predicted - self.y) ** 2) / 2)
        return float(-np.mean(np.log(np.where(self.y > 0, predicted, 1 - predicted).clip(1e-9))))


def table(rows: int, columns: int, binary: bool, seed: int) -> Table:
    """Noisy targets that depend on a few columns, partly through products and curves."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, columns), dtype=np.float32)
    signal = x[:, :8] @ np.linspace(1, 0.2, 8) + x[:, 0] * x[:, 9] + np.sin(2 * x[:, 10]) + np.abs(x[:, 11])
    y = signal + rng.logistic(size=rows) > 4 if binary else signal + rng.standard_normal(rows)
    return Table(x, y.astype(np.float32), binary)


def by_sklearn(x: Floats, y: Floats) -> Callable[[Floats], Any]:
    from sklearn.neural_network import MLPClassifier

    with warnings.catch_warnings(action="ignore"):
        net = MLPClassifier(HIDDEN, alpha=0, batch_size=BATCH, max_iter=EPOCHS, random_state=1).fit(x, y)
    return lambda rows: net.predict_proba(rows)[:, 1]


def by_torch(x: Floats, y: Floats) -> Callable[[Floats], Any]:
    import torch
    from torch import nn

    torch.manual_seed(1)
    first, second = HIDDEN
    net = nn.Sequential(
        nn.Linear(x.shape[1], first), nn.ReLU(), nn.Linear(first, second), nn.ReLU(), nn.Linear(second, 1)
    )
    adam, rows, targets = torch.optim.Adam(net.parameters(), fused=True), torch.from_numpy(x), torch.from_numpy(y)
    for _ in range(EPOCHS):
        for batch in torch.split(torch.randperm(len(x)), BATCH):
            adam.zero_grad()
            torch.autograd.backward(
                nn.functional.binary_cross_entropy_with_logits(net(rows[batch])[:, 0], targets[batch])
            )
            adam.step()
    return lambda rows: net(torch.from_numpy(rows))[:, 0].sigmoid().detach().numpy()


def by_xgboost(binary: bool, depth: int, trees: int, x: Floats, y: Floats) -> Callable[[Floats], Any]:
    import xgboost

    objective = "binary:logistic" if binary else "reg:squarederror"
    settings = {"objective": objective, "max_depth": depth, "eta": RATE, "max_bin": BINS}
    model = xgboost.train(settings, xgboost.QuantileDMatrix(x, y, max_bin=BINS), trees)
    return lambda rows: model.inplace_predict(rows)


def by_lightgbm(binary: bool, depth: int, trees: int, x: Floats, y: Floats) -> Callable[[Floats], Any]:
    import lightgbm

    settings = {
        "objective": "binary" if binary else "l2",
        "max_depth": depth,
        "num_leaves": 2**depth,
        "learning_rate": RATE,
        "max_bin": BINS - 1,
        "lambda_l2": 1,
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 1,
        "verbose": -1,
    }
    model = lightgbm.train(settings, lightgbm.Dataset(x, y), trees)
    return lambda rows: model.predict(rows)


def compare(bench: Bench, work: str, train: Table, job: dict[str, Any], peers: dict[str, Peer], target: float) -> Row:
    test = table(max(len(train.y) // 4, 5000), train.x.shape[1], train.binary, seed=2)
    job = {**job, "Columns": train.x.shape[1], "Loss": "bce" if train.binary else "squared"}
    for name, part in (("Train", train), ("Test", test)):
        job[name] = str(bench.scratch / name)
        np.concatenate([part.y, part.x.ravel()]).tofile(job[name])
    program = bench.program("./nodes/internal/fitbench")
    ours, our_loss = min(json.loads(output(program, json.dumps(job))) for _ in range(bench.repeats))

    seconds, losses = {}, {}

    def measure(name: str) -> float:
        models = []
        taken = wall(lambda: models.append(peers[name](train.x, train.y)))
        losses[name] = test.loss(models[0](test.x))
        return taken

    def trial(peer: Peer, threads: int | None) -> float:
        with threadpool_limits(threads):
            return bench.time(lambda: peer(train.x[: 8 * BATCH], train.y[: 8 * BATCH]))

    for name, peer in peers.items():
        peer(train.x[:64], train.y[:64])  # Imports and thread pools are not timed.
        # A small network's steps are so short that a peer may be faster on one thread.
        threads = min((1, None), key=partial(trial, peer)) if "MLP" in job else None
        with threadpool_limits(threads):
            seconds[name] = bench.best(partial(measure, name))
    check = f"held-out loss {our_loss:.4f}; " + ", ".join(f"{name} {loss:.4f}" for name, loss in losses.items())
    if our_loss > 1.02 * min(losses.values()) and not bench.quick:
        raise AssertionError(f"{work}: {check}")
    return Row(work, ours, seconds, target, check)


def run(bench: Bench) -> Iterator[Row]:
    shrink = 20 if bench.quick else 1
    if bench.only in (work := f"MLP, {400_000 // shrink:,} x 40, {EPOCHS} epochs"):
        net = {"Rounds": EPOCHS, "MLP": {"Hidden": HIDDEN, "Batch": BATCH, "Rate": 1e-3}}
        train = table(400_000 // shrink, 40, binary=True, seed=1)
        yield compare(bench, work, train, net, {"torch": by_torch, "scikit-learn": by_sklearn}, 3)
    for rows, columns, binary, depth, trees in ((400_000, 40, True, 6, 100), (2000, 1030, False, 4, 300)):
        if bench.only in (work := f"Trees, {rows // shrink:,} x {columns:,}, {trees} of depth {depth}"):
            forest = {"Rounds": trees, "Trees": {"Depth": depth, "Rate": RATE, "L2": 1, "MinWeight": 1}}
            peers: dict[str, Peer] = {
                "XGBoost": partial(by_xgboost, binary, depth, trees),
                "LightGBM": partial(by_lightgbm, binary, depth, trees),
            }
            yield compare(bench, work, table(rows // shrink, columns, binary, seed=1), forest, peers, 1)
