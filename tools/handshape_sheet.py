"""Picture handshapes from the palm's side and from the thumb's side.

python -m tools.handshape_sheet sheet.png [a e m n s t] [--size PIXELS]
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from glos_core.errors import GlosError
from glos_core.motion.rotations import matrix_to_rotvec
from glos_core.motion.skeleton import JOINT, JOINTS, finger_joints, signer_skeleton
from glos_core.notation.hand import ALONG_FINGERS, OUT_OF_PALM, TOWARD_THUMB, finger_rotations
from glos_core.notation.handshapes import handshape_angles, handshapes
from glos_core.notation.mesh import skinned_vertices

from .mesh_picture import picture, view_rotation

PALM_VIEW = np.array([TOWARD_THUMB, ALONG_FINGERS, OUT_OF_PALM])
YAWS = (0, -75)
SHEET_WIDTH = 2000


def handshape_sheet(names: list[str], size: int) -> Image.Image:
    width = size * 4 // 5
    columns = min(len(names), max(1, SHEET_WIDTH // (width * len(YAWS))))
    sheet = Image.new("RGB", (columns * width * len(YAWS), -(-len(names) // columns) * size), "white")
    wrist = signer_skeleton().position("right_wrist")
    centre = wrist + 0.1 * ALONG_FINGERS + 0.035 * OUT_OF_PALM + 0.015 * TOWARD_THUMB
    for number, name in enumerate(names):
        rotations = np.zeros((len(JOINTS), 3))
        fingers = [JOINT[joint] for joint in finger_joints("right")]
        rotations[fingers] = matrix_to_rotvec(finger_rotations(handshape_angles(name)))
        vertices = skinned_vertices(rotations)
        vertices[(vertices - wrist) @ ALONG_FINGERS < -0.04] = np.nan
        left, top = number % columns * width * len(YAWS), number // columns * size
        for column, yaw in enumerate(YAWS):
            still = picture(vertices, view_rotation(yaw) @ PALM_VIEW, centre, 0.25, (width, size))
            sheet.paste(still, (left + column * width, top))
        ImageDraw.Draw(sheet).text((left + 3, top + 2), name, "black", font_size=16)
    return sheet


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("names", nargs="*", help="all of them, if none is given")
    parser.add_argument("--size", type=int, default=220, help="each picture's height")
    arguments = parser.parse_args()
    try:
        first_names = {shape: name for name, shape in reversed(handshapes().items())}
        every_row = [name for name in handshapes() if name in first_names.values()]
        handshape_sheet(arguments.names or every_row, arguments.size).save(arguments.output)
    except GlosError as error:
        parser.exit(1, f"{error}\n")
