"""Writing takes into a GLB file that holds a character at rest, as Blender exports one without animation."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ..motion.rotations import quaternion_to_matrix, unit
from .gltf_document import GltfDocument
from .take import GLOSSES_KEY, Channels, Take, glosses

STILL = 1e-4  # a scale that varies by less than this share of itself does not move


def nodes_by_name(document: GltfDocument, bone_names: Collection[str]) -> tuple[dict[str, int], dict[str, int]]:
    """Return the numbers of the bones' nodes, and of the objects' nodes. A bone and an object may share a name."""
    nodes = document.content["nodes"]
    bones: dict[str, int] = {}
    for top in document.content["scenes"][0]["nodes"]:
        for node in (top, *document.descendants(top)):  # so a bone takes the place of its namesake above it
            if "mesh" not in nodes[node] and nodes[node]["name"] in bone_names:
                bones[nodes[node]["name"]] = node
    return bones, {node["name"]: number for number, node in enumerate(nodes) if number not in bones.values()}


def add_takes(document: GltfDocument, takes: Sequence[Take]) -> None:
    """Make these the document's animations, each with its glosses among its extras."""
    channels, (bone_nodes, object_nodes) = Channels.of(takes), nodes_by_name(document, takes[0].bones)
    document.content["animations"] = [_animation(document, take, channels, bone_nodes, object_nodes) for take in takes]
    for name in channels.scaled & bone_nodes.keys():
        scales = np.concatenate([channels.track(take, name).scale for take in takes])
        if np.allclose(scales, scales[0], rtol=STILL, atol=0):  # it keeps that size when nothing plays
            document.content["nodes"][bone_nodes[name]]["scale"] = scales[0].tolist()


def _animation(
    document: GltfDocument, take: Take, channels: Channels, bone_nodes: dict[str, int], object_nodes: dict[str, int]
) -> dict[str, Any]:
    nodes = document.content["nodes"]
    animation: dict[str, Any] = {"name": take.name, "samplers": [], "channels": []}
    seconds = (np.arange(len(take)) / take.fps).astype("f4")
    times = document.add_accessor(seconds, "SCALAR", min=[0], max=[float(seconds[-1])])

    def add_channel(node: int, target: str, values: np.ndarray, kind: str) -> None:
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": target}})
        animation["samplers"].append({"input": times, "output": document.add_accessor(values, kind)})

    for name, node in bone_nodes.items():
        location, quaternions, scale = channels.track(take, name)
        x, y, z, w = nodes[node].get("rotation", (0, 0, 0, 1))
        # This multiplies by the rest rotation, and puts w last, where glTF has it.
        after_rest = np.array([[x, y, z, w], [w, z, -y, -x], [-z, w, x, -y], [y, -x, w, -z]], np.float32)
        add_channel(node, "rotation", unit(quaternions @ after_rest), "VEC4")
        if location is not None:
            moves = location @ quaternion_to_matrix(np.array([w, x, y, z])).T
            add_channel(node, "translation", moves + nodes[node].get("translation", 0), "VEC3")
        if scale is not None:
            add_channel(node, "scale", scale, "VEC3")
    for name in channels.shapes:
        mesh, moving = document.content["meshes"][nodes[object_nodes[name]]["mesh"]], take.shapes.get(name, {})
        weights = np.tile(np.array(mesh["weights"], np.float32), (len(take), 1))
        for column, target in enumerate(mesh["extras"]["targetNames"]):
            if target in moving:
                weights[:, column] = moving[target]
        add_channel(object_nodes[name], "weights", weights.ravel(), "SCALAR")
    return animation | {"extras": {GLOSSES_KEY: glosses(take.signs, take.fps)}}
