"""The libraries in use: the one in the preferences, and the scene's, whose signs come first."""

import time
from collections import Counter
from functools import lru_cache, reduce
from operator import or_
from pathlib import Path

import bpy

from glos_core.errors import GlosError
from glos_core.library.contents import NO_LIBRARY, Library
from glos_core.library.folder import read_library

from ..editing.plan import Signing
from ..preferences import absolute_path, preferences

SECONDS_BETWEEN_LOOKS = 2  # for a panel, which is drawn on every frame


def library_folders(context: bpy.types.Context) -> tuple[Path, ...]:
    typed = (preferences(context).library, context.scene.glos.library)
    return tuple(dict.fromkeys(Path(absolute_path(folder)) for folder in typed if folder.strip()))


def chosen_library(context: bpy.types.Context) -> Library:
    """The signs that the folders hold now. A folder that has gone is refused, as its signs would be spelled."""
    return _merged(library_folders(context))


def shown_library(context: bpy.types.Context) -> tuple[Library, str]:
    """The signs as they lately were, and what is wrong with their folders, if anything."""
    return _lately(library_folders(context), int(time.monotonic() / SECONDS_BETWEEN_LOOKS))


def look_again() -> None:
    _lately.cache_clear()


def library_variants() -> Counter[str]:
    """How many variants the libraries add to each gloss."""
    return Counter(sign.gloss for sign in shown_library(bpy.context)[0].signs)


def missing_signs(signing: Signing, library: Library) -> list[str]:
    """The plan's glosses that were signed from a library, and that this one lacks."""
    used = dict.fromkeys(entry.name for entry in signing.signs if entry.library_sign == entry.name)
    return [gloss for gloss in used if gloss not in library.glosses]


def _merged(folders: tuple[Path, ...]) -> Library:
    return reduce(or_, map(read_library, folders), NO_LIBRARY)


@lru_cache(maxsize=1)
def _lately(folders: tuple[Path, ...], _period: int) -> tuple[Library, str]:
    library, fault = NO_LIBRARY, ""
    for folder in folders:
        try:
            library |= read_library(folder)
        except GlosError as error:
            fault = str(error)
    return library, fault
