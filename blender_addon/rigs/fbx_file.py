"""Importing a character from an FBX file."""

from pathlib import Path

import bpy

from ..addons import enabled_addon
from ..fbx_document import FbxDocument, name_of
from .names import Mapping
from .source import Source

METRES_PER_CENTIMETRE = 0.01


def open_fbx(path: Path) -> tuple[Source, Mapping]:
    """Import the file without its animation. Return its conventions, and no bones, as FBX lists none."""
    with enabled_addon("io_scene_fbx"):
        bpy.ops.import_scene.fbx(filepath=str(path), use_anim=False)
        return _conventions(FbxDocument(path)), {}


def _conventions(document: FbxDocument) -> Source:
    from io_scene_fbx.fbx_utils import RIGHT_HAND_AXES

    # The defaults are those of Blender's importer.
    axes = tuple(
        (document.setting(f"{name}Axis", default), document.setting(f"{name}AxisSign", 1))
        for name, default in (("Up", 2), ("Front", 1), ("Coord", 0))
    )
    up_axis, forward_axis = next((names for names, known in RIGHT_HAND_AXES.items() if known == axes), ("Z", "Y"))
    models = document.find("Model")
    parents = {name_of(model): next(map(name_of, document.parents(model, "Model")), None) for model in models}
    morph_names: dict[str, dict[str, str]] = {}
    for shape in document.find("Geometry", "Shape"):
        for channel in document.parents(shape, "Deformer"):
            for mesh in document.meshes_of(channel):
                morph_names.setdefault(name_of(mesh), {})[name_of(shape)] = name_of(channel)
    return Source(
        "fbx",
        parents,
        bool(document.find("AnimationCurve")),
        document.setting("UnitScaleFactor", 1) * METRES_PER_CENTIMETRE,
        up_axis,
        forward_axis,
        [name_of(model) for model in document.find("Model", "Root")],
        morph_names,
    )
