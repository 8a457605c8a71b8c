"""A rig's meshes at rest, sorted by the joints that move them."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.motion.skeleton import JOINT

from .face import is_expression
from .finding import meshes_of
from .names import Mapping, is_named
from .rigify import is_rigify, is_rigify_skeleton, skin_bones

NO_JOINT = -1


@dataclass(frozen=True)
class Surface:
    """All of a rig's meshes as one.

    vertices: (V, 3), in the armature's space.
    joints: (V,), the number of the joint that moves each vertex most.
    triangles: (T, 3), vertex numbers.
    """

    vertices: np.ndarray
    joints: np.ndarray
    triangles: np.ndarray

    def moved_by(self, *joints: str) -> np.ndarray:
        """Return a mask, (V,), of the vertices that these joints move."""
        return np.isin(self.joints, [JOINT[name] for name in joints])

    def corners(self, joints: tuple[str, ...]) -> np.ndarray:
        """Return the corners, (n, 3, 3), of the triangles that these joints move."""
        return np.asarray(self.vertices[self.triangles[self.moved_by(*joints)[self.triangles].all(1)]])


def rest_matrix(mesh: bpy.types.Object, rig: bpy.types.Object) -> Matrix:
    """Return the matrix from the mesh's space to the armature's, with the bones at rest."""
    matrix = rig.matrix_world.inverted_safe() @ mesh.matrix_world
    if bone := carrying_bone(mesh, rig):
        return bone.bone.matrix_local @ bone.matrix.inverted_safe() @ matrix
    return matrix


def carrying_bone(mesh: bpy.types.Object, rig: bpy.types.Object) -> bpy.types.PoseBone | None:
    """Return the bone that an unskinned mesh hangs from, itself or through other objects."""
    if mesh.find_armature() == rig and mesh.vertex_groups:
        return None
    while mesh.parent and mesh.parent != rig:
        mesh = mesh.parent
    return rig.pose.bones.get(mesh.parent_bone) if mesh.parent and mesh.parent_type == "BONE" else None


def shown_meshes(rig: bpy.types.Object) -> list[bpy.types.Object]:
    return [mesh for mesh in meshes_of(rig) if not mesh.hide_render]


def rest_vertices(mesh: bpy.types.Object, rig: bpy.types.Object) -> np.ndarray:
    """Return the vertices, (V, 3), in the armature's space, with the shape keys that give the body its build."""
    keys = mesh.data.shape_keys.key_blocks if mesh.data.shape_keys else []
    vertices = _coordinates(keys[0].data if keys else mesh.data.vertices)
    for key in keys[1:]:
        if key.value and not key.mute and not is_expression(key.name):
            vertices += key.value * (_coordinates(key.data) - _coordinates(key.relative_key.data))
    matrix = np.array(rest_matrix(mesh, rig))
    return np.asarray(vertices @ matrix[:3, :3].T + matrix[:3, 3])


def surface_of(rig: bpy.types.Object, mapping: Mapping) -> Surface:
    bone_joints = _bone_joints(rig, mapping)
    vertices, joints, triangles = [np.zeros((0, 3))], [np.zeros(0, int)], [np.zeros((0, 3), int)]
    for mesh in shown_meshes(rig):
        corners = np.zeros((len(mesh.data.loop_triangles), 3), np.int32)
        mesh.data.loop_triangles.foreach_get("vertices", corners.ravel())
        triangles.append(corners + sum(map(len, vertices)))
        vertices.append(rest_vertices(mesh, rig))
        bone = carrying_bone(mesh, rig)
        joints.append(
            np.full(len(vertices[-1]), bone_joints[bone.name]) if bone else _strongest_joints(mesh, bone_joints)
        )
    return Surface(*map(np.concatenate, (vertices, joints, triangles)))


def _coordinates(points: bpy.types.bpy_prop_collection) -> np.ndarray:
    values = np.zeros((len(points), 3), np.float32)
    points.foreach_get("co", values.ravel())
    return values


def _bone_joints(rig: bpy.types.Object, mapping: Mapping) -> dict[str, int]:
    """Return, for each bone, the number of the joint that it is or hangs from."""
    joints = {name: JOINT[joint] for joint, name in mapping.items()}
    joints |= {bone.name: NO_JOINT for bone in rig.data.bones if is_named(bone, "hair")}
    if is_rigify(rig) or is_rigify_skeleton(rig):  # its controls move no skin themselves
        joints |= {name: JOINT[joint] for name, joint in skin_bones(mapping).items()}
    lineages = {bone.name: (bone, *bone.parent_recursive) for bone in rig.data.bones}
    return {
        name: next((joints[member.name] for member in lineage if member.name in joints), NO_JOINT)
        for name, lineage in lineages.items()
    }


def _strongest_joints(mesh: bpy.types.Object, bone_joints: dict[str, int]) -> np.ndarray:
    """Return the number of the joint with the most weight on each vertex, (V,)."""
    group_joints = {group.index: bone_joints[group.name] for group in mesh.vertex_groups if group.name in bone_joints}
    joints = np.full(len(mesh.data.vertices), NO_JOINT)
    for vertex in mesh.data.vertices if group_joints else ():
        weights: dict[int, float] = {}
        for membership in vertex.groups:
            if (joint := group_joints.get(membership.group)) is not None:
                weights[joint] = weights.get(joint, 0) + membership.weight
        joints[vertex.index] = max(weights, key=weights.__getitem__, default=NO_JOINT)
    return joints
