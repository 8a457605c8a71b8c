"""Showing a video's pictures as a player does. A phone stores them as its sensor lay, and records how it was held."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from av import VideoFrame


def display_matrix_of(frame: "VideoFrame") -> np.ndarray:
    """Return the matrix (2, 2) that takes a stored pixel's row vector (x, y) to where it is shown, with y down."""
    side_data = frame.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if side_data is None else np.frombuffer(bytes(side_data), np.int32).reshape(3, 3)[:2, :2]


def lies_on_its_side(display_matrix: np.ndarray) -> bool:
    return bool(abs(display_matrix[0, 1]) > abs(display_matrix[0, 0]))


def as_displayed(picture: np.ndarray, display_matrix: np.ndarray) -> np.ndarray:
    """Apply to a picture (height, width, ...) the quarter turns and the mirroring of a display matrix (2, 2)."""
    if lies_on_its_side(display_matrix):
        picture, display_matrix = picture.swapaxes(0, 1), display_matrix[::-1]
    if display_matrix[0, 0] < 0:
        picture = picture[:, ::-1]
    if display_matrix[1, 1] < 0:
        picture = picture[::-1]
    return np.ascontiguousarray(picture)
