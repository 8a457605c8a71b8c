"""A `.pose` file, version 0.2: what MediaPipe Holistic would see of a body from the front."""

import struct
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..motion.motion import Motion
from ..motion.skeleton import JOINT, SIDES, signer_skeleton
from ..retargeting.body import HANDS, POINT, Body, rotvecs_to_world, signer_body
from .face_contours import between_the_eyes, face_contours

VERSION = 0.2
PIXELS = 512
METRES_SHOWN = 1.25  # on the signer, from above its head to below its hanging hands
LINE_COLOUR = (40, 90, 220)
FRAMES_A_BLOCK = 256  # frames are written in blocks, so that a long motion needs no more memory than a short one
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
# MediaPipe's body points below the head, in its order, each with the joint of ours that stands for it.
_LIMB_JOINTS = {
    "SHOULDER": "shoulder",
    "ELBOW": "elbow",
    "WRIST": "wrist",
    "PINKY": "pinky1",
    "INDEX": "index1",
    "THUMB": "thumb2",
    "HIP": "hip",
    "KNEE": "knee",
    "ANKLE": "ankle",
    "HEEL": "ankle",
    "FOOT_INDEX": "foot",
}
_LIMB_POINTS = {
    f"{side.upper()}_{name}": POINT[f"{side}_{joint}"] for name, joint in _LIMB_JOINTS.items() for side in SIDES
}
_BODY_LINES = [
    ("LEFT_SHOULDER", "RIGHT_SHOULDER"),
    ("LEFT_HIP", "RIGHT_HIP"),
    ("MOUTH_LEFT", "MOUTH_RIGHT"),
    *(
        (f"{side}_{start}", f"{side}_{end}")
        for side in ("LEFT", "RIGHT")
        for start, end in (("SHOULDER", "ELBOW"), ("ELBOW", "WRIST"), ("SHOULDER", "HIP"))
    ),
]


def write_pose(path: Path, body: Body, world_rotations: np.ndarray, face: Mapping[str, np.ndarray], fps: float) -> None:
    """Write any body's performance. world_rotations: (55, frames, 3, 3). face: each shape's weights, (frames,)."""
    _write(path, body, lambda block: world_rotations[:, block], face, world_rotations.shape[1], fps)


def write_signer_pose(path: Path, motion: Motion) -> None:
    """Write a motion as the built-in signer performs it."""
    _write(
        path,
        signer_body(),
        lambda block: rotvecs_to_world(motion.rotations[block]),
        motion.face,
        len(motion),
        motion.fps,
    )


def _write(
    path: Path,
    body: Body,
    world_rotations_in: Callable[[slice], np.ndarray],
    face: Mapping[str, np.ndarray],
    frames: int,
    fps: float,
) -> None:
    """The file has a header, then every frame's points, then every frame's confidences, which are all 1."""
    camera, people = _Camera(body), 1
    blocks = [slice(start, min(start + FRAMES_A_BLOCK, frames)) for start in range(0, frames, FRAMES_A_BLOCK)]
    components = _components()
    confidences = np.ones((FRAMES_A_BLOCK, sum(len(names) for names, _ in components.values())), "<f4")
    with path.open("wb") as file:
        file.write(_header(components) + struct.pack("<fIH", fps, frames, people))
        for block in blocks:
            block_face = {name: weights[block] for name, weights in face.items()}
            file.write(camera.landmarks(world_rotations_in(block), block_face).data)
        for block in blocks:
            file.write(confidences[: block.stop - block.start].data)


Components = dict[str, tuple[Sequence[str], Sequence[Sequence[int]]]]  # by name: its points' names, and its lines


def _components() -> Components:
    body_names, contours = [*_head_points(), *_LIMB_POINTS], face_contours()
    hand = (HAND_NAMES, [(parent, point) for point, parent in enumerate(HAND_PARENTS, start=1)])
    return {
        "POSE_LANDMARKS": (body_names, [[body_names.index(name) for name in line] for line in _BODY_LINES]),
        "FACE_LANDMARKS": ([str(number) for number in contours.numbers], contours.lines.tolist()),
        "LEFT_HAND_LANDMARKS": hand,
        "RIGHT_HAND_LANDMARKS": hand,
    }


