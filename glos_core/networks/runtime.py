"""The networks behind NumPy calls, on PyTorch."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from ..errors import GlosError
from ..files import replacing
from ..model.checksums import verify_checksums
from ..model.devices import check_device
from ..model.folder import WEIGHTS, ModelInfo, damaged
from ..model.track import Track
from .glos import GLOS


def choose_device(name: str) -> torch.device:
    check_device(name)
    if name == "cuda" and not torch.cuda.is_available():
        raise GlosError("PyTorch finds no CUDA device: use the device 'cpu' or 'auto'.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def load_networks(folder: Path, info: ModelInfo) -> GLOS:
    """The model's networks, on the CPU. A model that fails its checksums is refused."""
    verify_checksums(folder)
    return load_unverified_networks(folder, info)


def load_unverified_networks(folder: Path, info: ModelInfo) -> GLOS:
    """For weights that were changed on purpose, and whose graphs and checksums are about to be written again."""
    try:
        networks = GLOS(info)
        networks.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, SafetensorError, RuntimeError, TypeError, ValueError) as error:
        raise damaged(folder) from error
    return networks.eval()


def save_networks(folder: Path, networks: GLOS) -> None:
    """Write the weights in half precision, which halves the file."""
    weights = {name: value.detach().cpu().half() for name, value in networks.state_dict().items()}
    if not all(values.isfinite().all() for values in weights.values()):
        raise GlosError("The weights have grown past any sensible size: train again, with a lower learning rate.")
    with replacing(folder / WEIGHTS) as draft:
        draft.write_bytes(save(weights))


class TorchRuntime:
    """A `pipeline.sampling.Runtime` for any of PyTorch's devices."""

    def __init__(self, folder: Path, info: ModelInfo, device: str) -> None:
        self.device = choose_device(device)
        self.networks = load_networks(folder, info).to(self.device)
        self.windows_per_batch = 256 if self.device.type == "cuda" else 16
        self.threads = 1  # PyTorch has its own

    def condition(self, track: Track, novel: np.ndarray) -> np.ndarray:
        return self._call(self.networks.condition, *track, novel)

    def step(
        self, tokens: np.ndarray, condition: np.ndarray, valid: np.ndarray, times: np.ndarray, noise: np.ndarray
    ) -> np.ndarray:
        return self._call(self.networks.step, tokens, condition, valid, times, noise)

    def decode(self, tokens: np.ndarray) -> np.ndarray:
        return self._call(self.networks.codec.decode, tokens[None])[0]

    @torch.inference_mode()
    def _call(self, function: Callable[..., torch.Tensor], *arrays: np.ndarray) -> np.ndarray:
        return function(*(torch.from_numpy(array).to(self.device) for array in arrays)).cpu().numpy()
