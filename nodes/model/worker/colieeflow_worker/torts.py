"""The Pilot's hierarchical transformer: a word encoder under a transformer over a case's claims."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from . import batching, encoder, loading
from .crf import CRF
from .protocol import Json, Request

HEAD_WIDTH = 32


@dataclass
class Window:
    """The part of a case that the span transformer reads at once: all of it, unless it has too many claims."""

    facts: list[int]
    claims: list[list[int]] = field(default_factory=list)
    parties: list[int] = field(default_factory=list)
    # Each claim's place among the case's claims, the plaintiff's first.
    places: list[int] = field(default_factory=list)
    tort: bool = False
    accepted: list[int] = field(default_factory=list)


def deal(plaintiff: int, defendant: int, limit: int) -> list[list[int]]:
    """Splits a case's claims into windows of at most `limit`, each with a run from both parties in proportion."""
    total = plaintiff + defendant
    along = [(i + 0.5) / plaintiff for i in range(plaintiff)] + [(i + 0.5) / defendant for i in range(defendant)]
    order, count = sorted(range(total), key=along.__getitem__), max(1, math.ceil(total / limit))
    return [sorted(order[w * total // count : (w + 1) * total // count]) for w in range(count)]


class Hierarchy(nn.Module):
    def __init__(self, words: encoder.Encoder, shape: Json) -> None:
        super().__init__()
        self.words, self.shape = words, shape
        width = shape["width"]
        self.claim, self.facts = nn.Linear(words.width, width), nn.Linear(words.width, width)
        self.position, self.party = nn.Embedding(shape["max_claims"], width), nn.Embedding(3, width)
        # At the default scale these would drown what the claims say.
        nn.init.normal_(self.position.weight, std=0.02)
        nn.init.normal_(self.party.weight, std=0.3)
        self.spans = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, width // HEAD_WIDTH, 4 * width, 0.1, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(shape["span_layers"])
        )
        self.norm = nn.LayerNorm(width)
        self.verdict, self.rationale = nn.Linear(width, 1), nn.Linear(width, 2)
        self.crfs = [CRF(2), CRF(2)]
        self.plaintiff_crf, self.defendant_crf = self.crfs
        self.to(words.device)

    def windows(self, case: Json) -> tuple[list[Window], int]:
        """Tokenises a case. Also returns how many tokens were cut."""
        claims, cut = self.words.tokenize(case["plaintiff"] + case["defendant"], self.shape["claim_tokens"])
        [facts], facts_cut = self.words.tokenize(["\n".join(case["facts"])], self.shape["fact_tokens"])
        plaintiff = len(case["plaintiff"])
        windows = []
        for places in deal(plaintiff, len(case["defendant"]), self.shape["max_claims"]):
            window = Window(facts, [claims[i] for i in places], [int(i >= plaintiff) for i in places], places)
            if "accepted" in case:
                window.tort, window.accepted = case["tort"], [int(case["accepted"][i]) for i in places]
            windows.append(window)
        return windows, cut + facts_cut

    def forward(self, windows: list[Window]) -> tuple[Tensor, list[Tensor]]:
        """Returns each window's verdict logit, and the two logits of each of its claims."""
        device = self.words.device
        pooled = self.words.pooled([w.facts for w in windows] + [claim for w in windows for claim in w.claims])
        facts = self.facts(pooled[: len(windows)])
        claims = self.claim(pooled[len(windows) :]).split([len(w.claims) for w in windows])
        # A slot before the claims gathers the verdict, so a case with no claims has one too.
        x = pad_sequence([torch.cat([c.new_zeros(1, c.shape[1]), c]) for c in claims], batch_first=True)
        parties = batching.padded([[2, *w.parties] for w in windows], -1, device)
        positions = [[0, *(i - w.parties.index(party) for i, party in enumerate(w.parties))] for w in windows]
        x = x + self.position(batching.padded(positions, 0, device)) + self.party(parties.clamp(min=0)) + facts[:, None]
        for layer in self.spans:
            x = layer(x, src_key_padding_mask=parties < 0)
        x = self.norm(x)
        logits = self.rationale(x).float()
        return self.verdict(x[:, 0])[:, 0].float(), [logits[i, 1 : 1 + len(w.claims)] for i, w in enumerate(windows)]

    def loss(self, windows: list[Window], verdict_weight: float, rationale_weight: float) -> Tensor:
        verdicts, logits = self(windows)
        device = verdicts.device
        torts = torch.tensor([float(w.tort) for w in windows], device=device)
        rationales = verdicts.new_zeros(())
        for party, crf in enumerate(self.crfs):
            runs = [
                (i, run) for i, w in enumerate(windows) if (run := [j for j, p in enumerate(w.parties) if p == party])
            ]
            if runs:
                emissions = pad_sequence([logits[i][run] for i, run in runs], batch_first=True)
                tags = batching.padded([[windows[i].accepted[j] for j in run] for i, run in runs], -1, device)
                rationales = rationales + crf.loss(emissions, tags.clamp(min=0), tags >= 0).sum()
        # By the claim, so that the two weights compare losses of one scale.
        rationales = rationales / max(1, sum(len(w.claims) for w in windows))
        verdict = nn.functional.binary_cross_entropy_with_logits(verdicts, torts)
        total: Tensor = verdict_weight * verdict + rationale_weight * rationales
        return total

    def judge(self, cases: list[Json]) -> list[Json]:
        split = [self.windows(case) for case in cases]
        verdicts, logits = self([w for windows, _ in split for w in windows])
        read = iter(zip(verdicts.cpu(), logits, strict=True))
        results = []
        for case, (windows, cut) in zip(cases, split, strict=True):
            plaintiff = len(case["plaintiff"])
            emissions, verdict = logits[0].new_zeros(plaintiff + len(case["defendant"]), 2), 0.0
            for window in windows:
                logit, emissions[window.places] = next(read)
                verdict += logit / len(windows)
            tags = self.crfs[0].best_path(emissions[:plaintiff]) + self.crfs[1].best_path(emissions[plaintiff:])
            results.append(
                {
                    "probability": torch.as_tensor(verdict).double().sigmoid().item(),
                    "accepted": [tag == 1 for tag in tags],
                    # In single precision, sure claims would all tie at 1 and defeat each other.
                    "probabilities": emissions.cpu().double().softmax(1)[:, 1].tolist(),
                    "tokens": sum(len(w.facts) + sum(map(len, w.claims)) for w in windows),
                    "cut": cut,
                }
            )
        return results


def fit(request: Request) -> list[Json]:
    options = request.options
    model = Hierarchy(encoder.for_training(request), options["shape"])
    split = [model.windows(case) for case in request.items[0]["cases"]]
    report = encoder.train(
        request,
        model,
        [window for windows, _ in split for window in windows],
        lambda batch: model.loss(batch, options["verdict_weight"], options["rationale_weight"]),
    )
    Path(request.output, "hierarchy.json").write_text(json.dumps(options["shape"]))
    return [report | {"cut": sum(cut for _, cut in split)}]


def load(request: Request) -> Hierarchy:
    shape = json.loads(Path(request.weights, "hierarchy.json").read_text())
    return encoder.restore(request, Hierarchy(encoder.Encoder(request), shape))


def judge(request: Request) -> list[Json]:
    model = loading.held(request, load)
    with torch.inference_mode():
        return model.judge(request.items)
