"""Where the camera stands and what it sees, for videos and for the add-on's stage.

The signer's space has its origin between the shoulders, and the arm's length as its unit. X is the signer's left, Y is
up and Z is forward. The camera is on the Z axis and looks straight back, so a picture is framed by shifting the lens.
"""

from typing import NamedTuple

import numpy as np

CAMERA_DISTANCE = 5.5
MARGIN = 0.08
HEADROOM_SHARE = 0.3  # of the height that is to spare


class Window(NamedTuple):
    """A rectangle on the plane of the shoulders, in the signer's space. It reaches equally far to both sides."""

    half_width: float
    bottom: float
    top: float

    def including(self, other: "Window") -> "Window":
        return Window(max(self.half_width, other.half_width), min(self.bottom, other.bottom), max(self.top, other.top))


# What a framing shows however little the hands move. With `medium`, most takes of one character are framed alike.
LEAST_SHOWN = {"medium": Window(1.05, -1.5, 0.88), "close": Window(0.5, -0.5, 0.4), "full": Window(1.05, -1.5, 0.88)}


class Light(NamedTuple):
    """A lamp far away. `direction` is where it shines from, in the signer's space."""

    name: str
    direction: tuple[float, float, float]
    strength: float


LIGHTS = (Light("Key", (-0.45, 0.5, 1), 2.4), Light("Fill", (0.9, 0.05, 1), 1.0), Light("Rim", (0.5, 0.6, -1), 1.5))


def window_around(points: np.ndarray) -> Window:
    """Return the smallest window through which the camera sees these points, (..., 3), of the signer's space."""
    seen = points[..., :2] * (CAMERA_DISTANCE / (CAMERA_DISTANCE - points[..., 2:]).clip(0.5))
    return Window(float(np.abs(seen[..., 0]).max()), float(seen[..., 1].min()), float(seen[..., 1].max()))


def framed(needed: Window, framing: str, aspect: float, caption_share: float = 0) -> Window:
    """Return the window of a picture that is `aspect` times as wide as it is high, and shows what is needed.

    `caption_share` of its height, at the bottom, is kept clear of that.
    """
    shown = Window(needed.half_width + MARGIN, needed.bottom - MARGIN, needed.top + MARGIN)
    shown = shown.including(LEAST_SHOWN[framing])
    height = max((shown.top - shown.bottom) / (1 - caption_share), 2 * shown.half_width / aspect)
    top = shown.top + HEADROOM_SHARE * (height * (1 - caption_share) - (shown.top - shown.bottom))
    return Window(height * aspect / 2, top - height, top)
