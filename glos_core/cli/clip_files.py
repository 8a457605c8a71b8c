"""The numbered files of `--clips`, and those that a longer, earlier run left beside them."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ..limits import MOST_CLIPS

SET_ASIDE_SUFFIX = ".old"


def numbered(path: Path, clips: int) -> list[Path]:
    """line-001.fbx and so on, for line.fbx."""
    return [path.with_stem(f"{path.stem}-{number:03}") for number in range(1, clips + 1)]


def stale_clips(path: Path, clips: int) -> list[Path]:
    """The files that would pass for the later clips of a run that makes only so many."""
    return [clip for clip in numbered(path, MOST_CLIPS)[clips:] if clip.is_file()]


def set_aside(stale: Sequence[Path]) -> list[str]:
    """Rename the files, so that they are neither lost nor taken for this run's. Returns a note that says so."""
    for path in stale:
        endings = (f".{number}{SET_ASIDE_SUFFIX}" if number else SET_ASIDE_SUFFIX for number in count())
        path.rename(next(name for ending in endings if not (name := path.with_name(path.name + ending)).exists()))
    if not stale:
        return []
    which = stale[0].name if len(stale) == 1 else f"{stale[0].name} and {len(stale) - 1} more"
    return [f"An earlier run made more clips. Renamed to end in {SET_ASIDE_SUFFIX}: {which}."]
