"""A model's files on this machine."""

from pathlib import Path

from huggingface_hub import snapshot_download

from .protocol import Fatal, Json, Request, Settings

SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
# A repository often holds its weights in several forms. The first form found is the only one downloaded.
WEIGHT_FILES = [["model*.safetensors", "*/model*.safetensors"], ["*pytorch_model*.bin"]]
OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "original/*"]


def folder(settings: Settings) -> Path:
    """Returns the model's folder. A pinned commit that is already here needs no network."""
    if Path(settings.name).is_absolute():
        return Path(settings.name)
    for weights in WEIGHT_FILES:
        try:
            found = snapshot_download(
                settings.name,
                revision=settings.revision or None,
                allow_patterns=SMALL_FILES + weights,
                ignore_patterns=OTHER_RUNTIMES,
            )
        except Exception as error:
            raise Fatal(f"cannot download {settings.name}: {error}") from error
        if any(Path(found).glob(weights[0])):
            return Path(found)
    raise Fatal(f"{settings.name} holds no weights in the safetensors or PyTorch format")


def fetch(request: Request) -> list[Json]:
    folder(request.model)
    return [{} for _ in request.items]
