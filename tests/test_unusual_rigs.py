"""Characters with four fingers, short fingers or thumbs on their forearms, and VRM 1.0 files."""

import bpy
import numpy as np
import pytest
from test_character_files import build_character, write_glb
from test_rigs import keyed, opened, registered  # noqa: F401  (a fixture)

from glos_blender.rigs.face import face_keys, shapes_by_channel
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.rigs.mapping import apply_mapping, checked_mapping, mapping_of
from glos_blender.rigs.notes import rig_notes
from glos_core import GlosError
from glos_core.motion.motion import Motion
from glos_core.motion.rotations import unit
from glos_core.motion.skeleton import FINGERS, JOINT, JOINTS, SIDES
from glos_core.motion.spec import Sign
from glos_core.retargeting.body import HANDS, POINT, Body, rotvecs_to_world, signer_body
from glos_core.retargeting.retarget import retarget
from glos_core.retargeting.skin import signer_with_skin
from tools.measuring import Measured

FIST, HOOK = (1.4, 1.5, 0.8), (0.1, 1.4, 1.1)  # each joint's bend, in radians
HANDSHAPES = {
    "B": {},
    "W": {"pinky": FIST},
    "V": {"ring": FIST, "pinky": FIST},
    "Y": {"index": FIST, "middle": FIST, "ring": FIST},
    "7": {"ring": FIST},
    "4": {},
    "X": {"index": HOOK, "middle": FIST, "ring": FIST, "pinky": FIST},
}
HOLD = 6  # frames


@pytest.fixture(scope="module")
def motion():
    """The right hand, raised and with its wrist bent and turned, holds each of HANDSHAPES."""
    rotations, signs = np.zeros((HOLD * len(HANDSHAPES), len(JOINTS), 3), np.float32), []
    rotations[:, JOINT["left_shoulder"], 2], rotations[:, JOINT["right_elbow"], 2] = -1.3, -1
    rotations[:, JOINT["right_wrist"]] = 0.7, 0.3, -0.6
    for number, (gloss, bends) in enumerate(HANDSHAPES.items()):
        signs.append(Sign(gloss, start=HOLD * number, end=HOLD * (number + 1)))
        for finger, angles in bends.items():
            first = JOINT[f"right_{finger}1"]
            rotations[signs[-1].start : signs[-1].end, first : first + 3, 2] = angles
    return Motion(24, rotations, signs=tuple(signs))


def frame_of(gloss):
    return HOLD * list(HANDSHAPES).index(gloss) + HOLD // 2


def edited(change):
    rig = build_character()
    bpy.ops.object.mode_set(mode="EDIT")
    for side in SIDES:
        change(rig.data.edit_bones, side)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def without(*fingers):
    def change(bones, side):
        for name in (f"{side}_{finger}{knuckle}" for finger in fingers for knuckle in (3, 2, 1)):
            bones.remove(bones[name])

    return edited(change)


def signers_points(motion, gloss):
    return signer_body().posed(rotvecs_to_world(motion.rotations))[:, frame_of(gloss)]


@pytest.mark.parametrize(("lacking", "outermost"), [("middle", "pinky"), ("ring", "pinky"), ("pinky", "ring")])
def test_the_outermost_of_three_fingers_signs_as_the_little_finger(motion, lacking, outermost):
    rig = without(lacking)
    humanoid = keyed(rig, motion)
    bpy.context.scene.frame_set(frame_of("Y"))
    bends = {name: rig.pose.bones[f"right_{name}2"].rotation_quaternion.angle for name in FINGERS if name != lacking}
    assert {name for name, bend in bends.items() if bend < 0.5} == {"thumb", outermost}
    (note,) = rig_notes(humanoid, motion)
    assert note.endswith("may be misread: W, 7, 4.")


def test_four_unnamed_fingers_are_found_by_shape():
    rig = without("ring")
    named = {joint: rig.data.bones[name] for joint, name in mapping_of(rig).items() if joint.startswith("left")}
    for number, bone in enumerate(rig.data.bones):
        if bone.name[-1].isdigit():
            bone.name = f"bone{number}"
    assert {joint: bone.name for joint, bone in named.items()}.items() <= checked_mapping(rig).items()


def test_two_fingers_are_too_few():
    with pytest.raises(GlosError, match="a thumb and three fingers"):
        Humanoid(without("ring", "pinky"))


def test_a_mapping_that_leaves_out_a_finger_which_the_rig_has_adds_to_it():
    found = mapping_of(rig := build_character())
    apply_mapping(rig, {joint: bone for joint, bone in found.items() if "ring" not in joint})
    assert mapping_of(rig) == found


def test_a_finger_of_two_bones_points_at_the_signers_fingertip(motion):
    def change(bones, side):
        for finger in FINGERS:
            bones[f"{side}_{finger}2"].tail = bones[f"{side}_{finger}3"].tail
            bones.remove(bones[f"{side}_{finger}3"])

    humanoid = keyed(rig := edited(change), motion)
    bpy.context.scene.frame_set(frame_of("X"))
    wanted = signers_points(motion, "X")
    last_bone = np.array(rig.pose.bones["right_index2"].vector) @ humanoid.axes
    assert unit(last_bone) @ unit(wanted[POINT["right_index_tip"]] - wanted[POINT["right_index2"]]) > 0.99
    (note,) = rig_notes(humanoid, motion)
    assert note.endswith("lose their hooks: X.")


