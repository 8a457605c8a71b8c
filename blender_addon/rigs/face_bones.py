"""A Motion's face as the locations of a rig's face bones, for each part of the face that has no shape keys."""

import re
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from glos_core.motion.motion import Motion

from .bones import Values
from .face import face_keys, moves_skin, shapes_by_channel
from .humanoid import Humanoid
from .names import table, words_of
from .rigify import is_rigify

EYES_APART = 60  # millimetres, on the face that data/face_bones.toml describes
INNER, OUTER = 20, 47  # millimetres from that face's middle
ON_THE_MIDDLE = 5
IN_THE_EYE = 6  # a lid's bone this near to the eye's centre is one to rotate, and not to move
RIGIFY_INSIDES = ("DEF-", "MCH-", "ORG-")


def face_bone_values(humanoid: Humanoid, motion: Motion) -> Values:
    """Return the locations, (frames, 3), by data path."""
    values = {}
    for part, bone in _face_bones(humanoid):
        eyes = np.array([humanoid.body[f"{side}_eye_smplhf"] for side in ("left", "right")])
        millimetre = np.linalg.norm(eyes[0] - eyes[1]) / EYES_APART
        place = np.array(bone.head_local) @ humanoid.axes
        if not millimetre or np.linalg.norm(eyes - place, axis=1).min() < IN_THE_EYE * millimetre:
            continue
        leftwards = (place - eyes.mean(0))[0] / millimetre
        outer_share = np.interp(abs(leftwards), (INNER, OUTER), (0, 1))
        inner, outer = (
            _moved(moves, leftwards, motion) for moves in (part["moves"], part.get("outer_moves", part["moves"]))
        )
        location = (inner + outer_share * (outer - inner)) * millimetre @ humanoid.rest_frame(bone.name)
        values[humanoid.rig.pose.bones[bone.name].path_from_id("location")] = location
    return values


def has_brow_bones(humanoid: Humanoid) -> bool:
    return any(part["shapes"] == "brow" for part, _ in _face_bones(humanoid))


def _face_bones(humanoid: Humanoid) -> Iterator[tuple[dict[str, Any], bpy.types.Bone]]:
    """Yield each part of the table with each bone of it that is free to move, and that no other such bone carries."""
    rig = humanoid.rig
    channels = [channel for keys in face_keys(rig) for channel in shapes_by_channel(keys)]
    is_generated = is_rigify(rig)
    for part in table("face_bones").values():
        if any(channel.startswith(part["shapes"]) for channel in channels):
            continue
        bones = [
            bone
            for bone in rig.data.bones
            if re.search(part["name"], words_of(bone.name))
            and not (bone.use_connect or (is_generated and bone.name.startswith(RIGIFY_INSIDES)))
            and moves_skin(rig, bone.name)
        ]
        yield from ((part, bone) for bone in bones if set(bones).isdisjoint(bone.parent_recursive))


def _moved(moves: dict[str, list[float]], leftwards: float, motion: Motion) -> np.ndarray:
    """Return the millimetres, (frames, 3), left, up and forwards, by which the shapes move a bone at `leftwards`."""
    outwards = np.sign(leftwards) if abs(leftwards) > ON_THE_MIDDLE else 0
    total = np.zeros((len(motion), 3))
    for shape, move in moves.items():
        if (weights := motion.face.get(shape.replace("*", "Left" if leftwards > 0 else "Right"))) is not None:
            total += np.outer(weights, np.multiply(move, (outwards, 1, 1)))
    return total
