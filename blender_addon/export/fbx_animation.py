"""Filling in an FBX file's curves. Blender's exporter spends a millisecond on each frame, so it is given few."""

from typing import NamedTuple

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.export.glb_animation import BoneTrack
from glos_core.motion.rotations import matrix_to_euler, quaternion_to_matrix

from ..fbx_document import Element, FbxDocument, children_by_id, name_of, type_of
from .stand_in import StandIn

ROTATION = "Lcl Rotation"
PERCENT = 100  # a morph's full weight
_AXES = {"d|Y": 1, "d|Z": 2}  # any other curve is the first or the only one of its channel


class Channel(NamedTuple):
    """What a curve animates: a bone and its property, or a mesh and its shape key."""

    is_bone: bool
    node: str
    name: str


def fill_curves(document: FbxDocument, copy: StandIn, frames: range, fps: float) -> None:
    """Key every frame of each curve that moves, and both ends of the others."""
    from io_scene_fbx.fbx_utils import FBX_KTIME

    channels = {
        Channel(False, mesh, shape): PERCENT * weights[:, None]
        for mesh, face in copy.shapes.items()
        for shape, weights in face.items()
    }
    for name, track in copy.bones.items():
        channels |= _bone_channels(copy.rig.data.bones[name], track)
    ticks = (np.array(frames) / fps * FBX_KTIME).astype(np.int64)
    missing_bones = set(copy.bones)
    for curve in document.find("AnimationCurve"):
        curve_node, axis = document.driven_by(curve)
        channel, fields = _channel_of(document, curve_node), children_by_id(curve)
        if channel in channels:
            values = channels[channel][:, _AXES.get(axis, 0)]
            if channel.name == ROTATION:
                missing_bones.discard(channel.node)
        else:
            values = np.array(fields[b"KeyValueFloat"].props[0])
        keyed = slice(None) if np.ptp(values) else [0, -1]
        fields[b"KeyTime"].props[0] = ticks[keyed]
        fields[b"KeyValueFloat"].props[0] = values[keyed].astype(np.float32)
        fields[b"KeyAttrRefCount"].props[0] = [len(ticks[keyed])]
    if missing_bones:
        raise GlosError(
            f"Blender's FBX exporter left out the bone '{min(missing_bones)}': export a GLB, and report this."
        )


def _bone_channels(bone: bpy.types.Bone, track: BoneTrack) -> dict[Channel, np.ndarray]:
    """Return the values, (frames, 3) in the parent's space, of the bone's properties that leave their rest."""
    rest = np.array(bone.parent.matrix_local.inverted() @ bone.matrix_local if bone.parent else bone.matrix_local)
    rotations = rest[:3, :3] @ quaternion_to_matrix(track.rotation_quaternion)
    properties = {ROTATION: np.degrees(matrix_to_euler(rotations, "XYZ")).round(4)}
    if track.location is not None:
        properties["Lcl Translation"] = track.location @ rest[:3, :3].T + rest[:3, 3]
    if track.scale is not None:
        properties["Lcl Scaling"] = track.scale
    return {Channel(True, bone.name, name): values.astype(np.float32) for name, values in properties.items()}


def _channel_of(document: FbxDocument, curve_node: Element) -> Channel:
    target, property_name = document.driven_by(curve_node)
    if type_of(target) == "BlendShapeChannel":
        return Channel(False, name_of(document.meshes_of(target)[0]), name_of(target))
    if target.id == b"Geometry":  # a shape's second curve, for older readers
        return Channel(False, name_of(document.parents(target, "Model")[0]), property_name)
    return Channel(type_of(target) == "LimbNode", name_of(target), property_name)
