"""A model's checksums. Without them, a file that is damaged but keeps its size would load, and sign wrongly."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from ..errors import GlosError
from ..files import read_versioned_json, write_json
from .folder import GRAPH_FILES, WEIGHTS, damaged

VERSION = 1
CHECKSUMS = "checksums.json"
CHECKED_FILES = (WEIGHTS, *GRAPH_FILES.values())
BYTES_PER_READ = 1 << 20


def write_checksums(folder: Path) -> None:
    content = {"format": "glos-checksums", "version": VERSION, "crc32": checksums_of(folder, CHECKED_FILES)}
    write_json(folder / CHECKSUMS, content)


def verify_checksums(folder: Path) -> None:
    """Refuse a model whose weights or graphs are missing or changed, or that has no checksums to tell by."""
    for name in (*CHECKED_FILES, CHECKSUMS):
        if not (folder / name).is_file():
            raise GlosError(f"The model in {folder} lacks {name}: copy its whole folder again, or train it again.")
    stored = read_versioned_json(folder / CHECKSUMS, "checksums", VERSION).get("crc32")
    if stored != checksums_of(folder, CHECKED_FILES):
        raise damaged(folder)


def checksums_of(folder: Path, names: Iterable[str]) -> dict[str, int]:
    """The CRC-32 of each of the named files."""
    try:
        return {name: _crc32(folder / name) for name in names}
    except OSError as error:
        raise GlosError(f"Cannot read {error.filename} ({error.strerror}): check its permissions.") from error


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(BYTES_PER_READ):
            checksum = zlib.crc32(block, checksum)
    return checksum
