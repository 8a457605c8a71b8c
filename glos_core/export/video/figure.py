"""An animated character, read from a GLB that GLOS wrote, as the arrays that drawing and framing need."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...motion.rotations import quaternion_to_matrix
from ..gltf_document import GltfDocument

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
COMPONENTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TRIANGLES = 4  # a primitive's mode
REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


@dataclass(frozen=True)
class Morphs:
    """The morph targets of a part that are ever used.

    vertices: (M,), the numbers of those that move. offsets: (targets, M * 3). weights: (frames, targets).
    """

    vertices: np.ndarray
    offsets: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Part:
    """Triangles that share a material.

    positions, normals: (V, 3), in the bind pose. triangles: (T, 3), vertex numbers.
    joints, weights: (V, 4). A joint is a row of `Figure.skin_matrices`.
    material: as glTF has it.
    attributes: the accessors of its other data, by glTF's names.
    """

    positions: np.ndarray
    normals: np.ndarray
    triangles: np.ndarray
    joints: np.ndarray
    weights: np.ndarray
    morphs: Morphs | None
    material: dict[str, Any]
    attributes: dict[str, int]

    def morphed(self, frame: float) -> np.ndarray:
        """Return the positions, (V, 3), with the face of this frame."""
        positions = self.positions.copy()
        if self.morphs:
            weights = between_frames(self.morphs.weights, np.array([frame]))
            positions[self.morphs.vertices] += (weights @ self.morphs.offsets).reshape(-1, 3)
        return positions


class Figure:
    """A character that can be posed at any frame, whole or fractional. Before and after its frames it holds still.

    frames: how many it has.
    joint_nodes: (joints,), the node that moves each row of `skin_matrices`.
    """

    def __init__(self, path: Path, fps: float) -> None:
        self.document = GltfDocument.read(path)
        content = self.document.content
        self._nodes, self._parents = content["nodes"], self.document.parents()
        tops = content["scenes"][0]["nodes"]
        self._order = [node for top in tops for node in (top, *self.document.descendants(top))]
        self._rest = {
            channel: np.array([node.get(channel, default) for node in self._nodes], np.float32)
            for channel, default in REST.items()
        }
        self.frames, tracks = self._read_tracks(fps)
        self._tracks = {
            channel: (list(tracks[channel]), np.stack(list(tracks[channel].values()), 1))
            for channel in REST
            if tracks[channel]
        }
        self.joint_nodes: list[int] = []
        self._inverse_binds = np.zeros((0, 4, 4), np.float32)
        self.parts = [
            part
            for node in self._order
            if "mesh" in self._nodes[node]
            for part in self._read_parts(node, tracks["weights"].get(node))
        ]

    def bone(self, name: str) -> int:
        """Return the number of a bone's node. An object above it may have the same name."""
        named = [node for node in self._order if self._nodes[node].get("name") == name]
        return [node for node in named if "mesh" not in self._nodes[node]][-1]

    def world_matrices(self, frames: np.ndarray) -> np.ndarray:
        """Return every node's matrix, (len(frames), nodes, 4, 4)."""
        posed = {channel: np.repeat(rest[None], len(frames), 0) for channel, rest in self._rest.items()}
        for channel, (nodes, values) in self._tracks.items():
            posed[channel][:, nodes] = between_frames(values, frames)
        quaternions = np.roll(posed["rotation"], 1, -1)  # glTF has w last
        quaternions /= np.linalg.norm(quaternions, axis=-1, keepdims=True)
        matrices = np.zeros((len(frames), len(self._nodes), 4, 4), np.float32)
        matrices[..., :3, :3] = quaternion_to_matrix(quaternions) * posed["scale"][..., None, :]
        matrices[..., :3, 3], matrices[..., 3, 3] = posed["translation"], 1
        for node in self._order:
            if node in self._parents:
                matrices[:, node] = matrices[:, self._parents[node]] @ matrices[:, node]
        return matrices

    def skin_matrices(self, frames: np.ndarray) -> np.ndarray:
        """Return the matrices, (len(frames), joints, 4, 4), from the bind pose to the world."""
        return np.asarray(self.world_matrices(frames)[:, self.joint_nodes] @ self._inverse_binds)

    def values(self, number: int) -> np.ndarray:
        """Return an accessor's values, (count, components)."""
        accessor = self.document.content["accessors"][number]
        kind, shape = accessor["componentType"], (accessor["count"], COMPONENTS[accessor["type"]])
        values = self._stored(accessor, kind, shape)
        if sparse := accessor.get("sparse"):
            rows = self._stored(sparse["indices"], sparse["indices"]["componentType"], (sparse["count"], 1))
            values[rows[:, 0]] = self._stored(sparse["values"], kind, (sparse["count"], shape[1]))
        return (values / np.iinfo(values.dtype).max).astype(np.float32) if accessor.get("normalized") else values

    def image_bytes(self, texture_number: int) -> bytes:
        """Return the file of a texture's image."""
        content = self.document.content
        texture = content["textures"][texture_number]
        source = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
        view = content["bufferViews"][content["images"][source]["bufferView"]]
        start = view.get("byteOffset", 0)
        return bytes(self.document.binary[start : start + view["byteLength"]])

    def _stored(self, place: dict[str, Any], kind: int, shape: tuple[int, int]) -> np.ndarray:
        dtype = np.dtype(COMPONENT_TYPES[kind])
        if "bufferView" not in place:
            return np.zeros(shape, dtype)
        view = self.document.content["bufferViews"][place["bufferView"]]
        start = view.get("byteOffset", 0) + place.get("byteOffset", 0)
        strides = view.get("byteStride", shape[1] * dtype.itemsize), dtype.itemsize
        return np.ndarray(shape, dtype, self.document.binary, start, strides).copy()

    def _read_tracks(self, fps: float) -> tuple[int, dict[str, dict[int, np.ndarray]]]:
        """Return the number of frames, and the values, (frames, components), by channel and then by node."""
        animation = self.document.content["animations"][0]
        key_times = {sampler["input"]: self.values(sampler["input"])[:, 0] for sampler in animation["samplers"]}
        seconds = np.arange(round(max(float(times[-1]) for times in key_times.values()) * fps) + 1) / fps
        tracks: dict[str, dict[int, np.ndarray]] = {channel: {} for channel in (*REST, "weights")}
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            times = key_times[sampler["input"]]
            keys = self.values(sampler["output"]).reshape(len(times), -1)
            if len(times) != len(seconds):
                keys = between_frames(keys, np.interp(seconds, times, np.arange(len(times))))
            tracks[target["path"]][target["node"]] = keys
        return len(seconds), tracks

    def _read_parts(self, number: int, morph_weights: np.ndarray | None) -> list[Part]:
        content, node, first_joint = self.document.content, self._nodes[number], len(self.joint_nodes)
        mesh, skin = content["meshes"][node["mesh"]], content["skins"][node["skin"]] if "skin" in node else None
        binds = self.values(skin["inverseBindMatrices"]) if skin else np.eye(4, dtype=np.float32)
        self.joint_nodes += skin["joints"] if skin else [number]
        self._inverse_binds = np.concatenate([self._inverse_binds, binds.reshape(-1, 4, 4).swapaxes(1, 2)])
        if morph_weights is None:
            morph_weights = np.array([mesh.get("weights", [])], np.float32)
        parts = []
        for primitive in mesh["primitives"]:
            if primitive.get("mode", TRIANGLES) != TRIANGLES:
                continue
            attributes = primitive["attributes"]
            positions = self.values(attributes["POSITION"])
            joints, weights = np.zeros((len(positions), 4), np.int32), np.tile([1, 0, 0, 0], (len(positions), 1))
            if skin and "JOINTS_0" in attributes:
                joints, weights = self.values(attributes["JOINTS_0"]), self.values(attributes["WEIGHTS_0"])
            parts.append(
                Part(
                    positions,
                    self.values(attributes["NORMAL"]),
                    self.values(primitive["indices"]).reshape(-1, 3),
                    joints.astype(np.int32) + first_joint,
                    (weights / weights.sum(1, keepdims=True).clip(1e-9)).astype(np.float32),
                    self._read_morphs(primitive.get("targets", []), morph_weights),
                    content["materials"][primitive["material"]] if "material" in primitive else {},
                    attributes,
                )
            )
        return parts

    def _read_morphs(self, targets: list[dict[str, int]], weights: np.ndarray) -> Morphs | None:
        if not len(used := np.flatnonzero(weights.any(0))):
            return None
        offsets = np.stack([self.values(targets[target]["POSITION"]) for target in used])
        if not len(moved := np.flatnonzero(offsets.any((0, 2)))):
            return None
        return Morphs(moved, offsets[:, moved].reshape(len(used), -1), weights[:, used])


def between_frames(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """(count, ...) at fractional frame numbers (n,) -> (n, ...), on straight lines that hold their ends."""
    frames = frames.clip(0, len(values) - 1)
    whole = frames.astype(int)
    before, after = values[whole], values[np.minimum(whole + 1, len(values) - 1)]
    shares = (frames - whole).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(before + shares * (after - before))
