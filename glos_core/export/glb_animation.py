"""Adding an animation to a GLB file, as Blender's exporter would spend a millisecond or two on each frame."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..motion.rotations import continuous, matrix_to_quaternion, quaternion_to_matrix
from .gltf_document import GltfDocument

STILL = 1e-4  # a scale that varies by less than this share of itself does not move


class BoneTrack(NamedTuple):
    """A bone's movement from its rest pose, in its own axes. A channel that stays at rest is None.

    location: (frames, 3). rotation_quaternion: (frames, 4), w first. scale: (frames, 3).
    """

    location: np.ndarray | None
    rotation_quaternion: np.ndarray
    scale: np.ndarray | None


def add_animation(
    document: GltfDocument,
    name: str,
    fps: float,
    bones: Mapping[int, BoneTrack],
    morphs: Mapping[int, Mapping[str, np.ndarray]],
) -> None:
    """Make this the document's one animation.

    `bones` is by node number. `morphs` has weights, (frames,), by the number of a mesh's node and then by morph name.
    """
    nodes = document.content["nodes"]
    animation: dict[str, Any] = {"name": name, "samplers": [], "channels": []}
    seconds = (np.arange(len(next(iter(bones.values())).rotation_quaternion)) / fps).astype("f4")
    times = document.add_accessor(seconds, "SCALAR", min=[0], max=[float(seconds[-1])])

    def add_channel(node: int, target: str, values: np.ndarray, kind: str) -> None:
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": target}})
        animation["samplers"].append({"input": times, "output": document.add_accessor(values, kind)})

    for node, track in bones.items():
        rest = quaternion_to_matrix(np.roll(nodes[node].get("rotation", [0, 0, 0, 1]), 1))  # glTF has w last
        quaternions = continuous(matrix_to_quaternion(rest @ quaternion_to_matrix(track.rotation_quaternion)))
        add_channel(node, "rotation", np.roll(quaternions, -1, 1), "VEC4")
        if track.location is not None:
            add_channel(node, "translation", track.location @ rest.T + nodes[node].get("translation", 0), "VEC3")
        if track.scale is not None:
            add_channel(node, "scale", track.scale, "VEC3")
            if np.allclose(track.scale, track.scale[0], rtol=STILL, atol=0):  # it keeps that size when nothing plays
                nodes[node]["scale"] = track.scale[0].tolist()
    for node, moving in morphs.items():
        mesh = document.content["meshes"][nodes[node]["mesh"]]
        targets = zip(mesh["extras"]["targetNames"], mesh["weights"], strict=True)
        weights = np.stack([moving.get(target, np.full(len(seconds), default)) for target, default in targets], 1)
        add_channel(node, "weights", weights.ravel(), "SCALAR")
    document.content["animations"] = [animation]
