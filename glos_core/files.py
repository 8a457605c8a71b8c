"""Writing files whole or not at all, and reading our versioned JSON."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from .errors import GlosError

SCRATCH_PREFIX = ".glos-"
SET_ASIDE_SUFFIX = ".old"
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the last takes the five bytes that Windows-1252 does not


def cache_folder() -> Path:
    """The folder for what GLOS keeps only to save time. It may not exist yet."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "glos"


def check_writable(path: Path) -> None:
    """Refuse a destination that cannot be a file, before any work is spent on it."""
    if path.is_dir():
        raise GlosError(f"{path} is a folder: give a file name.")
    if path.exists() and not path.is_file():
        raise GlosError(f"{path} is a device or a pipe: give a file name.")
    if not path.parent.is_dir():
        raise GlosError(f"The folder {path.parent} does not exist: create it, or choose another place.")


@contextmanager
def scratch_folder(parent: Path | None = None, private: bool = True) -> Iterator[Path]:
    """Yield a new folder in `parent`, or among the system's temporary files, and remove it afterwards.

    On Windows a file keeps its folder's permissions when it is moved out, so a folder for drafts must not be `private`.
    Elsewhere only the owner can ever enter the folder. `tempfile.mkdtemp` will not do: on Windows its folders are
    always private, and it retries without end where writing is denied.
    """
    folder = (parent or Path(tempfile.gettempdir())) / f"{SCRATCH_PREFIX}{os.urandom(6).hex()}"
    try:
        folder.mkdir(0o700 if private or os.name != "nt" else 0o777)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if os.name == "nt" and folder.exists():  # a virus scanner or a dying child may hold a file for a moment
            time.sleep(1)
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """Yield a draft with the same file name, which takes `path`'s place only if the block succeeds.

    The draft is alone in a scratch folder. If `path` is a link, the file that it points to is replaced.
    """
    check_writable(path)
    try:
        target = Path(os.path.realpath(path))
        with scratch_folder(target.parent, private) as folder:
            draft = folder / path.name
            yield draft
            if private:
                draft.chmod(0o600)
            elif target.exists() and os.name != "nt":  # Windows' only mode is read-only, which refuses the move anyway
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise GlosError(f"Cannot write {path} ({error.strerror or error}): choose another place.") from error


def set_aside(stale: Sequence[Path], kind: str = "clips") -> list[str]:
    """Rename the files, so that they are neither lost nor taken for this run's. Returns a note that says so."""
    for path in stale:
        endings = (f".{number}{SET_ASIDE_SUFFIX}" if number else SET_ASIDE_SUFFIX for number in count())
        path.rename(next(name for ending in endings if not (name := path.with_name(path.name + ending)).exists()))
    if not stale:
        return []
    which = stale[0].name if len(stale) == 1 else f"{stale[0].name} and {len(stale) - 1} more"
    return [f"An earlier run made more {kind}. Renamed to end in {SET_ASIDE_SUFFIX}: {which}."]


@contextmanager
def claiming_folder(folder: Path, expected_files: Collection[str], kind: str) -> Iterator[None]:
    """Create `folder` for a `kind` of thing, such as a corpus, or accept one that holds only `expected_files`.

    A folder that this creates is removed again if the block leaves it empty.
    """
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = sorted(path.name for path in folder.iterdir())
    except OSError as error:
        raise GlosError(f"Cannot make the folder {folder} ({error.strerror}): choose another place.") from error
    if strangers := [name for name in names if name not in expected_files and not name.startswith(".")]:
        raise GlosError(f"{folder} holds other files, such as {strangers[0]}: give the {kind} a folder of its own.")
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def read_text(path: Path) -> str:
    """A file's text, in the first of ENCODINGS that fits it. The library's own ranking misjudges short files."""
    from charset_normalizer import from_path

    try:
        readings = from_path(path, threshold=100, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    except OSError as error:
        raise GlosError(f"Cannot read {path} ({error.strerror}): check the name.") from error
    text = str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding))).removeprefix("\ufeff")
    if text.count("\0") > 1 + len(text) // 100:
        raise GlosError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_private(path: Path, secret: str) -> None:
    """Write a file that only its owner can read, and create its folder if need be."""
    with suppress(OSError):  # `replacing` names the fault
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, private=True) as draft:
        draft.write_text(secret, encoding="utf-8")


def write_json(path: Path, content: Any, indent: int | None = 1) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, ensure_ascii=False, indent=indent) + "\n", encoding="utf-8")


def read_versioned_json(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read a `{"format": "glos-KIND", "version": N, ...}` file, and refuse one that is newer than `version`."""
    try:
        content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8-sig"))
        is_of_kind, is_newer = content["format"] == f"glos-{kind}", content["version"] > version
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise GlosError(f"{path} is damaged or unreadable: restore the {kind}, or make it again.") from error
    if not is_of_kind:
        raise GlosError(f"{path} does not describe a GLOS {kind}: choose another folder.")
    if is_newer:
        raise GlosError(f"The {kind} in {path.parent} comes from a newer GLOS: upgrade GLOS to open it.")
    return content
