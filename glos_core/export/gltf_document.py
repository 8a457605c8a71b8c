"""A glTF file's JSON and its binary buffer, which can be read and changed without Blender."""

import json
import struct
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import GlosError

MAGIC, VERSION = b"glTF", 2
LARGEST_GLB = 2**32 - 64  # bytes, without the headers
FLOAT = 5126  # an accessor's componentType
_HEADER = struct.Struct("<4sII")  # the magic, the version and the file's length
_CHUNK = struct.Struct("<I4s")  # a chunk's length and its type


@dataclass
class GltfDocument:
    """`content` is the JSON. `binary` is a GLB's own buffer, and is empty for a .gltf file."""

    content: dict[str, Any]
    binary: bytearray

    @classmethod
    def read(cls, path: Path) -> "GltfDocument":
        """Read a GLB or a .gltf file, whatever its extension. A damaged one raises a ValueError or a struct.error."""
        data = path.read_bytes()
        if not data.startswith(MAGIC):
            if not data.removeprefix(BOM_UTF8).lstrip().startswith(b"{"):
                raise ValueError("it is not a glTF file")
            return cls(json.loads(data), bytearray())
        chunks, start = {}, _HEADER.size
        while start + _CHUNK.size <= min(len(data), _HEADER.unpack_from(data)[2]):
            length, kind = _CHUNK.unpack_from(data, start)
            start += _CHUNK.size + length
            if start > len(data):
                raise ValueError("it is cut short")
            chunks[kind] = data[start - length : start]
        return cls(json.loads(chunks.get(b"JSON", b"")), bytearray(chunks.get(b"BIN\0", b"")))

    def write_glb(self, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(self._glb_parts())

    def glb_bytes(self) -> bytes:
        return b"".join(self._glb_parts())

    def _glb_parts(self) -> list[bytes | bytearray]:
        text = json.dumps(self.content, separators=(",", ":")).encode()
        if len(text) + len(self.binary) > LARGEST_GLB:
            raise GlosError("That would pass a GLB file's limit of 4 GB: split the script.")
        parts: list[bytes | bytearray] = []
        for kind, data, filler in ((b"JSON", text, b" "), (b"BIN\0", self.binary, b"\0")):
            if data:
                padding = filler * (-len(data) % 4)
                parts += _CHUNK.pack(len(data) + len(padding), kind), data, padding
        return [_HEADER.pack(MAGIC, VERSION, _HEADER.size + sum(map(len, parts))), *parts]

    def add_accessor(self, values: np.ndarray, kind: str, **limits: list[float]) -> int:
        """Append floats, (count,) or (count, components), to the binary buffer. Return their accessor's number."""
        packed = values.astype("<f4").tobytes()
        views, accessors = self.content.setdefault("bufferViews", []), self.content.setdefault("accessors", [])
        views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(packed)})
        self.binary.extend(packed)
        self.content["buffers"] = [{"byteLength": len(self.binary)}]
        accessor = {"bufferView": len(views) - 1, "componentType": FLOAT, "type": kind, "count": len(values)}
        accessors.append(accessor | limits)
        return len(accessors) - 1

    def parents(self) -> dict[int, int]:
        """Return the number of each node's parent. A node at the top has no entry."""
        nodes = enumerate(self.content.get("nodes", ()))
        return {child: parent for parent, node in nodes for child in node.get("children", ())}

    def descendants(self, ancestor: int) -> list[int]:
        children = self.content["nodes"][ancestor].get("children", ())
        return [node for child in children for node in (child, *self.descendants(child))]

    def set_parent(self, node: int, parent: int | None) -> None:
        """Hang a node from another, or with None from the top of the first scene. Its local transform stays."""
        self._siblings(self.parents().get(node)).remove(node)
        self._siblings(parent).append(node)
        for other in self.content["nodes"]:
            if other.get("children") == []:  # which glTF forbids
                del other["children"]

    def dissolve(self, removed: int) -> None:
        """Remove a node that has no transform, and hang its children from the top. The file has no animation yet."""
        nodes = self.content["nodes"]
        for child in list(nodes[removed].get("children", ())):
            self.set_parent(child, None)
        self._siblings(self.parents().get(removed)).remove(removed)
        del nodes[removed]
        for holders, key in (
            (nodes, "children"),
            (self.content["scenes"], "nodes"),
            (self.content.get("skins", ()), "joints"),
        ):
            for holder in holders:
                if key in holder:
                    holder[key] = [node - 1 if node > removed else node for node in holder[key]]

    def _siblings(self, parent: int | None) -> list[int]:
        if parent is None:
            return self.content["scenes"][0]["nodes"]
        return self.content["nodes"][parent].setdefault("children", [])
