"""GLOS's folder in the user's cache."""

import os
from pathlib import Path


def cache_subfolder(name: str) -> Path | None:
    """Create a folder of that name in GLOS's cache, and return it. Return None if it cannot be made."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "glos" / name
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        return None
    return folder
