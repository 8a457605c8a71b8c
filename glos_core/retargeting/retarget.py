"""One body's motion on another, whatever their rest poses and proportions."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import frame, swing
from ..motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES
from .body import Body, other_side, rotvecs_to_world, world_to_rotvecs
from .fewer_fingers import aim_short_fingers
from .places import context_frames, keep_places
from .skin import signer_with_skin

FRAMES_AT_ONCE = 1024  # so that the memory for working stays flat
_MIRROR = np.array([1, -1, -1], np.float32)  # of a rotation vector, from left to right


def retarget(world_rotations: np.ndarray, source: Body, target: Body, fps: float) -> np.ndarray:
    """Return the target's world rotations for the source's. Both are (55, frames, 3, 3).

    Every bone of the arms and hands points as the source's does. The trunk and the head keep their own posture.
    The signs' places are kept if both bodies have a skin.
    """
    result, alignments = (
        np.empty(world_rotations.shape, np.float32),
        _alignments(source, target)[:, None].astype(np.float32),
    )
    for start in range(0, world_rotations.shape[1], FRAMES_AT_ONCE):
        before = min(start, context_frames(fps))
        source_block = world_rotations[:, start - before : start + FRAMES_AT_ONCE + context_frames(fps)]
        _follow_parents(block := source_block @ alignments, target)
        aim_short_fingers(source, source_block, target, block)
        if source.skin and target.skin:
            keep_places(source, source_block, target, block, fps)
            _follow_parents(block, target)
        result[:, start : start + FRAMES_AT_ONCE] = block[:, before : before + FRAMES_AT_ONCE]
    return result


def left_handed(motion: Motion) -> Motion:
    """Return the mirror image, retargeted to keep its contacts, as SMPL-X's zero pose is not symmetric."""
    mirrored = motion.rotations[:, [JOINT[other_side(name)] for name in JOINTS]] * _MIRROR
    world_rotations = retarget(rotvecs_to_world(mirrored), *_mirror_image_and_signer(), motion.fps)
    face = {name: motion.face.get(_mirrored_channel(name), weights) for name, weights in motion.face.items()}
    return replace(motion, rotations=world_to_rotvecs(world_rotations), face=face)


def _mirrored_channel(name: str) -> str:
    return f"{name.removesuffix('Left')}Right" if name.endswith("Left") else name.replace("Right", "Left")


@cache
def _mirror_image_and_signer() -> tuple[Body, Body]:
    """The signer has the places on its skin in its mirror image's order. Its mesh is symmetric."""
    mirror_image = signer_with_skin().mirrored()
    return mirror_image, replace(signer_with_skin(), skin=mirror_image.skin)


def _follow_parents(world_rotations: np.ndarray, body: Body) -> None:
    """Give each joint that the body lacks its parent's world rotation.

    A missing ring finger still moves, unseen, so that what touched it keeps its place.
    """
    unseen = {f"{side}_ring{k}" for side in SIDES for k in (1, 2, 3) if f"{side}_ring1" in body.rigid}
    for joint, parent in enumerate(PARENTS):
        if JOINTS[joint] in body.rigid - unseen:
            world_rotations[joint] = world_rotations[parent] if joint else np.eye(3)


@lru_cache(maxsize=4)
def _alignments(source: Body, target: Body) -> np.ndarray:
    """Return the rotations, (55, 3, 3), that take the target's bones from its rest pose to the source's."""
    alignments = np.tile(np.eye(3), (len(JOINTS), 1, 1))
    for side in SIDES:
        arm = [JOINT[f"{side}_{name}"] for name in ("shoulder", "elbow", "wrist")]
        alignments[arm] = _arm_frames(source, side) @ _arm_frames(target, side).swapaxes(1, 2)
        for finger in FINGERS:
            chain = [f"{side}_{finger}{part}" for part in (1, 2, 3, "_tip")]
            for name, child in zip(chain, chain[1:], strict=False):
                inherited = alignments[PARENTS[JOINT[name]]]
                bend = swing(inherited @ (target[child] - target[name]), source[child] - source[name])
                alignments[JOINT[name]] = bend @ inherited
    return alignments


def _arm_frames(body: Body, side: str) -> np.ndarray:
    """Return the axes, (3, 3, 3), of the upper arm, the forearm and the palm. An elbow bends forwards from a T pose."""
    shoulder, elbow, wrist = (body[f"{side}_{name}"] for name in ("shoulder", "elbow", "wrist"))
    index, middle, ring, pinky = (body[f"{side}_{name}1"] for name in ("index", "middle", "ring", "pinky"))
    forwards = swing(np.array([1.0 if side == "left" else -1.0, 0, 0]), elbow - shoulder)[:, 2]
    along = np.array([elbow - shoulder, wrist - elbow, (index + middle + ring + pinky) / 4 - wrist])
    return frame(along, np.array([forwards, index - pinky, index - pinky]))
