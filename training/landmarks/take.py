"""One recording's MediaPipe landmarks, read from a .pose file or tracked in a video."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pose_format import Pose

from glos_core.export.pose import HAND_NAMES

from ..importers.entry import Entry, Unusable
from ..importers.video import is_video, track_video

LEFT, RIGHT = 0, 1
ARM_POINTS = ("SHOULDER", "ELBOW", "WRIST")
SHOULDER, ELBOW, WRIST = range(len(ARM_POINTS))
LONGEST_TAKE_SECONDS = 60
# Each point of the face: its name among the pose landmarks, and the face mesh's points whose mean stands for it.
FACE_POINTS: dict[str, tuple[str, tuple[int, ...]]] = {
    "left_eye": ("LEFT_EYE", (263, 362)),
    "right_eye": ("RIGHT_EYE", (33, 133)),
    "left_mouth": ("MOUTH_LEFT", (291,)),
    "right_mouth": ("MOUTH_RIGHT", (61,)),
    "left_ear": ("LEFT_EAR", (454,)),
    "right_ear": ("RIGHT_EAR", (234,)),
    "left_lip_corner": ("", (291,)),
    "right_lip_corner": ("", (61,)),
    "upper_lip": ("", (13,)),
    "lower_lip": ("", (14,)),
}


@dataclass(frozen=True)
class Take:
    """Points in pixels (x right, y down, z away from the camera), NaN where unseen. Left and right are the signer's.

    arms: (frames, 2, 3, 3), each side's shoulder, elbow and wrist.
    hands: (frames, 2, 21, 3), in the order of HAND_NAMES, with z relative to the wrist.
    face: (frames, len(FACE_POINTS), 3).
    """

    fps: float
    arms: np.ndarray
    hands: np.ndarray
    face: np.ndarray

    def __len__(self) -> int:
        return len(self.hands)

    def hands_seen(self) -> np.ndarray:
        """Tell whether each hand is seen in each frame (frames, 2)."""
        return np.asarray(np.isfinite(self.hands[:, :, 0, 0]))

    def face_point(self, name: str) -> np.ndarray:
        """Return the positions (frames, 3) of one of FACE_POINTS."""
        return self.face[:, list(FACE_POINTS).index(name)]

    def cut(self, start: int, end: int) -> "Take":
        return replace(self, arms=self.arms[start:end], hands=self.hands[start:end], face=self.face[start:end])

    def mirrored(self) -> "Take":
        names = list(FACE_POINTS)
        twins = [name.replace("left", "right") if "left" in name else name.replace("right", "left") for name in names]
        flip = np.array([-1, 1, 1], np.float32)
        face = self.face[:, [names.index(name) for name in twins]]
        return replace(self, arms=self.arms[:, ::-1] * flip, hands=self.hands[:, ::-1] * flip, face=face * flip)


def has_landmarks(path: Path) -> bool:
    return path.suffix.lower() == ".pose" or is_video(path)


def read_take(entry: Entry) -> Take:
    """Read the first person in the entry's file, between the entry's start and end."""
    assert entry.file
    if is_video(entry.file):
        pose = track_video(entry, LONGEST_TAKE_SECONDS)
        points = _first_person(pose)
    else:
        pose, points = _read_pose_file(entry.file)
    fps = float(pose.body.fps)
    if points.shape[-1] != 3:
        raise Unusable("its points have no depth: MediaPipe's x, y and z are needed")
    if not 5 <= fps <= 240:
        raise Unusable(f"its frame rate, {fps:g}, is not between 5 and 240")
    if not is_video(entry.file):  # a video was only tracked between its start and end
        points = points[entry.frame_range(fps)]
    if len(points) > LONGEST_TAKE_SECONDS * fps:
        raise Unusable(f"longer than {LONGEST_TAKE_SECONDS} s: give its start and end in the index")
    # MediaPipe gives z as a share of the picture's width; older pose-format releases stored pixels.
    if np.abs(np.nan_to_num(points[..., 2])).max(initial=0) < 10:
        points[..., 2] *= pose.header.dimensions.width
    names = [(component.name, point) for component in pose.header.components for point in component.points]
    return _take_from_named_points(fps, points, names)


def _read_pose_file(path: Path) -> tuple[Pose, np.ndarray]:
    """Return the file's contents, and its first person's points."""
    try:
        pose = Pose.read(path.read_bytes())
        return pose, _first_person(pose)
    except OSError as error:
        raise Unusable(f"cannot read the file ({error.strerror})") from error
    except Exception as error:  # pose-format raises whatever the bad bytes happen to cause
        raise Unusable("not a valid .pose file") from error


def _first_person(pose: Pose) -> np.ndarray:
    """Return points (frames, points, dimensions), which are NaN where unseen."""
    points = np.array(np.ma.getdata(pose.body.data)[:, 0], np.float32)
    seen = (np.asarray(pose.body.confidence)[:, 0] > 0) & np.isfinite(points).all(-1)
    points[~seen] = np.nan
    return points


def _take_from_named_points(fps: float, points: np.ndarray, names: Sequence[tuple[str, str]]) -> Take:
    """Pick a take from points (frames, n, 3), each named by its component and itself. A missing one is unseen."""
    columns = {name: column for column, name in enumerate(names)}
    ending_in_nan = np.concatenate([points, np.full((len(points), 1, 3), np.nan, np.float32)], axis=1)

    def pick(component: str, wanted: Sequence[str]) -> np.ndarray:
        return ending_in_nan[:, [columns.get((component, point), -1) for point in wanted]]

    def face_point(pose_name: str, mesh_points: tuple[int, ...]) -> np.ndarray:
        if ("POSE_LANDMARKS", pose_name) in columns:
            return pick("POSE_LANDMARKS", [pose_name])[:, 0]
        return pick("FACE_LANDMARKS", [str(point) for point in mesh_points]).mean(1)

    sides = ("LEFT", "RIGHT")
    hands = np.stack([pick(f"{side}_HAND_LANDMARKS", HAND_NAMES) for side in sides], axis=1)
    hands[np.isnan(hands).any((2, 3))] = np.nan
    return Take(
        fps,
        arms=np.stack([pick("POSE_LANDMARKS", [f"{side}_{point}" for point in ARM_POINTS]) for side in sides], axis=1),
        hands=hands,
        face=np.stack([face_point(*source) for source in FACE_POINTS.values()], axis=1),
    )
