"""What a character's file said that Blender's importers forget, kept on the rig so that an export can say it again."""

import json
from dataclasses import asdict, dataclass, field

import bpy

SOURCE = "glos_source"  # a property of the rig


@dataclass(frozen=True)
class Source:
    """The conventions of an FBX or a glTF file.

    format: "fbx" or "gltf".
    parents: the name of each node's parent, or None for a node at the top.
    was_animated: whether it had an animation, a frame of which its default pose may then be.
    metres_per_unit, up_axis, forward_axis: an FBX file's. The axes are named as Blender's exporter names them.
    root_nodes: the FBX nodes of type Root, which Blender turns into armatures as it does those of type Null.
    morph_names: the full name of each FBX morph, by mesh and then by shape key.
    """

    format: str
    parents: dict[str, str | None]
    was_animated: bool
    metres_per_unit: float = 1.0
    up_axis: str = "Y"
    forward_axis: str = "-Z"
    root_nodes: list[str] = field(default_factory=list)
    morph_names: dict[str, dict[str, str]] = field(default_factory=dict)

    def has_armature_node(self, rig: bpy.types.Object) -> bool:
        """Tell whether the file has a node above the bones. If it has none, the importer made the armature up."""
        return any(self.parents.get(bone.name, rig.name) is not None for bone in rig.data.bones if not bone.parent)

    def store_on(self, rig: bpy.types.Object) -> None:
        rig[SOURCE] = json.dumps(asdict(self))


def source_of(rig: bpy.types.Object, file_format: str) -> Source | None:
    """Return the conventions of the rig's file, if `open_character` read it from one of this format."""
    source = Source(**json.loads(rig[SOURCE])) if SOURCE in rig else None
    return source if source and source.format == file_format else None
