"""FBX and GLB files."""

from collections.abc import Callable
from contextlib import ExitStack
from math import pi
from pathlib import Path
from typing import Any

import addon_utils
import bpy
from mathutils import Matrix

from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery
from glos_core.export.glb_animation import add_animation

from ..faults import cause_of
from ..keyframes import scene_fps
from .fbx_animation import fill_curves
from .sampling import meanwhile
from .stand_in import Placement, stand_in

Y_UP = Matrix.Rotation(-pi / 2, 4, "X")
CENTIMETRE = 0.01


def metres_a_unit(scene: bpy.types.Scene) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else float(scene.unit_settings.scale_length)


def in_metres(scene: bpy.types.Scene, rig: bpy.types.Object) -> Matrix:
    return Matrix.Scale(metres_a_unit(scene), 4) @ rig.matrix_world


def write_fbx(context: bpy.types.Context, rig: bpy.types.Object, path: Path, delivery: Delivery) -> None:
    """For an engine, scale and axes are baked into the bones, so that it finds a root with no rotation or scale."""
    world, still = in_metres(context.scene, rig), Matrix.Identity(4)
    placement = {
        "blender": Placement(still, rig.matrix_world.copy(), metres_a_unit(context.scene), from_zero=False),
        "unity": Placement(Y_UP @ world, Y_UP.inverted(), 1),
        "unreal": Placement(Matrix.Scale(1 / CENTIMETRE, 4) @ world, still, CENTIMETRE),
    }[delivery.engine]
    unreal = delivery.engine == "unreal"
    with ExitStack() as names, stand_in(context, rig, placement, delivery, most_keys=1) as standing:
        frames = range(bpy.context.scene.frame_start, bpy.context.scene.frame_end + 1)
        if unreal:
            if (other := bpy.data.objects.get("Armature")) and other.name not in bpy.context.scene.objects:
                names.enter_context(meanwhile(other, "name", "Armature (exporting another)"))
            standing.rig.name = "Armature"  # Unreal makes a further root bone of an armature with any other name
        run_exporter(
            "io_scene_fbx",
            lambda **options: bpy.ops.export_scene.fbx(**options),
            path,
            axis_forward="Y" if unreal else "-Z",
            axis_up="Z" if unreal else "Y",
            apply_scale_options="FBX_SCALE_ALL",
            use_mesh_modifiers=False,  # applying them would drop the shape keys
            mesh_smooth_type="FACE",
            path_mode="COPY",
            embed_textures=True,
            add_leaf_bones=False,
            use_armature_deform_only=True,
            bake_anim=len(frames) > 1,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,  # or it would leave out the curves, which are all still
            bake_anim_step=100,
        )
        if len(frames) > 1:
            fill_curves(path, standing, frames, scene_fps(bpy.context.scene))


def write_glb(context: bpy.types.Context, rig: bpy.types.Object, path: Path, delivery: Delivery) -> None:
    placement = Placement(in_metres(context.scene, rig), Matrix.Identity(4), 1)
    with stand_in(context, rig, placement, delivery, most_keys=0) as standing:
        run_exporter(
            "io_scene_gltf2",
            lambda **options: bpy.ops.export_scene.gltf(**options),
            path,
            export_format="GLB",
            use_active_scene=True,
            export_animations=False,
            export_morph_normal=False,
        )
    add_animation(path, "Signing", scene_fps(context.scene), standing.bones, standing.shapes)


def run_exporter(addon: str, export: Callable[..., Any], path: Path, **options: Any) -> None:
    if not addon_utils.check(addon)[1]:
        addon_utils.enable(addon)
    try:
        # The glTF exporter adds its own suffix to any other, '.GLB' included.
        export(filepath=str(written := path.with_suffix(path.suffix.lower())), **options)
    except RuntimeError as error:
        cause = cause_of(error)
        raise GlosError(f"Blender could not write {path.name} ({cause}): mend that, and export again.") from error
    written.replace(path)
