"""Judges are trained once, and then kept in the user's cache."""

from collections.abc import Callable
from contextlib import suppress

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from glos_core.errors import GlosError
from glos_core.files import cache_folder, replacing


def load_or_train(key: str, network: nn.Module, train: Callable[[], None]) -> None:
    """Load the network's weights from the cache, or else call `train` and store them.

    `key` is a digest of everything that the training depends on.
    """
    folder = cache_folder() / key[:16]
    path = folder / f"{type(network).__name__.lower()}.safetensors"
    try:
        network.load_state_dict(load_file(path))
    except (OSError, RuntimeError, SafetensorError):
        train()
        with suppress(OSError, GlosError):  # without a cache, the next run trains again
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(save(network.state_dict()))
    network.eval()
