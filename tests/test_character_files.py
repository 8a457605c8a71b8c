"""A character leaves GLOS as it came: in its place, with its file's units, axes, names and textures.

Each test builds a small character with one of the habits of real files. assimp, or the glTF reader here, reads it back.
"""

import io
import json
import re
import shutil
import struct
import subprocess
from math import pi

import av
import bpy
import numpy as np
import pytest
from mathutils import Matrix
from PIL import Image
from scipy.spatial.transform import Rotation
from test_rigs import opened, registered  # noqa: F401  (a fixture)

from glos_blender.export.export import WRITERS, export
from glos_blender.export.fbx import PRESETS
from glos_blender.keyframes import key_motion
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.rigs.mapping import mapping_of, save_mapping
from glos_blender.rigs.opening import OPENERS
from glos_blender.signer import _add_bones
from glos_core import GlosError
from glos_core.export.delivery import ENGINES, FORMATS, RIG_FORMATS, Delivery
from glos_core.export.fbx_document import FbxDocument, name_of, rename, set_vector
from glos_core.export.gltf_document import GltfDocument
from glos_core.export.save import PAGE
from glos_core.export.video.options import VIDEO_FORMATS

needs_assimp = pytest.mark.skipif(not shutil.which("assimp"), reason="assimp is not installed")
SKIN = (200, 120, 40)


@pytest.fixture(scope="module")
def motion(generator):
    return generator.generate("FATHER ?", glosses=True, fps=24)


def build_character(name="Hero", loose_bones=()):
    """Return a rig in a new scene. Its mesh, 'Body', has a small triangle at each bone, and one shape key."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, bones = name, rig.data.edit_bones
    bones.remove(bones[0])
    _add_bones(rig.data)
    bones.remove(bones["jaw"])  # so that it is no SMPL-X rig
    for loose in loose_bones:
        bones.new(loose).tail.y = 0.1
    bpy.ops.object.mode_set(mode="OBJECT")
    body = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
    bpy.context.collection.objects.link(body)
    corners = np.array([bone.head_local for bone in rig.data.bones])[:, None] + 0.01 * np.eye(3)
    triangles = np.arange(corners.size // 3).reshape(-1, 3).tolist()
    body.data.from_pydata(corners.reshape(-1, 3).tolist(), [], triangles)
    body.data.uv_layers.new()
    for bone, triangle in zip(rig.data.bones, triangles, strict=True):
        body.vertex_groups.new(name=bone.name).add(triangle, 1, "REPLACE")
    body.shape_key_add(name="Basis")
    brow = body.shape_key_add(name="browInnerUp")
    brow.data[0].co.z, brow.value = brow.data[0].co.z + 0.01, 0
    body.parent, body.modifiers.new("Armature", "ARMATURE").object = rig, rig
    return rig


def add_group(name, child, location):
    group = bpy.data.objects.new(name, None)
    bpy.context.collection.objects.link(group)
    group.location, group.rotation_euler.z, child.parent = location, 0.5, group
    return group


def write_fbx(path, **options):
    bpy.ops.export_scene.fbx(filepath=str(path), use_mesh_modifiers=False, add_leaf_bones=False, **options)
    return path


def write_glb(path, change=lambda document: None):
    bpy.ops.export_scene.gltf(filepath=str(path.with_suffix(".glb")))
    document = GltfDocument.read(path.with_suffix(".glb"))
    change(document)
    document.write_glb(path)
    return path


def signed(rig, motion, path, **options):
    """Export the rig as it signs, and return the file's path."""
    bpy.context.scene.frame_start = 0
    key_motion(bpy.context.scene, Humanoid(rig), motion, "Test")
    export(bpy.context, rig, path, Delivery(**options))
    return path


def through_assimp(path):
    subprocess.run(["assimp", "export", path, f"{path}.json", "-fassjson"], check=True, capture_output=True)
    return json.loads(path.with_name(f"{path.name}.json").read_text())


