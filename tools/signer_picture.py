"""Picture the built-in signers in each skin tone, for the docs. The free model signs, so the picture is free too.

python -m tools.signer_picture docs/images/signer.png
"""

import os
import sys
from itertools import cycle

import bpy
from PIL import Image

from glos_blender.keyframes import key_motion
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.signer import add_signer
from glos_core import Generator
from glos_core.model.bundled import FREE
from glos_core.motion.looks import SIGNERS
from glos_core.motion.signer import Signer

from .studio import render

CELL = (256, 304)
GLOSSES = {"light": "HELLO", "brown": "PLEASE", "dark": "HELP", "pale": "I-LOVE-YOU", "tan": "BOOK"}


def signer_picture() -> Image.Image:
    generator, picture = Generator(FREE), Image.new("RGB", (CELL[0] * len(GLOSSES), CELL[1]))
    for column, ((skin, gloss), name) in enumerate(zip(GLOSSES.items(), cycle(SIGNERS))):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        scene, motion = bpy.context.scene, generator.generate(gloss, glosses=True, mood="happy:0.5")
        key_motion(scene, Humanoid(add_signer(bpy.context, Signer(name, skin))), motion, "Picture")
        scene.frame_set(scene.frame_start + (2 * motion.signs[0].start + motion.signs[0].end) // 3)
        picture.paste(render("front", CELL, (-0.03, -0.2, 1.38), 0.86), (column * CELL[0], 0))
    return picture


if __name__ == "__main__":
    signer_picture().save(sys.argv[1], optimize=True)
    os._exit(0)  # Blender's module can hang as Python ends
