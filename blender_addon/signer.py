"""Adding the built-in signer to a scene."""

import bpy
import numpy as np

from glos_core.motion.signer import Signer, SignerMesh
from glos_core.motion.skeleton import JOINTS, PARENTS, signer_skeleton

# SMPL-X is Y up and faces +Z; Blender is Z up and a character faces -Y.
SMPLX_TO_BLENDER = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
AIMS_AT = {"pelvis": "spine1", "spine3": "neck", "left_wrist": "left_middle1", "right_wrist": "right_middle1"}
TAIL_OFFSETS = {"head": (0, 0.15, 0), "jaw": (0, -0.06, 0.08)}


def add_signer(context: bpy.types.Context, signer: Signer | None = None) -> bpy.types.Object:
    """Add the armature and its body at the 3D cursor, and make the armature the active object.

    Without a `signer`, it is the one that the scene's panel has chosen.
    """
    if signer is None:
        settings = getattr(context.scene, "glos", None)  # scripts may call this without registering the add-on
        signer = Signer(settings.signer, settings.skin) if settings else Signer()
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    rig = bpy.data.objects.new("Signer", bpy.data.armatures.new("Signer"))
    context.collection.objects.link(rig)
    for other in context.view_layer.objects.selected[:]:
        other.select_set(False)
    rig.select_set(True)
    context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    _add_bones(rig.data)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.data.display_type = "WIRE"  # thicker bones poke through the fingers
    rig.location = context.scene.cursor.location
    if context.scene.unit_settings.system != "NONE":
        rig.scale /= context.scene.unit_settings.scale_length

    body = skinned_body(signer.mesh())
    context.collection.objects.link(body)
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return rig


def _add_bones(armature: bpy.types.Armature) -> None:
    """Add SMPL-X's joints to an armature in edit mode. Each bone points at a child, a fingertip or forwards."""
    skeleton = signer_skeleton()
    for index, name in enumerate(JOINTS):
        head = skeleton.position(name)
        if name in TAIL_OFFSETS:
            tail = head + TAIL_OFFSETS[name]
        elif index in PARENTS:
            tail = skeleton.position(AIMS_AT.get(name) or JOINTS[PARENTS.index(index)])
        elif f"{name[:-1]}_tip" in skeleton.markers:
            tail = skeleton.position(f"{name[:-1]}_tip")
        else:
            tail = head + np.array([0, 0, 0.012 if "eye" in name else 0.06])
        bone = armature.edit_bones.new(name)
        bone.head, bone.tail = SMPLX_TO_BLENDER @ head, SMPLX_TO_BLENDER @ tail
        bone.align_roll((0, -1, 0) if abs(bone.vector.normalized().z) > 0.7 else (0, 0, 1))
        if index:
            bone.parent = armature.edit_bones[JOINTS[PARENTS[index]]]


def skinned_body(source: SignerMesh) -> bpy.types.Object:
    """Return the skinned mesh, with its materials and ARKit's shape keys."""
    mesh = bpy.data.meshes.new("Signer Body")
    to_blender = SMPLX_TO_BLENDER.T.astype(np.float32)
    vertices = source.vertices @ to_blender
    mesh.from_pydata(vertices.tolist(), [], source.quads.tolist(), shade_flat=False)
    for name, look in zip(source.material_names, source.material_looks, strict=True):
        mesh.materials.append(_material(f"Signer {name}", (*look[:3], 1), look[3]))
    mesh.polygons.foreach_set("material_index", source.quad_materials)

    body = bpy.data.objects.new("Signer Body", mesh)
    for name, weights in zip(JOINTS, source.weights.T, strict=True):
        group = body.vertex_groups.new(name=name)
        group.add(np.flatnonzero(weights == 1).tolist(), 1, "REPLACE")
        shared = np.flatnonzero((weights > 0) & (weights < 1))
        for vertex, weight in zip(shared.tolist(), weights[shared].tolist(), strict=True):
            group.add((vertex,), weight, "REPLACE")
    body.shape_key_add(name="Basis")
    for name, offsets in zip(source.shape_names, source.shapes, strict=True):
        key = body.shape_key_add(name=str(name), from_mix=False)
        key.points.foreach_set("co", (vertices + offsets @ to_blender).ravel())
        key.value = 0
    return body


def _material(name: str, colour: tuple[float, ...], roughness: float) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness, material.specular_intensity = colour, roughness, 1 - roughness
    if material.node_tree is None:  # before Blender 5
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = colour
    shader.inputs["Roughness"].default_value = roughness
    shader.inputs["Specular IOR Level"].default_value = 1 - roughness
    return material
