"""A baked copy of a character, in a scene of its own, so that exporting leaves the user's scene untouched."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.export.delivery import Delivery
from glos_core.motion.rotations import continuous, matrix_to_quaternion

from ..actions import FACE_ACTION, assign, curves_for
from ..keyframes import add_curves
from ..rigs.finding import meshes_of
from ..rigs.surface import carrying_bone, rest_matrix
from .sampling import Samples, meanwhile, sample


@dataclass(frozen=True)
class Placement:
    """baked: applied to the bones and the meshes themselves. placed: the copy's own matrix.

    metres: in a unit of its scene. from_zero: whether its animation starts at frame 0, and not at the rig's.
    """

    baked: Matrix
    placed: Matrix
    metres: float
    from_zero: bool = True


@contextmanager
def stand_in(
    context: bpy.types.Context, rig: bpy.types.Object, placement: Placement, delivery: Delivery
) -> Iterator[bpy.types.Object]:
    """Meanwhile its scene is the context's, and the copies bear the originals' names."""
    meshes = [mesh for mesh in meshes_of(rig) if mesh.name in context.view_layer.objects]
    needed = {bone for bone in rig.data.bones if bone.use_deform} | {
        own.bone for mesh in meshes if (own := carrying_bone(mesh, rig))
    }
    bones = sorted({own.name for bone in needed for own in (bone, *bone.parent_recursive)})
    samples, source = sample(context.scene, rig, bones), context.scene
    first = 0 if placement.from_zero else max(samples.frames[0], 0)
    with ExitStack() as stack:
        made = _Made(stack)
        scene = made.add(bpy.data.scenes.new("Signing"))
        scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
        scene.frame_start, scene.frame_end = first, first + len(samples.frames) - 1
        scene.unit_settings.scale_length = placement.metres
        copy = _copy_of_rig(rig, placement, made, {bone.name for bone in needed})
        scene.collection.objects.link(copy)
        scene.view_layers[0].update()  # which gives it a pose. Blender 4.5 crashes on animating an armature without
        action = made.add(bpy.data.actions.new("Signing"))
        add_curves(
            curves_for(action, "OBJECT", copy.name), _bone_values(rig, copy, bones, samples, placement.baked), first
        )
        assign(action, copy)
        for mesh in meshes:
            face = _face_values(mesh, samples) if delivery.face_curves else {}
            if face or not delivery.animation_only:
                own = (
                    _carrier(mesh, made) if delivery.animation_only else _copy_of_mesh(mesh, rig, placement.baked, made)
                )
                own.parent, own.modifiers.new("Armature", "ARMATURE").object = copy, copy
                scene.collection.objects.link(own)
                if face:
                    add_curves(curves_for(action, "KEY", own.data.shape_keys.name), face, first)
                    assign(made.add(action.pop(FACE_ACTION)) if FACE_ACTION in action else action, own.data.shape_keys)
        for window in context.window_manager.windows:  # the glTF exporter goes by the window
            stack.enter_context(meanwhile(window, "scene", scene))
        stack.enter_context(context.temp_override(scene=scene, view_layer=scene.view_layers[0], active_object=None))
        scene.frame_set(first)
        yield copy


class _Made:
    """Data that is removed again, and names that are given back, when the stack unwinds."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.made = stack, list[bpy.types.ID]()
        self.names = stack.enter_context(ExitStack())
        stack.callback(lambda: bpy.data.batch_remove(self.made))

    def add(self, data: bpy.types.ID) -> bpy.types.ID:
        self.made.append(data)
        return data

    def in_place_of(self, original: bpy.types.Object, copy: bpy.types.Object) -> bpy.types.Object:
        name = original.name
        self.names.enter_context(meanwhile(original, "name", f"{name[:40]} (exporting)"))
        self.add(copy.data)
        self.add(copy).name = name
        return copy


