"""The request loop."""

import dataclasses
import importlib
import json
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable

from .protocol import Fatal, Json, Request, Settings

# Each operation is "module:function". A module is imported on first use, because torch takes seconds to import.
OPERATIONS = {
    "fetch": "hub:fetch",
    "embed": "embed:embed",
    "score": "score:score",
    "chat": "chat:chat",
    "attention": "attention:attention",
    "fit_lora": "lora:fit_lora",
    "merge_lora": "lora:merge_lora",
    "fit_torts": "torts:fit",
    "judge_torts": "torts:judge",
    "fit_attacks": "attacks:fit",
    "attacks": "attacks:score",
}


def main() -> None:
    # Libraries print to standard output, which only replies may use.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    # Ctrl-C reaches the whole process group, and the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")

    def send(message: Json) -> None:
        print(json.dumps(message), file=replies, flush=True)

    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=read_until_closed, args=(lines,), daemon=True).start()
    while True:
        send(answer(json.loads(lines.get()), lambda done, total: send({"progress": [done, total]})))


def read_until_closed(lines: queue.SimpleQueue[bytes]) -> None:
    """Ends the process with its input, even in the middle of a batch: that is how a parent's death shows."""
    with os.fdopen(os.dup(0), "rb") as stdin:
        for line in stdin:
            lines.put(line)
    os._exit(0)


def answer(message: Json, progress: Callable[[int, int], None]) -> Json:
    try:
        return {"results": operation(message["op"])(parse(message, progress))}
    except Fatal as error:
        return {"error": str(error), "fatal": True}
    except ImportError as error:
        return {"error": f"{sys.executable} lacks a package that the worker needs: {error}", "fatal": True}
    except Exception as error:
        traceback.print_exc()
        return {"error": f"{type(error).__name__}: {error}", "out_of_memory": is_out_of_memory(error)}


def operation(name: str) -> Callable[[Request], list[Json]]:
    if name not in OPERATIONS:
        raise Fatal(f"the worker has no operation {name!r}")
    module, function = OPERATIONS[name].split(":")
    run: Callable[[Request], list[Json]] = getattr(importlib.import_module(f".{module}", __package__), function)
    return run


def parse(message: Json, progress: Callable[[int, int], None]) -> Request:
    model = (message["model"].get("extra") or {}) | message["model"]
    return Request(
        model=Settings(**{f.name: model[f.name] for f in dataclasses.fields(Settings) if model.get(f.name)}),
        items=message["items"],
        options=message.get("options") or {},
        weights=message.get("weights", ""),
        checkpoints=message.get("checkpoints", ""),
        output=message.get("output", ""),
        progress=progress,
    )


def is_out_of_memory(error: Exception) -> bool:
    # Torch has a class for this on CUDA only. The CPU and MPS allocators raise RuntimeError.
    return isinstance(error, MemoryError) or any(s in str(error) for s in ("out of memory", "can't allocate memory"))
