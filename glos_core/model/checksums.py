"""A model's checksums, without which a file that is damaged but keeps its size would sign wrongly."""

import zlib
from pathlib import Path

from ..files import read_versioned_json, write_json
from .folder import GRAPHS, WEIGHTS, damaged

VERSION = 1
CHECKSUMS = "checksums.json"


def write_checksums(folder: Path) -> None:
    write_json(folder / CHECKSUMS, {"format": "glos-checksums", "version": VERSION, "crc32": _checksums(folder)})


def verify_checksums(folder: Path) -> None:
    """A model of version 1 has none."""
    if (folder / CHECKSUMS).is_file():
        stored = read_versioned_json(folder / CHECKSUMS, "checksums", VERSION).get("crc32")
        if not (isinstance(stored, dict) and _checksums(folder).items() <= stored.items()):
            raise damaged(folder)


def _checksums(folder: Path) -> dict[str, int]:
    paths = (folder / name for name in (WEIGHTS, *(f"{own}.onnx" for own in GRAPHS)))
    return {path.name: _crc32(path) for path in paths if path.is_file()}


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
