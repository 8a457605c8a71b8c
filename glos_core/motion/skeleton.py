"""The SMPL-X skeleton. Y is up, the body faces +Z, and its left is +X."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

DATA = Path(__file__).resolve().parent.parent / "data"
SIDES = ("left", "right")
FINGERS = ("index", "middle", "pinky", "ring", "thumb")
OPEN_JAW = 0.4  # the radians that ARKit's jawOpen stands for

_PARENT_NAMES = {
    "pelvis": None,
    "left_hip": "pelvis",
    "right_hip": "pelvis",
    "spine1": "pelvis",
    "left_knee": "left_hip",
    "right_knee": "right_hip",
    "spine2": "spine1",
    "left_ankle": "left_knee",
    "right_ankle": "right_knee",
    "spine3": "spine2",
    "left_foot": "left_ankle",
    "right_foot": "right_ankle",
    "neck": "spine3",
    "left_collar": "spine3",
    "right_collar": "spine3",
    "head": "neck",
    "left_shoulder": "left_collar",
    "right_shoulder": "right_collar",
    "left_elbow": "left_shoulder",
    "right_elbow": "right_shoulder",
    "left_wrist": "left_elbow",
    "right_wrist": "right_elbow",
    "jaw": "head",
    "left_eye_smplhf": "head",
    "right_eye_smplhf": "head",
} | {
    f"{side}_{finger}{knuckle}": f"{side}_{finger}{knuckle - 1}" if knuckle > 1 else f"{side}_wrist"
    for side in SIDES
    for finger in FINGERS
    for knuckle in (1, 2, 3)
}
JOINTS = tuple(_PARENT_NAMES)
JOINT = {name: index for index, name in enumerate(JOINTS)}
PARENTS = tuple(JOINT[parent] if parent else -1 for parent in _PARENT_NAMES.values())


def finger_joints(side: str) -> list[str]:
    return [f"{side}_{finger}{knuckle}" for finger in FINGERS for knuckle in (1, 2, 3)]


SPINE = [JOINT[name] for name in ("spine1", "spine2", "spine3")]
BOTH_HANDS_FINGERS = [JOINT[name] for side in SIDES for name in finger_joints(side)]


@dataclass(frozen=True)
class Skeleton:
    """A body in SMPL-X's zero pose, in metres.

    joints: (55, 3).
    markers: fingertips and points of the face, each as the joint that carries it and its position (3,).
    """

    joints: np.ndarray
    markers: dict[str, tuple[str, np.ndarray]]

    def position(self, name: str) -> np.ndarray:
        """Return where a joint or a marker is, (3,)."""
        return self.joints[JOINT[name]] if name in JOINT else self.markers[name][1]

    @property
    def shoulder_width(self) -> float:
        return float(self.position("left_shoulder")[0] - self.position("right_shoulder")[0])

    def to_json(self) -> dict[str, Any]:
        return {
            "joints": dict(zip(JOINTS, self.joints.round(5).tolist(), strict=True)),
            "markers": {name: [joint, *place.round(5).tolist()] for name, (joint, place) in self.markers.items()},
        }

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Skeleton":
        markers = {name: (joint, np.array(place)) for name, (joint, *place) in content["markers"].items()}
        return cls(np.array([content["joints"][name] for name in JOINTS]), markers)


@cache
def signer_skeleton() -> Skeleton:
    """Return the built-in signer's bone lengths, along the bone directions of SMPL-X's zero pose."""
    return Skeleton.from_json(json.loads((DATA / "skeleton.json").read_text(encoding="utf-8")))
