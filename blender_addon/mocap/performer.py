"""What a performer's skeleton does not say of its body: where the face is, and whether the shoulders are relaxed."""

from dataclasses import replace

import numpy as np

from glos_core.motion.rotations import rotated, rotvec_to_matrix, unit
from glos_core.motion.skeleton import JOINT, SIDES
from glos_core.retargeting.body import HANDS, POINT, Body
from glos_core.retargeting.skin import with_skin

from ..rigs.humanoid import Humanoid
from ..rigs.surface import shown_meshes

EYES = [f"{side}_eye_smplhf" for side in SIDES]
EYES_ABOVE_HEAD_JOINT = 0.145  # of the arm's reach
A_POSE, HANGING = np.radians(45), np.radians(68)  # how far an upper arm points below the horizontal
RELAXED_COLLAR = np.radians(11)  # how far the signer's collar drops from the zero pose when the arm hangs


def performer_body(humanoid: Humanoid) -> Body:
    """Return the rig's body. With neither a mesh nor eyes, it gets a face where most rigs have theirs.

    Their head turns at the top of the neck. SMPL's, from which the face would otherwise be placed, turns much higher.
    """
    body = humanoid.body
    has_smpl_joints = humanoid.mapping.get("left_collar") == "left_collar"
    if shown_meshes(humanoid.rig) or has_smpl_joints or not body.rigid.issuperset(EYES):
        return body
    points, no_triangles = body.points.copy(), np.zeros((0, 3, 3))
    points[[POINT[eye] for eye in EYES], 1] = body["head"][1] + EYES_ABOVE_HEAD_JOINT * body.reach
    return with_skin(Body(points, body.rigid.difference(EYES)), no_triangles, no_triangles)


def with_level_collars(body: Body, world_rotations: np.ndarray) -> tuple[Body, np.ndarray]:
    """Return the same movement, (55, frames, 3, 3), from a rest pose whose collars are raised as the signer's are.

    A rest pose with hanging arms has relaxed shoulders. Taken for the signer's zero pose, it would make him shrug.
    """
    points, world_rotations = body.points.copy(), world_rotations.copy()
    for side, hand, outwards in zip(SIDES, HANDS, (1, -1), strict=True):
        collar, shoulder, elbow = (f"{side}_{joint}" for joint in ("collar", "shoulder", "elbow"))
        if collar in body.rigid:
            continue
        arm_drop = np.arcsin(unit(body[shoulder] - body[elbow])[1])
        lift = rotvec_to_matrix(
            np.array([0, 0, outwards * np.interp(arm_drop, (A_POSE, HANGING), (0, RELAXED_COLLAR))])
        )
        collarbone = body[shoulder] - body[collar]
        points[[POINT[shoulder], POINT[elbow], *hand]] += rotated(lift, collarbone) - collarbone
        world_rotations[JOINT[collar]] = world_rotations[JOINT[collar]] @ lift.T
    return replace(body, points=points), world_rotations
