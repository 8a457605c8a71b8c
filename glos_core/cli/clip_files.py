"""The numbered files of `--clips`, and those that a longer, earlier run left beside them."""

from collections.abc import Sequence
from itertools import count, takewhile
from pathlib import Path

from ..limits import MOST_CLIPS

SET_ASIDE_SUFFIX = ".old"
THREE_DIGITS = 999  # a longer number is a clip's only if all before it are there. It may be a year


def numbered(path: Path, clips: int) -> list[Path]:
    """line-001.fbx and so on, for line.fbx."""
    return [path.with_stem(f"{path.stem}-{number:03}") for number in range(1, clips + 1)]


def stale_clips(path: Path, clips: int) -> list[Path]:
    """The files of an earlier run that would pass for the later clips of one that makes only so many."""
    earlier = numbered(path, MOST_CLIPS)
    if not earlier[0].is_file():
        return []
    stale = [clip for clip in earlier[clips:THREE_DIGITS] if clip.is_file()]
    return stale + list(takewhile(Path.is_file, earlier[max(clips, THREE_DIGITS) :]))


def set_aside(stale: Sequence[Path]) -> list[str]:
    """Rename the files, so that they are neither lost nor taken for this run's. Returns a note that says so."""
    for path in stale:
        endings = (f".{number}{SET_ASIDE_SUFFIX}" if number else SET_ASIDE_SUFFIX for number in count())
        path.rename(next(name for ending in endings if not (name := path.with_name(path.name + ending)).exists()))
    if not stale:
        return []
    which = stale[0].name if len(stale) == 1 else f"{stale[0].name} and {len(stale) - 1} more"
    return [f"An earlier run made more clips. Renamed to end in {SET_ASIDE_SUFFIX}: {which}."]
