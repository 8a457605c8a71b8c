"""Fingers that read at a glance. Their surface stays within about a millimetre of the reference's."""

from dataclasses import replace

import numpy as np

from glos_core.motion.rotations import unit
from glos_core.motion.skeleton import JOINT, SIDES

from .makehuman import FINGER_NUMBERS, MakeHuman
from .pieces import Piece
from .surfaces import smoothed

FINGERS = ("index", "middle", "ring", "pinky")
LARGEST_CHANGE = 0.0008
FACING = 0.8  # the cosine within which a quad faces the next finger


def with_clear_fingers(human: MakeHuman, body: Piece) -> Piece:
    """Even out the fingers, and shade the sides that face each other, so that a line parts them under any light."""
    corners = body.vertices[body.quads]
    normals = unit(np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
    materials = body.materials.copy()
    for side in SIDES:
        joints = {
            f: np.array([human.joint(f"{side[0]}-finger-{FINGER_NUMBERS[f]}-{k}") for k in (1, 4)]) for f in FINGERS
        }
        towards_pinky = joints["pinky"][0] - joints["index"][0]
        for finger in FINGERS:
            along = unit(joints[finger][1] - joints[finger][0])
            facing = normals @ unit(towards_pinky - along * (towards_pinky @ along))
            bones = [JOINT[f"{side}_{finger}{k}"] for k in (1, 2, 3)]
            on_finger = body.weights[:, bones].sum(1)[body.quads].mean(1) > 0.45
            between = ((facing > FACING) & (finger != "pinky")) | ((facing < -FACING) & (finger != "index"))
            materials[on_finger & between & (materials == "skin")] = "creases"
    on_fingers = body.weights[:, JOINT["left_index1"] :].sum(1, keepdims=True)
    on_fingers[body.quads[materials == "nails"]] = 0
    change = smoothed(body, 6, on_fingers).vertices - body.vertices
    change *= LARGEST_CHANGE / np.linalg.norm(change, axis=1, keepdims=True).clip(LARGEST_CHANGE)
    return replace(body, vertices=body.vertices + change, materials=materials)
