"""Picture signs from the front and the side, a row each.

python -m tools.contact_sheet sheet.png HELLO THANK-YOU fs-ANA
"""

import argparse
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw

import glos_core
from glos_blender.keyframes import key_motion
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.signer import add_signer
from glos_core.model.bundled import model_folder
from glos_core.motion.motion import Motion

from .studio import render

CELL = (260, 280)


def contact_sheet(motions: list[Motion], front: int = 4, side: int = 3) -> Image.Image:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, rig = bpy.context.scene, add_signer(bpy.context)
    sheet = Image.new("RGB", (CELL[0] * (front + side), CELL[1] * sum(len(motion.signs) for motion in motions)))
    top = 0
    for motion in motions:
        key_motion(scene, Humanoid(rig), motion, "Sheet")
        for sign in motion.signs:
            shots = [
                (view, round(frame))
                for view, count in (("front", front), ("side", side))
                for frame in np.linspace(sign.start, sign.end - 1, count)
            ]
            for column, (view, frame) in enumerate(shots):
                scene.frame_set(scene.frame_start + frame)
                sheet.paste(render(view, CELL, (0, -0.2, 1.38), 0.8), (column * CELL[0], top))
            ImageDraw.Draw(sheet).text((4, top + 2), sign.gloss, "black", font_size=14)
            top += CELL[1]
    return sheet


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("glosses", nargs="+")
    parser.add_argument("--model", type=model_folder, help="recorded, free, or a folder")
    arguments = parser.parse_args()
    signing = glos_core.Generator(arguments.model).generate(" ".join(arguments.glosses), glosses=True)
    contact_sheet([signing]).save(arguments.output)
