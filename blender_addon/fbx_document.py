"""A binary FBX file as a tree of elements that can be read and changed, through the parser in Blender's FBX add-on."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

Element = Any  # the parser's FBXElem: an `id`, `props` with their `props_type`, and child `elems`
SCENE_ROOT = 0  # the number of the parent of the nodes at the top
_NAME_END = b"\x00\x01"  # an object's class follows this in its name
# FBX's codes for a value's type, with the names under which Blender's encoder adds one. Lower case is an array.
_TYPES = {"Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32", "D": "float64", "B": "bool"}
_TYPES |= {code.lower(): f"{name}_array" for code, name in _TYPES.items()}
_TYPES |= {"C": "char", "c": "byte_array", "R": "bytes", "S": "string"}


def number_of(fbx_object: Element) -> int:
    return int(fbx_object.props[0])


def name_of(fbx_object: Element) -> str:
    return str(fbx_object.props[1].partition(_NAME_END)[0].decode(errors="replace"))


def type_of(fbx_object: Element) -> str:
    """Return the kind of object within its class, such as 'LimbNode' for a Model that is a bone."""
    return str(fbx_object.props[2].decode())


def rename(fbx_object: Element, name: str) -> None:
    fbx_object.props[1] = name.encode() + _NAME_END + fbx_object.props[1].partition(_NAME_END)[2]


def children_by_id(element: Element) -> dict[bytes, Element]:
    return {child.id: child for child in element.elems}


def set_vector(model: Element, name: str, vector: Iterable[float]) -> None:
    """Set a node's 'Lcl Translation', 'Lcl Rotation' or 'Lcl Scaling'."""
    properties = children_by_id(model)[b"Properties70"].elems
    properties[:] = [entry for entry in properties if entry.props[0] != name.encode()]
    values = [name.encode(), name.encode(), b"", b"A", *map(float, vector)]
    properties.append(type(model)(b"P", values, bytearray(b"SSSSDDD"), []))


class FbxDocument:
    """The file's objects, and the connections that make each the child of others."""

    def __init__(self, path: Path) -> None:
        from io_scene_fbx import parse_fbx

        self._root, self._version = parse_fbx.parse(str(path))
        self._sections = children_by_id(self._root)
        self._objects = {number_of(fbx_object): fbx_object for fbx_object in self._sections[b"Objects"].elems}
        self._connections: dict[int, list[Element]] = {}  # by child; the props are a kind, a child, a parent and a name
        for connection in self._sections[b"Connections"].elems:
            self._connections.setdefault(connection.props[1], []).append(connection)

    def setting(self, name: str, default: float) -> float:
        """Return a number from the GlobalSettings."""
        entries = children_by_id(self._sections[b"GlobalSettings"])[b"Properties70"].elems
        return next((entry.props[4] for entry in entries if entry.props[0] == name.encode()), default)

    def find(self, fbx_class: str, *types: str) -> list[Element]:
        """Return the objects of a class, such as 'Model'. With `types`, return only those of these types."""
        of_class = (fbx_object for fbx_object in self._objects.values() if fbx_object.id == fbx_class.encode())
        return [fbx_object for fbx_object in of_class if not types or type_of(fbx_object) in types]

    def parents(self, child: Element, fbx_class: str) -> list[Element]:
        """Return the objects of a class that the child belongs to."""
        numbers = (link.props[2] for link in self._connections.get(number_of(child), ()) if link.props[0] == b"OO")
        parents = (self._objects[number] for number in numbers if number in self._objects)
        return [parent for parent in parents if parent.id == fbx_class.encode()]

    def driven_by(self, driver: Element) -> tuple[Element, str]:
        """Return the object, and the name of its property, that a curve or a curve node animates."""
        link = next(link for link in self._connections[number_of(driver)] if link.props[0] == b"OP")
        return self._objects[link.props[2]], link.props[3].decode()

    def meshes_of(self, channel: Element) -> list[Element]:
        """Return the mesh nodes that a morph's channel deforms."""
        return [
            mesh
            for blend_shape in self.parents(channel, "Deformer")
            for geometry in self.parents(blend_shape, "Geometry")
            for mesh in self.parents(geometry, "Model")
        ]

    def set_parent(self, model: Element, parent: Element | None) -> None:
        """Hang a node from another, or with None from the top. Its local transform stays."""
        old_parents = {SCENE_ROOT, *map(number_of, self.parents(model, "Model"))}
        for link in self._connections[number_of(model)]:
            if link.props[2] in old_parents:
                link.props[2] = number_of(parent) if parent else SCENE_ROOT

    def remove_animation(self, models: Collection[Element]) -> None:
        """Remove the curves of these nodes' transforms."""
        still = set(map(number_of, models))
        for fbx_class in ("AnimationCurveNode", "AnimationCurve"):
            still |= {
                number_of(driver) for driver in self.find(fbx_class) if number_of(self.driven_by(driver)[0]) in still
            }
        self._remove(still - set(map(number_of, models)))

    def dissolve(self, model: Element) -> None:
        """Remove a node that has no transform, and hang its children from the top."""
        self.remove_animation([model])
        removed = {number_of(model)}
        for part in (*self.find("Model"), *self.find("NodeAttribute")):
            if any(parent is model for parent in self.parents(part, "Model")):
                if part.id == b"Model":
                    self.set_parent(part, None)
                else:
                    removed.add(number_of(part))
        for pose in self.find("Pose"):
            for entry in [entry for entry in pose.elems if entry.id == b"PoseNode"]:
                if children_by_id(entry)[b"Node"].props[0] in removed:
                    pose.elems[:] = [other for other in pose.elems if other is not entry]
                    children_by_id(pose)[b"NbPoseNodes"].props[0] -= 1
        self._remove(removed)

    def write(self, path: Path) -> None:
        from io_scene_fbx import encode_bin

        def encoded(element: Element) -> Element:
            copy = encode_bin.FBXElem(element.id)
            for value, code in zip(element.props, element.props_type, strict=True):
                getattr(copy, f"add_{_TYPES[chr(code)]}")(value)
            copy.elems += map(encoded, element.elems)
            return copy

        self._sections[b"Objects"].elems[:] = self._objects.values()
        with encode_bin.FBXElem.enable_multithreading_cm():
            root = encoded(self._root)
        encode_bin.write(str(path), root, self._version)

    def _remove(self, numbers: set[int]) -> None:
        for number in numbers:
            del self._objects[number]
        links = self._sections[b"Connections"].elems
        links[:] = [link for link in links if numbers.isdisjoint(link.props[1:3])]
