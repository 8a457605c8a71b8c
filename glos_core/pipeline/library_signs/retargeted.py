"""A library's signs on another body.

Retargeting looks a few frames to either side, and ties the two hands together. So what it makes of a sign depends a
little on the sign's neighbours, and on a hand that only waits. A saved sign is retargeted alone, to be always the same.
"""

from collections.abc import Callable

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import inverse, matrix_to_rotvec, rotvec_to_matrix
from ...motion.skeleton import SIDES
from ...retargeting.places import context_frames
from ...space.weak_hand import is_waiting
from .vocabulary import ARMS

FADE_SECONDS = 0.12


def with_library_signs_alone(motion: Motion, on_body: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Return the world rotations, (55, frames, 3, 3), with which a body performs the motion.

    on_body: gives those for any rotations of the built-in signer's, (frames, 55, 3).
    """
    world_rotations = on_body(motion.rotations)
    if not (signs := [sign for sign in motion.signs if sign.library_sign]):
        return world_rotations
    weak, strong = (ARMS[side] for side in (SIDES[::-1] if motion.provenance.left_handed else SIDES))
    margin, held = context_frames(motion.fps), []
    for sign in signs:
        held.append(motion.rotations[np.arange(sign.start - margin, sign.end + margin).clip(sign.start, sign.end - 1)])
        if is_waiting(sign):
            held[-1][:, weak] = motion.rotations[0, weak]  # a take begins at rest
    alone = np.split(on_body(np.concatenate(held)), np.cumsum(list(map(len, held)))[:-1], axis=1)
    arms = [strong if is_waiting(sign) else [*weak, *strong] for sign in signs]
    exact = [rotations[joints, margin:-margin] for rotations, joints in zip(alone, arms, strict=True)]
    shares = np.linspace(1, 0, round(FADE_SECONDS * motion.fps) + 2)[1:-1, None]
    for sign, joints, rotations in zip(signs, arms, exact, strict=True):
        before, after = world_rotations[:, : sign.start][:, ::-1], world_rotations[:, sign.end :]
        for outside, edge, wanted in ((before, sign.start, rotations[:, 0]), (after, sign.end - 1, rotations[:, -1])):
            change = matrix_to_rotvec(wanted @ inverse(world_rotations[joints, edge]))
            count = min(len(shares), outside.shape[1])
            outside[joints, :count] = rotvec_to_matrix(change[:, None] * shares[:count]) @ outside[joints, :count]
    for sign, joints, rotations in zip(signs, arms, exact, strict=True):
        world_rotations[joints, sign.start : sign.end] = rotations
    return world_rotations
