"""The Pilot's attack model: a classifier that reads two arguments together."""

import json
from pathlib import Path

import torch
from torch import Tensor, nn

from . import batching, encoder, loading, pairs
from .protocol import Json, Request


class PairClassifier(nn.Module):
    """Encodes two arguments as one sequence, then compares their mean token vectors and the tokens that they share."""

    def __init__(self, words: encoder.Encoder, tokens: int) -> None:
        super().__init__()
        self.words = words
        self.pairs = pairs.PairEncoder(words.tokenizer, min(tokens, words.limit), {}, special_tokens=True)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(4 * words.width, 128), nn.GELU(), nn.Linear(128, 1))
        self.to(words.device)

    def forward(self, texts: list[tuple[str, str]]) -> Tensor:
        """Returns the log-odds of conflict for pairs that already fit."""
        batch = self.words.tokenizer([a for a, _ in texts], [b for _, b in texts], padding=True, return_tensors="pt")
        sides = [[-1 if side is None else side for side in batch.sequence_ids(i)] for i in range(len(texts))]
        side = torch.tensor(sides, device=self.words.device)
        states = self.words(**batch.to(self.words.device))
        a, b = encoder.mean(states, side == 0), encoder.mean(states, side == 1)
        # Whether both are about one thing is slow to learn from means alone, so the head also sees the tokens that
        # have a close counterpart on the other side. The power mutes those that are only vaguely alike.
        unit = nn.functional.normalize(states, dim=2)
        across = side[:, :, None] + side[:, None, :] == 1
        likeness = (unit @ unit.mT * across).amax(2, keepdim=True).clamp(min=0)
        shared = encoder.mean(states * likeness**4, side >= 0)
        views = torch.stack([a + b, a * b, (a - b).abs(), shared], 1)
        logits: Tensor = self.head(nn.functional.layer_norm(views, [self.words.width]).flatten(1))
        return logits[:, 0].float()

    def loss(self, batch: list[tuple[pairs.Encoded, bool]]) -> Tensor:
        # A conflict goes both ways, so either argument may come first.
        swaps = (torch.rand(len(batch)) < 0.5).tolist()
        texts = [
            (e.document, e.query) if swap else (e.query, e.document) for (e, _), swap in zip(batch, swaps, strict=True)
        ]
        logits = self(texts)
        return nn.functional.binary_cross_entropy_with_logits(logits, logits.new_tensor([label for _, label in batch]))


def fit(request: Request) -> list[Json]:
    model = PairClassifier(encoder.for_training(request), request.options["tokens"])
    given = request.items[0]["pairs"]
    encoded = model.pairs.encode([(pair["a"], pair["b"]) for pair in given])
    report = encoder.train(
        request, model, [(e, pair["conflict"]) for e, pair in zip(encoded, given, strict=True)], model.loss
    )
    Path(request.output, "pair_classifier.json").write_text(json.dumps({"tokens": request.options["tokens"]}))
    return [report | {"cut": sum(e.cut for e in encoded)}]


def load(request: Request) -> PairClassifier:
    shape = json.loads(Path(request.weights, "pair_classifier.json").read_text())
    return encoder.restore(request, PairClassifier(encoder.Encoder(request), shape["tokens"]))


def score(request: Request) -> list[Json]:
    model = loading.held(request, load)
    encoded = model.pairs.encode([(pair["a"], pair["b"]) for pair in request.items])
    confidences = batching.in_batches(
        [len(e.ids) for e in encoded],
        model.words.device,
        lambda batch: model([(encoded[i].query, encoded[i].document) for i in batch]).sigmoid().tolist(),
    )
    return [{"confidence": c, "tokens": len(e.ids), "cut": e.cut} for c, e in zip(confidences, encoded, strict=True)]
