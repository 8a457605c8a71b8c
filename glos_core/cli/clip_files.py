"""The names of the files and takes of `--clips`, and the files that a longer, earlier run left beside them."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from ..limits import MOST_CLIPS

PLACEHOLDER = "{id}"  # in an output's name, where the id goes
LONGEST_ID_BYTES = 100  # in a file's name
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?=\.|$)")  # which Windows takes for no file
THREE_DIGITS = 999  # a longer number is a clip's only if all before it are there. It may be a year


def numbered(path: Path, clips: int) -> list[Path]:
    """line-001.fbx and so on, for line.fbx."""
    return [path.with_stem(f"{path.stem}-{number:03}") for number in range(1, clips + 1)]


def clip_paths(path: Path, ids: Sequence[str]) -> list[Path]:
    """line-ID.fbx for line.fbx, or ID.fbx for {id}.fbx. A clip without an id has its number.

    Every system can store the names, and tells them apart.
    """
    pattern = path.name if PLACEHOLDER in path.name else f"{path.stem}-{PLACEHOLDER}{path.suffix}"
    wanted = [_file_safe(clip_id) or f"{number:03}" for number, clip_id in enumerate(ids, start=1)]
    names = (pattern.replace(PLACEHOLDER, name) for name in _distinct(wanted, ids, ignore_case=True))
    return [path.with_name(_DEVICE.sub(r"\1+", name, 1) if _DEVICE.match(name) else name) for name in names]


def take_names(path: Path, ids: Sequence[str]) -> list[str]:
    """Each clip's id, or for a clip without one, line-001 and so on for line.fbx."""
    stem = path.stem.replace(PLACEHOLDER, "").strip("-_ ") or "clip"
    wanted = [clip_id or f"{stem}-{number:03}" for number, clip_id in enumerate(ids, start=1)]
    printable = ["".join(letter if letter.isprintable() else "_" for letter in name) for name in wanted]
    return _distinct(printable, ids, ignore_case=False)


def _file_safe(clip_id: str) -> str:
    """The id with only letters, their marks, digits and '-_.', and of a length that any folder takes."""
    letters = unicodedata.normalize("NFC", clip_id)
    kept = "".join(letter if letter in "-." or unicodedata.category(letter)[0] in "LMN" else "_" for letter in letters)
    return kept.encode()[:LONGEST_ID_BYTES].decode(errors="ignore").strip(".")


def _distinct(names: Sequence[str], ids: Sequence[str], ignore_case: bool) -> list[str]:
    """The names, with a number after each that another has. One that is just its clip's id has the first claim."""
    result, taken, tried = list(names), set[str](), dict[str, int]()
    fold = str.casefold if ignore_case else str
    reserved = set(map(fold, names))
    for index in sorted(range(len(names)), key=lambda index: names[index] != ids[index]):
        name = names[index]
        while fold(result[index]) in taken or (result[index] != name and fold(result[index]) in reserved):
            tried[fold(name)] = tried.get(fold(name), 1) + 1
            result[index] = f"{name}-{tried[fold(name)]}"
        taken.add(fold(result[index]))
    return result


def stale_clips(path: Path, clips: int) -> list[Path]:
    """The files of an earlier run that would pass for the later clips of one that makes only so many."""
    earlier = numbered(path, MOST_CLIPS)
    if not earlier[0].is_file():
        return []
    stale = [clip for clip in earlier[clips:THREE_DIGITS] if clip.is_file()]
    return stale + list(takewhile(Path.is_file, earlier[max(clips, THREE_DIGITS) :]))
