"""Characters of several builds and conventions, from the `anny` package's skeletons and Blender's Rigify.

python -m tools.sample_rigs FOLDER
"""

import json
import os
import re
import sys
from collections.abc import Callable
from math import pi
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from glos_blender.signer import SMPLX_TO_BLENDER

from .signer.makehuman import MakeHuman

WOMAN = {"macrodetails/caucasian-female-young": 1.0}
CHILD = {"macrodetails/asian-male-child": 1.0}
HEAVY = {"macrodetails/african-male-old": 1.0, "macrodetails/universal-male-old-maxmuscle-maxweight": 1.0}
HEAVY |= {"stomach/stomach-pregnant-incr": 0.6}
BIG_HEADED = {"macrodetails/asian-female-young": 1.0} | {
    f"head/head-scale-{axis}-incr": 1.6 for axis in ("horiz", "vert", "depth")
}
SHAPES = ("browInnerUp", "browDownLeft", "browDownRight", "eyeBlinkLeft", "eyeBlinkRight", "jawOpen", "mouthPucker")
_VROID = {"Shoulder": "Shoulder", "Arm": "UpperArm", "ForeArm": "LowerArm", "UpLeg": "UpperLeg", "Leg": "LowerLeg"}
_VROID |= {"Spine1": "Chest", "Spine2": "UpperChest"}


class Figure:
    """A MakeHuman body of some build, with one of MakeHuman's skeletons, in a new Blender file."""

    def __init__(self, targets: dict[str, float], skeleton: str) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        self.human = MakeHuman(targets)
        self.human.vertices[:, 1] -= self.human.vertices[self.human.group("body"), 1].min()
        self.folder = self.human.data / "mpfb2/rigs" / ("rigify" if skeleton == "human_toes" else "standard")
        bones = json.loads((self.folder / f"rig.{skeleton}.json").read_text())
        self.bones: dict[str, Any] = bones.get("bones", bones)
        self.weights = json.loads((self.folder / f"weights.{skeleton}.json").read_text())["weights"]

    def place(self, end: dict[str, Any]) -> np.ndarray:
        if end["strategy"] == "CUBE":
            return np.asarray(SMPLX_TO_BLENDER @ self.human.joint(end["cube_name"].removeprefix("joint-")))
        corners = self.human.vertices[end.get("vertex_indices") or [end["vertex_index"]]] @ SMPLX_TO_BLENDER.T
        return np.asarray(corners.diagonal() if end["strategy"] == "XYZ" else corners.mean(0))

    def armature(self, change: Callable[[Any], None] = lambda bones: None) -> bpy.types.Object:
        bpy.ops.object.armature_add(enter_editmode=True)
        rig, random = bpy.context.object, np.random.default_rng(0)
        rig.data.edit_bones.remove(rig.data.edit_bones[0])
        for name, bone in self.bones.items():
            added = rig.data.edit_bones.new(name)
            added.head, added.tail = self.place(bone["head"]), self.place(bone["tail"])
            added.roll = random.uniform(-pi, pi)
        for name, bone in self.bones.items():
            rig.data.edit_bones[name].parent = rig.data.edit_bones.get(bone["parent"])
        change(rig.data.edit_bones)
        bpy.ops.object.mode_set(mode="OBJECT")
        return rig

    def skin(self, rig: bpy.types.Object, shapes: bool = True) -> bpy.types.Object:
        human, count = self.human, int(self.human.group("body").max()) + 1
        mesh = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
        vertices = human.vertices[:count] @ SMPLX_TO_BLENDER.T
        mesh.data.from_pydata(vertices.tolist(), [], human.quads[human.in_group("body")].tolist(), shade_flat=False)
        bpy.context.collection.objects.link(mesh)
        deforming = {bone.name for bone in rig.data.bones if bone.use_deform}
        for bone, pairs in self.weights.items():
            if "mhmask" in bone or "helper" in bone:
                continue
            # Without its face and toes, Rigify leaves their skin to the head and the feet.
            lost = f"DEF-foot{bone[bone.rfind('.') :][:2]}" if "toe" in bone else "DEF-spine.006"
            name = next(candidate for candidate in (f"DEF-{bone}", bone, lost) if candidate in deforming)
            group = mesh.vertex_groups.get(name) or mesh.vertex_groups.new(name=name)
            for vertex, weight in pairs:
                if vertex < count:
                    group.add([vertex], weight, "ADD")
        for name in ("Basis", *SHAPES) if shapes else ():
            key = mesh.shape_key_add(name=name, from_mix=False)
            key.data.foreach_set(
                "co", (vertices + human.shapes.get(name, 0 * human.vertices)[:count] @ SMPLX_TO_BLENDER.T).ravel()
            )
            key.value = 0
        mesh.parent, mesh.modifiers.new("Armature", "ARMATURE").object = rig, rig
        return mesh


def transform(rig: bpy.types.Object, matrix: Matrix) -> None:
    rig.data.transform(matrix)
    rig.children[0].data.transform(matrix, shape_keys=True)


