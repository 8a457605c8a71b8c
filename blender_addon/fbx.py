"""Exporting a rig, its meshes and its animation as FBX."""

from pathlib import Path

import addon_utils
import bpy

from glos_core.errors import GlosError
from glos_core.files import replacing

from .actions import follow_rig, playing_strips
from .rig import meshes_of


def export_fbx(context: bpy.types.Context, rig: bpy.types.Object, path: Path) -> None:
    """The scene is left as it was, and so is any file at `path` if the export fails."""
    if not addon_utils.check("io_scene_fbx")[1]:
        addon_utils.enable("io_scene_fbx")
    scene = context.scene
    frames = _animated_frames(rig)
    if frames and min(frames) < 0:
        raise GlosError("The animation starts before frame 0, which Blender cannot export: move it later.")
    follow_rig(rig)
    objects = [rig, *(mesh for mesh in meshes_of(rig) if mesh.name in context.view_layer.objects)]
    before = scene.frame_start, scene.frame_end, rig.data.pose_position
    try:
        if frames:  # the exporter bakes what the scene shows over its range
            scene.frame_start, scene.frame_end, rig.data.pose_position = round(min(frames)), round(max(frames)), "POSE"
        with replacing(path) as draft, context.temp_override(selected_objects=objects):
            bpy.ops.export_scene.fbx(
                filepath=str(draft),
                use_selection=True,
                apply_scale_options="FBX_SCALE_ALL",
                use_mesh_modifiers=False,  # applying them would drop the shape keys
                mesh_smooth_type="FACE",
                add_leaf_bones=False,
                bake_anim=bool(frames),
                bake_anim_use_all_actions=False,
                bake_anim_use_nla_strips=False,
                bake_anim_simplify_factor=0,  # simplified fingers lose their shapes
            )
    except RuntimeError as error:
        cause = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")][-1]
        raise GlosError(f"Blender could not write {path.name} ({cause}): mend that, and export again.") from error
    finally:
        scene.frame_start, scene.frame_end, rig.data.pose_position = before


def _animated_frames(rig: bpy.types.Object) -> list[float]:
    """The ends of the active action and of each NLA strip that plays."""
    if not (animation := rig.animation_data):
        return []
    ends = [frame for _, strip in playing_strips(animation) for frame in (strip.frame_start, strip.frame_end)]
    return [*ends, *(animation.action.frame_range if animation.action else ())]
