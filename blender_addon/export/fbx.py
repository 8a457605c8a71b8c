"""A character as an FBX file, in the units, axes and names of its source or of a game engine."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from math import degrees, pi

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.export.fbx_document import ROTATION, SCALING, TRANSLATION, FbxDocument, name_of, rename, set_vector
from glos_core.export.take import Take
from glos_core.motion.rotations import matrix_to_euler

from ..addons import enabled_addon
from ..rigs.source import Source, source_of
from .job import Job
from .recording import Recording
from .stand_in import Placement, StandIn, stand_in
from .textures import portable_materials

Y_UP = Matrix.Rotation(-pi / 2, 4, "X")
CENTIMETRE = 0.01
IGNORED_BY_UNREAL = "Armature"  # Unreal makes a root bone of an armature with any other name


@dataclass(frozen=True)
class Preset:
    """How the character is placed in the file, and the file's axes as Blender's exporter names them."""

    placement: Placement
    up_axis: str = "Y"
    forward_axis: str = "-Z"


def _as_it_is(job: Job) -> Preset:
    """Keep the rig's own transform, in the units and axes of its file."""
    source = source_of(job.rig, "fbx")
    if source:
        metres = source.metres_per_unit
    elif np.allclose(job.rig_to_metres.to_scale(), CENTIMETRE):  # as Blender imports a file in centimetres
        metres = CENTIMETRE
    else:
        metres = job.metres_per_unit
    object_matrix = Matrix.Scale(1 / metres, 4) @ job.rig_to_metres
    placement = Placement(object_matrix=object_matrix, metres_per_unit=metres, from_zero=False, source=source)
    return Preset(placement, source.up_axis, source.forward_axis) if source else Preset(placement)


def _for_unity(job: Job) -> Preset:
    """Bake metres and Y up into the bones. The exporter's change of axes then leaves the root with no rotation."""
    return Preset(Placement(baked=Y_UP @ job.rig_to_metres, object_matrix=Y_UP.inverted()))


def _for_unreal(job: Job) -> Preset:
    """Bake centimetres and Z up into the bones."""
    baked = Matrix.Scale(1 / CENTIMETRE, 4) @ job.rig_to_metres
    return Preset(Placement(baked=baked, metres_per_unit=CENTIMETRE), up_axis="Z", forward_axis="Y")


PRESETS = {"blender": _as_it_is, "unity": _for_unity, "unreal": _for_unreal}  # for each of ENGINES


def write_fbx_character(job: Job, recordings: Sequence[Recording]) -> list[Take]:
    """Write the character at rest, and return the recordings as takes for that file."""
    preset, source = PRESETS[job.delivery.engine](job), source_of(job.rig, "fbx")
    # Unity drops the top node from the bones' paths if it is the only one, so the model's other nodes must be there.
    placeholders = job.delivery.engine != "unreal"
    with ExitStack() as stack:
        stack.enter_context(enabled_addon("io_scene_fbx"))
        copy = stack.enter_context(
            stand_in(job.context, job.rig, preset.placement, job.delivery, recordings, placeholders)
        )
        stack.enter_context(portable_materials(copy.rig.children, job.path.parent))
        job.run_exporter(
            bpy.ops.export_scene.fbx,
            axis_forward=preset.forward_axis,
            axis_up=preset.up_axis,
            apply_scale_options="FBX_SCALE_ALL",
            use_mesh_modifiers=False,  # applying them would drop the shape keys
            mesh_smooth_type="FACE",
            path_mode="COPY",
            embed_textures=True,
            add_leaf_bones=False,
            armature_nodetype="ROOT" if source and copy.rig.name in source.root_nodes else "NULL",
            use_armature_deform_only=True,
            bake_anim=False,
        )
        document = FbxDocument(job.path)
        _refine_rest_pose(document, copy)
        if source:
            _restore_morph_names(document, source)
        if preset.placement.source:
            _restore_hierarchy(document, copy, preset.placement.source)
        if job.delivery.engine == "unreal":
            (armature,) = document.find("Model", "Null", "Root")
            rename(armature, _armature_name_for_unreal(copy, source))
        document.write(job.path)
    return copy.takes


def _refine_rest_pose(document: FbxDocument, copy: StandIn) -> None:
    """Write the bones' rotations again, as takes start from them, and Blender's are rough near gimbal lock."""
    for model in document.find("Model", "LimbNode"):
        bone = copy.rig.data.bones[name_of(model)]
        rest = np.array(bone.matrix_local)[:3, :3]
        if bone.parent:
            rest = np.array(bone.parent.matrix_local)[:3, :3].T @ rest
        set_vector(model, ROTATION, np.degrees(matrix_to_euler(rest[None], "XYZ")[0]))


def _armature_name_for_unreal(copy: StandIn, source: Source | None) -> str:
    """Return the name under which Unreal finds one root bone, which is the source's root if it had one."""
    name, has_one_top_bone = copy.rig.name, len(copy.top_bones) == 1
    is_root_bone = name.lower() == "root" or bool(source and source.has_armature_node(copy.rig))
    if has_one_top_bone and (not is_root_bone or name in copy.bones):
        return IGNORED_BY_UNREAL
    if not has_one_top_bone and (name.lower() == IGNORED_BY_UNREAL.lower() or name in copy.bones):
        return "root" if "root" not in copy.bones else "skeleton_root"
    return str(name)


def _restore_morph_names(document: FbxDocument, source: Source) -> None:
    """Give back the prefixes, such as 'blendShape1.', that Blender's importer drops."""
    for mesh, _, channel, shape in document.morphs():
        if full_name := source.morph_names.get(name_of(mesh), {}).get(name_of(shape)):
            rename(channel, full_name)
            if "." in full_name:  # the prefix is the name of the deformer
                rename(document.parents(channel, "Deformer")[0], full_name.rpartition(".")[0])


def _restore_hierarchy(document: FbxDocument, copy: StandIn, source: Source) -> None:
    """Give the meshes the parents that they had in the source. Blender's exporter puts skinned meshes at the top."""
    models = {name_of(model): model for model in document.find("Model", "Mesh", "Null", "Root")}
    objects = bpy.context.scene.objects
    for mesh in copy.mesh_names:
        if (parent := source.parents.get(mesh)) in models:
            local = objects[parent].matrix_world.inverted_safe() @ objects[mesh].matrix_world
            translation, rotation, scale = local.decompose()
            document.set_parent(models[mesh], models[parent])
            set_vector(models[mesh], TRANSLATION, translation)
            set_vector(models[mesh], ROTATION, map(degrees, rotation.to_euler()))
            set_vector(models[mesh], SCALING, scale)
    if copy.has_needless_armature(source):
        document.dissolve(models[copy.rig.name])
