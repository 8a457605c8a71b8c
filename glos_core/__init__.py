"""GLOS: text to 3D sign language. docs/api.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import GlosError
    from .export.save import save
    from .motion.motion import Motion, Sign
    from .pipeline.generator import Generator

__all__ = ["Generator", "GlosError", "Motion", "Sign", "save"]

# Imported at first use: Blender loads this package too, and has neither the tagger nor PyTorch.
_MODULES = {
    "Generator": ".pipeline.generator",
    "GlosError": ".errors",
    "Motion": ".motion.motion",
    "Sign": ".motion.motion",
    "save": ".export.save",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
