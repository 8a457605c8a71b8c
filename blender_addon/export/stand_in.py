"""A baked copy of a character, in a scene of its own, so that exporting leaves the user's scene untouched."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.export.delivery import Delivery
from glos_core.export.glb_animation import Basis
from glos_core.motion.rotations import continuous, dot, matrix_to_quaternion, turned

from ..actions import FACE_ACTION, assign, curves_for
from ..keyframes import add_curves
from ..rigs.recognition import is_rigify
from ..rigs.surface import carrying_bone, rest_matrix, shown_meshes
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

    def without_stretch(self) -> "Placement":
        """Bones cannot hold a scale that differs by axis, so one that does stays on the copy's own matrix."""
        sizes = np.linalg.svd(np.array(self.baked.to_3x3()), compute_uv=False)
        if np.ptp(sizes) < 1e-4 * sizes[0]:
            return self
        baked = self.placed.inverted() @ Matrix.Scale(sizes[1], 4)
        return replace(self, baked=baked, placed=self.placed @ self.baked @ baked.inverted())


@dataclass(frozen=True)
class StandIn:
    """bones: by name. shapes: by mesh and then by shape key, for those that move."""

    rig: bpy.types.Object
    bones: dict[str, Basis]
    shapes: dict[str, dict[str, np.ndarray]]


@contextmanager
def stand_in(
    context: bpy.types.Context,
    rig: bpy.types.Object,
    placement: Placement,
    delivery: Delivery,
    most_keys: int | None = None,
) -> Iterator[StandIn]:
    """Meanwhile its scene is the context's, and the copies have the originals' names.

    With `most_keys`, only so many of its first frames are keyed.
    """
    meshes, placement = exported_meshes(context, rig), placement.without_stretch()
    needed = {bone for bone in rig.data.bones if bone.use_deform} | {
        own.bone for mesh in meshes if (own := carrying_bone(mesh, rig))
    }
    needed |= {rig.data.bones["root"]} if is_rigify(rig) and "root" in rig.data.bones else set()
    bones = sorted({own.name for bone in needed for own in (bone, *bone.parent_recursive)})
    samples, source = sample(context.scene, rig, bones), context.scene
    first = 0 if placement.from_zero else max(samples.frames[0], 0)
    with ExitStack() as stack:
        made = _Made(stack)
        scene = made.add(bpy.data.scenes.new("Signing"))
        scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
        scene.frame_start, scene.frame_end = first, first + len(samples.frames) - 1
        scene.unit_settings.scale_length = placement.metres
        data = {} if delivery.animation_only else {mesh: made.add(_mesh_data(context, mesh)) for mesh in meshes}
        copy = _copy_of_rig(rig, placement, made, {bone.name for bone in needed})
        scene.collection.objects.link(copy)
        scene.view_layers[0].update()  # which gives it a pose. Blender 4.5 crashes on animating an armature without
        for window in context.window_manager.windows:  # operators go by the window
            stack.enter_context(meanwhile(window, "scene", scene))
        stack.enter_context(context.temp_override(scene=scene, view_layer=scene.view_layers[0], active_object=None))
        if is_rigify(rig):
            bones = _as_one_tree(copy)
        standing = StandIn(copy, _bases(rig, copy, bones, samples, placement.baked), {})
        for mesh in meshes:
            face = _moving_shapes(mesh, samples) if delivery.face_curves else {}
            if face or not delivery.animation_only:
                own = (
                    _carrier(mesh, made)
                    if delivery.animation_only
                    else _copy_of_mesh(mesh, data[mesh], rig, placement.baked, made)
                )
                own.parent, own.modifiers.new("Armature", "ARMATURE").object = copy, copy
                scene.collection.objects.link(own)
                standing.shapes[own.name] = face
        if most_keys != 0:
            _key(standing, slice(most_keys), first, made)
        scene.frame_set(first)
        yield standing


def exported_meshes(context: bpy.types.Context, rig: bpy.types.Object) -> list[bpy.types.Object]:
    return [mesh for mesh in shown_meshes(rig) if mesh.name in context.view_layer.objects]


def lost_modifiers(context: bpy.types.Context, rig: bpy.types.Object) -> list[str]:
    """Notes on those that change what a mesh is, and that its shape keys keep from being applied."""
    return [
        f"'{mesh.name}' has shape keys, so it is exported without its {modifier.name} modifier."
        for mesh in exported_meshes(context, rig)
        for modifier in mesh.modifiers
        if mesh.data.shape_keys and modifier.show_render and modifier.type in ("MIRROR", "MASK", "ARRAY", "NODES")
    ]


def _mesh_data(context: bpy.types.Context, mesh: bpy.types.Object) -> bpy.types.Mesh:
    if mesh.data.shape_keys or all(own.type == "ARMATURE" for own in mesh.modifiers):
        return mesh.data.copy()
    with ExitStack() as stack:
        stack.enter_context(meanwhile(mesh, "hide_viewport", False))
        for modifier in (own for own in mesh.modifiers if own.type == "ARMATURE"):
            stack.enter_context(meanwhile(modifier, "show_viewport", False))
        graph = context.evaluated_depsgraph_get()
        return bpy.data.meshes.new_from_object(
            mesh.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )


