"""Loads models, and holds one at a time."""

import gc
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, cast

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from . import hub
from .protocol import Fatal, Request, Settings

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}

_held: dict[Hashable, object] = {}


def held[T](request: Request, load: Callable[[Request], T], *variant: Hashable) -> T:
    """Returns load(request), kept until a request needs another model, loader or variant."""
    key = (request.model, request.weights, load, variant)
    if key not in _held:
        release()
        try:
            _held[key] = load(request)
        except Exception as error:
            if isinstance(error, Fatal | ImportError):
                raise
            raise Fatal(f"cannot load {request.model.name}: {type(error).__name__}: {error}") from error
    return cast(T, _held[key])


def release() -> None:
    """Frees the held model. An operation that changes its model calls this, and loads a copy of its own."""
    if _held:
        _held.clear()
        gc.collect()
        torch.cuda.empty_cache()


def device(settings: Settings) -> torch.device:
    if settings.device:
        return torch.device(settings.device)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def dtype(settings: Settings) -> torch.dtype:
    """Returns the role's precision, or fp32 on a CPU that would have to emulate it at a tenth of the speed."""
    native = any(has and settings.dtype in name for name, has in torch.cpu.get_capabilities().items())
    return DTYPES[settings.dtype] if native or device(settings).type != "cpu" else torch.float32


def source(request: Request) -> Path:
    """Returns the folder to load: the weights when they are a whole model, or else the role's."""
    if request.weights and Path(request.weights, "config.json").exists():
        return Path(request.weights)
    return hub.folder(request.model)


def depth(settings: Settings) -> dict[str, Any]:
    """Returns the change to a model's configuration that keeps only its first layers."""
    return {"num_hidden_layers": settings.layers} if settings.layers else {}


def config(request: Request) -> Any:
    return AutoConfig.from_pretrained(source(request), **depth(request.model))


def tokenizer(request: Request) -> Any:
    return AutoTokenizer.from_pretrained(source(request))


def pretrained(request: Request, auto_class: Any, **arguments: Any) -> Any:
    """Loads the model onto its device for inference, with the request's LoRA adapter if it has one."""
    model, report = auto_class.from_pretrained(
        source(request),
        dtype=dtype(request.model),
        device_map=device(request.model),
        output_loading_info=True,
        **depth(request.model),
        **arguments,
    )
    if missing := sorted(report["missing_keys"]):
        raise Fatal(
            f"{request.model.name} has no trained weights for {', '.join(missing[:3])}, "
            f"so as a {type(model).__name__} it would answer at random"
        )
    if request.weights and Path(request.weights, "adapter_config.json").exists():
        from peft import PeftModel

        adapted = PeftModel.from_pretrained(model, request.weights)
        # Merging is faster, but in 16 bits it would round small updates away.
        model = adapted.merge_and_unload() if model.dtype == torch.float32 else adapted.get_base_model()
    return model.eval()


def language_model(request: Request, **arguments: Any) -> Any:
    seq2seq = config(request).is_encoder_decoder
    return pretrained(request, AutoModelForSeq2SeqLM if seq2seq else AutoModelForCausalLM, **arguments)


def max_length(settings: Settings, model_config: Any, model_tokenizer: Any) -> int:
    """Returns the most tokens that the model may read at once."""
    positions = getattr(model_config.get_text_config(), "max_position_embeddings", None)
    if positions and settings.max_length > positions:
        raise Fatal(f"max_length is {settings.max_length}, but {settings.name} has only {positions} positions")
    return settings.max_length or int(min(model_tokenizer.model_max_length, positions or 1 << 20))
