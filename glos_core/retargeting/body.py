"""Any humanoid, in the terms that retargeting needs. Its left is +X, Y is up and it faces +Z, in any unit of length."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..motion.rotations import inverse, matrix_to_rotvec, rotvec_to_matrix
from ..motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES, Skeleton, signer_skeleton

FRAMES_PER_BLOCK = 256  # whose arrays stay in the processor's cache
TIPS = tuple(f"{side}_{finger}_tip" for side in SIDES for finger in FINGERS)
POINTS = (*JOINTS, *TIPS)
POINT = {name: number for number, name in enumerate(POINTS)}
CARRIERS = (*PARENTS, *(JOINT[name.replace("_tip", "3")] for name in TIPS))  # the joint that moves each point
_REACH = ("right_shoulder", "right_elbow", "right_wrist", "right_middle1")
# Each hand's 21 points, in MediaPipe's order.
HANDS = [
    [POINT[f"{side}_wrist"]]
    + [
        POINT[f"{side}_{finger}{part}"]
        for finger in ("thumb", "index", "middle", "ring", "pinky")
        for part in (1, 2, 3, "_tip")
    ]
    for side in SIDES
]


def other_side(name: str) -> str:
    """Return the name of the matching joint or point on the other side of the body."""
    return name.replace("left", "right") if "left" in name else name.replace("right", "left")


@dataclass(frozen=True, eq=False)  # known by its identity, so that what is measured from it can be cached
class Body:
    """A humanoid's measurements.

    points: (len(POINTS), 3), its joints and fingertips in any rest pose.
    rigid: the joints that it lacks, which rotate with their parents.
    skin: places, (n, 3), that correspond between all bodies, by the joint of the head or the trunk that carries them.
    """

    points: np.ndarray
    rigid: frozenset[str] = frozenset()
    skin: Mapping[str, np.ndarray] | None = None

    def __getitem__(self, name: str) -> np.ndarray:
        return np.asarray(self.points[POINT[name]])

    def length(self, *chain: str) -> float:
        """Return the length of the line through these points."""
        return float(np.linalg.norm(np.diff([self[name] for name in chain], axis=0), axis=1).sum())

    @cached_property
    def reach(self) -> float:
        """The length of the arm, from the shoulder to the middle finger's knuckle."""
        return self.length(*_REACH)

    @cached_property
    def hand_size(self) -> float:
        """The length of the hand, from the wrist to the middle finger's tip."""
        return self.length("right_wrist", "right_middle1", "right_middle2", "right_middle3", "right_middle_tip")

    def is_like(self, other: "Body") -> bool:
        """Tell whether its joints are the other body's, apart from position and size."""
        ours, theirs = ((body.points[: len(JOINTS)] - body["pelvis"]) / body.reach for body in (self, other))
        return self.rigid == other.rigid and bool(np.abs(ours - theirs).max() < 1e-3)

    def posed(self, world_rotations: np.ndarray) -> np.ndarray:
        """Return the points' positions, (len(POINTS), frames, 3), under world rotations, (55, frames, 3, 3)."""
        positions = np.empty((len(POINTS), world_rotations.shape[1], 3), world_rotations.dtype)
        positions[0], bones = self.points[0], (self.points - self.points[list(CARRIERS)]).astype(world_rotations.dtype)
        for point, carrier in list(enumerate(CARRIERS))[1:]:
            positions[point] = positions[carrier] + (world_rotations[carrier].reshape(-1, 3) @ bones[point]).reshape(
                -1, 3
            )
        return positions

    def mirrored(self) -> "Body":
        flip = np.array([-1, 1, 1])
        skin = self.skin and {joint: places * flip for joint, places in self.skin.items()}
        return replace(self, points=self.points[[POINT[other_side(name)] for name in POINTS]] * flip, skin=skin)


def skeleton_body(skeleton: Skeleton) -> Body:
    return Body(np.array([skeleton.position(name) for name in POINTS]))


@cache
def signer_body() -> Body:
    """Return the built-in signer, without its skin."""
    return skeleton_body(signer_skeleton())


def completed_body(known: Mapping[str, np.ndarray]) -> Body:
    """Return a body with these of POINTS, each (3,), which must include the arms and the head.

    A point that is not given continues its chain, in the built-in signer's proportions. A missing ring finger lies
    between its neighbours.
    """
    signer = signer_body()
    arm = [known[name] for name in _REACH]
    scale = float(np.linalg.norm(np.diff(arm, axis=0), axis=1).sum()) / signer.reach
    points = [known.get("pelvis", known["head"] + scale * (signer["pelvis"] - signer["head"]))]
    for name, carrier in list(zip(POINTS, CARRIERS, strict=True))[1:]:
        usual = signer[name] - signer.points[carrier]
        if name in known:
            points.append(known[name])
        elif "_ring" in name and f"{name.partition('_')[0]}_ring1" not in known:
            points.append(
                (points[POINT[name.replace("ring", "middle")]] + points[POINT[name.replace("ring", "pinky")]]) / 2
            )
        elif name.endswith("3") and (tip := f"{name[:-1]}_tip") in known:
            points.append((points[carrier] + known[tip]) / 2)
        elif name in TIPS or (name.endswith("3") and name != "spine3"):
            before = CARRIERS[carrier]
            share = np.linalg.norm(usual) / np.linalg.norm(signer.points[carrier] - signer.points[before])
            points.append(points[carrier] + share * (points[carrier] - points[before]))
        else:
            points.append(points[carrier] + scale * usual)
    return Body(np.array(points), frozenset(JOINTS).difference(known))


def rotvecs_to_world(rotations: np.ndarray) -> np.ndarray:
    """Return the world rotations, (55, frames, 3, 3), for a Motion's rotation vectors, (frames, 55, 3)."""
    world_rotations = np.empty((len(JOINTS), len(rotations), 3, 3), np.float32)
    for start in range(0, len(rotations), FRAMES_PER_BLOCK):
        block = world_rotations[:, start : start + FRAMES_PER_BLOCK]
        block[:] = rotvec_to_matrix(rotations[start : start + FRAMES_PER_BLOCK].swapaxes(0, 1).astype(np.float32))
        for joint, parent in list(enumerate(PARENTS))[1:]:
            block[joint] = block[parent] @ block[joint]
    return world_rotations


def world_to_local(world_rotations: np.ndarray) -> np.ndarray:
    """Return each joint's rotation relative to its parent. Both shapes are (55, frames, 3, 3)."""
    return np.concatenate([world_rotations[:1], inverse(world_rotations[list(PARENTS[1:])]) @ world_rotations[1:]])


def world_to_rotvecs(world_rotations: np.ndarray) -> np.ndarray:
    """Return a Motion's rotation vectors, (frames, 55, 3), for world rotations, (55, frames, 3, 3)."""
    blocks = (
        world_rotations[:, start : start + FRAMES_PER_BLOCK]
        for start in range(0, world_rotations.shape[1], FRAMES_PER_BLOCK)
    )
    return np.concatenate(
        [matrix_to_rotvec(world_to_local(block)).swapaxes(0, 1) for block in blocks], dtype=np.float32
    )