def mixamo(folder: Path) -> None:
    """A woman in an A pose, in centimetres and Y up under an object that undoes both."""
    figure = Figure(WOMAN, "mixamo")
    figure.skin(rig := figure.armature())
    transform(rig, matrix := Matrix.Scale(100, 4) @ Matrix.Rotation(-pi / 2, 4, "X"))
    rig.matrix_world = matrix.inverted()
    for mode in ("EDIT", "OBJECT"):  # so that the pose follows the transformed bones
        bpy.ops.object.mode_set(mode=mode)
    bpy.ops.export_scene.fbx(filepath=str(folder / "mixamo.fbx"), use_mesh_modifiers=False, bake_anim=False)


def unreal(folder: Path) -> None:
    """A heavy man with twist bones, bones in the palms, Euler rotations and an object that is moved and turned."""

    def add_bones(bones: Any) -> None:
        for side in "lr":
            for limb, share in (("upperarm", 0.0), ("lowerarm", 0.6)):
                twist, parent = bones.new(f"{limb}_twist_01_{side}"), bones[f"{limb}_{side}"]
                twist.head, twist.tail, twist.parent = parent.head.lerp(parent.tail, share), parent.tail, parent
            for finger in ("index", "middle", "ring", "pinky"):
                metacarpal, knuckle = bones.new(f"{finger}_metacarpal_{side}"), bones[f"{finger}_01_{side}"]
                metacarpal.head, metacarpal.tail = knuckle.parent.head.lerp(knuckle.head, 0.3), knuckle.head
                metacarpal.parent, knuckle.parent = knuckle.parent, metacarpal

    figure = Figure(HEAVY, "game_engine")
    figure.skin(rig := figure.armature(add_bones))
    for number, bone in enumerate(rig.pose.bones):
        bone.rotation_mode = ("XYZ", "ZXY", "AXIS_ANGLE", "QUATERNION")[number % 4]
    rig.location, rig.rotation_euler.z = (1, 2, 0), 0.7
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "unreal.blend"))


def vroid(folder: Path) -> None:
    """A large head, in a T pose, facing backwards as VRM 0 does, with VRoid's names and no face shapes."""
    figure = Figure(BIG_HEADED, "mixamo")
    mesh = figure.skin(rig := figure.armature(), shapes=False)
    for side, way in (("Left", 1), ("Right", -1)):
        for bone in (rig.pose.bones[f"mixamorig:{side}{limb}"] for limb in ("Arm", "ForeArm", "Hand")):
            turn = bone.vector.rotation_difference(Vector((way, 0, 0))).to_matrix().to_4x4()
            bone.matrix = Matrix.Translation(bone.head) @ turn @ Matrix.Translation(-bone.head) @ bone.matrix
            bpy.context.view_layer.update()
    mesh.data.vertices.foreach_set(
        "co",
        np.ravel([vertex.co for vertex in mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices]),
    )
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.armature_apply()
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.data.bones:
        side, part = re.fullmatch(r"mixamorig:(Left|Right)?(?:Hand(?=.))?(.+)", bone.name).groups()  # type: ignore[union-attr]
        bone.name = f"J_Bip_{(side or 'C')[0]}_{_VROID.get(part, part).replace('Pinky', 'Little')}"
    transform(rig, Matrix.Rotation(pi, 4, "Z"))
    bpy.ops.export_scene.gltf(filepath=str(folder / "vroid.glb"))
    (folder / "vroid.glb").replace(folder / "vroid.vrm")


def makehuman(folder: Path) -> None:
    """A child whose 163 bones number their fingers, and split each limb in two."""
    figure = Figure(CHILD, "default")
    figure.skin(figure.armature())
    bpy.ops.export_scene.gltf(filepath=str(folder / "makehuman.glb"))


def rigify(folder: Path) -> None:
    """Blender's human metarig, without its face, fitted to a heavy man and generated; and its skeleton alone."""
    figure = Figure(HEAVY, "human_toes")
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = bpy.context.object.data.edit_bones
    for bone in [bones["face"], *bones["face"].children_recursive]:
        bones.remove(bone)
    for bone in bones:
        if fitted := figure.bones.get(bone.name):
            bone.head, bone.tail, bone.roll = figure.place(fitted["head"]), figure.place(fitted["tail"]), fitted["roll"]
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.pose.rigify_generate()
    mesh = figure.skin(rig := bpy.context.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "rigify.blend"))
    for candidate in bpy.context.view_layer.objects:
        candidate.select_set(candidate in (rig, mesh))
    bpy.ops.export_scene.gltf(filepath=str(folder / "rigify-skeleton.glb"), use_selection=True, export_def_bones=True)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for build in (mixamo, unreal, vroid, makehuman, rigify):
        build(Path(sys.argv[1]).absolute())
    os._exit(0)  # with Rigify enabled, Blender's module hangs as Python ends