def _header(components: Components) -> bytes:
    depth, colours = 0, 1
    header = struct.pack("<f4H", VERSION, PIXELS, PIXELS, depth, len(components))
    for name, (point_names, lines) in components.items():
        header += _text(name) + _text("XYZC") + struct.pack("<3H", len(point_names), len(lines), colours)
        header += b"".join(map(_text, point_names)) + np.array([*np.ravel(lines), *LINE_COLOUR], "<u2").tobytes()
    return header


def _text(text: str) -> bytes:
    return struct.pack("<H", len(text)) + text.encode("ascii")


def _head_points() -> dict[str, np.ndarray]:
    """MediaPipe's body points on the head, in its order, in metres from between the signer's eyes."""
    marker = signer_skeleton().position
    points = {"NOSE": marker("left_mouth") * [0, 1, 1] + [0, 0.032, 0.024]}
    for side in SIDES:
        for suffix, spread in (("_INNER", 0.6), ("", 1), ("_OUTER", 1.4)):
            points[f"{side.upper()}_EYE{suffix}"] = marker(f"{side}_eye") * [spread, 1, 1]
    points |= {f"{side.upper()}_EAR": marker(f"{side}_ear") for side in SIDES}
    points |= {f"MOUTH_{side.upper()}": marker(f"{side}_mouth") for side in SIDES}
    return {name: place - between_the_eyes(signer_body()) for name, place in points.items()}


class _Camera:
    """Looks at a body from the front. Every body gets the signer's face, scaled by its reach and set on its eyes."""

    def __init__(self, body: Body) -> None:
        self.body, self.scale = body, body.reach / signer_body().reach
        self.centre = (body["left_shoulder"] + body["right_shoulder"]) / 2 - [0, 0.2 * self.scale, 0]
        head_points = _head_points()
        self.head_points = np.array(list(head_points.values()), np.float32)
        self.ears = [list(head_points).index(name) for name in ("LEFT_EAR", "RIGHT_EAR")]

    def landmarks(self, world_rotations: np.ndarray, face: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return the points of all the components, (frames, points, 3), from world rotations (55, frames, 3, 3).

        As in MediaPipe, x and y are pixels, and depth is a share of the picture's width. The face's depth is measured
        from between the ears, and a hand's from its wrist.
        """
        # Arrays are (frames, 3, points) from here on, which keeps NumPy's inner loops long.
        joints = (self.body.posed(world_rotations) - self.centre).transpose(1, 2, 0).astype(np.float32)

        def carried_by(joint: str, points: np.ndarray) -> np.ndarray:
            eyes = (between_the_eyes(self.body) - self.body[joint]).astype(np.float32)
            rotations = world_rotations[JOINT[joint]].astype(np.float32)
            return np.asarray(
                (self.scale * rotations) @ points + (joints[..., JOINT[joint]] + rotations @ eyes)[..., None]
            )

        contours = face_contours()
        shaped = contours.shaped(face, len(joints)).swapaxes(1, 2)
        outline = carried_by("head", shaped)
        outline += contours.jaw_weights * (carried_by("jaw", shaped) - outline)
        head = carried_by("head", self.head_points.T)
        outline[:, 2] -= head[:, 2, self.ears].mean(1, keepdims=True)
        hands = [joints[..., hand_points] for hand_points in HANDS]
        for hand in hands:
            hand[:, 2] -= hand[:, 2, :1].copy()
        points = np.concatenate([head, joints[..., list(_LIMB_POINTS.values())], outline, *hands], axis=2)
        points *= np.array([[PIXELS], [-PIXELS], [-1]], np.float32) / (self.scale * METRES_SHOWN)
        points[:, :2] += PIXELS / 2
        return np.ascontiguousarray(points.swapaxes(1, 2), "<f4")
