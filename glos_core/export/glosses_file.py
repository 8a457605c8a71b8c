"""The file beside an FBX that lists each clip's glosses and their times. A GLB holds them itself."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..files import read_versioned_json
from ..motion.spec import Sign
from .take import glosses

VERSION = 1


class ListedClip(NamedTuple):
    """A take, and the name of the file that holds it."""

    file: str
    fps: float
    frames: int
    signs: Sequence[Sign]


def glosses_path(output: Path) -> Path:
    """Return lines.glosses.json for lines.fbx."""
    return output.with_suffix(".glosses.json")


def glosses_json(clips: Mapping[str, ListedClip]) -> dict[str, Any]:
    """Return the file's contents for these clips, which are by name."""
    listed = {
        name: {"file": clip.file, "seconds": round((clip.frames - 1) / clip.fps, 4), **glosses(clip.signs, clip.fps)}
        for name, clip in clips.items()
    }
    return {"format": "glos-glosses", "version": VERSION, "clips": listed}


def added_to_earlier(path: Path, clips: Mapping[str, ListedClip]) -> dict[str, Any]:
    """Return the contents for `path`, with the clips of an earlier run whose files are still there and not replaced."""
    contents, written = glosses_json(clips), {clip.file for clip in clips.values()}
    earlier = read_versioned_json(path, "glosses", VERSION).get("clips", {}) if path.exists() else {}
    kept = {
        name: clip
        for name, clip in earlier.items()
        if clip["file"] not in written and (path.parent / clip["file"]).exists()
    }
    return contents | {"clips": kept | contents["clips"]}
