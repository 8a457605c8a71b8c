"""Importing a character from an FBX file."""

from pathlib import Path

import bpy
import numpy as np

from glos_core.export.fbx_document import FbxDocument, name_of

from ..addons import enabled_addon
from .names import Mapping
from .source import Source

METRES_PER_CENTIMETRE = 0.01


def open_fbx(path: Path, with_animation: bool) -> tuple[Source, Mapping]:
    """Import the file. Return its conventions, and no bones, as FBX lists none."""
    with enabled_addon("io_scene_fbx"):
        bpy.ops.import_scene.fbx(filepath=str(path), use_anim=with_animation, anim_offset=0)
        return _conventions(FbxDocument(path)), {}


def _conventions(document: FbxDocument) -> Source:
    up_axis, forward_axis = _axes(document)
    models = document.find("Model")
    parents = {name_of(model): next(map(name_of, document.parents(model, "Model")), None) for model in models}
    morph_names: dict[str, dict[str, str]] = {}
    for mesh, _, channel, shape in document.morphs():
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


def _axes(document: FbxDocument) -> tuple[str, str]:
    """Return the file's up and forward axes, as Blender's exporter names them. Its importer's defaults are kept."""
    up, front, side = (
        (np.arange(3) == document.setting(f"{name}Axis", default)) * document.setting(f"{name}AxisSign", 1)
        for name, default in (("Up", 2), ("Front", 1), ("Coord", 0))
    )
    if not side.any() or (np.cross(up, front) != side).any():  # they are not right-handed
        return "Z", "Y"
    return _axis_name(up), _axis_name(-front)


def _axis_name(direction: np.ndarray) -> str:
    letter = "XYZ"[np.abs(direction).argmax()]
    return f"-{letter}" if direction.sum() < 0 else letter
