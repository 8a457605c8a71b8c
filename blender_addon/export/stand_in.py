"""A baked copy of a character, in a scene of its own, so that exporting leaves the user's scene untouched."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.export.delivery import Delivery
from glos_core.export.take import BoneTrack, Take

from ..keyframes import scene_fps
from ..rigs.rigify import is_rigify
from ..rigs.source import Source
from ..rigs.surface import carrying_bone, rest_matrix
from .baking import bone_tracks, standing_offset
from .recording import Recording, deforming_bones, exported_meshes
from .temporary import TemporaryData, meanwhile, showing_scene
from .textures import missing_textures

RESHAPING_MODIFIERS = ("MIRROR", "MASK", "ARRAY", "NODES")
CARRIER_SIZE = 0.001


@dataclass(frozen=True)
class Placement:
    """Where the copy stands.

    baked: the matrix that is applied to the bones and the vertices themselves.
    object_matrix: the world matrix of the copy's armature.
    metres_per_unit: the length of a unit in the copy's scene.
    from_zero: whether the animation starts at frame 0, and not at the rig's first frame.
    source: a file whose nodes the copy keeps, which are the groups above the armature and the meshes.
    """

    baked: Matrix = field(default_factory=Matrix)
    object_matrix: Matrix = field(default_factory=Matrix)
    metres_per_unit: float = 1.0
    from_zero: bool = True
    source: Source | None = None

    def first_frame(self, frames: range) -> int:
        """Return the frame at which the copy starts to play these frames of the rig's."""
        return 0 if self.from_zero else max(frames[0], 0)

    def without_stretch(self) -> "Placement":
        """Move a scale that differs by axis from the bones, which cannot hold it, to the object's matrix."""
        sizes = np.linalg.svd(np.array(self.baked.to_3x3()), compute_uv=False)
        if np.ptp(sizes) < 1e-4 * sizes[0]:
            return self
        baked = self.object_matrix.inverted() @ Matrix.Scale(sizes[1], 4)
        return replace(self, baked=baked, object_matrix=self.object_matrix @ self.baked @ baked.inverted())


@dataclass(frozen=True)
class StandIn:
    """The copy of a character.

    takes: what it plays. Each has the weights of the shape keys that move in any, for every mesh of the copy.
    mesh_names: those of the meshes, and of the empties that hold the places of others.
    """

    rig: bpy.types.Object
    takes: list[Take]
    mesh_names: list[str] = field(default_factory=list)

    @property
    def bones(self) -> Mapping[str, BoneTrack]:
        return self.takes[0].bones

    @property
    def shapes(self) -> Mapping[str, Mapping[str, np.ndarray]]:
        return self.takes[0].shapes

    @property
    def top_bones(self) -> list[str]:
        return [name for name in self.bones if not self.rig.data.bones[name].parent]

    def has_needless_armature(self, source: Source) -> bool:
        """Tell whether the armature's node is one that the importer added above the source's bones."""
        return not self.rig.parent and not source.has_armature_node(self.rig)


@contextmanager
def stand_in(
    context: bpy.types.Context,
    rig: bpy.types.Object,
    placement: Placement,
    delivery: Delivery,
    recordings: Sequence[Recording],
    placeholders: bool = False,
) -> Iterator[StandIn]:
    """Yield the copy. Meanwhile its scene is the context's, and its objects have the originals' names.

    It stays at rest, and the `recordings` become its takes.
    With `placeholders`, an empty takes the place of each mesh that an animation-only file leaves out.
    """
    meshes, placement = exported_meshes(context, rig), placement.without_stretch()
    deforming, samples = deforming_bones(context, rig), recordings[0].samples
    bones, offset = list(samples.bones), standing_offset(rig, samples)
    with ExitStack() as stack:
        temporary = TemporaryData(stack)
        scene = temporary.add(_new_scene(context.scene, placement, samples.frames))
        mesh_data = (
            {} if delivery.animation_only else {mesh: temporary.add(_mesh_data(context, mesh)) for mesh in meshes}
        )
        groups = _copy_groups(rig, meshes, placement, scene, temporary)
        armature = _copy_rig(rig, placement.baked @ offset, {bone.name for bone in deforming}, temporary)
        _place(armature, groups.get(rig.parent), placement.object_matrix)
        scene.collection.objects.link(armature)
        scene.view_layers[0].update()  # which gives it a pose. Blender 4.5 crashes on animating an armature without
        for window in context.window_manager.windows:  # operators go by the window
            stack.enter_context(showing_scene(window, scene))
        stack.enter_context(context.temp_override(scene=scene, view_layer=scene.view_layers[0], active_object=None))
        if is_rigify(rig):
            bones = _as_one_tree(armature)
        copy, faces = StandIn(armature, []), [dict[str, dict[str, np.ndarray]]() for _ in recordings]
        for (name, played, signs), face in zip(recordings, faces, strict=True):
            tracks = bone_tracks(rig, armature, bones, played, placement.baked, offset)
            copy.takes.append(Take(name, scene_fps(scene), tracks, face, signs, placement.first_frame(played.frames)))
        for mesh in meshes:
            moving = _moving_shapes(mesh, recordings) if delivery.face_curves else {}
            to_armature = placement.baked @ offset @ rest_matrix(mesh, rig)
            local_matrix = _node_transform(to_armature, placement)
            if not delivery.animation_only:
                mesh_copy = _copy_mesh(mesh, mesh_data[mesh], rig, local_matrix.inverted() @ to_armature, temporary)
                _set_weights(mesh_copy, samples.shapes.get(mesh.data.shape_keys))
            elif moving:
                mesh_copy = _face_carrier(mesh, copy.top_bones[0], temporary)
            elif placeholders:
                mesh_copy = temporary.object_in_place_of(mesh, None)
                mesh_copy.matrix_world = placement.object_matrix @ local_matrix
            else:
                continue
            if mesh_copy.data:
                mesh_copy.parent, mesh_copy.matrix_basis = armature, local_matrix
                mesh_copy.modifiers.new("Armature", "ARMATURE").object = armature
                for number, face in enumerate(faces):
                    face[mesh_copy.name] = {shape: weights[number] for shape, weights in moving.items()}
            scene.collection.objects.link(mesh_copy)
            copy.mesh_names.append(mesh_copy.name)
        scene.frame_set(scene.frame_start)
        yield copy


