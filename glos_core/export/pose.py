"""A `.pose` file, version 0.2: what MediaPipe Holistic would see of a body from the front."""

import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..motion.rotations import turned
from ..motion.skeleton import JOINT, SIDES, signer_skeleton
from ..retargeting.body import HANDS, POINT, Body, signer_body

PIXELS = 512
METRES_SHOWN = 1.25  # on the signer, from above its head to below its hanging hands
HAND_NAMES = (
    "WRIST",
    *(f"THUMB_{joint}" for joint in ("CMC", "MCP", "IP", "TIP")),
    *(
        f"{finger}_{joint}"
        for finger in ("INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY")
        for joint in ("MCP", "PIP", "DIP", "TIP")
    ),
)
HAND_PARENTS = [0 if point % 4 == 1 else point - 1 for point in range(1, 21)]  # of each point but the wrist
_LIMB_POINTS = {"SHOULDER": "shoulder", "ELBOW": "elbow", "WRIST": "wrist", "PINKY": "pinky1", "INDEX": "index1"}
_LIMB_POINTS |= {
    "THUMB": "thumb2",
    "HIP": "hip",
    "KNEE": "knee",
    "ANKLE": "ankle",
    "HEEL": "ankle",
    "FOOT_INDEX": "foot",
}
_BODY_LINES = [
    (11, 12),
    (23, 24),
    (9, 10),
    *((at + side, to + side) for side in (0, 1) for at, to in ((11, 13), (13, 15), (11, 23))),
]
_BROWS = {"Left": ("336", "334", "300"), "Right": ("107", "105", "70")}  # inner to outer, by the face mesh's numbers
_FACE_LINES = [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (5, 6), (7, 8), (8, 9)]
_BROW_TRAVEL = 0.01  # metres
Component = tuple[str, Mapping[str, np.ndarray], Sequence[tuple[int, int]]]  # its name, points (frames, 3) and lines


def write_pose(path: Path, body: Body, turns: np.ndarray, face: Mapping[str, np.ndarray], fps: float) -> None:
    """turns: (55, frames, 3, 3), as `Body.posed` takes them."""
    scale = body.reach / signer_body().reach
    components = _components(body, turns, face, scale)
    centre = (body["left_shoulder"] + body["right_shoulder"]) / 2 - [0, 0.2 * scale, 0]
    header = struct.pack("<f4H", 0.2, PIXELS, PIXELS, 0, len(components))
    seen = []
    for name, points, lines in components:
        header += _text(name) + _text("XYZC") + struct.pack("<3H", len(points), len(lines), 1)
        header += b"".join(map(_text, points)) + np.array([*np.ravel(lines), 40, 90, 220], "<u2").tobytes()
        places = np.stack(list(points.values()), 1) - centre
        if "HAND" in name:
            places[..., 2] -= places[:, :1, 2].copy()  # MediaPipe gives a hand's depth from its wrist
        # Its depth is a share of the picture's width, and not pixels.
        seen.append(places / (scale * METRES_SHOWN) * [PIXELS, -PIXELS, -1] + [PIXELS / 2, PIXELS / 2, 0])
    data = np.concatenate(seen, 1, dtype="<f4")
    with path.open("wb") as file:
        file.writelines(
            [header, struct.pack("<fIH", fps, len(data), 1), data.data, np.ones(data.shape[:2], "<f4").data]
        )


def _text(text: str) -> bytes:
    return struct.pack("<H", len(text)) + text.encode("ascii")


def _components(body: Body, turns: np.ndarray, face: Mapping[str, np.ndarray], scale: float) -> list[Component]:
    places, skeleton = body.posed(turns), signer_skeleton()
    eyes = (body["left_eye_smplhf"] + body["right_eye_smplhf"]) / 2
    usual_eyes = skeleton.position("left_eye_smplhf") * [0, 1, 1]

    def on_face(place: np.ndarray, joint: str = "head") -> np.ndarray:
        """A place on the signer's face, (3,) or (frames, 3)."""
        return np.asarray(
            places[JOINT[joint]] + turned(turns[JOINT[joint]], eyes + scale * (place - usual_eyes) - body[joint])
        )

    def weight(name: str) -> np.ndarray:
        return face.get(name, np.zeros(1))[:, None]

    eye, ear, mouth = (
        {side: skeleton.position(f"{side}_{name}") for side in SIDES} for name in ("eye", "ear", "mouth")
    )
    lips = mouth["left"] * [0, 1, 1] + [0, 0, 0.012]
    pose = {"NOSE": on_face(lips + np.array([0, 0.032, 0.012]))}
    for side in SIDES:
        for name, spread in (("_INNER", 0.6), ("", 1), ("_OUTER", 1.4)):
            pose[f"{side.upper()}_EYE{name}"] = on_face(eye[side] * [spread, 1, 1])
    pose |= {f"{side.upper()}_EAR": on_face(ear[side]) for side in SIDES}
    pose |= {f"MOUTH_{side.upper()}": on_face(mouth[side]) for side in SIDES}
    pose |= {
        f"{side.upper()}_{name}": places[POINT[f"{side}_{own}"]] for name, own in _LIMB_POINTS.items() for side in SIDES
    }

    left, right = (
        mouth[own] * (1 + (0.4 * weight(f"mouthSmile{own.title()}") - 0.3 * weight("mouthPucker")) * [1, 0, 0])
        for own in SIDES
    )
    outline = {"61": on_face(right), "13": on_face(lips), "291": on_face(left), "14": on_face(lips, "jaw")}
    for side, numbers in _BROWS.items():
        for number, spread in zip(numbers, (0.4, 1.1, 1.8), strict=True):
            raised = weight("browInnerUp" if spread < 1 else f"browOuterUp{side}") - weight(f"browDown{side}")
            outline[number] = on_face(eye[side.lower()] * [spread, 1, 1] + (0.02 + _BROW_TRAVEL * raised) * [0, 1, 0])
    hand_lines = list(zip(HAND_PARENTS, range(1, 21), strict=True))
    hands = [dict(zip(HAND_NAMES, places[own], strict=True)) for own in HANDS]
    return [
        ("POSE_LANDMARKS", pose, _BODY_LINES),
        ("FACE_LANDMARKS", outline, _FACE_LINES),
        ("LEFT_HAND_LANDMARKS", hands[0], hand_lines),
        ("RIGHT_HAND_LANDMARKS", hands[1], hand_lines),
    ]
