"""What a VRM file, of version 0 or 1, says of its bones and its face."""

from collections.abc import Iterator
from typing import Any

import bpy

from glos_core.motion.skeleton import SIDES

from .face import LISTED_SHAPES, channel_of, is_expression
from .names import Mapping, table

Content = dict[str, Any]  # a glTF file's JSON


def drop_vrm_requirements(content: Content) -> bool:
    """Stop requiring VRM's extensions, which only add to glTF and which Blender refuses. Tell whether any were."""
    required = content.get("extensionsRequired", [])
    others = [name for name in required if not name.startswith("VRM")]
    if others != required:
        content["extensionsRequired"] = others
    return others != required


def listed_bones(content: Content) -> Mapping:
    """Return the humanoid's bones, by the names that Blender gives them."""
    extensions, names = content.get("extensions", {}), table("vrm_bones")
    if "VRMC_vrm" in extensions:
        listed, sided = extensions["VRMC_vrm"]["humanoid"]["humanBones"], names["sided"] | names["sided_in_vrm_1"]
    else:
        entries = extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", ())
        listed, sided = {entry["bone"]: entry for entry in entries}, names["sided"]
    joints = names["middle"] | {f"{side}{name}": f"{side}_{joint}" for side in SIDES for name, joint in sided.items()}
    numbers = {joints[name]: entry["node"] for name, entry in listed.items() if name in joints and entry["node"] >= 0}
    return {joint: content["nodes"][number].get("name") or f"Node_{number}" for joint, number in numbers.items()}


def store_listed_shapes(content: Content) -> None:
    """Note on each imported mesh which of its shape keys the file's expressions use for which face channel."""
    for expression, binds in _expressions(content):
        channel = table("vrm_expressions").get(expression) or channel_of(expression)
        for bind in sorted(binds or (), key=lambda bind: bind.get("weight") or 0):  # the strongest stays
            if is_expression(channel) and (shape := _bound_shape(content, bind)):
                keys = shape.id_data
                keys[LISTED_SHAPES] = {**keys.get(LISTED_SHAPES, {}), channel: shape.name}


def _expressions(content: Content) -> Iterator[tuple[str, list[Content] | None]]:
    """Yield each expression's name, and its binds to morphs."""
    extensions = content.get("extensions", {})
    expressions = extensions.get("VRMC_vrm", {}).get("expressions") or {}
    for name, expression in ((expressions.get("preset") or {}) | (expressions.get("custom") or {})).items():
        yield name, expression.get("morphTargetBinds")
    for group in (extensions.get("VRM", {}).get("blendShapeMaster") or {}).get("blendShapeGroups") or ():
        preset = group.get("presetName") or "unknown"
        yield (group.get("name") or "") if preset == "unknown" else preset, group.get("binds")


def _bound_shape(content: Content, bind: Content) -> bpy.types.ShapeKey | None:
    """Return the shape key that a bind moves, or None if it points at nothing, as some exporters' do."""
    number = (
        dict(enumerate(content["nodes"])).get(bind.get("node", -1), bind).get("mesh")
    )  # VRM 0 names the mesh itself
    if number not in range(len(content.get("meshes", ()))):
        return None
    mesh = bpy.data.meshes.get(content["meshes"][number].get("name") or f"Mesh_{number}")
    shapes = mesh.shape_keys.key_blocks[1:] if mesh and mesh.shape_keys else []
    return dict(enumerate(shapes)).get(bind.get("index", -1))
