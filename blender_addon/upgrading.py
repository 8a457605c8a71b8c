# SPDX-License-Identifier: GPL-3.0-or-later
"""Starting in a Blender that has already run another version of the add-on."""

import importlib
import sys
import tomllib
from pathlib import Path

CORE = "glos_core"
MANIFEST = Path(__file__).with_name("blender_manifest.toml")


def forget_replaced_core() -> None:
    """Unload a core of another version. When Blender upgrades an add-on, it keeps the modules of the old wheels."""
    version = tomllib.loads(MANIFEST.read_text(encoding="utf-8")).get("version")  # only a zip's manifest has one
    if version and getattr(sys.modules.get(CORE), "__version__", None) != version:
        for name in [name for name in sys.modules if name.partition(".")[0] == CORE]:
            del sys.modules[name]
        importlib.invalidate_caches()
