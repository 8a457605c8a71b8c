"""The tables of names in `data/`, and reading the words in a bone's name."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from bpy.types import Bone

from glos_core.motion.skeleton import SIDES

Mapping = dict[str, str]  # the name of a rig's bone for each SMPL-X joint that it has


@cache
def table(name: str) -> dict[str, Any]:
    """Return the contents of `data/NAME.toml`."""
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def words_of(name: str) -> str:
    """Split a bone's name into words: 'mixamorig:LeftHandIndex1' gives 'left hand index 1'."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.rpartition(":")[2])).lower()


def is_named(bone: Bone, *kinds: str) -> bool:
    """Tell whether the bone's name has a word of any of these kinds, which are keys of `data/bone_words.toml`."""
    return bool(_pattern(kinds).search(words_of(bone.name)))


def named_side(bone: Bone) -> str | None:
    """Return 'left' or 'right', if the bone's name has that word or its initial."""
    return next((side for side in SIDES if re.search(rf"\b({side[0]}\b|{side})", words_of(bone.name))), None)


@cache
def _pattern(kinds: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(word for kind in kinds for word in table("bone_words")[kind]))