def node_matrices(path):
    """Return each node's local matrix by its path, as assimp reads them."""

    def below(parent, prefix):
        for node in parent.get("children", ()):
            yield f"{prefix}/{node['name']}", np.reshape(node["transformation"], (4, 4))
            yield from below(node, f"{prefix}/{node['name']}")

    return dict(below(through_assimp(path)["rootnode"], ""))


def fbx_settings(path):
    """Return the bytes of the unit and the axes."""
    data = path.read_bytes()
    axes = [
        re.search(rb"%sS.{4}intS.{4}IntegerS.{4}I(.{4})" % name, data, re.S)[1] for name in (b"UpAxis", b"FrontAxis")
    ]
    unit = re.search(rb"UnitScaleFactorS.{4}doubleS.{4}NumberS.{4}D(.{8})", data, re.S)[1]
    return round(struct.unpack("<d", unit)[0], 4), axes


class Glb:
    """A reader that follows the glTF specification, and shares no code with the writer."""

    def __init__(self, path):
        data = path.read_bytes()
        length = int.from_bytes(data[12:16], "little")
        self.content, self.binary = json.loads(data[20 : 20 + length]), data[28 + length :]

    def read(self, number):
        accessor = self.content["accessors"][number]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        start = self.content["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        dtype = {5121: "u1", 5123: "u2", 5126: "f4"}[accessor["componentType"]]
        return np.frombuffer(self.binary, dtype, accessor["count"] * width, start).reshape(-1, width)

    def tracks(self):
        (animation,) = self.content["animations"]
        outputs = (self.read(animation["samplers"][channel["sampler"]]["output"]) for channel in animation["channels"])
        targets = ((channel["target"]["node"], channel["target"]["path"]) for channel in animation["channels"])
        return dict(zip(targets, outputs, strict=True))

    def nodes(self, frame=None):
        """Return each node's path and world matrix, by number, at rest or at a frame."""
        played, found = {} if frame is None else self.tracks(), {}

        def visit(number, prefix, parent_matrix):
            node = self.content["nodes"][number] | {
                channel: values[frame] for (target, channel), values in played.items() if target == number
            }
            local = np.eye(4)
            rotation = Rotation.from_quat(np.array(node.get("rotation", [0, 0, 0, 1])))
            local[:3, :3], local[:3, 3] = rotation.as_matrix() * node.get("scale", 1), node.get("translation", 0)
            found[number] = f"{prefix}/{node['name']}", parent_matrix @ local
            for child in node.get("children", ()):
                visit(child, *found[number])

        for top in self.content["scenes"][0]["nodes"]:
            visit(top, "", np.eye(4))
        return found

    def bounds(self, frame=None):
        """Return the lowest and the highest corner of the skinned mesh, (2, 3)."""
        (skin,), (mesh,), nodes = self.content["skins"], self.content["meshes"], self.nodes(frame)
        inverse_binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        matrices = np.array([nodes[joint][1] for joint in skin["joints"]]) @ inverse_binds
        attributes = mesh["primitives"][0]["attributes"]
        positions, joints, weights = (self.read(attributes[name]) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0"))
        skinned = np.einsum("vk,vkij,vj->vi", weights, matrices[joints], np.c_[positions, np.ones(len(positions))])
        return np.array([skinned.min(0), skinned.max(0)])[:, :3]


def quantise(document):
    """Move and shrink the vertices, and undo that in the inverse bind matrices, as mesh optimisers do."""
    content = document.content

    def floats(number, width):
        accessor = content["accessors"][number]
        start = content["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        return np.frombuffer(document.binary, "f4", accessor["count"] * width, start).reshape(-1, width)

    content["skins"][0]["skeleton"] = content["skins"][0]["joints"][0]
    decode = np.array(Matrix.Translation((0.1, 1.6, 0)) @ Matrix.Scale(0.2, 4))
    positions = floats(content["meshes"][0]["primitives"][0]["attributes"]["POSITION"], 3)
    positions[:] = (positions - decode[:3, 3]) / 0.2
    transposed_binds = floats(content["skins"][0]["inverseBindMatrices"], 16).reshape(-1, 4, 4)
    transposed_binds[:] = decode.T @ transposed_binds


def test_every_format_and_engine_that_is_offered_has_its_code():
    assert ({*WRITERS, *VIDEO_FORMATS, PAGE}, tuple(OPENERS), tuple(PRESETS)) == (set(FORMATS), RIG_FORMATS, ENGINES)


@pytest.mark.parametrize("route", ["command line", "panel"])
def test_a_glb_with_quantised_vertices_stands_where_it_stood(tmp_path, motion, route):
    build_character()
    source = write_glb(tmp_path / "source.glb", quantise)
    if route == "panel":
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(source))
    rig = bpy.data.objects["Hero"] if route == "panel" else opened(source)
    assert rig.data.bones["pelvis"].head_local.z < -2  # Blender takes the bind matrices for the rest pose
    exported, wanted = Glb(signed(rig, motion, tmp_path / "a.glb")), Glb(source).bounds()
    np.testing.assert_allclose(exported.bounds(), wanted, atol=1e-3)
    np.testing.assert_allclose(exported.bounds(frame=0)[:, 1], wanted[:, 1], atol=0.02)


def test_the_preview_frames_a_character_whose_pose_has_moved_it(tmp_path, generator):
    rig, pictures = build_character(), []
    motion = generator.generate("FATHER", glosses=True, fps=8).cut(0, 2)
    for moved in (Matrix(), Matrix.Translation((0, 0, 6)) @ Matrix.Scale(0.5, 4)):
        rig.pose.bones["pelvis"].matrix = moved @ rig.data.bones["pelvis"].matrix_local
        with av.open(signed(rig, motion, tmp_path / "a.mp4", background="black")) as video:
            picture = next(video.decode(video=0)).to_ndarray(format="gray").astype(float)
        pictures.append(np.abs(picture - picture[0, 0]) > 15)
    assert (pictures[0] & pictures[1]).sum() > 0.9 * pictures[0].sum() > 200


def test_a_seated_character_plays_seated_and_rests_standing(tmp_path, motion):
    rig = build_character()
    for bone, angle in (("hip", -pi / 2), ("knee", pi / 2)):
        for side in ("left", "right"):
            posed = rig.pose.bones[f"{side}_{bone}"]
            bend = Matrix.Translation(posed.head) @ Matrix.Rotation(angle, 4, "X") @ Matrix.Translation(-posed.head)
            posed.matrix = bend @ posed.matrix
            bpy.context.view_layer.update()
    rig.pose.bones["pelvis"].matrix = Matrix.Translation((0, 0, -0.42)) @ rig.pose.bones["pelvis"].matrix
    exported = Glb(signed(rig, motion, tmp_path / "a.glb"))
    assert exported.bounds()[1, 1] - exported.bounds(frame=0)[1, 1] == pytest.approx(0.42, abs=0.02)
    assert abs(exported.bounds()[0, 1]) < 0.05


def test_a_file_that_was_saved_in_the_middle_of_a_fall_signs_upright(tmp_path):
    rig = build_character()
    for name in ("pelvis", "left_elbow"):
        rig.pose.bones[name].rotation_quaternion = (0.7, 0.7, 0, 0)
        rig.pose.bones[name].keyframe_insert("rotation_quaternion", frame=1)
    bpy.context.scene.frame_end = 2
    rig = opened(write_fbx(tmp_path / "fallen.fbx"))
    assert (rig.matrix_world @ rig.pose.bones["head"].head).z == pytest.approx(1.6, abs=0.1)


@pytest.mark.parametrize("habit", ["groups", "no armature node", "scaled root joint"])
def test_a_glb_keeps_its_nodes(tmp_path, motion, habit):
    def change(document):
        number = {node["name"]: number for number, node in enumerate(document.content["nodes"])}
        document.set_parent(number["Body"], None)
        if habit == "no armature node":
            document.dissolve(number["Hero"])
        if habit == "scaled root joint":
            document.content["nodes"][number["pelvis"]]["scale"] = [0.5] * 3

    rig = build_character()
    if habit == "groups":
        rig.scale = (0.01,) * 3
        add_group("World", add_group("Stage", rig, (1, 0, 0)), (0, 2, 0))
    source = Glb(write_glb(tmp_path / "source.glb", change))
    exported = Glb(signed(opened(tmp_path / "source.glb"), motion, tmp_path / "a.glb"))
    wanted, got = dict(source.nodes().values()), dict(exported.nodes().values())
    assert got.keys() == wanted.keys()
    for path, matrix in wanted.items():
        np.testing.assert_allclose(got[path], matrix, atol=1e-4, err_msg=path)
    np.testing.assert_allclose(exported.bounds(), source.bounds(), atol=1e-4)


@needs_assimp
@pytest.mark.parametrize("habit", ["centimetres", "inches and Z up", "groups", "no armature node"])
def test_an_animation_for_an_fbx_has_its_units_axes_and_names(tmp_path, motion, habit):
    rig, options = build_character(), {"bake_anim": False, "apply_scale_options": "FBX_SCALE_ALL"}
    if habit == "centimetres":
        options["apply_scale_options"] = "FBX_SCALE_NONE"
    elif habit == "inches and Z up":
        bpy.context.scene.unit_settings.scale_length = 0.0254
        options |= {"axis_up": "Z", "axis_forward": "-Y"}
    elif habit == "groups":
        add_group("World", rig, (1, 0, 0))
        add_group("Geometry", rig.children[0], (0, 0, 0)).parent = rig.parent
    else:
        options |= {"axis_up": "Z", "axis_forward": "Y"}
    document = FbxDocument(source := write_fbx(tmp_path / "source.fbx", **options))
    rename(document.find("Deformer", "BlendShapeChannel")[0], "blendShape1.browInnerUp")
    models = {name_of(model): model for model in document.find("Model")}
    if habit == "no armature node":
        document.dissolve(models["Hero"])
    if habit == "groups":  # Blender's exporter gives a skinned mesh its world transform, even under a parent
        for name in ("Lcl Translation", "Lcl Rotation"):
            set_vector(models["Body"], name, (0, 0, 0))
    document.write(source)

    exported = signed(opened(source), motion, tmp_path / "a.fbx", animation_only=True)
    assert fbx_settings(exported) == fbx_settings(source)
    wanted, got = node_matrices(source), node_matrices(exported)
    assert got.keys() == wanted.keys()
    assert ("/pelvis" in got) == (habit == "no armature node")
    for path, matrix in wanted.items():
        compared = np.s_[:, 3] if "/spine1" in path else np.s_[:]  # the upper body is in the first frame's pose
        np.testing.assert_allclose(got[path][compared], matrix[compared], atol=1e-3, err_msg=path)
    assert b"blendShape1.browInnerUp\x00\x01SubDeformer" in exported.read_bytes()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(exported), anim_offset=0)
    bpy.context.scene.frame_set(frame := motion.signs[0].end - 1)
    brow = bpy.data.objects["Body"].data.shape_keys.key_blocks["browInnerUp"]
    assert 0.3 < brow.value == pytest.approx(motion.face["browInnerUp"][frame], abs=0.01)


@needs_assimp
def test_a_rig_that_blender_imported_from_centimetres_goes_back_in_centimetres(tmp_path, motion):
    rig = build_character()
    rig.scale = (0.01,) * 3
    exported = signed(rig, motion, tmp_path / "a.fbx")
    assert fbx_settings(exported)[0] == 1
    np.testing.assert_allclose(np.linalg.norm(node_matrices(exported)["/Hero"][:3, :3], axis=0), 1, atol=1e-4)


@needs_assimp
@pytest.mark.parametrize(
    ("name", "loose_bones", "from_fbx", "top_node"),
    [
        ("root", ["ik_foot_root", "ik_hand_root"], True, "root"),
        ("root", [], False, "root"),
        ("Bip01", [], True, "Bip01"),
        ("Hero", [], False, "Armature"),  # which Unreal drops, so the pelvis is the root
        ("Armature", ["ik_foot_root"], False, "root"),
    ],
)
def test_unreal_finds_one_root_named_as_it_was(tmp_path, motion, name, loose_bones, from_fbx, top_node):
    rig = build_character(name, loose_bones)
    if from_fbx:
        rig = opened(write_fbx(tmp_path / "source.fbx", bake_anim=False))
    paths = node_matrices(signed(rig, motion, tmp_path / "a.fbx", engine="unreal"))
    assert {path for path in paths if path.count("/") == 2} == {
        f"/{top_node}/{top}" for top in ("pelvis", *loose_bones)
    }


@needs_assimp
def test_bones_alone_have_the_models_paths_for_unity(tmp_path, motion):
    rig = build_character()
    model = signed(rig, motion, tmp_path / "model.fbx", engine="unity")
    bones = signed(rig, motion, tmp_path / "bones.fbx", engine="unity", animation_only=True, face_curves=False)
    assert node_matrices(bones).keys() == node_matrices(model).keys() >= {"/Hero/pelvis", "/Body"}


def add_texture(tmp_path, image_format):
    Image.new("RGB", (8, 8), SKIN).save(path := tmp_path / f"skin.{image_format}", lossless=True)
    material = bpy.data.materials.new("Skin")
    image = material.node_tree.nodes.new("ShaderNodeTexImage")
    image.image = bpy.data.images.load(str(path))
    material.node_tree.links.new(image.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs["Base Color"])
    bpy.data.objects["Body"].data.materials.append(material)
    return image


def colour_texture(path):
    """Return the name and the picture of the embedded image that an FBX's material takes its colour from."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(path))
    (link,) = bpy.data.materials["Skin"].node_tree.nodes["Principled BSDF"].inputs["Base Color"].links
    return bpy.path.basename(link.from_node.image.filepath), Image.open(
        io.BytesIO(link.from_node.image.packed_file.data)
    )


@pytest.mark.parametrize(
    ("habit", "image_format"), [("plain", "png"), ("unlit", "png"), ("tinted", "png"), ("plain", "webp")]
)
def test_a_glbs_texture_reaches_an_fbx_as_a_file_that_engines_load(tmp_path, motion, habit, image_format):
    def change(document):
        (material,) = document.content["materials"]
        if habit == "unlit":
            material["extensions"] = {"KHR_materials_unlit": {}}
        if habit == "tinted":
            material["pbrMetallicRoughness"]["baseColorFactor"] = [0.5, 1, 1, 1]

    build_character()
    add_texture(tmp_path, image_format)
    rig = opened(write_glb(tmp_path / "source.vrm", change))
    before = bpy.data.materials.keys(), bpy.data.images.keys(), len(bpy.data.materials["Skin"].node_tree.nodes)
    exported = signed(rig, motion, tmp_path / "a.fbx")
    assert (
        bpy.data.materials.keys(),
        bpy.data.images.keys(),
        len(bpy.data.materials["Skin"].node_tree.nodes),
    ) == before
    name, picture = colour_texture(exported)
    assert (name, picture.format) == ("skin.png", "PNG")
    np.testing.assert_allclose(picture.getpixel((4, 4))[:3], SKIN, atol=3)
    if habit == "tinted":
        assert bpy.data.materials["Skin"].diffuse_color[:3] == pytest.approx((0.5, 1, 1))


def test_a_painted_texture_is_embedded_and_a_missing_one_is_named(tmp_path, motion):
    rig = build_character()
    image = add_texture(tmp_path, "png").image
    (tmp_path / "skin.png").rename(tmp_path / "moved.png")
    for name in ("a.fbx", "a.glb"):
        assert export(bpy.context, rig, tmp_path / name, Delivery()) == [
            "These textures were not found, so the file lacks them: skin.png."
        ]
    image.filepath = str(tmp_path / "moved.png")
    image.pixels[:] = [0, 0, 1, 1] * 64
    assert colour_texture(signed(rig, motion, tmp_path / "a.fbx"))[1].getpixel((4, 4))[:3] == (0, 0, 255)


@pytest.mark.parametrize("suffix", [".vrm", ".gltf"])
def test_morphs_that_are_named_on_the_primitives_move(tmp_path, motion, suffix):
    def change(document):
        (mesh,) = document.content["meshes"]
        mesh["primitives"][0]["extras"] = mesh.pop("extras")

    build_character()
    source = write_glb(tmp_path / "source.vrm", change)
    if suffix == ".gltf":
        document, source = GltfDocument.read(source), source.with_suffix(suffix)
        document.content["buffers"][0]["uri"] = "the%20buffer.bin"
        (tmp_path / "the buffer.bin").write_bytes(document.binary)
        source.write_text(json.dumps(document.content))
    tracks = Glb(signed(opened(source), motion, tmp_path / "a.glb")).tracks()
    (weights,) = (values for (_, channel), values in tracks.items() if channel == "weights")
    np.testing.assert_allclose(weights[:, 0], motion.face["browInnerUp"], atol=1e-4)
    assert weights.max() > 0.5


def test_a_compression_that_blender_cannot_read_is_named_with_its_cure(tmp_path):
    def change(document):
        document.content["extensionsUsed"] = document.content["extensionsRequired"] = ["KHR_texture_basisu"]

    build_character()
    with pytest.raises(GlosError, match=r"compressed with Basis Universal.*gltf-transform/cli ktxdecompress"):
        opened(write_glb(tmp_path / "source.glb", change))


def test_a_partial_mapping_adds_to_a_vrms_list_and_a_saved_one_replaces_it(tmp_path):
    def change(document):
        number = {node["name"]: number for number, node in enumerate(document.content["nodes"])}
        listed = [{"bone": "upperChest", "node": number["spine2"]}, {"bone": "chest", "node": number["spine1"]}]
        document.content["extensions"] = {"VRM": {"humanoid": {"humanBones": listed}}}

    recognised = mapping_of(build_character())
    source, path = write_glb(tmp_path / "source.vrm", change), tmp_path / "mapping.json"
    path.write_text(json.dumps({"format": "glos-mapping", "version": 1, "bones": {"left_hip": "left_hip", "neck": ""}}))
    wanted = recognised | {"spine3": "spine2", "spine2": "spine1", "left_hip": "left_hip"}
    del wanted["spine1"], wanted["neck"]
    rig = opened(source, mapping=path)
    assert mapping_of(rig) == wanted
    save_mapping(rig, path)
    assert mapping_of(opened(source, mapping=path)) == wanted


@pytest.mark.parametrize(
    ("addon", "name", "start"), [("io_scene_gltf2", "a.glb", b"glTF"), ("io_scene_fbx", "a.fbx", b"Kaydara")]
)
def test_an_unticked_exporter_works_and_stays_unticked(tmp_path, motion, addon, name, start):
    import addon_utils  # which exists only once bpy is imported

    rig = build_character()
    addon_utils.disable(addon, default_set=True)
    try:
        assert signed(rig, motion, tmp_path / name).read_bytes().startswith(start)
        assert addon_utils.check(addon) == (False, False)
    finally:
        addon_utils.enable(addon, default_set=True)
