"""What a rig and its face would do without the active take."""

from collections.abc import Mapping
from contextlib import suppress

import bpy
import numpy as np

from ..rigs.face import face_keys
from ..rigs.finding import meshes_of


def owner_of(rig: bpy.types.Object, path: str) -> bpy.types.ID | None:
    """Return the rig, or the first of its shape keys, that has this data path."""
    for owner in face_keys(rig) if path.startswith("key_blocks") else [rig]:
        with suppress(ValueError):
            owner.path_resolve(path)
            return owner
    return None


def values_beneath(rig: bpy.types.Object, frames: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return the values, (frames, components), of each data path at its own frames. Each path must have an owner.

    They are played in a scene that has nothing else, so the user's scene is neither evaluated nor changed.
    """
    owners = {path: owner_of(rig, path) for path in frames}
    paths_at: dict[int, list[str]] = {}
    for path, of_path in frames.items():
        for frame in of_path.tolist():
            paths_at.setdefault(frame, []).append(path)
    scene, was_hidden = bpy.data.scenes.new("GLOS beneath"), rig.hide_viewport
    faces = [
        bpy.data.objects.new("Face", mesh.data) for mesh in meshes_of(rig) if mesh.data.shape_keys in owners.values()
    ]
    animations = [owner.animation_data for owner in set(owners.values()) if owner and owner.animation_data]
    influences = [animation.action_influence for animation in animations]
    rows: dict[str, list[object]] = {path: [] for path in frames}
    try:
        for face in faces:
            face.show_only_shape_key = True  # mixing the shapes would be most of a frame's time
        for member in (rig, *faces):
            scene.collection.objects.link(member)
        rig.hide_viewport = False
        for animation in animations:
            animation.action_influence = 0
        for frame in sorted(paths_at):
            scene.frame_set(frame)
            graph = scene.view_layers[0].depsgraph
            evaluated = {owner: owner.evaluated_get(graph) for owner in set(owners.values()) if owner}
            for path in paths_at[frame]:
                value = evaluated[owners[path]].path_resolve(path)
                rows[path].append(value if isinstance(value, float | int) else value[:])
    finally:
        for animation, influence in zip(animations, influences, strict=True):
            animation.action_influence = influence
        rig.hide_viewport = was_hidden
        bpy.data.batch_remove([scene, *faces])
    return {path: np.array(values, float).reshape(len(values), -1) for path, values in rows.items()}