@pytest.mark.parametrize("parent", ["elbow", "forearm_twist"])
def test_a_thumb_that_hangs_from_the_forearm_stays_on_the_hand(motion, parent):
    def change(bones, side):
        twist, forearm = bones.new(f"{side}_forearm_twist"), bones[f"{side}_elbow"]
        twist.head, twist.tail, twist.parent = forearm.head.lerp(forearm.tail, 0.6), forearm.tail, forearm
        bones[f"{side}_thumb1"].parent = bones[f"{side}_{parent}"]

    rig = edited(change)
    follower = rig.pose.bones["right_thumb1"].constraints.new("CHILD_OF")
    follower.target, follower.subtarget = rig, "right_wrist"
    measured = Measured(keyed(rig, motion))
    assert measured.humanoid.mapping["right_wrist"] == "right_wrist"
    bpy.context.scene.frame_set(frame_of("B"))
    hand, wanted = measured.hands()[21:], signers_points(motion, "B")[HANDS[1]]
    assert np.abs((hand - hand[0]) - (wanted - wanted[0]))[:4].max() < 0.002


def test_larger_hands_keep_their_distance_in_proportion():
    rotations = np.zeros((1, len(JOINTS), 3), np.float32)
    rotations[0, [JOINT["left_shoulder"], JOINT["right_shoulder"]], 1] = -1.3, 1.3
    rotations[0, [JOINT["left_elbow"], JOINT["right_elbow"]], 1] = -0.2, 0.2
    source, points = signer_with_skin(), signer_body().points.copy()
    for hand in HANDS:
        points[hand] += 0.2 * (points[hand] - points[hand[0]])
    narrow = Body(points, skin={joint: places * [0.7, 1, 1] for joint, places in source.skin.items()})
    world_rotations = rotvecs_to_world(rotations)

    def distance(body, world_rotations):
        left, right = body.posed(world_rotations)[HANDS, 0].mean(1)
        return np.linalg.norm(left - right) / body.hand_size

    wanted = distance(source, world_rotations)
    assert distance(narrow, retarget(world_rotations, source, narrow, 30)) == pytest.approx(wanted, rel=0.05)


def test_fingers_of_other_proportions_end_nearer_to_the_signers_fingertips(motion):
    source, points = signer_with_skin(), signer_body().points.copy()
    for hand in HANDS:  # a long palm, and short first bones
        for knuckle in (5, 9, 13, 17):
            points[hand[knuckle]] += 0.3 * (points[hand[knuckle + 1]] - points[hand[knuckle]])
    target, world_rotations = Body(points, skin=source.skin), rotvecs_to_world(motion.rotations)

    def fingertip(body, world_rotations):
        positions = body.posed(world_rotations)[:, frame_of("V")]
        return positions[POINT["right_ring_tip"]] - positions[POINT["right_wrist"]]

    wanted = fingertip(source, world_rotations)
    copied, fitted = (
        fingertip(target, world_rotations),
        fingertip(target, retarget(world_rotations, source, target, 24)),
    )
    assert np.linalg.norm(fitted - wanted) < 0.8 * np.linalg.norm(copied - wanted)


def test_a_short_thumb_still_meets_the_index_finger_in_f(generator):
    signing, source, points = generator.generate("fs-F", glosses=True), signer_with_skin(), signer_body().points.copy()
    thumb, index = POINT["right_thumb_tip"], POINT["right_index_tip"]
    points[HANDS[1][1:5]] += np.array([0, 0, 0.02])
    points[thumb] += 0.3 * (points[POINT["right_thumb3"]] - points[thumb])
    target, world_rotations = Body(points, skin=source.skin), rotvecs_to_world(signing.rotations)

    def gaps(body, world_rotations):
        positions = body.posed(world_rotations)
        return np.linalg.norm(positions[thumb] - positions[index], axis=1)

    wanted = gaps(source, world_rotations)
    frame = wanted.argmin()
    assert gaps(target, world_rotations)[frame] > wanted[frame] + 0.008
    assert gaps(target, retarget(world_rotations, source, target, 30))[frame] < wanted[frame] + 0.004


def test_vrm_1_lists_the_bones_and_the_face(tmp_path):
    def change(document):
        content = document.content
        number = {node["name"]: number for number, node in enumerate(content["nodes"])}
        parts = ("Metacarpal", "Proximal", "Distal")
        bones = {f"leftThumb{part}": {"node": number[f"left_thumb{k}"]} for k, part in enumerate(parts, 1)}
        for bone in bones.values():
            del content["nodes"][bone["node"]]["name"]
        binds = [{"morphTargetBinds": [{"node": number["Body"], "index": index, "weight": 1}]} for index in (0, 1)]
        expressions = {"preset": {"aa": binds[1]}, "custom": {"BrowInnerUp": binds[0]}}
        expressions["preset"] |= {"ou": {}, "blinkLeft": {"morphTargetBinds": [{"node": 999, "index": -1}]}}
        content["extensions"] = {"VRMC_vrm": {"humanoid": {"humanBones": bones}, "expressions": expressions}}
        content["extensionsUsed"] = content["extensionsRequired"] = ["VRMC_vrm"]

    thumb = [build_character().data.bones[f"left_thumb{k}"].head_local.copy() for k in (1, 2, 3)]
    bpy.data.objects["Body"].data.shape_keys.key_blocks[1].name = "眉"
    bpy.data.objects["Body"].shape_key_add(name="あ").data[0].co.x += 0.01
    rig = opened(write_glb(tmp_path / "source.vrm", change))
    found = [rig.data.bones[mapping_of(rig)[f"left_thumb{k}"]].head_local for k in (1, 2, 3)]
    assert np.allclose(found, thumb, atol=1e-4)
    shapes = shapes_by_channel(*face_keys(rig))
    assert (shapes["browinnerup"].name, shapes["jawopen"].name) == ("眉", "あ")
    assert "eyeblinkleft" not in shapes
