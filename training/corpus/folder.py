"""Putting a corpus's two files into its folder, so that the folder always holds one whole corpus.

Both files are written in a draft folder. Renaming that folder to FINISHED is the one step at which the new corpus
replaces the old. Its files then move to their places, and `corpus_file` finds any that an interruption left behind.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.files import SCRATCH_PREFIX, claiming_folder, scratch_folder

DESCRIPTION, FRAMES = FILES = ("corpus.json", "motion.npy")
FINISHED = f"{SCRATCH_PREFIX}finished"


def corpus_file(folder: Path, name: str) -> Path:
    """Return where one of FILES is, for the corpus in `folder`."""
    unmoved = folder / FINISHED / name
    return unmoved if unmoved.exists() else folder / name


def check_vacant(folder: Path) -> None:
    if corpus_file(folder, DESCRIPTION).exists():
        raise GlosError(f"{folder} already holds a corpus: choose another folder, or give --replace.")


@contextmanager
def drafting_corpus(folder: Path, replace: bool) -> Iterator[Path]:
    """Yield a folder to write FILES in. They become the corpus in `folder` only if the block succeeds."""
    if not replace:
        check_vacant(folder)
    with claiming_folder(folder, FILES, "corpus"):
        try:
            _move_finished_files(folder)
            with scratch_folder(folder, private=False) as draft:
                yield draft
                if not replace:
                    check_vacant(folder)  # another run may have finished meanwhile
                for name in FILES:
                    if (folder / name).exists():
                        _flush_to_disk(draft / name)
                        shutil.copymode(folder / name, draft / name)
                draft.rename(folder / FINISHED)
            _move_finished_files(folder)
        except OSError as error:
            raise GlosError(f"Cannot write in {folder} ({error.strerror or error}): choose another place.") from error


def _flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _move_finished_files(folder: Path) -> None:
    for name in (FRAMES, DESCRIPTION):
        with suppress(FileNotFoundError):
            (folder / FINISHED / name).replace(folder / name)
    shutil.rmtree(folder / FINISHED, ignore_errors=True)