def _copy_of_rig(rig: bpy.types.Object, placement: Placement, made: _Made, deforming: set[str]) -> bpy.types.Object:
    """A new object has no constraints or drivers."""
    armature = rig.data.copy()
    armature.animation_data_clear()
    armature.transform(placement.baked)  # before it has an object, whose pose would point at the old bones
    copy = made.in_place_of(rig, bpy.data.objects.new("Stand-in", armature))
    copy.data.pose_position, copy.matrix_world = "POSE", placement.placed
    for bone in copy.data.bones:
        bone.use_deform = bone.name in deforming
        bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location = True, "FULL", True
    return copy


def _copy_of_mesh(mesh: bpy.types.Object, rig: bpy.types.Object, baked: Matrix, made: _Made) -> bpy.types.Object:
    matrix, bone = baked @ rest_matrix(mesh, rig), carrying_bone(mesh, rig)
    copy = made.in_place_of(
        mesh, bpy.data.objects.new("Stand-in", mesh.data.copy())
    )  # vertex groups belong to the data
    copy.data.transform(matrix, shape_keys=True)
    if copy.data.shape_keys:
        copy.data.shape_keys.animation_data_clear()
    for slot, original in zip(copy.material_slots, mesh.material_slots, strict=False):
        slot.material = original.material
    if bone:
        copy.vertex_groups.clear()
        copy.vertex_groups.new(name=bone.name).add(range(len(copy.data.vertices)), 1, "REPLACE")
    return copy


def _carrier(mesh: bpy.types.Object, made: _Made) -> bpy.types.Object:
    """FBX and glTF animate a face only through a mesh, so a tiny triangle carries its shapes' names."""
    carrier = made.in_place_of(mesh, bpy.data.objects.new("Stand-in", bpy.data.meshes.new(mesh.data.name)))
    carrier.data.from_pydata([(0, 0, 0), (0.001, 0, 0), (0, 0, 0.001)], [], [(0, 1, 2)])
    for number, shape in enumerate(mesh.data.shape_keys.key_blocks):
        own = carrier.shape_key_add(name=shape.name, from_mix=False)
        own.slider_min, own.slider_max, own.value, own.data[0].co.y = (
            shape.slider_min,
            shape.slider_max,
            0,
            0.001 * bool(number),
        )
    return carrier


def _bone_values(
    rig: bpy.types.Object, copy: bpy.types.Object, bones: list[str], samples: Samples, baked: Matrix
) -> dict[str, np.ndarray]:
    """The copy's bones deform its meshes as the rig's do. The rig's own travel goes into its topmost bones."""
    travel = np.array(baked) @ np.linalg.inv(np.array(rig.matrix_world)) @ samples.world

    def rests(owner: bpy.types.Object, name: str) -> np.ndarray:
        return np.array(owner.data.bones[name].matrix_local)

    def pose(name: str) -> np.ndarray:
        into_copy = np.linalg.inv(np.array(baked) @ rests(rig, name)) @ rests(copy, name)
        return np.asarray(travel @ samples.poses[:, bones.index(name)] @ into_copy)

    values = {}
    for name in bones:
        parent = copy.data.bones[name].parent
        carried = pose(parent.name) @ np.linalg.inv(rests(copy, parent.name)) if parent else np.eye(4)
        basis = np.linalg.inv(carried @ rests(copy, name)) @ pose(name)
        scale, path = np.linalg.norm(basis[:, :3, :3], axis=1), f'pose.bones["{bpy.utils.escape_identifier(name)}"]'
        values[f"{path}.rotation_quaternion"] = continuous(
            matrix_to_quaternion(basis[:, :3, :3] / scale[:, None].clip(1e-9))
        )
        size = np.abs(rests(copy, name)[:3, 3]).max() + copy.data.bones[name].length
        # Leave out what is only rounding.
        values |= {f"{path}.location": basis[:, :3, 3]} if np.abs(basis[:, :3, 3]).max() > 1e-4 * size else {}
        values |= {f"{path}.scale": scale} if np.abs(scale - 1).max() > 1e-4 else {}
    return values


def _face_values(mesh: bpy.types.Object, samples: Samples) -> dict[str, np.ndarray]:
    if not (keys := mesh.data.shape_keys):
        return {}
    columns = zip(keys.key_blocks, samples.shapes[keys].T, strict=True)
    return {shape.path_from_id("value"): own[:, None] for shape, own in columns if np.ptp(own)}
