"""An FBX file's objects and their connections, which can be read and changed without Blender."""

import struct
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import GlosError
from .fbx_binary import Element, decode, encode

SCENE_ROOT = 0  # the number of the parent of the nodes at the top
TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
NAME_END = b"\x00\x01"  # an object's class follows this in its name
_BEFORE_VALUES = 4  # a property has a name, a type, a label and flags


def number_of(fbx_object: Element) -> int:
    return int(fbx_object.values[0])


def name_of(fbx_object: Element) -> str:
    return str(fbx_object.values[1].partition(NAME_END)[0].decode(errors="replace"))


def type_of(fbx_object: Element) -> str:
    """Return the kind of object within its class, such as 'LimbNode' for a Model that is a bone."""
    return str(fbx_object.values[2].decode(errors="replace"))


def rename(fbx_object: Element, name: str) -> None:
    fbx_object.values[1] = name.encode() + NAME_END + fbx_object.values[1].partition(NAME_END)[2]


def new_property(name: str, kind: str, label: str, flags: str, types: str, *values: Any) -> Element:
    """Return an entry for an object's Properties70. `types` has the codes of its values."""
    return Element(b"P", f"SSSS{types}", [name.encode(), kind.encode(), label.encode(), flags.encode(), *values])


def property_of(owner: Element, name: str) -> list[Any]:
    """Return a property's values, which are none if it is left at its default."""
    entry = _entry(owner, name)
    return entry.values[_BEFORE_VALUES:] if entry else []


def change_property(owner: Element, name: str, *values: Any) -> None:
    """Give a property other values of the same types, if the owner has it."""
    if entry := _entry(owner, name):
        entry.values[_BEFORE_VALUES:] = values


def set_vector(model: Element, name: str, vector: Iterable[float], is_animated: bool = False) -> None:
    """Set a node's TRANSLATION, ROTATION or SCALING."""
    replacement = new_property(name, name, "", "A+" if is_animated else "A", "DDD", *map(float, vector))
    if entry := _entry(model, name):
        entry.values = replacement.values
    else:
        model.child(b"Properties70").children.append(replacement)


def _entry(owner: Element, name: str) -> Element | None:
    wanted = [name.encode()]
    tables = (child for child in owner.children if child.id == b"Properties70")
    return next((entry for table in tables for entry in table.children if entry.values[:1] == wanted), None)


class FbxDocument:
    """The file's objects, and the connections that make each the child of others. Damage raises a ValueError."""

    def __init__(self, path: Path) -> None:
        self.root, self._version = decode(path.read_bytes())
        self.settings = self.root.child(b"GlobalSettings")
        objects = self.root.child(b"Objects").children
        self._objects = {number_of(candidate): candidate for candidate in objects if candidate.types[:3] == "LSS"}
        self._connections: dict[int, list[Element]] = {}  # by child; the values are a kind, a child and a parent
        for connection in self.root.child(b"Connections").children:
            if connection.types[:3] == "SLL" and connection.values[0] == b"OO":
                self._connections.setdefault(connection.values[1], []).append(connection)

    def setting(self, name: str, default: float) -> float:
        """Return a number from the GlobalSettings."""
        return next((value for value in property_of(self.settings, name) if isinstance(value, int | float)), default)

    def unused_number(self) -> int:
        """Return a number that is above every object's."""
        return max(self._objects, default=SCENE_ROOT) + 1

    def find(self, fbx_class: str, *types: str) -> list[Element]:
        """Return the objects of a class, such as 'Model'. With `types`, return only those of these types."""
        of_class = (fbx_object for fbx_object in self._objects.values() if fbx_object.id == fbx_class.encode())
        return [fbx_object for fbx_object in of_class if not types or type_of(fbx_object) in types]

    def parents(self, child: Element, fbx_class: str) -> list[Element]:
        """Return the objects of a class that the child belongs to."""
        numbers = (link.values[2] for link in self._connections.get(number_of(child), ()))
        parents = (self._objects[number] for number in numbers if number in self._objects)
        return [parent for parent in parents if parent.id == fbx_class.encode()]

    def morphs(self) -> list[tuple[Element, Element, Element, Element]]:
        """Return each morph as its mesh's node, that mesh's geometry, its channel, and its shape."""
        return [
            (mesh, geometry, channel, shape)
            for shape in self.find("Geometry", "Shape")
            for channel in self.parents(shape, "Deformer")
            for blend_shape in self.parents(channel, "Deformer")
            for geometry in self.parents(blend_shape, "Geometry")
            for mesh in self.parents(geometry, "Model")
        ]

    def set_parent(self, model: Element, parent: Element | None) -> None:
        """Hang a node from another, or with None from the top. Its local transform stays."""
        old_parents = {SCENE_ROOT, *map(number_of, self.parents(model, "Model"))}
        for link in self._connections[number_of(model)]:
            if link.values[2] in old_parents:
                link.values[2] = number_of(parent) if parent else SCENE_ROOT

    def dissolve(self, model: Element) -> None:
        """Remove a node that has no transform and no animation, and hang its children from the top."""
        removed = {number_of(model)}
        for part in (*self.find("Model"), *self.find("NodeAttribute")):
            if model in self.parents(part, "Model"):
                if part.id == b"Model":
                    self.set_parent(part, None)
                else:
                    removed.add(number_of(part))
        for pose in self.find("Pose"):
            for entry in [entry for entry in pose.children if entry.id == b"PoseNode"]:
                if entry.child(b"Node").values[0] in removed:
                    pose.children.remove(entry)
                    pose.child(b"NbPoseNodes").values[0] -= 1
        for number in removed:
            self.root.child(b"Objects").children.remove(self._objects.pop(number))
        links = self.root.child(b"Connections").children
        links[:] = [link for link in links if removed.isdisjoint(link.values[1:3])]

    def write(self, path: Path, added: Mapping[bytes, Iterable[Element]] | None = None) -> None:
        """Write a document that Blender first wrote. `added` has more children for its sections, by their names."""
        with path.open("wb") as file:
            try:
                encode(file, self.root, self._version, added or {})
            except struct.error as error:
                raise GlosError(f"{path.name} would pass an FBX file's limit of 4 GB: split the script.") from error
