"""Sharing a hand's twist between the forearm and the wrist, as fitted and written signs do."""

from dataclasses import replace

from glos_core.motion.motion import Motion
from glos_core.motion.rotations import inverse, rotated, rotvec_to_matrix, swing, twist_angle, unit
from glos_core.motion.skeleton import JOINT, SIDES
from glos_core.retargeting.body import rotvecs_to_world, signer_body, world_to_rotvecs

from ..fitting.anatomy import FOREARM_TWIST_SHARE


def with_shared_twist(motion: Motion) -> Motion:
    """Roll the forearms, and move no joint. A rig may twist at the elbow alone, or at the wrist alone."""
    world_rotations, body = rotvecs_to_world(motion.rotations), signer_body()
    for side in SIDES:
        upper_arm, forearm, hand = (world_rotations[JOINT[f"{side}_{name}"]] for name in ("shoulder", "elbow", "wrist"))
        axis = unit(body[f"{side}_wrist"] - body[f"{side}_elbow"])
        untwisted = upper_arm @ swing(axis[None], rotated(inverse(upper_arm) @ forearm, axis))
        twist = twist_angle(inverse(untwisted) @ hand, axis)
        forearm[:] = untwisted @ rotvec_to_matrix(FOREARM_TWIST_SHARE * twist[:, None] * axis)
    return replace(motion, rotations=world_to_rotvecs(world_rotations))
