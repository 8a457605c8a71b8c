"""The commonest postures of a finger, measured in spelled letters and in a table of posed hands."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from glos_core.motion.rotations import rotated, unit
from glos_core.motion.skeleton import SIDES
from glos_core.notation.arm import signer_arm
from glos_core.notation.hand import ANGLE, BONE, LONG_FINGERS, bone_ends, bone_transforms
from glos_core.notation.handshapes import FINGER_RANGES, LIMITS
from glos_core.notation.tables import TABLES, read_table

from .takes import CapturedTake

BENDS = ("knuckle", "middle", "end")
FEWEST_FINGERS = 20  # of a posture in each source. Rarer postures vary too much with the handshape, and stay as written
NEAR_TOP = 0.04  # metres under a hand's highest point, within which it shows its letter
MIDRANGE_PULL = 0.03  # settles the angles that the bones' directions leave open
_BONES = [f"{finger}{segment}" for finger in LONG_FINGERS for segment in (1, 2, 3)]
Hands = Iterable[tuple[str, np.ndarray]]  # a handshape's name, and its ANGLES (21,)


def captured_hands(takes: Sequence[CapturedTake]) -> Iterator[tuple[str, np.ndarray]]:
    """The higher hand of each take, under its gloss in lower case, which for a letter is its handshape's name."""
    for take in takes:
        heights = take.arms.wrists[..., 1]
        side = int(heights.max(0).argmax())
        at_top = take.rotations[heights[:, side] > heights.max() - NEAR_TOP]
        yield take.gloss.lower(), np.median(signer_arm(SIDES[side]).read_fingers(at_top), axis=0)


def posed_hands(table: Path) -> Iterator[tuple[str, np.ndarray]]:
    """The hands of a JSON file whose `joints` maps names, such as fingeralphabet/a, to MediaPipe's 21 points."""
    rest = np.array([bone_ends(bone) for bone in _BONES])
    rest_directions, numbers = unit(rest[:, 1] - rest[:, 0]), [BONE[bone] for bone in _BONES]

    def residuals(angles: np.ndarray, directions: np.ndarray) -> np.ndarray:
        made = rotated(bone_transforms(angles)[numbers, :, :3], rest_directions)
        return np.asarray(np.r_[(made - directions).ravel(), MIDRANGE_PULL * (angles - LIMITS.mean(0))])

    for name, points in json.loads(table.read_bytes())["joints"].items():
        fingers = (np.array(points[5:]) - points[0]).reshape(len(LONG_FINGERS), 4, 3)
        to_signer = Rotation.align_vectors(rest[::3, 0], fingers[:, 0])[0]
        directions = to_signer.apply(unit(np.diff(fingers, axis=1)).reshape(-1, 3))
        fitted = least_squares(residuals, LIMITS.mean(0), bounds=LIMITS, args=(directions,))
        yield "-".join(reversed(name.rpartition("/")[2].split("_"))), fitted.x  # b_flat is our flat-b


def measure_postures(*sources: Hands) -> dict[str, np.ndarray]:
    """The BENDS (3,) in degrees of each posture that every source shows often: the mean of the sources' medians."""
    examples = [_by_posture(hands) for hands in sources]
    ranges = np.transpose([FINGER_RANGES[bend] for bend in BENDS])
    return {
        posture: np.degrees([np.median(found[posture], axis=0) for found in examples]).mean(0).clip(*ranges)
        for posture in examples[0]
        if all(len(found[posture]) >= FEWEST_FINGERS for found in examples)
    }


def with_postures(table: str, postures: dict[str, np.ndarray]) -> str:
    """The text of fingers.csv, with these postures' rows replaced."""
    for posture, bends in postures.items():
        row = f"{posture + ',':9}" + ",".join(f"{round(bend):4}" for bend in bends)
        table = re.sub(rf"^{posture},.*", row, table, flags=re.MULTILINE)
    return table


def _by_posture(hands: Hands) -> dict[str, list[np.ndarray]]:
    rows = read_table(TABLES / "handshapes.csv", dict)
    examples = defaultdict(list)
    for name, angles in hands:
        for finger in LONG_FINGERS if name in rows else ():
            examples[rows[name][finger].split()[0]].append(angles[[ANGLE[finger, bend] for bend in BENDS]])
    return examples
