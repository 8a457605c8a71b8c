"""One body's motion on another, whatever their rest poses and proportions."""

from dataclasses import replace

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import frame, swing
from ..motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES
from .body import Body, other_side, rotations_to_turns, turns_to_rotations
from .places import frames_heeded, keep_places
from .skin import signer_with_skin

FRAMES_AT_ONCE = 1024  # so that the memory for working stays flat
_MIRROR = np.array([1, -1, -1], np.float32)  # of a rotation vector, from left to right


def retarget(turns: np.ndarray, source: Body, target: Body, fps: float) -> np.ndarray:
    """(55, frames, 3, 3), as `Body.posed` takes them. Places are kept if both bodies have a skin.

    Every bone of the arms and hands points as the source's does. The trunk and the head keep their own posture.
    """
    result, alignments = np.empty(turns.shape, np.float32), _alignments(source, target)[:, None].astype(np.float32)
    for start in range(0, turns.shape[1], FRAMES_AT_ONCE):
        before = min(start, frames_heeded(fps))
        seen = turns[:, start - before : start + FRAMES_AT_ONCE + frames_heeded(fps)]
        _follow_parents(block := seen @ alignments, target)
        if source.skin and target.skin:
            keep_places(source, seen, target, block, fps)
            _follow_parents(block, target)
        result[:, start : start + FRAMES_AT_ONCE] = block[:, before : before + FRAMES_AT_ONCE]
    return result


def left_handed(motion: Motion) -> Motion:
    """Its mirror image. SMPL-X's zero pose is not symmetric, so that image is retargeted to keep its contacts."""
    mirrored = motion.rotations[:, [JOINT[other_side(name)] for name in JOINTS]] * _MIRROR
    turns = retarget(rotations_to_turns(mirrored), signer_with_skin().mirrored(), _signer_in_mirror_order(), motion.fps)
    swapped = {
        name: name[:-4] + "Right" if name.endswith("Left") else name.replace("Right", "Left") for name in motion.face
    }
    face = {name: motion.face.get(swapped[name], own) for name, own in motion.face.items()}
    return replace(motion, rotations=turns_to_rotations(turns), face=face)


def _signer_in_mirror_order() -> Body:
    """Its mesh is symmetric, so its mirror image's skin is also its own."""
    return replace(signer_with_skin(), skin=signer_with_skin().mirrored().skin)


def _follow_parents(turns: np.ndarray, body: Body) -> None:
    for joint, parent in enumerate(PARENTS):
        if JOINTS[joint] in body.rigid:
            turns[joint] = turns[parent] if joint else np.eye(3)


def _alignments(source: Body, target: Body) -> np.ndarray:
    """(55, 3, 3): what turns each of the target's bones from its own rest pose into the source's."""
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
    """(3, 3, 3): the upper arm's, the forearm's and the palm's. An elbow bends forwards from a T pose."""
    shoulder, elbow, wrist = (body[f"{side}_{name}"] for name in ("shoulder", "elbow", "wrist"))
    index, middle, ring, pinky = (body[f"{side}_{name}1"] for name in ("index", "middle", "ring", "pinky"))
    forwards = swing(np.array([1.0 if side == "left" else -1.0, 0, 0]), elbow - shoulder)[:, 2]
    along = np.array([elbow - shoulder, wrist - elbow, (index + middle + ring + pinky) / 4 - wrist])
    return frame(along, np.array([forwards, index - pinky, index - pinky]))
