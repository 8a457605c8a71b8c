"""Any humanoid, in the terms that retargeting needs. Its left is +X, Y is up and it faces +Z, in any unit of length."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..motion.rotations import inverse, matrix_to_rotvec, rotvec_to_matrix
from ..motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES, Skeleton, signer_skeleton

FRAMES_A_BLOCK = 256  # whose arrays stay in the processor's cache
TIPS = tuple(f"{side}_{finger}_tip" for side in SIDES for finger in FINGERS)
POINTS = (*JOINTS, *TIPS)
POINT = {name: number for number, name in enumerate(POINTS)}
CARRIERS = (*PARENTS, *(JOINT[name.replace("_tip", "3")] for name in TIPS))  # the joint that moves each point
_REACH = ("right_shoulder", "right_elbow", "right_wrist", "right_middle1")
# Each hand's 21 points, in MediaPipe's order.
HANDS = [
    [POINT[f"{side}_wrist"]]
    + [
        POINT[f"{side}_{own}{part}"]
        for own in ("thumb", "index", "middle", "ring", "pinky")
        for part in (1, 2, 3, "_tip")
    ]
    for side in SIDES
]


def other_side(name: str) -> str:
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


@dataclass(frozen=True)
class Body:
    """points: (len(POINTS), 3), in any rest pose. rigid: the joints that it lacks, which turn with their parents.

    skin: for the joints that carry the head and the trunk, places on them (n, 3) that correspond between all bodies.
    """

    points: np.ndarray
    rigid: frozenset[str] = frozenset()
    skin: Mapping[str, np.ndarray] | None = None

    def __getitem__(self, name: str) -> np.ndarray:
        return np.asarray(self.points[POINT[name]])

    def length(self, *chain: str) -> float:
        return float(np.linalg.norm(np.diff([self[name] for name in chain], axis=0), axis=1).sum())

    @cached_property
    def reach(self) -> float:
        return self.length(*_REACH)

    @cached_property
    def hand_size(self) -> float:
        return self.length("right_wrist", "right_middle1", "right_middle2", "right_middle3", "right_middle_tip")

    def is_like(self, other: "Body") -> bool:
        """Whether its joints are the other's, but for place and size."""
        ours, theirs = ((own.points[: len(JOINTS)] - own["pelvis"]) / own.reach for own in (self, other))
        return self.rigid == other.rigid and bool(np.abs(ours - theirs).max() < 1e-3)

    def posed(self, turns: np.ndarray) -> np.ndarray:
        """Each joint's rotation from rest, in the body's axes, (55, frames, 3, 3) -> (len(POINTS), frames, 3)."""
        places = np.empty((len(POINTS), turns.shape[1], 3), turns.dtype)
        places[0], bones = self.points[0], (self.points - self.points[list(CARRIERS)]).astype(turns.dtype)
        for point, carrier in list(enumerate(CARRIERS))[1:]:
            places[point] = places[carrier] + (turns[carrier].reshape(-1, 3) @ bones[point]).reshape(-1, 3)
        return places

    def mirrored(self) -> "Body":
        flip = np.array([-1, 1, 1])
        skin = self.skin and {joint: own * flip for joint, own in self.skin.items()}
        return replace(self, points=self.points[[POINT[other_side(name)] for name in POINTS]] * flip, skin=skin)


def skeleton_body(skeleton: Skeleton) -> Body:
    return Body(np.array([skeleton.position(name) for name in POINTS]))


@cache
def signer_body() -> Body:
    """Without its skin."""
    return skeleton_body(signer_skeleton())


def completed_body(known: Mapping[str, np.ndarray]) -> Body:
    """From some of POINTS, the arms' and the head's among them. A point that is not given continues its chain."""
    signer = signer_body()
    arm = [known[name] for name in _REACH]
    scale = float(np.linalg.norm(np.diff(arm, axis=0), axis=1).sum()) / signer.reach
    points = [known.get("pelvis", known["head"] + scale * (signer["pelvis"] - signer["head"]))]
    for name, carrier in list(zip(POINTS, CARRIERS, strict=True))[1:]:
        usual = signer[name] - signer.points[carrier]
        if name in known:
            points.append(known[name])
        elif name in TIPS or (name.endswith("3") and name != "spine3"):
            before = CARRIERS[carrier]
            share = np.linalg.norm(usual) / np.linalg.norm(signer.points[carrier] - signer.points[before])
            points.append(points[carrier] + share * (points[carrier] - points[before]))
        else:
            points.append(points[carrier] + scale * usual)
    return Body(np.array(points), frozenset(JOINTS).difference(known))


def rotations_to_turns(rotations: np.ndarray) -> np.ndarray:
    """A Motion's (frames, 55, 3) -> (55, frames, 3, 3), as `Body.posed` takes them."""
    turns = np.empty((len(JOINTS), len(rotations), 3, 3), np.float32)
    for start in range(0, len(rotations), FRAMES_A_BLOCK):
        block = turns[:, start : start + FRAMES_A_BLOCK]
        block[:] = rotvec_to_matrix(rotations[start : start + FRAMES_A_BLOCK].swapaxes(0, 1).astype(np.float32))
        for joint, parent in list(enumerate(PARENTS))[1:]:
            block[joint] = block[parent] @ block[joint]
    return turns


def local_turns(turns: np.ndarray) -> np.ndarray:
    """Each joint's, apart from its parent's."""
    return np.concatenate([turns[:1], inverse(turns[list(PARENTS[1:])]) @ turns[1:]])


def turns_to_rotations(turns: np.ndarray) -> np.ndarray:
    blocks = (turns[:, start : start + FRAMES_A_BLOCK] for start in range(0, turns.shape[1], FRAMES_A_BLOCK))
    return np.concatenate([matrix_to_rotvec(local_turns(own)).swapaxes(0, 1) for own in blocks], dtype=np.float32)
