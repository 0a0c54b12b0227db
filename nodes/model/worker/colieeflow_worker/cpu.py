"""Chooses the library that multiplies fp32 matrices on a CPU."""

import contextlib
import functools
from typing import Any

import torch
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode

# With fewer rows, oneDNN's copies of the operands cost more than it saves.
LEAST_ROWS = 64


class ThroughOneDNN(TorchFunctionMode):
    """Sends fp32 linear layers, and so their gradients, to oneDNN."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is linear and not kwargs and suits(args[0]):
            return linear(args[0].to_mkldnn(), *args[1:]).to_dense()
        return function(*args, **(kwargs or {}))


def suits(x: torch.Tensor) -> bool:
    if x.is_mkldnn:  # an inner context has sent it already
        return False
    exact = x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return exact and x.shape[:-1].numel() >= LEAST_ROWS


@functools.cache
def mkl_is_slow() -> bool:
    """MKL, which torch uses by default, leaves AMD's AVX-512 unused, and so runs at half of oneDNN's speed there."""
    amd = "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")
    return amd and torch.backends.cpu.get_cpu_capability() == "AVX512"


def fast_products(device: torch.device) -> contextlib.AbstractContextManager[Any]:
    """Returns a context for forward passes. It sees every call to torch, which would only slow a GPU."""
    return ThroughOneDNN() if device.type == "cpu" and mkl_is_slow() else contextlib.nullcontext()
