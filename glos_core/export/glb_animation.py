"""Adding an animation to a GLB file. Blender's exporter spends a millisecond or two on each frame."""

import json
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..motion.rotations import continuous, matrix_to_quaternion, quaternion_to_matrix

FLOAT = 5126
Basis = tuple[np.ndarray | None, np.ndarray, np.ndarray | None]  # from rest: places, quaternions and scales, by frame


def add_animation(
    path: Path, name: str, fps: float, bones: Mapping[str, Basis], shapes: Mapping[str, Mapping[str, np.ndarray]]
) -> None:
    """`bones` is by joint. `shapes` is by the node of each mesh, and then by morph target, each (frames,)."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    content, binary = json.loads(data[20 : 20 + length]), bytearray(data[28 + length :])
    animation: dict[str, Any] = {"name": name, "samplers": [], "channels": []}

    def accessor(values: np.ndarray, kind: str, **limits: list[float]) -> int:
        packed = values.astype("<f4").tobytes()
        content.setdefault("bufferViews", []).append(
            {"buffer": 0, "byteOffset": len(binary), "byteLength": len(packed)}
        )
        binary.extend(packed)
        view = {"bufferView": len(content["bufferViews"]) - 1, "componentType": FLOAT, "type": kind}
        content.setdefault("accessors", []).append(view | {"count": len(values)} | limits)
        return len(content["accessors"]) - 1

    def channel(node: int, target: str, values: np.ndarray, kind: str) -> None:
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": target}})
        animation["samplers"].append({"input": times, "output": accessor(values, kind)})

    seconds = (np.arange(len(next(iter(bones.values()))[1])) / fps).astype("f4")
    times = accessor(seconds, "SCALAR", min=[0], max=[float(seconds[-1])])
    for number, node in enumerate(content["nodes"]):
        if "mesh" in node and (moving := shapes.get(node["name"])):
            mesh = content["meshes"][node["mesh"]]
            targets = zip(mesh["extras"]["targetNames"], mesh["weights"], strict=True)
            weights = np.stack([moving.get(target, np.full(len(seconds), rest)) for target, rest in targets], 1)
            channel(number, "weights", weights.ravel(), "SCALAR")
        elif "mesh" not in node and node["name"] in bones and number not in content["scenes"][0]["nodes"]:
            places, quaternions, scales = bones[node["name"]]
            rest = quaternion_to_matrix(np.roll(node.get("rotation", [0, 0, 0, 1]), 1))
            turned = continuous(matrix_to_quaternion(rest @ quaternion_to_matrix(quaternions)))
            channel(number, "rotation", np.roll(turned, -1, 1), "VEC4")
            if places is not None:
                channel(number, "translation", places @ rest.T + node.get("translation", 0), "VEC3")
            if scales is not None:
                channel(number, "scale", scales, "VEC3")
    content |= {"animations": [animation], "buffers": [{"byteLength": len(binary)}]}
    text = json.dumps(content, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(binary)))
        file.writelines(
            [struct.pack("<I4s", len(text), b"JSON"), text, struct.pack("<I4s", len(binary), b"BIN"), binary]
        )