def losses(context: bpy.types.Context, rig: bpy.types.Object) -> list[str]:
    """Return notes on what the copy's meshes lack: textures, and modifiers that shape keys keep from being applied."""
    meshes = exported_meshes(context, rig)
    return missing_textures(meshes) + [
        f"'{mesh.name}' has shape keys, so it is exported without its {modifier.name} modifier."
        for mesh in meshes
        for modifier in mesh.modifiers
        if mesh.data.shape_keys and modifier.show_render and modifier.type in RESHAPING_MODIFIERS
    ]


def _new_scene(original: bpy.types.Scene, placement: Placement, frames: range) -> bpy.types.Scene:
    scene = bpy.data.scenes.new("Signing")
    scene.render.fps, scene.render.fps_base = original.render.fps, original.render.fps_base
    scene.frame_start = placement.first_frame(frames)
    scene.frame_end = scene.frame_start + len(frames) - 1
    scene.unit_settings.scale_length = placement.metres_per_unit
    return scene


def _copy_groups(
    rig: bpy.types.Object,
    meshes: list[bpy.types.Object],
    placement: Placement,
    scene: bpy.types.Scene,
    temporary: TemporaryData,
) -> dict[bpy.types.Object, bpy.types.Object]:
    """Copy the empties that the rig and its meshes hang from in their source. Return the copies, by original."""
    if not placement.source:
        return {}
    to_placed = placement.object_matrix @ rig.matrix_world.inverted_safe()
    mesh_parents = [bpy.data.objects.get(placement.source.parents.get(mesh.name) or "") for mesh in meshes]
    copies: dict[bpy.types.Object, bpy.types.Object] = {}

    def copy_of(group: bpy.types.Object | None) -> bpy.types.Object | None:
        if group and group.type == "EMPTY" and group not in copies:
            copies[group] = temporary.object_in_place_of(group, None)
            _place(copies[group], copy_of(group.parent), to_placed @ group.matrix_world)
            scene.collection.objects.link(copies[group])
        return copies.get(group)

    for parent in (rig.parent, *mesh_parents):
        copy_of(parent)
    return copies


def _place(child: bpy.types.Object, parent: bpy.types.Object | None, matrix_world: Matrix) -> None:
    child.parent = parent
    child.matrix_world = matrix_world


def _node_transform(to_armature: Matrix, placement: Placement) -> Matrix:
    """Return the part of a mesh's matrix that stays on its node, as in an FBX source. The rest is baked."""
    if not placement.source or placement.source.format != "fbx" or abs(to_armature.determinant()) < 1e-18:
        return Matrix.Identity(4)
    return Matrix.LocRotScale(*to_armature.decompose())


def _mesh_data(context: bpy.types.Context, mesh: bpy.types.Object) -> bpy.types.Mesh:
    """Return a copy of the mesh's data, with its modifiers applied unless it has shape keys."""
    armature_modifiers = [modifier for modifier in mesh.modifiers if modifier.type == "ARMATURE"]
    if mesh.data.shape_keys or len(armature_modifiers) == len(mesh.modifiers):
        return mesh.data.copy()
    with ExitStack() as stack:
        stack.enter_context(meanwhile(mesh, "hide_viewport", False))
        for modifier in armature_modifiers:
            stack.enter_context(meanwhile(modifier, "show_viewport", False))
        graph = context.evaluated_depsgraph_get()
        return bpy.data.meshes.new_from_object(
            mesh.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )


