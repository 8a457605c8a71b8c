"""A library on disk. Each saved sign is a file of its own and there is no index, so git can merge two libraries."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..checks import located
from ..errors import GlosError
from ..files import read_text, replacing, write_json
from ..motion.motion import Motion
from .contents import Library
from .signs import Name, SavedSign, written_signs

SAVED_SUFFIX, WRITTEN_SUFFIX = ".sign.json", ".signs"
EARLIER = "earlier"  # the folder of the signs that have been saved over
LARGEST_FILE_BYTES = 2_000_000
LONGEST_STEM = 40
_RESERVED_BY_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


class _File(NamedTuple):
    """A file, with what shows whether it has changed since it was read."""

    path: str
    size: int
    modified: int
    changed: int


class Saved(NamedTuple):
    """A sign that has been saved at `path`. `earlier` is where the sign that it replaced is kept, if there was one."""

    sign: SavedSign
    path: Path
    earlier: Path | None

    def report(self) -> str:
        """What the user should be told."""
        name = Name(self.sign.gloss, self.sign.variant).typed()
        words = f" for {', '.join(self.sign.words)}" if self.sign.words else ""
        kept = f" The one before it is kept in '{EARLIER}'." if self.earlier else ""
        return f"Saved {name}{words}.{kept}"


def read_library(folder: Path | str) -> Library:
    """The signs that are in `folder` now. A file is read again only if it has changed."""
    return _library_of(_files_in(Path(folder)))


def save_sign(motion: Motion, gloss: str, folder: Path | str, words: Sequence[str] | str = ()) -> Path:
    """Save all of `motion` as a sign of the library in `folder`, and return its file.

    words: the words and phrases that lead to it, as a list or with commas between them.
    """
    return store(SavedSign.of(motion, gloss, split_words(words)), Path(folder)).path


def split_words(words: Sequence[str] | str) -> Sequence[str]:
    return re.split("[,;]", words) if isinstance(words, str) else words


def store(sign: SavedSign, folder: Path) -> Saved:
    """Write a sign, and create the folder if need be. A sign without words keeps those of the one that it replaces."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GlosError(f"Cannot make the folder {folder} ({error.strerror}): choose another place.") from error
    others = _saved_signs(_files_in(folder))
    earlier_path, earlier = others.pop((sign.gloss, sign.variant), (None, None))
    if earlier and not sign.words:
        sign = replace(sign, words=earlier.words)
    _check_words_are_free(sign, [other for _, other in others.values()])
    path = Path(earlier_path) if earlier_path else folder / f"{file_stem(sign)}{SAVED_SUFFIX}"
    if not earlier and path.exists():  # its gloss was changed by hand
        path = folder / f"{file_stem(sign)}-{_digest(sign.packed)}{SAVED_SUFFIX}"
    kept = _keep_earlier(path, earlier) if earlier and earlier != sign else None
    write_json(path, sign.to_json())
    return Saved(sign, path, kept)


def file_stem(sign: SavedSign) -> str:
    """A name that every file system takes, and that no other gloss has on one that ignores case or accents."""
    stem = re.sub(r"[^a-z0-9]+", "-", sign.gloss.lower())[:LONGEST_STEM].strip("-")
    if stem.upper() != sign.gloss or _RESERVED_BY_WINDOWS.fullmatch(stem):
        stem = f"{stem or 'sign'}_{_digest(sign.gloss)}"
    return stem if sign.variant == 1 else f"{stem}.{sign.variant}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _check_words_are_free(sign: SavedSign, others: Sequence[SavedSign]) -> None:
    taken = {phrase.lower(): other.gloss for other in others if other.gloss != sign.gloss for phrase in other.words}
    for phrase in sign.words:
        if gloss := taken.get(phrase.lower()):
            raise GlosError(f"'{phrase}' already leads to {gloss} in this library: save over that, or use other words.")


def _keep_earlier(path: Path, sign: SavedSign) -> Path:
    """Copy a sign's file to EARLIER, under a name that no one else's copy has unless it is the same sign."""
    time = datetime.now(UTC).strftime("%Y%m%d-%H%M%S")
    kept = path.parent / EARLIER / f"{file_stem(sign)}.{time}-{_digest(json.dumps(sign.to_json()))}{SAVED_SUFFIX}"
    try:
        kept.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise GlosError(f"Cannot keep the old sign in {kept.parent} ({error.strerror}): make that folder.") from error
    with replacing(kept) as draft:
        shutil.copyfile(path, draft)
    return kept


def _files_in(folder: Path) -> tuple[_File, ...]:
    try:
        with os.scandir(folder) as entries:
            found = [
                (entry.path, entry.stat())
                for entry in entries
                if entry.name.lower().endswith((SAVED_SUFFIX, WRITTEN_SUFFIX)) and entry.name[0] != "."
                if entry.is_file()
            ]
    except (FileNotFoundError, NotADirectoryError) as error:
        raise GlosError(f"There is no library of signs at {folder}: restore that folder, or choose another.") from error
    except OSError as error:
        raise GlosError(f"Cannot read the library {folder} ({error.strerror}): choose another folder.") from error
    return tuple(sorted(_File(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in found))


@lru_cache(maxsize=4)
def _library_of(files: tuple[_File, ...]) -> Library:
    texts, places = [], dict[tuple[str, int], str]()
    for file in (file for file in files if file.path.lower().endswith(WRITTEN_SUFFIX)):
        texts.append(read_text(_checked_path(file)))
        for sign in written_signs(texts[-1], file.path):
            if (name := (sign.gloss, sign.variant)) in places:
                raise _twice(name, places[name], sign.form.origin)
            places[name] = sign.form.origin
    return Library(tuple(sign for _, sign in _saved_signs(files).values()), tuple(texts))


def _saved_signs(files: Sequence[_File]) -> dict[tuple[str, int], tuple[str, SavedSign]]:
    """Each sign with its path, by its gloss and variant. Those come from inside the file, which may have any name."""
    signs: dict[tuple[str, int], tuple[str, SavedSign]] = {}
    for file in (file for file in files if file.path.lower().endswith(SAVED_SUFFIX)):
        sign = _read_sign(file)
        if (name := (sign.gloss, sign.variant)) in signs:
            raise _twice(name, signs[name][0], file.path)
        signs[name] = file.path, sign
    return signs


@lru_cache(maxsize=8192)
def _read_sign(file: _File) -> SavedSign:
    path = _checked_path(file)
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise GlosError(f"{path} is damaged, or has a merge conflict: restore it, or remove it.") from error
    with located(file.path):
        return SavedSign.from_json(content)


def _checked_path(file: _File) -> Path:
    if file.size > LARGEST_FILE_BYTES:
        raise GlosError(f"{file.path} has over {LARGEST_FILE_BYTES:,} bytes: take it out of the library.")
    return Path(file.path)


def _twice(name: tuple[str, int], first: str, second: str) -> GlosError:
    return GlosError(f"The library has {Name(*name).typed()} twice, in {first} and in {second}: remove one.")
