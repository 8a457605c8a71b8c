"""Choosing what runs a model's networks."""

import ctypes
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..errors import GlosError
from ..model.checksums import verify_checksums
from ..model.devices import check_device
from ..model.folder import GRAPHS, WEIGHTS, ModelInfo
from .sampling import Runtime

LARGE_MODEL_BYTES = 50_000_000  # a smaller one has signed a page on the CPU before CUDA has started


def load_runtime(folder: Path, info: ModelInfo, device: str) -> Runtime:
    """ONNX Runtime on the CPU. PyTorch serves for CUDA, and for a model that has no graphs."""
    check_device(device)
    verify_checksums(folder)
    exported = all((folder / f"{name}.onnx").is_file() for name in GRAPHS)
    if exported and device != "cuda" and not (device == "auto" and _gains_from_cuda(folder)):
        try:
            from .onnx_runtime import OnnxRuntime
        except ImportError as error:
            cure = "install Microsoft's Visual C++ Redistributable" if os.name == "nt" else "install GLOS again"
            raise GlosError(f"ONNX Runtime does not load ({error}): {cure}.") from error
        return OnnxRuntime(folder)
    if not find_spec("torch"):
        need = "CUDA" if exported else f"The model in {folder} lacks its .onnx files, and so"
        raise GlosError(f"{need} needs PyTorch: install GLOS's 'torch' extra.")
    from ..networks.runtime import TorchRuntime

    return TorchRuntime(folder, info, device)


def _gains_from_cuda(folder: Path) -> bool:
    """Judged without importing PyTorch, which takes a second."""
    if (folder / WEIGHTS).is_file() and (folder / WEIGHTS).stat().st_size > LARGE_MODEL_BYTES and find_spec("torch"):
        for driver in ("libcuda.so.1", "nvcuda.dll"):
            with suppress(OSError):
                return bool(ctypes.CDLL(driver))
    return False