def _as_one_tree(copy: bpy.types.Object) -> list[str]:
    """Leave a Rigify rig only its root and its deforming bones, each under the one that it follows. Returns them."""
    bpy.context.view_layer.objects.active = copy
    with bpy.context.temp_override(active_object=copy, object=copy):
        bpy.ops.object.mode_set(mode="EDIT")
        bones = copy.data.edit_bones
        kept = {bone.name: bone for bone in bones if bone.use_deform or bone.name == "root"}
        lines = {
            name: [own.name.replace("ORG-", "DEF-") for own in bone.parent_recursive] for name, bone in kept.items()
        }
        for name, line in lines.items():
            kept[name].use_connect = False
            kept[name].parent = next((kept[own] for own in (*line, "root") if own in kept and own != name), None)
        for bone in [own for own in bones if own.name not in kept]:
            bones.remove(bone)
        bpy.ops.object.mode_set(mode="OBJECT")
    return list(lines)


class _Made:
    """Data that is removed again, and names that are given back, when the stack unwinds."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.made = stack, list[bpy.types.ID]()
        self.names = stack.enter_context(ExitStack())
        stack.callback(lambda: bpy.data.batch_remove(self.made))

    def add(self, data: bpy.types.ID) -> bpy.types.ID:
        self.made += [data] * (data not in self.made)
        return data

    def in_place_of(self, original: bpy.types.Object, copy: bpy.types.Object) -> bpy.types.Object:
        for theirs, ours in ((original, copy), (original.data, copy.data)):
            name = theirs.name
            self.names.enter_context(meanwhile(theirs, "name", f"{name[:40]} (exporting)"))
            self.add(ours).name = name
        return copy


def _key(standing: StandIn, keyed: slice, first_frame: int, made: _Made) -> None:
    action, values = made.add(bpy.data.actions.new("Signing")), {}
    for name, basis in standing.bones.items():
        for channel, own in zip(("location", "rotation_quaternion", "scale"), basis, strict=True):
            if own is not None:
                values[standing.rig.pose.bones[name].path_from_id(channel)] = own[keyed]
    add_curves(curves_for(action, "OBJECT", standing.rig.name), values, first_frame)
    assign(action, standing.rig)
    for mesh in standing.rig.children:
        if face := standing.shapes[mesh.name]:
            keys = mesh.data.shape_keys
            values = {keys.key_blocks[name].path_from_id("value"): own[keyed, None] for name, own in face.items()}
            add_curves(curves_for(action, "KEY", keys.name), values, first_frame)
            assign(made.add(action.pop(FACE_ACTION)) if FACE_ACTION in action else action, keys)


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


def _copy_of_mesh(
    mesh: bpy.types.Object, data: bpy.types.Mesh, rig: bpy.types.Object, baked: Matrix, made: _Made
) -> bpy.types.Object:
    matrix, bone = baked @ rest_matrix(mesh, rig), carrying_bone(mesh, rig)
    copy = made.in_place_of(mesh, bpy.data.objects.new("Stand-in", data))  # vertex groups belong to the data
    copy.data.transform(matrix, shape_keys=True)
    if copy.data.shape_keys:
        copy.data.shape_keys.animation_data_clear()
        for shape in copy.data.shape_keys.key_blocks:
            shape.value *= not shape.mute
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


def _bases(
    rig: bpy.types.Object, copy: bpy.types.Object, bones: list[str], samples: Samples, baked: Matrix
) -> dict[str, Basis]:
    """The copy's bones deform its meshes as the rig's do. The rig's own travel goes into its topmost bones."""
    travel = np.array(baked) @ np.linalg.inv(np.array(rig.matrix_world)) @ samples.world

    def rests(owner: bpy.types.Object, name: str) -> np.ndarray:
        return np.array(owner.data.bones[name].matrix_local)

    def pose(name: str) -> np.ndarray:
        into_copy = np.linalg.inv(np.array(baked) @ rests(rig, name)) @ rests(copy, name)
        return np.asarray(travel @ samples.poses[:, samples.bones.index(name)] @ into_copy)

    values = {}
    for name in bones:
        parent = copy.data.bones[name].parent
        back = np.linalg.inv(rests(copy, name))
        basis = (back @ rests(copy, parent.name) @ _inverted(pose(parent.name)) if parent else back) @ pose(name)
        place, scale = basis[:, :3, 3], np.linalg.norm(basis[:, :3, :3], axis=1)
        size = np.abs(rests(copy, name)[:3, 3]).max() + copy.data.bones[name].length
        values[name] = (  # without what is only rounding
            place if np.abs(place).max() > 1e-4 * size else None,
            continuous(matrix_to_quaternion(basis[:, :3, :3] / scale[:, None].clip(1e-9))),
            scale if np.abs(scale - 1).max() > 1e-4 else None,
        )
    return values


def _inverted(matrices: np.ndarray) -> np.ndarray:
    """Affine ones, (frames, 4, 4). This is faster than `linalg.inv`, and a bone scaled to 0 is no fault."""
    x, y, z, place = np.moveaxis(matrices[:, :3], -1, 0)
    rows = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], 1)
    volume = dot(rows[:, 0], x)[..., None]
    result = matrices.copy()
    result[:, :3, :3] = rows / np.where(volume, volume, 1)
    result[:, :3, 3] = -turned(result[:, :3, :3], place)
    return result


def _moving_shapes(mesh: bpy.types.Object, samples: Samples) -> dict[str, np.ndarray]:
    if not (keys := mesh.data.shape_keys):
        return {}
    return {shape.name: own for shape, own in zip(keys.key_blocks, samples.shapes[keys].T, strict=True) if np.ptp(own)}
