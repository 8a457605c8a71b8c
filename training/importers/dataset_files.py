"""Finding a dataset's files by their names, anywhere under the folders that the user gave."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from glos_core.errors import GlosError

from .entry import SPLIT_NAMES
from .video import SUFFIXES as VIDEO_SUFFIXES

FOLDER_OF_FRAMES = "folder of frames"
MOTION_KINDS = (FOLDER_OF_FRAMES, ".pkl", ".npz", ".pose", *VIDEO_SUFFIXES)  # best first
_FRAME_NAME = re.compile(r"(images)?\d+\.pkl|.+_\d+_3D\.pkl")


class DatasetFiles:
    """by_name: every file, by its name in lower case. motions: each clip's best source of motion, by its name."""

    def __init__(self, sources: Sequence[Path]) -> None:
        self.by_name: dict[str, Path] = {}
        self.motions: dict[str, Path] = {}
        best_ranks: dict[str, int] = {}
        for source in sources:
            for path, kind in _walk(source):
                self.by_name.setdefault(path.name.lower(), path)
                if kind not in MOTION_KINDS:
                    continue
                clip_name, rank = path.name if kind == FOLDER_OF_FRAMES else path.stem, MOTION_KINDS.index(kind)
                if rank < best_ranks.get(clip_name, len(MOTION_KINDS)):
                    self.motions[clip_name], best_ranks[clip_name] = path, rank

    def of_split(self, pattern: str, split: str) -> Path | None:
        """Return the file named `pattern`, with any of the split's names, such as dev or val, in place of {}."""
        names = (pattern.format(split_name) for split_name in SPLIT_NAMES[split])
        return next((self.by_name[name] for name in names if name in self.by_name), None)


def _walk(source: Path) -> Iterator[tuple[Path, str]]:
    """Yield each file with its suffix, and each folder of frames with FOLDER_OF_FRAMES. Pictures are passed over."""
    if not source.exists():
        raise GlosError(f"There is no {source}: check the name.")
    if source.is_file():
        yield source, source.suffix.lower()
    visited = set()
    for folder, subfolders, names in os.walk(source, followlinks=True):
        real_folder = Path(folder).resolve()
        subfolders[:] = [] if real_folder in visited else sorted(subfolders)  # links may form a loop
        visited.add(real_folder)
        names = [name for name in sorted(names) if not name.startswith(".")]
        if any(map(_FRAME_NAME.fullmatch, names)):
            yield Path(folder), FOLDER_OF_FRAMES
        for name in names:
            if not (name.endswith((".png", ".jpg")) or _FRAME_NAME.fullmatch(name)):
                path = Path(folder, name)
                yield path, path.suffix.lower()
