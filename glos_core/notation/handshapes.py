"""The table of handshapes, and the angles at which the signer's hand makes each with real contact."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..errors import GlosError
from .geometry import distances
from .hand import (
    ANGLE,
    ANGLES,
    BONE,
    BONES,
    FINGER_ANGLES,
    LONG_FINGERS,
    THUMB_ANGLES,
    SkinnedPoints,
    bone_axes,
    bone_ends,
    bone_transforms,
    hand_skin,
    hand_spheres,
)
from .least_squares import Residuals, least_squares
from .tables import TABLES, known_word, number_within, read_table

FINGER_RANGES = {"knuckle": (-25, 100), "middle": (-5, 115), "end": (-10, 90), "spread": (-35, 35)}  # degrees
THUMB_RANGES = {"out": (5, 80), "round": (-10, 125), "roll": (-30, 70), "knuckle": (-25, 65), "end": (-30, 85)}
LIMITS = np.radians([(THUMB_RANGES if finger == "thumb" else FINGER_RANGES)[angle] for finger, angle in ANGLES]).T
# Where the thumb can touch a finger: the bone, how far along it, and the direction in `bone_axes`.
SPOTS = {
    "tip": (3, 1.0, (1, 0.6, 0)),
    "pad": (3, 0.7, (0, 1, 0)),
    "nail": (3, 0.7, (0, -1, 0)),
    "back": (2, 0.6, (0, -1, 0)),
    "side": (2, 0.3, (0, 0, 1)),
    "base": (1, 0.5, (0, 0.3, 1)),
    "gap": (1, 0.9, (0, 0, -1)),
    "top": (1, 0.9, (0, -1, 0)),
}
# How firmly each angle keeps to the table, for a radian. The thumb gives way before the fingers do.
STIFFNESS = np.array([0.6 if finger == "thumb" else 3.0 if angle == "spread" else 1.5 for finger, angle in ANGLES])
AIM_WEIGHT, CONTACT_WEIGHT, COLLISION_WEIGHT = 70.0, 250.0, 250.0  # for a metre
SOFTNESS, PALM_SOFTNESS = 0.001, 0.004  # metres by which flesh gives way
STEPS_OF_A_CHANGE = 9
CLOSED = np.radians(135)  # a finger whose first two joints bend further than this is closed


@dataclass(frozen=True)
class Handshape:
    """angles: the table's ANGLES, in radians. touches: each finger that the thumb's tip touches, and its spot there."""

    angles: tuple[float, ...]
    touches: tuple[tuple[str, str], ...]


def read_handshapes(folder: Path) -> dict[str, Handshape]:
    def angles(row: dict[str, str], ranges: dict[str, tuple[int, int]], names: tuple[str, ...]) -> list[float]:
        return [number_within(row[name], *ranges[name]) for name in names]

    fingers = read_table(folder / "fingers.csv", lambda row: angles(row, FINGER_RANGES, FINGER_ANGLES[:3]))
    thumbs = read_table(folder / "thumbs.csv", lambda row: angles(row, THUMB_RANGES, THUMB_ANGLES))

    def parse_finger(cell: str) -> list[float]:
        posture, _, spread = cell.partition(" ")
        bends = fingers[known_word(posture, fingers, "finger's posture")]
        return [*bends, number_within(spread or "0", *FINGER_RANGES["spread"])]

    def parse_touch(text: str) -> tuple[str, str]:
        finger, _, spot = text.strip().partition(" ")
        return known_word(finger, LONG_FINGERS, "finger"), known_word(spot, SPOTS, "spot on a finger")

    def parse_row(row: dict[str, str]) -> Handshape:
        degrees = [angle for finger in LONG_FINGERS for angle in parse_finger(row[finger])]
        degrees += thumbs[known_word(row["thumb"], thumbs, "thumb's place")]
        touches = tuple(parse_touch(text) for text in row["thumb touches"].split("+") if text)
        return Handshape(tuple(np.radians(degrees).tolist()), touches)

    return read_table(folder / "handshapes.csv", parse_row)


@cache
def handshapes() -> dict[str, Handshape]:
    return read_handshapes(TABLES)


def handshape_angles(name: str) -> np.ndarray:
    """Its ANGLES (21,), adjusted so that the thumb touches what it should and no finger is inside another."""
    if name not in handshapes():
        raise GlosError(f"There is no handshape '{name}': see handshapes.csv.")
    return _formed(handshapes()[name]).copy()


def open_fingers(name: str) -> list[str]:
    """The long fingers that the handshape does not close."""
    angles = handshape_angles(name)
    bends = {finger: angles[ANGLE[finger, "knuckle"]] + angles[ANGLE[finger, "middle"]] for finger in LONG_FINGERS}
    return [finger for finger, bend in bends.items() if bend <= CLOSED]


def changing_angles(first: str, last: str, progress: np.ndarray) -> np.ndarray:
    """The ANGLES (n, 21) on the way from one handshape to another, at `progress` (n,) from 0 to 1."""
    if first == last:
        return np.tile(handshape_angles(first), (len(progress), 1))
    if first > last:
        return changing_angles(last, first, 1 - progress)
    steps = _change(first, last)
    return np.stack([np.interp(progress, np.linspace(0, 1, len(steps)), angle) for angle in steps.T], 1)


def kept_apart(angles: np.ndarray) -> np.ndarray:
    """The nearest ANGLES (n, 21) at which no finger is inside another."""
    return _relaxed(angles, angles, (), 5)


@cache
def _change(first: str, last: str) -> np.ndarray:
    """(STEPS_OF_A_CHANGE, 21). Where the thumb is in the fingers' way, it leads, follows or swings out round them."""
    start, end = handshape_angles(first), handshape_angles(last)
    progress = np.linspace(0, 1, STEPS_OF_A_CHANGE)[:, None]
    is_thumb = np.array([finger == "thumb" for finger, _ in ANGLES])
    swing = np.zeros(len(ANGLES))
    swing[[ANGLE["thumb", angle] for angle in ("out", "round", "knuckle", "end")]] = np.radians([22, -25, -25, -15])
    routes, detours = [], []
    for lead in (0, -0.9, 0.9):
        shares = progress + np.where(is_thumb, lead, -lead) * progress * (1 - progress)
        for width in (0, 0.6, 1.2):
            routes.append(start + shares * (end - start) + width * swing * np.sin(np.pi * progress))
            detours.append(0.003 * (abs(lead) + width))
    overlaps = _overlaps(hand_spheres()[0].posed(bone_transforms(np.array(routes)))).clip(0).max((-1, -2)).sum(1)
    route = routes[int((overlaps + detours).argmin())]
    return np.vstack([start, kept_apart(route[1:-1]), end])


