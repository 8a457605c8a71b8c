"""Motion capture in FBX, BVH and GLB files, which a child Blender retargets to the signer and writes as SMPL-X."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.export.blender import ORDER, blender_command, run_in_blender
from glos_core.files import scratch_folder

from .entry import Entry

MOCAP_SUFFIXES = (".fbx", ".bvh", ".glb")
NO_BLENDER = "it needs Blender 4.2 or later: set GLOS_BLENDER to its program, or install GLOS's 'blender' extra"


@dataclass(frozen=True)
class _Take:
    """A file to convert. Blender writes either `motion`, an .npz file, or `reason`, which says why there is none."""

    source: Path
    motion: Path
    reason: Path

    def is_done(self) -> bool:
        return self.motion.exists() or self.reason.exists()

    def refuse(self, reason: str) -> None:
        self.reason.write_text(reason, encoding="utf-8")


def is_mocap(path: Path) -> bool:
    return path.suffix.lower() in MOCAP_SUFFIXES


@contextmanager
def retargeting_mocap(entries: Sequence[Entry], mapping: Path | None = None) -> Iterator[list[Entry]]:
    """Yield the entries, where each of motion capture has gained its `retargeted` file or its `mocap_fault`.

    The files last as long as the block. `mapping` is a file that says which bone is which, as the panel saves it.
    """
    if mapping and not mapping.is_file():
        raise GlosError(f"There is no {mapping}: check the name.")
    files = dict.fromkeys(entry.file for entry in entries if entry.file and is_mocap(entry.file))
    if not files:
        yield list(entries)
        return
    with scratch_folder() as folder:
        takes = {
            file: _Take(file.absolute(), folder / f"{number}.npz", folder / f"{number}.txt")
            for number, file in enumerate(files)
        }
        _convert(list(takes.values()), mapping, folder)
        yield [_with_outcome(entry, takes[entry.file]) if entry.file in takes else entry for entry in entries]


def _with_outcome(entry: Entry, take: _Take) -> Entry:
    if take.reason.exists():
        return replace(entry, mocap_fault=" ".join(take.reason.read_text(encoding="utf-8").split()).rstrip("."))
    return replace(entry, retargeted=take.motion)


def _convert(takes: Sequence[_Take], mapping: Path | None, folder: Path) -> None:
    """Give every take an outcome. Blender is started once, and again only after a file on which it crashes."""
    for take in takes:
        try:
            take.source.open("rb").close()
        except OSError as error:
            take.refuse(f"cannot read the file ({error.strerror})")
    while waiting := [take for take in takes if not take.is_done()]:
        order = {"takes": list(map(asdict, waiting)), "mapping": mapping and mapping.absolute()}
        (folder / ORDER).write_text(json.dumps(order, default=os.fspath), encoding="ascii")
        fault = _run_blender(folder)
        if not waiting[0].is_done():
            for take in waiting:
                take.refuse(fault)


def _run_blender(folder: Path) -> str:
    """Have Blender carry out the order in `folder`. Return what to tell the user if it has converted nothing."""
    try:
        blender_command()
    except GlosError:
        return NO_BLENDER
    cause = run_in_blender("mocap/headless.py", folder)
    return f"Blender did not start ({cause}): check that Blender 4.2 or later runs here"
