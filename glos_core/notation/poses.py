"""Reading one hand's poses: the clauses between the commas."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import GlosError
from .directions import DIRECTIONS, as_vector, is_direction, parse_direction
from .form import NO_SHIFT, Key, Movement, Vector
from .handshapes import handshapes
from .parts import parts
from .places import places
from .tables import known_word, number_within, whole_number_within
from .words import Words


@dataclass(frozen=True)
class MovementKind:
    """How it is written. size: the usual one, in centimetres or, if `angular`, degrees. seconds: for each time."""

    example: str
    directions: int
    size: float
    count: int
    seconds: float
    angular: bool = False


MOVEMENTS = {
    "arc": MovementKind("arc up 6", 1, 6, 1, 0.36),
    "circle": MovementKind("circle out down 10 x2", 2, 10, 2, 0.40),
    "loop": MovementKind("loop out down 15 x1", 2, 15, 1, 0.55),
    "brush": MovementKind("brush up 10 x2", 1, 10, 2, 0.33),
    "shake": MovementKind("shake side 6 x2", 1, 6, 2, 0.27),
    "zigzag": MovementKind("zigzag side 6 x2", 1, 6, 2, 0.34),
    "tap": MovementKind("tap 5 x2", 0, 5, 2, 0.27),
    "twist": MovementKind("twist 60 x2", 0, 60, 2, 0.28, angular=True),
    "nod": MovementKind("nod 50 x2", 0, 50, 2, 0.30, angular=True),
    "wag": MovementKind("wag 30 x2", 0, 30, 2, 0.27, angular=True),
    "wiggle": MovementKind("wiggle 30 x3", 0, 30, 3, 0.22, angular=True),
    "rub": MovementKind("rub 20 x3", 0, 20, 3, 0.22, angular=True),
}
PACES = {"fast": 1.5, "slow": 0.65}
HOLD_SECONDS = 0.2
MOST_REPEATS = 6
LONGEST_SHIFT = 70  # centimetres
RELATIONS = ("at", "near", "touches", "meets")
PLURALS = {"touch": "touches", "meet": "meets"}
FIRST_WORDS = ("fingers", "palm", "elbow", "slide", "same", "hold", "through", *PACES, *MOVEMENTS, *DIRECTIONS)


def unchanged(key: Key) -> Key:
    """The key that follows if nothing is said: a contact goes on, and a free hand keeps its wrist where it is."""
    still = replace(key, movements=(), passed=False, pace=1, hold=0, keeps_contact=key.in_contact)
    return still if key.is_held else replace(still, relation="moved", shift=NO_SHIFT)


def parse_poses(words: Words, role: str, same_way: bool = False) -> list[Key]:
    """role: alone, strong, weak or a symmetry. same_way: it is the weak hand, and travels along with the strong."""
    keys: list[Key] = []
    poses = words.split(">")
    for pose in poses:
        said: dict[str, Any] = {}
        for clause in pose.split(","):
            with clause.blamed():
                _add(said, _parse_clause(clause.words))
        with clause.blamed():  # what is wrong with a whole pose is known at its end
            keys.append(_key(said, keys[-1] if keys else None, role, same_way))
            _check(keys[-1], role)
            if keys[-1].passed and len(keys) in (1, len(poses)):
                raise GlosError("'through' is for a pose between two others: remove it from the first and the last.")
    return keys


def _add(said: dict[str, Any], clause: dict[str, Any]) -> None:
    for name, value in clause.items():
        if name in ("shifts", "movements"):
            said[name] = (*said.get(name, ()), *value)
        elif name in said:
            raise GlosError(f"this pose gives its {name} twice: remove one, or start the next pose with >.")
        else:
            said[name] = value


def _parse_clause(words: tuple[str, ...]) -> dict[str, Any]:
    """The fields of Key that it sets, and `shifts`."""
    words = tuple(PLURALS.get(word, word) for word in words)
    if words[:1] == ("weak",) or words[-1:] in (("twice",), ("times",)):
        raise GlosError("'weak', 'twice' and '3 times' each follow a semicolon: write one before it.")
    if any(word in RELATIONS for word in words):
        return _parse_placing(words)
    match words:
        case ():
            raise GlosError("something is missing here: write a handshape, a direction or a place, or 'same'.")
        case ("same",):
            return {}
        case ("through",):
            return {"passed": True}
        case ("hold",):
            return {"hold": HOLD_SECONDS}
        case ("fast" | "slow" as pace,):
            return {"pace": PACES[pace]}
        case ("fingers" | "palm" as name, direction):
            return {name: parse_direction(direction)}
        case ("elbow", "up" | "down" as height):
            return {"elbow_raised": height == "up"}
        case ("slide",):
            return {"keeps_contact": True}
        case ("slide", *shift):
            return {"keeps_contact": True, "shifts": _parse_shifts(shift)}
        case (kind, *details) if kind in MOVEMENTS:
            return {"movements": [_parse_movement(kind, details)]}
        case (direction, *_) if is_direction(direction):
            return {"shifts": _parse_shifts(list(words))}
        case (name,) if name not in FIRST_WORDS:
            return {"handshape": known_word(name, handshapes(), "handshape")}
    if words[0] not in handshapes():
        known_word(words[0], FIRST_WORDS, "word that starts a clause")
    raise GlosError(f"cannot read '{' '.join(words)}': write clauses such as 'palm up', with commas between them.")


def _parse_placing(words: tuple[str, ...]) -> dict[str, Any]:
    part, rest = ("hand", words) if words[0] in RELATIONS else (known_word(words[0], parts(), "part"), words[1:])
    match rest:
        case ("at" | "near" | "touches", "weak", place):
            on_weak_hand = True
        case ("meets", "at", place) | ("at" | "near" | "touches", place):
            on_weak_hand = False
        case _:
            raise GlosError(
                f"cannot read '{' '.join(words)}': write 'at space', 'tips near chin', 'index touches weak palm' "
                "or 'tips meet at centre', and a comma after it."
            )
    known_word(place, parts() if on_weak_hand else places(), "part of the weak hand" if on_weak_hand else "place")
    return {"place": place, "part": part, "relation": rest[0], "on_weak_hand": on_weak_hand}


def _parse_shifts(words: list[str]) -> list[np.ndarray]:
    if len(words) % 2:
        raise GlosError(f"cannot read '{' '.join(words)}': give each direction its centimetres, as in 'out 10 up 5'.")
    pairs = zip(words[::2], words[1::2], strict=True)
    return [np.array(parse_direction(way)) * number_within(length, 0, LONGEST_SHIFT) / 100 for way, length in pairs]


def _parse_movement(name: str, words: list[str]) -> Movement:
    kind = MOVEMENTS[name]
    directions, rest = words[: kind.directions], words[kind.directions :]
    count = whole_number_within(rest.pop()[1:], 1, MOST_REPEATS) if rest and re.match(r"x\d", rest[-1]) else kind.count
    if len(directions) < kind.directions or len(rest) > 1 or any(map(is_direction, rest)):
        raise GlosError(f"cannot read '{name} {' '.join(words)}': write it as in '{kind.example}'.")
    vectors = tuple(map(parse_direction, directions))
    if len(vectors) == 2 and _are_in_line(*vectors):
        raise GlosError(f"its two directions must lie across each other, as in '{kind.example}'.")
    size = number_within(rest[0], 1, 180 if kind.angular else LONGEST_SHIFT) if rest else kind.size
    return Movement(name, vectors, math.radians(size) if kind.angular else size / 100, count)


def _key(said: dict[str, Any], before: Key | None, role: str, same_way: bool) -> Key:
    shift = np.sum([NO_SHIFT, *said.pop("shifts", ())], 0)
    placed = before is None or "place" in said
    if same_way:
        shift = shift if placed else np.array(_reflected(as_vector(shift)))
        said["movements"] = tuple(
            replace(movement, directions=tuple(map(_reflected, movement.directions)))
            for movement in said.get("movements", ())
        )
    if said.get("keeps_contact") and not (before and before.in_contact):
        raise GlosError("'slide' goes on from a pose that touches something: write that pose first.")
    if before is None:
        if missing := [name for name in ("handshape", "fingers", "palm") if name not in said]:
            raise GlosError(f"a hand's first pose needs its {' and '.join(missing)}, as in 's, fingers up, palm out'.")
        return Key(**{"place": "base" if role == "weak" else "space", **said}, shift=as_vector(shift))
    if placed:
        return replace(unchanged(before), **{"keeps_contact": False, **said}, shift=as_vector(shift))
    if said.get("keeps_contact"):
        return replace(unchanged(before), **said, shift=as_vector(shift + before.shift))
    if shift.any():
        return replace(unchanged(before), **said, relation="moved", keeps_contact=False, shift=as_vector(shift))
    return replace(unchanged(before), **said)


def _check(key: Key, role: str) -> None:
    if _are_in_line(key.fingers, key.palm):
        raise GlosError("the fingers and the palm cannot point along one line: 'fingers' is as if they were straight.")
    if key.on_weak_hand and role == "alone":
        raise GlosError("describe the weak hand after a semicolon, as in '; weak s, fingers out-across, palm down'.")
    if key.on_weak_hand and role != "strong":
        raise GlosError("only the strong hand can be placed on the weak one: describe them apart, or use 'meets at'.")
    if key.relation == "meets" and role not in ("both", "parallel"):
        raise GlosError("'meets' is for hands that mirror each other: start the sign with 'both'.")
    if key.relation in ("touches", "near") and not key.on_weak_hand and places()[key.place].facing is None:
        raise GlosError(f"'{key.place}' is in the air: write 'at {key.place}'.")
    if key.keeps_contact and not key.in_contact:
        raise GlosError("'slide' must end in contact: write 'touches'.")
    for kind in (movement.kind for movement in key.movements):
        if kind in ("tap", "brush") and not key.in_contact:
            raise GlosError(f"'{kind}' needs something to touch: add 'touches', or use 'shake' in the air.")


def _are_in_line(first: Vector, second: Vector) -> bool:
    return abs(float(np.dot(first, second))) > 0.9


def _reflected(vector: Vector) -> Vector:
    return -vector[0] + 0.0, vector[1], vector[2]
