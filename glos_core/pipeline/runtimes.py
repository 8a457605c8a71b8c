"""Choosing what runs a model's networks."""

import ctypes
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..errors import GlosError
from ..model.devices import check_device
from ..model.folder import WEIGHTS, ModelInfo
from ..onnx_sessions import onnx_runtime, opened
from .sampling import Runtime

LARGE_MODEL_BYTES = 50_000_000  # a smaller one has signed a page on the CPU before CUDA has started


def load_runtime(folder: Path, info: ModelInfo, device: str) -> Runtime:
    """The model's networks, on PyTorch for CUDA and on ONNX Runtime for the CPU."""
    check_device(device)
    if device == "cuda" or (device == "auto" and _gains_from_cuda(folder)):
        if not find_spec("torch"):
            raise GlosError("CUDA needs PyTorch: install GLOS's 'torch' extra.")
        from ..networks.runtime import TorchRuntime

        return TorchRuntime(folder, info, device)
    onnx_runtime()  # which says why, if it does not load
    from .onnx_runtime import OnnxRuntime

    return opened(folder, OnnxRuntime)


def _gains_from_cuda(folder: Path) -> bool:
    """Whether the model is large and the machine has a CUDA driver. This avoids importing PyTorch, which is slow."""
    if (folder / WEIGHTS).is_file() and (folder / WEIGHTS).stat().st_size > LARGE_MODEL_BYTES and find_spec("torch"):
        for driver in ("libcuda.so.1", "nvcuda.dll"):
            with suppress(OSError):
                return bool(ctypes.CDLL(driver))
    return False
