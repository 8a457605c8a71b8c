"""A user's file as text."""

from pathlib import Path

from ..errors import GlosError
from ..files import read_text
from ..limits import LARGEST_SCRIPT_BYTES
from .formats.registry import format_of_name


def read_script_file(path: Path) -> tuple[str, str]:
    """Its text, and the format that its name gives it, which is empty if the text must tell."""
    script_format = format_of_name(path.name)
    if path.is_file() and path.stat().st_size > LARGEST_SCRIPT_BYTES:
        raise GlosError(f"{path.name} has over {LARGEST_SCRIPT_BYTES:,} bytes: split it.")
    return read_text(path), script_format
