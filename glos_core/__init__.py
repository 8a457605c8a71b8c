"""GLOS: text to 3D sign language. docs/api.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import GlosError
    from .export.save import save
    from .library.folder import read_library, save_sign
    from .motion.motion import Motion
    from .motion.spec import Sign
    from .pipeline.generator import Generator

__all__ = ["Generator", "GlosError", "Motion", "Sign", "read_library", "save", "save_sign"]
__version__ = "0.2.0"  # the package and the add-on take theirs from here

# ONNX Runtime starts its telemetry as it is imported, unless this is set. Every entry point loads this file first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# The public names are imported at first use, because Blender loads this package and needs none of the networks.
_MODULES = {
    "Generator": ".pipeline.generator",
    "GlosError": ".errors",
    "Motion": ".motion.motion",
    "Sign": ".motion.spec",
    "read_library": ".library.folder",
    "save": ".export.save",
    "save_sign": ".library.folder",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
