"""Filling in an FBX file's curves. Blender's exporter spends a millisecond on each frame, so it is given few."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.export.glb_animation import Basis
from glos_core.motion.rotations import matrix_to_euler, quaternion_to_matrix

from .stand_in import StandIn

# FBX's codes of a property's type, with the names under which Blender's encoder adds one. Lower case is an array.
_KINDS = {"Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32", "D": "float64", "B": "bool"}
_KINDS |= {code.lower(): f"{name}_array" for code, name in _KINDS.items()}
_KINDS |= {"C": "char", "c": "byte_array", "R": "bytes", "S": "string"}
Channel = tuple[str, ...]  # a bone and its property, or a mesh and its shape key


def fill_curves(path: Path, standing: StandIn, frames: range, fps: float) -> None:
    """The file has a curve for everything that can move. A curve that does not gets a key at each end."""
    from io_scene_fbx import encode_bin, fbx_utils, parse_fbx

    root, version = parse_fbx.parse(str(path))
    sections = {own.id: own.elems for own in root.elems}
    channels: dict[Channel, np.ndarray] = {
        (mesh, name): 100 * own[:, None] for mesh, face in standing.shapes.items() for name, own in face.items()
    }
    for name, basis in standing.bones.items():
        channels |= _bone_channels(standing.rig.data.bones[name], basis)
    ticks = (np.array(frames) / fps * fbx_utils.FBX_KTIME).astype(np.int64)
    objects = {own.props[0]: own for own in sections[b"Objects"]}
    curves = _curves(objects, sections[b"Connections"])
    if lost := standing.bones.keys() - {channel[0] for _, channel, _ in curves if "Lcl Rotation" in channel}:
        raise GlosError(f"Blender's FBX exporter left out the bone '{min(lost)}': export a GLB, and report this.")
    for curve, channel, axis in curves:
        fields = {own.id: own.props for own in curve.elems}
        values = channels[channel][:, axis] if channel in channels else np.array(fields[b"KeyValueFloat"][0])
        keyed = slice(None) if np.ptp(values) else [0, -1]
        fields[b"KeyTime"][0], fields[b"KeyValueFloat"][0] = ticks[keyed], values[keyed].astype(np.float32)
        fields[b"KeyAttrRefCount"][0] = [len(ticks[keyed])]

    def encoded(element: Any) -> Any:
        copy = encode_bin.FBXElem(element.id)
        for value, kind in zip(element.props, element.props_type, strict=True):
            getattr(copy, f"add_{_KINDS[chr(kind)]}")(value)
        copy.elems += map(encoded, element.elems)
        return copy

    with encode_bin.FBXElem.enable_multithreading_cm():
        document = encoded(root)
    encode_bin.write(str(path), document, version)


def _bone_channels(bone: bpy.types.Bone, basis: Basis) -> dict[Channel, np.ndarray]:
    """Each (frames, 3), in its parent's space."""
    places, quaternions, scales = basis
    rest = np.array(bone.parent.matrix_local.inverted() @ bone.matrix_local if bone.parent else bone.matrix_local)
    channels = {
        "Lcl Translation": None if places is None else places @ rest[:3, :3].T + rest[:3, 3],
        "Lcl Rotation": np.degrees(matrix_to_euler(rest[:3, :3] @ quaternion_to_matrix(quaternions), "XYZ")).round(4),
        "Lcl Scaling": scales,
    }
    return {(bone.name, "bone", name): own.astype(np.float32) for name, own in channels.items() if own is not None}


def _curves(objects: Mapping[int, Any], connections: list[Any]) -> list[tuple[Any, Channel, int]]:
    """Each curve, with what it animates and on which axis."""
    owners, driven = dict[int, int](), dict[int, tuple[int, str]]()
    for kind, child, parent, *name in (own.props for own in connections):
        if kind == b"OP":
            driven[child] = parent, name[0].decode()
        else:
            owners[child] = parent

    def name_of(number: int) -> str:
        return str(objects[number].props[1].partition(b"\x00\x01")[0].decode())

    curves: list[tuple[Any, Channel, int]] = []
    for number, curve in objects.items():
        if curve.id == b"AnimationCurve":
            node, axis = driven[number]
            target, name = driven[node]
            channel: Channel = ()
            match objects[target].id, objects[target].props[2]:
                case b"Model", b"LimbNode":
                    channel = name_of(target), "bone", name
                case _, b"BlendShapeChannel":  # of a blend shape, of a geometry, of a model
                    channel = name_of(owners[owners[owners[target]]]), name_of(target)
                case b"Geometry", _:  # a shape's second curve, for older readers
                    channel = name_of(owners[target]), name
            curves.append((curve, channel, {"d|Y": 1, "d|Z": 2}.get(axis, 0)))
    return curves
