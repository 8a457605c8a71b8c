"""What a character plays over some frames, as a sign on the built-in signer's skeleton."""

from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.limits import LONGEST_OWN_SIGN
from glos_core.motion.motion import Motion
from glos_core.motion.rotations import inverse
from glos_core.motion.skeleton import JOINT, OPEN_JAW, SIDES
from glos_core.motion.spec import NEGATION, Sign
from glos_core.retargeting.body import HANDS, rotvecs_to_world, signer_body, world_to_local, world_to_rotvecs
from glos_core.retargeting.retarget import left_handed, retarget
from glos_core.retargeting.skin import signer_with_skin

from ..editing.plan import signing_of
from ..export.sampled_face import sampled_face
from ..export.sampling import keeping_the_pose, played_takes, provenance_of, sample
from ..keyframes import scene_fps
from ..rigs.humanoid import Humanoid

MOST_ROUNDS = 12  # of mending what retargeting there and back would change
CLOSE_ENOUGH, NOTICEABLE = 0.002, 0.01  # metres, on a body of the signer's size
UNPOSED = 1e-4  # by which the matrix of a bone in its rest pose may differ from the identity


class Captured(NamedTuple):
    """A right-handed sign. resting_arms: the sides that were never posed. notes: what the user should be told."""

    motion: Motion
    resting_arms: list[str]
    notes: list[str]


def capture(context: bpy.types.Context, rig: bpy.types.Object, frames: range, is_left_handed: bool) -> Captured:
    """One frame alone is taken as it is posed now, whether or not that pose is keyed."""
    scene, humanoid, fps = context.scene, Humanoid(rig), scene_fps(context.scene)
    if not frames:
        raise GlosError("The sign's last frame comes before its first: swap them.")
    if len(frames) > LONGEST_OWN_SIGN * fps + 1:
        raise GlosError(f"A sign may last up to {LONGEST_OWN_SIGN} s: choose only the frames of the sign itself.")
    bones = list(humanoid.mapping.values())
    context.view_layer.update()
    posed_now = np.array([[rig.pose.bones[name].matrix for name in bones]], np.float32)
    with keeping_the_pose(context, rig):
        samples = sample(scene, rig, bones, frames)
    poses = posed_now if list(frames) == [scene.frame_current] else samples.poses
    if not np.isfinite(poses).all():
        raise GlosError("The character's pose holds values that are not numbers: check its keys.")
    world_rotations = humanoid.world_rotations_of_poses(poses)
    resting_arms = [side for side in SIDES if _is_unposed(world_rotations, side)]
    if len(resting_arms) == len(SIDES):
        raise GlosError(f"Neither arm of '{rig.name}' is posed in frames {frames[0]} to {frames[-1]}: key the sign.")

    rotations, error = _on_signer(humanoid, world_rotations, fps, resting_arms)
    notes = [f"The {side} arm is not posed, so it will rest." for side in resting_arms]
    if error > NOTICEABLE:
        notes.append(f"A hand will come back up to {100 * error:.1f} cm from where it is keyed on this character.")
    if _is_negated(rig, frames):
        head = [JOINT["neck"], JOINT["head"]]
        rotations[:, head] = rotations[:, head].mean(0)
        notes.append("The sentence's head shake is not saved, as it would negate the sign everywhere.")
    face = sampled_face(samples)
    if "jawOpen" in face:  # the signer's jaw is a joint
        rotations[:, JOINT["jaw"], 0] = np.maximum(rotations[:, JOINT["jaw"], 0], OPEN_JAW * face.pop("jawOpen"))
    motion = Motion(fps, rotations, face)
    if is_left_handed:
        twins = [name.replace(*pair) for name in face for pair in (("Left", "Right"), ("Right", "Left"))]
        motion = left_handed(motion.with_channels(list(dict.fromkeys([*face, *twins]))))
        resting_arms = [SIDES[1 - SIDES.index(side)] for side in resting_arms]
    # Outside its own frames, a take holds its first or its last pose.
    provenance = provenance_of(played_takes(rig, frames) or played_takes(rig))
    return Captured(replace(motion, provenance=provenance), resting_arms, notes)


def _on_signer(humanoid: Humanoid, keyed: np.ndarray, fps: float, resting_arms: list[str]) -> tuple[np.ndarray, float]:
    """Return the signer's rotations, (frames, 55, 3), that this character will play most like `keyed`.

    keyed: its world rotations, (55, frames, 3, 3). Retargeting has no exact inverse, so each round plays the guess on
    the character and turns each joint by what it missed. The largest distance that remains, in metres, comes second.
    """
    if humanoid.is_signer:
        return world_to_rotvecs(keyed), 0
    body = humanoid.body
    points = [point for side, hand in zip(SIDES, HANDS, strict=True) if side not in resting_arms for point in hand]
    wanted = body.posed(keyed)[points]
    whole = Sign("SIGN", 0, keyed.shape[1], library_sign="SIGN")  # so that it is played as it will be in a sentence
    guess = Motion(fps, world_to_rotvecs(retarget(keyed, body, signer_with_skin(), fps)), signs=(whole,))
    best, least_error = guess, np.inf
    for _ in range(MOST_ROUNDS):
        played = humanoid.world_rotations_for(guess)
        error = np.linalg.norm(body.posed(played)[points] - wanted, axis=-1).max() * signer_body().reach / body.reach
        if error < least_error:
            best, least_error = guess, error
        if error < CLOSE_ENOUGH:
            break
        guess = replace(guess, rotations=world_to_rotvecs(keyed @ inverse(played) @ rotvecs_to_world(guess.rotations)))
    return best.rotations, float(least_error)


def _is_unposed(world_rotations: np.ndarray, side: str) -> bool:
    """Whether an arm keeps the rig's rest pose, such as a T, in every frame."""
    joints = [JOINT[f"{side}_{joint}"] for joint in ("shoulder", "elbow", "wrist")]
    return bool(np.abs(world_to_local(world_rotations)[joints] - np.eye(3)).max() < UNPOSED)


def _is_negated(rig: bpy.types.Object, frames: range) -> bool:
    """Whether the middle of the frames lies in a generated sign over which the head shakes."""
    signing, middle = signing_of(rig), frames[len(frames) // 2]
    signs = signing.as_keyed() if signing else []
    return any(NEGATION in sign.marks and sign.start <= middle < sign.end for sign in signs)