@cache
def _formed(handshape: Handshape) -> np.ndarray:
    written = np.array([handshape.angles])
    aimed = _relaxed(written, written, handshape.touches, 8, solid=False) if handshape.touches else written
    return np.asarray(_relaxed(written, aimed, handshape.touches, 25)[0])


def _relaxed(
    written: np.ndarray, start: np.ndarray, touches: tuple[tuple[str, str], ...], iterations: int, solid: bool = True
) -> np.ndarray:
    """The angles (n, 21) nearest to `written` at which the thumb touches and, if `solid`, nothing overlaps."""
    spheres, radii = hand_spheres()
    thumb_spot = "tip" if touches and touches[0][1] in ("tip", "gap") else "pad"
    spots = _spots((("thumb", thumb_spot), *touches))
    thumb_end = spheres.bones == BONE["thumb3"]
    touched = [spheres.bones == BONE[f"{finger}{SPOTS[spot][0]}"] for finger, spot in touches]

    def residuals_near(current: np.ndarray) -> Residuals:
        nearby = (_overlaps(spheres.posed(bone_transforms(current))) > -0.004).any(0) & solid
        firsts, seconds = np.nonzero(np.triu(nearby))

        def residuals(angles: np.ndarray) -> np.ndarray:
            transforms = bone_transforms(angles)
            centres = spheres.posed(transforms)
            apart = np.linalg.norm(centres[..., firsts, :] - centres[..., seconds, :], axis=-1)
            terms = [
                STIFFNESS * (angles - written),
                COLLISION_WEIGHT * (_nearest_allowed()[firsts, seconds] - apart).clip(0),
            ]
            if touches:
                points = spots.posed(transforms)
                terms.append(AIM_WEIGHT * (points[..., 0, :] - points[..., 1:, :].mean(-2)))
            for bone in touched:
                gaps = (
                    distances(centres[..., thumb_end, :], centres[..., bone, :]) - radii[thumb_end, None] - radii[bone]
                )
                terms.append(CONTACT_WEIGHT * gaps.min((-1, -2)).clip(0)[..., None])
            return np.concatenate(terms, -1)

        return residuals

    return least_squares(residuals_near, start, LIMITS, np.full(len(ANGLES), 0.15), iterations)


def _spots(spots: tuple[tuple[str, str], ...]) -> SkinnedPoints:
    """The points of the skin at these fingers' SPOTS."""
    skin, chosen = hand_skin()[0], []
    for finger, spot in spots:
        segment, share, direction = SPOTS[spot]
        bone = f"{finger}{segment}"
        start, end = bone_ends(bone)
        outside = start + share * (end - start) + 0.025 * np.array(direction) @ bone_axes(bone)
        chosen.append(np.where(skin.bones == BONE[bone], np.linalg.norm(skin.rest - outside, axis=1), np.inf).argmin())
    return SkinnedPoints(skin.rest[chosen], skin.weights[chosen])


def _overlaps(centres: np.ndarray) -> np.ndarray:
    """The hand's spheres (..., n, 3) -> (..., n, n): how much nearer each pair is than it may be."""
    return np.asarray(_nearest_allowed() - distances(centres, centres))


@cache
def _nearest_allowed() -> np.ndarray:
    """(n, n), for the centres of the hand's spheres. Flesh that is joined, and so folds, has no limit."""
    spheres, radii = hand_spheres()
    names = [BONES[bone] for bone in spheres.bones]
    digits = np.array([name.rstrip("123") for name in names])
    in_palm = np.isin(names, ["palm", "thumb1"])
    at_root = in_palm | np.isin(names, ["thumb2", *(f"{finger}1" for finger in LONG_FINGERS)])
    with_palm = in_palm[:, None] | in_palm
    joined = (digits[:, None] == digits) | (with_palm & at_root[:, None] & at_root)
    allowed = radii[:, None] + radii - np.where(with_palm, PALM_SOFTNESS, SOFTNESS)
    at_rest = distances(spheres.rest, spheres.rest)
    webbed = at_root[:, None] & at_root & (at_rest < allowed + 0.004)
    return np.asarray(np.where(joined | webbed, -1, allowed))
