"""Folders in GLOS's cache, for libraries that would otherwise write elsewhere."""

from pathlib import Path

from glos_core.files import cache_folder


def cache_subfolder(name: str) -> Path | None:
    """Create a folder of that name in GLOS's cache, and return it. Return None if it cannot be made."""
    try:
        folder = cache_folder() / name
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        return None
    return folder
