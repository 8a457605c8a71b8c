"""Writing files whole or not at all, and reading our versioned JSON."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import GlosError

DRAFT_PREFIX = ".glos-"


def check_writable(path: Path) -> None:
    """Refuse a destination that cannot be a file, before any work is spent on it."""
    if path.is_dir():
        raise GlosError(f"{path} is a folder: give a file name.")
    if not path.parent.is_dir():
        raise GlosError(f"The folder {path.parent} does not exist: create it, or choose another place.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft with the same file name, which takes `path`'s place only if the block succeeds."""
    check_writable(path)
    try:
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=path.parent) as folder:
            draft = Path(folder) / path.name
            yield draft
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path.resolve())
    except OSError as error:
        raise GlosError(f"Cannot write {path} ({error.strerror or error}): choose another place.") from error


@contextmanager
def claiming_folder(folder: Path, own_files: Collection[str], kind: str) -> Iterator[None]:
    """Create `folder`, or accept one that holds nothing but a `kind`'s own files. A new one that stays empty goes."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        strangers = sorted(p.name for p in folder.iterdir() if p.name not in own_files and not p.name.startswith("."))
    except OSError as error:
        raise GlosError(f"Cannot make the folder {folder} ({error.strerror}): choose another place.") from error
    if strangers:
        raise GlosError(f"{folder} holds other files, such as {strangers[0]}: give the {kind} a folder of its own.")
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise GlosError(f"Cannot read {path} ({error.strerror}): check the name.") from error
    except UnicodeDecodeError as error:
        raise GlosError(f"{path} is not UTF-8 text: save it as UTF-8.") from error


def write_private(path: Path, secret: str) -> None:
    """A file that only its owner can read."""
    with suppress(OSError):  # `replacing` names the fault
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.touch(0o600)
        draft.write_text(secret, encoding="utf-8")


def write_json(path: Path, content: Any, indent: int | None = 1) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, ensure_ascii=False, indent=indent) + "\n", encoding="utf-8")


def read_versioned_json(path: Path, kind: str, version: int) -> dict[str, Any]:
    """The contents of a `{"format": "glos-KIND", "version": N, ...}` file that this release can read."""
    try:
        content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8-sig"))
        ours, newer = content["format"] == f"glos-{kind}", content["version"] > version
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise GlosError(f"{path} is damaged or unreadable: restore the {kind}, or make it again.") from error
    if not ours:
        raise GlosError(f"{path} does not describe a GLOS {kind}: choose another folder.")
    if newer:
        raise GlosError(f"The {kind} in {path.parent} comes from a newer GLOS: upgrade GLOS to open it.")
    return content
