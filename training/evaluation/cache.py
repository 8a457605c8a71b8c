"""Judges are trained once, and then kept in the user's cache."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from glos_core.errors import GlosError
from glos_core.files import replacing


def load_or_train(key: str, network: nn.Module, train: Callable[[], None]) -> None:
    """`key` is a digest of all that its training depends on."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "glos" / key[:16]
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
