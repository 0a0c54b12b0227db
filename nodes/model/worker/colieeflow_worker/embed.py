"""Texts to vectors."""

import base64
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Transformer
from sentence_transformers.sentence_transformer.modules import Pooling

from . import batching, loading
from .protocol import Json, Request

POOLING = {"mean": "mean", "cls": "cls", "last": "lasttoken"}


class Embedder:
    """A sentence-transformers model, with batches of our own: by tokens, and with the cuts counted."""

    def __init__(self, request: Request) -> None:
        settings, folder = request.model, str(loading.source(request))
        self.device = loading.device(settings)
        arguments: dict[str, Any] = {
            "model_kwargs": {"dtype": loading.dtype(settings)},
            "config_kwargs": loading.depth(settings),
        }
        self.model: Any
        if settings.pooling == "auto":
            self.model = SentenceTransformer(folder, device=str(self.device), **arguments)
        else:
            encoder: Any = Transformer(folder, **arguments)
            pooling = Pooling(encoder.get_embedding_dimension(), POOLING[settings.pooling])
            self.model = SentenceTransformer(modules=[encoder, pooling], device=str(self.device))
        self.model.eval()
        self.tokenizer = self.model.tokenizer
        self.limit = loading.max_length(settings, self.model[0].config, self.tokenizer)
        # Last-token pooling reads an end token, which the tokenizer of e5-mistral, for one, does not add.
        ends_itself = self.tokenizer("a")["input_ids"][-1] in self.tokenizer.all_special_ids
        self.end = [self.tokenizer.eos_token_id] if settings.pooling == "last" and not ends_itself else []

    def encode(self, texts: list[str]) -> tuple[list[list[int]], list[int]]:
        """Returns each text's tokens, and how many were cut."""
        room = self.limit - len(self.end)
        rows = self.tokenizer(texts, return_attention_mask=False, return_token_type_ids=False)["input_ids"]
        cuts = [max(0, len(row) - room) for row in rows]
        for i, cut in enumerate(cuts):
            if cut:
                rows[i] = self.tokenizer(texts[i], truncation=True, max_length=room)["input_ids"]
        return [row + self.end for row in rows], cuts

    def vectors(self, rows: list[list[int]]) -> list[torch.Tensor]:
        features = batching.inputs(rows, self.tokenizer.pad_token_id, self.device)
        return list(self.model(features)["sentence_embedding"].float().cpu())


def embed(request: Request) -> list[Json]:
    embedder = loading.held(request, Embedder)
    rows, cuts = embedder.encode([item["text"] for item in request.items])
    vectors = batching.in_batches(
        [len(row) for row in rows],
        embedder.device,
        lambda batch: embedder.vectors([rows[i] for i in batch]),
    )
    return [
        {"vector": base64.b64encode(vector.numpy().astype("<f4").tobytes()).decode(), "tokens": len(row), "cut": cut}
        for vector, row, cut in zip(vectors, rows, cuts, strict=True)
    ]
