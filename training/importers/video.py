"""Landmarks from a video, by MediaPipe Holistic."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

import numpy as np
from pose_format import Pose

from glos_core.errors import GlosError
from glos_core.export.video.orientation import as_displayed, display_matrix_of

from ..cache_folder import cache_subfolder
from .entry import Entry, Unusable

SUFFIXES = (".mp4", ".mov", ".avi", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg")
NOT_A_VIDEO = "it is not a video that can be decoded"


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def check_tracker() -> None:
    if not find_spec("mediapipe"):
        raise GlosError("Videos need MediaPipe: in GLOS's folder, with Python 3.11 or 3.12, run pip install '.[video]'")


def track_video(entry: Entry, most_seconds: float) -> Pose:
    """Track the entry's video from its start to its end.

    Tracking stops one frame past `most_seconds`, so that the caller can tell that the clip is too long.
    """
    load_holistic = _import_tracker()
    with upright_pictures(entry) as (fps, pictures):
        first_picture = next(pictures, None)
        if first_picture is None:
            raise Unusable("it has no frames between its start and end")
        height, width, _ = first_picture.shape
        tracked_pictures = islice(chain([first_picture], pictures), int(most_seconds * fps) + 1)
        # Without reuse, tracking starts afresh, so that a clip does not depend on the one before it.
        return load_holistic(tracked_pictures, fps, width, height, reuse=False)


@contextmanager
def upright_pictures(entry: Entry) -> Iterator[tuple[float, Iterator[np.ndarray]]]:
    """Yield the frame rate, and the RGB pictures (height, width, 3) from start to end, as a player shows them."""
    import cv2

    assert entry.file
    if not entry.file.is_file():
        raise Unusable("cannot read the file (No such file or directory)")
    display_matrix = _read_display_matrix(entry.file)
    video = cv2.VideoCapture(str(entry.file.absolute()))
    try:
        fps = video.get(cv2.CAP_PROP_FPS)
        if not (video.isOpened() and fps > 0):
            raise Unusable(NOT_A_VIDEO)
        # OpenCV knows no mirrored matrices, and only some of its versions apply rotations unasked.
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
        wanted = entry.frame_range(fps)
        video.set(cv2.CAP_PROP_POS_FRAMES, wanted.start)
        stored = (cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB) for _ in iter(video.grab, False))
        count = None if wanted.stop is None else wanted.stop - wanted.start
        yield fps, (as_displayed(picture, display_matrix) for picture in islice(stored, count))
    finally:
        video.release()


def _read_display_matrix(path: Path) -> np.ndarray:
    import av

    from glos_core.export.video.footage import open_video

    try:
        with open_video(path) as video:
            return display_matrix_of(next(video.decode(video=0)))
    except (av.FFmpegError, IndexError, StopIteration) as error:
        raise Unusable(NOT_A_VIDEO) from error


@cache
def _import_tracker() -> Callable[..., Pose]:
    """Import MediaPipe without the side effects of two libraries that it loads and that tracking never uses.

    Matplotlib would make folders in the user's home, and sounddevice would connect to the sound server.
    """
    matplotlib_folder = None if "MPLCONFIGDIR" in os.environ else cache_subfolder("matplotlib")
    if matplotlib_folder:
        os.environ["MPLCONFIGDIR"] = str(matplotlib_folder)
    hides_sounddevice = "sounddevice" not in sys.modules
    if hides_sounddevice:
        sys.modules["sounddevice"] = None  # type: ignore[assignment]  # importing it then raises ImportError
    try:
        from pose_format.utils.holistic import load_holistic
    finally:
        if matplotlib_folder:
            del os.environ["MPLCONFIGDIR"]
        if hides_sounddevice:
            del sys.modules["sounddevice"]
    return load_holistic