def _copy_rig(rig: bpy.types.Object, baked: Matrix, deforming: set[str], temporary: TemporaryData) -> bpy.types.Object:
    """Return a new object, which has no constraints or drivers, with the rig's bones under `baked`."""
    armature = rig.data.copy()
    armature.animation_data_clear()
    armature.transform(baked)  # before it has an object, whose pose would point at the old bones
    copy = temporary.object_in_place_of(rig, armature)
    armature.pose_position = "POSE"
    for bone in armature.bones:
        bone.use_deform = bone.name in deforming
        bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location = True, "FULL", True
    return copy


def _as_one_tree(copy: bpy.types.Object) -> list[str]:
    """Leave a Rigify rig only its root and its deforming bones, each under the one that it follows. Return them."""
    bpy.context.view_layer.objects.active = copy
    with bpy.context.temp_override(active_object=copy, object=copy):
        bpy.ops.object.mode_set(mode="EDIT")
        bones = copy.data.edit_bones
        kept = {bone.name: bone for bone in bones if bone.use_deform or bone.name == "root"}
        lineages = {
            name: [ancestor.name.replace("ORG-", "DEF-") for ancestor in bone.parent_recursive]
            for name, bone in kept.items()
        }
        for name, lineage in lineages.items():
            parents = (kept[ancestor] for ancestor in (*lineage, "root") if ancestor in kept and ancestor != name)
            kept[name].use_connect, kept[name].parent = False, next(parents, None)
        for control in [bone for bone in bones if bone.name not in kept]:
            bones.remove(control)
        bpy.ops.object.mode_set(mode="OBJECT")
    return list(lineages)


def _copy_mesh(
    mesh: bpy.types.Object, data: bpy.types.Mesh, rig: bpy.types.Object, baked: Matrix, temporary: TemporaryData
) -> bpy.types.Object:
    """Return an object for `data`, with its vertices under `baked`. A mesh that a bone carried is skinned to it."""
    copy = temporary.object_in_place_of(mesh, data)  # vertex groups belong to the data
    data.transform(baked, shape_keys=True)
    if data.shape_keys:
        data.shape_keys.animation_data_clear()
        for shape in data.shape_keys.key_blocks:
            if shape.mute:
                shape.value = 0
    for slot, original in zip(copy.material_slots, mesh.material_slots, strict=False):
        slot.material = original.material
    if bone := carrying_bone(mesh, rig):
        copy.vertex_groups.clear()
        copy.vertex_groups.new(name=bone.name).add(range(len(data.vertices)), 1, "REPLACE")
    return copy


def _face_carrier(mesh: bpy.types.Object, bone: str, temporary: TemporaryData) -> bpy.types.Object:
    """Return a tiny triangle with the mesh's name and shape keys, as a file animates a face only through a mesh."""
    carrier = temporary.object_in_place_of(mesh, bpy.data.meshes.new(mesh.data.name))
    carrier.data.from_pydata([(0, 0, 0), (CARRIER_SIZE, 0, 0), (0, 0, CARRIER_SIZE)], [], [(0, 1, 2)])
    carrier.vertex_groups.new(name=bone).add(range(3), 1, "REPLACE")
    for number, original in enumerate(mesh.data.shape_keys.key_blocks):
        shape = carrier.shape_key_add(name=original.name, from_mix=False)
        shape.slider_min, shape.slider_max, shape.value = original.slider_min, original.slider_max, 0
        if number:  # exporters drop a shape that moves nothing
            shape.data[0].co.y = CARRIER_SIZE
    return carrier


def _set_weights(copy: bpy.types.Object, weights: np.ndarray | None) -> None:
    """Give a mesh's shape keys, if it has any, the first frame of `weights`, (frames, shape keys)."""
    if weights is not None:
        copy.data.shape_keys.key_blocks.foreach_set("value", weights[0])


def _moving_shapes(mesh: bpy.types.Object, recordings: Sequence[Recording]) -> dict[str, list[np.ndarray]]:
    """Return each recording's weights, (frames,), for the shape keys that do not keep one value through them all."""
    if not (keys := mesh.data.shape_keys):
        return {}
    played = [recording.samples.shapes[keys] for recording in recordings]
    moves = np.any([(weights != played[0][0]).any(0) for weights in played], axis=0)
    return {
        keys.key_blocks[column].name: [weights[:, column] for weights in played]
        for column in np.flatnonzero(moves).tolist()
    }
