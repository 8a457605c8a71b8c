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
    for expression, mesh_number, morph_number in _expression_morphs(content):
        channel = table("vrm_expressions").get(expression) or channel_of(expression)
        mesh = bpy.data.meshes.get(content["meshes"][mesh_number].get("name") or f"Mesh_{mesh_number}")
        if is_expression(channel) and (keys := mesh and mesh.shape_keys) and morph_number + 1 < len(keys.key_blocks):
            keys[LISTED_SHAPES] = {**keys.get(LISTED_SHAPES, {}), channel: keys.key_blocks[morph_number + 1].name}


def _expression_morphs(content: Content) -> Iterator[tuple[str, int, int]]:
    """Yield an expression's name, a mesh's number and a morph's, for each morph that it moves, the strongest last."""
    extensions = content.get("extensions", {})
    expressions = extensions.get("VRMC_vrm", {}).get("expressions", {})
    for name, expression in (expressions.get("preset", {}) | expressions.get("custom", {})).items():
        for bind in sorted(expression.get("morphTargetBinds", ()), key=_weight):
            if "mesh" in (node := content["nodes"][bind["node"]]):
                yield name, node["mesh"], bind["index"]
    for group in extensions.get("VRM", {}).get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        name = group.get("presetName", "unknown")
        for bind in sorted(group.get("binds", ()), key=_weight):
            if 0 <= bind.get("mesh", -1) < len(content["meshes"]) and bind.get("index", -1) >= 0:
                yield group.get("name", "") if name == "unknown" else name, bind["mesh"], bind["index"]


def _weight(bind: dict[str, Any]) -> float:
    return float(bind.get("weight", 1))
