"""Landmarks from a video, by MediaPipe Holistic."""

from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from pose_format import Pose

from glos_core.errors import GlosError

from .entry import Entry, Unusable

SUFFIXES = (".mp4", ".mov", ".avi", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg")


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def check_tracker() -> None:
    if not find_spec("mediapipe"):
        raise GlosError("Videos need MediaPipe: in GLOS's folder, with Python 3.11 or 3.12, run pip install '.[video]'")


def track_video(entry: Entry, most_seconds: float) -> Pose:
    """Between the entry's start and end. It stops a frame past `most_seconds`, which the caller refuses."""
    import cv2
    from pose_format.utils.holistic import load_holistic

    assert entry.file
    if not entry.file.is_file():
        raise Unusable("cannot read the file (No such file or directory)")
    video = cv2.VideoCapture(str(entry.file.absolute()))
    try:
        fps, width, height = map(video.get, (cv2.CAP_PROP_FPS, cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        if not (video.isOpened() and fps > 0):
            raise Unusable("it is not a video that can be decoded")
        wanted = entry.frame_range(fps)
        video.set(cv2.CAP_PROP_POS_FRAMES, wanted.start)
        count = int(most_seconds * fps) + 1
        count = min(count, wanted.stop - wanted.start) if wanted.stop else count
        frames = (cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB) for _ in iter(video.grab, False))
        # Without reuse, tracking starts afresh, so that a clip does not depend on the one before it.
        return load_holistic(islice(frames, count), fps, int(width), int(height), reuse=False)
    except ValueError as error:
        raise Unusable("it has no frames between its start and end") from error
    finally:
        video.release()
