"""A video's options: their choices, and reading them as users write them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ...checks import check_number
from ...errors import GlosError

if TYPE_CHECKING:
    from ..delivery import Delivery

VIDEO_TITLES = {".mp4": "MP4", ".mov": "MOV", ".webm": "WebM", ".png": "PNG Frames"}
VIDEO_FORMATS = tuple(VIDEO_TITLES)
VIDEO_OPTIONS = ("size", "background", "framing", "captions", "over", "corner", "inset", "renderer")
RENDERERS = ("quick", "workbench", "eevee")  # the first is our own, and the others are Blender's
FRAMINGS = ("medium", "close", "full")
CORNERS = ("bottom-right", "bottom-left", "top-right", "top-left")
GLOSSES, ENGLISH = CAPTIONS = ("glosses", "english")
TRANSPARENT, BACKDROP = "transparent", "#95a4b1"
DEFAULT_SIZE, SIDES = (640, 640), (16, 8192)  # pixels
DEFAULT_INSET, INSETS = 0.45, (0.1, 1)  # of the footage's shorter side

Size = tuple[int, int]
Colour = tuple[int, int, int, int]  # sRGB and alpha, from 0 to 255


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_FORMATS


def check_video(delivery: "Delivery", path: Path) -> None:
    """Refuse options that do not fit each other or the file, and an output that would replace the footage."""
    if delivery.size:
        read_size(delivery.size)
    if delivery.background:
        read_background(delivery.background, path.suffix.lower(), bool(delivery.over))
    if delivery.captions and delivery.captions not in (True, *CAPTIONS):
        raise GlosError(f"The captions must be {' or '.join(CAPTIONS)}.")
    check_number("The inset, which is a share of the video's shorter side,", delivery.inset, INSETS)
    if not delivery.over:
        if (delivery.corner, delivery.inset) != (CORNERS[0], DEFAULT_INSET):
            raise GlosError("A corner and an inset place the signer over a video: name that video too.")
        return
    footage = Path(delivery.over)
    if not footage.is_file():
        raise GlosError(f"There is no video {footage}: check the name.")
    if (path.exists() and path.samefile(footage)) or frame_number(path, footage.resolve()) is not None:
        raise GlosError(f"That would replace the video that the signer goes over, {footage}: choose another name.")


def read_size(size: object) -> Size:
    """Return the width and the height of '1920x1080' or (1920, 1080)."""
    written = "x".join(map(str, size)) if isinstance(size, list | tuple) else str(size)
    match = re.fullmatch(r"\s*([0-9]{1,5})\s*[xX×]\s*([0-9]{1,5})\s*", written)
    if not match or not all(SIDES[0] <= int(side) <= SIDES[1] for side in match.groups()):
        raise GlosError(
            f"The size cannot be '{written[:40]}': give a width and a height from {SIDES[0]} to {SIDES[1]} pixels, "
            "as in 1920x1080."
        )
    return int(match[1]), int(match[2])


def read_background(background: object, suffix: str, has_footage: bool) -> Colour:
    """Return the colour behind the signer. Unless one is chosen, a file that can be transparent is."""
    from PIL.ImageColor import getcolor

    holds_alpha = suffix != ".mp4"
    written = str(background or (TRANSPARENT if holds_alpha and not has_footage else BACKDROP)).strip().lower()
    if re.fullmatch("[0-9a-f]{6}|[0-9a-f]{8}", written):  # a shell takes '#' for the start of a comment
        written = f"#{written}"
    try:
        red, green, blue, alpha = getcolor("#0000" if written == TRANSPARENT else written, "RGBA")  # type: ignore[misc]
        bytes((red, green, blue, alpha))
    except ValueError:
        raise GlosError(
            f"The background cannot be '{written[:40]}': give transparent, a name such as navy, or a code such as "
            "00b140."
        ) from None
    if alpha < 255 and not (holds_alpha or has_footage):
        raise GlosError("An MP4 cannot be transparent: write .mov, .webm or .png, or choose a colour.")
    return red, green, blue, alpha


def frame_path(path: Path, number: int) -> Path:
    """Return sign.00000.png and so on, for sign.png."""
    return path.with_name(f"{path.stem}.{number:05}{path.suffix}")


def frame_number(path: Path, candidate: Path) -> int | None:
    """Return which of `path`'s frames has the candidate's name, if any has."""
    match = re.fullmatch(rf"{re.escape(path.stem)}\.([0-9]{{5,7}}){re.escape(path.suffix)}", candidate.name)
    return int(match[1]) if match else None
