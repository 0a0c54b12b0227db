"""A pre-trained encoder that is fine-tuned together with new layers, as both of the Pilot's models are."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import MODEL_MAPPING, AutoModel

from . import batching, cpu, loading, training
from .protocol import Fatal, Json, Request

WEIGHTS = "trained.safetensors"


class Encoder(nn.Module):
    def __init__(self, request: Request) -> None:
        super().__init__()
        config = loading.config(request)
        self.device, self.precision = loading.device(request.model), loading.dtype(request.model)
        # BERT's pooler is unused here, and a masked language model's files often lack it.
        architecture: Any = MODEL_MAPPING[type(config)]
        has_pooler = "add_pooling_layer" in inspect.signature(architecture).parameters
        # Small updates vanish in 16-bit weights, so dtype applies to the arithmetic alone.
        exact = replace(request, model=replace(request.model, dtype="fp32"))
        self.model = loading.pretrained(exact, AutoModel, **({"add_pooling_layer": False} if has_pooler else {}))
        # The vocabulary can be most of a model, and a batch touches little of it.
        self.model.get_input_embeddings().requires_grad_(False)
        self.tokenizer = loading.tokenizer(request)
        self.width: int = config.hidden_size
        self.limit = loading.max_length(request.model, config, self.tokenizer)

    def forward(self, **inputs: Tensor) -> Tensor:
        lower = self.precision != torch.float32
        with torch.autocast(self.device.type, self.precision, enabled=lower), cpu.fast_products(self.device):
            states: Tensor = self.model(**inputs).last_hidden_state
        return states.float()

    def tokenize(self, texts: list[str], limit: int) -> tuple[list[list[int]], int]:
        """Returns each text's tokens, and how many were cut in all."""
        if not texts:
            return [], 0
        rows = self.tokenizer(texts, truncation=True, max_length=min(limit, self.limit))["input_ids"]
        cut = sum(map(len, self.tokenizer(texts)["input_ids"])) - sum(map(len, rows))
        return [row or [self.tokenizer.pad_token_id or 0] for row in rows], cut

    def pooled(self, rows: list[list[int]]) -> Tensor:
        """Returns each row's mean token vector. ModernBERT-Ja writes no classification token to take instead."""
        order, vectors = [], []
        for batch in batching.by_length([len(row) for row in rows], batching.batch_tokens(self.device)):
            inputs = batching.inputs([rows[i] for i in batch], self.tokenizer.pad_token_id, self.device)
            order += batch
            vectors.append(mean(self(**inputs), inputs["attention_mask"]))
        return torch.cat(vectors)[torch.tensor(order).argsort()]


def mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def for_training(request: Request) -> Encoder:
    """Loads an encoder of its own, and seeds the layers that are made next."""
    loading.release()
    words = Encoder(request)
    torch.manual_seed(request.options["tuning"]["seed"])
    return words


def trained(model: nn.Module) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def train[T](request: Request, model: nn.Module, examples: Sequence[T], loss: Callable[[list[T]], Tensor]) -> Json:
    """Trains a model whose encoder is called `words`, and saves the weights that changed."""
    tuning, weights = dict(request.options["tuning"]), trained(model)
    groups: list[Json] = [
        {"params": [w for name, w in weights.items() if name.startswith("words.")]},
        {"params": [w for name, w in weights.items() if not name.startswith("words.")], "lr": tuning.pop("head_rate")},
    ]
    report = training.fit(model, examples, loss, training.Schedule(**tuning), request, groups=groups)
    save_file({name: w.detach().cpu() for name, w in weights.items()}, Path(request.output, WEIGHTS))
    return report | {"examples": len(examples)}


def restore[M: nn.Module](request: Request, model: M) -> M:
    weights = load_file(Path(request.weights, WEIGHTS))
    if weights.keys() != trained(model).keys():
        raise Fatal("the weights belong to another kind of model")
    model.load_state_dict(weights, strict=False)
    return model.eval()
