"""Animate a greeting with the free model, for the top of the README.

python -m tools.readme_animation docs/images/signing.gif
"""

import sys
from pathlib import Path

from PIL import Image

from glos_core.cli.main import main as glos
from glos_core.files import scratch_folder

TEXT = "Hello! I am learning sign language. Can you help me?"
FPS = 25  # a GIF counts hundredths of a second
OPTIONS = f"--model free --fps {FPS} --size 480x420 --framing close --english-captions --background 5b6b7c"


def write_animation(path: Path) -> None:
    with scratch_folder() as folder:
        if failure := glos(["generate", TEXT, *OPTIONS.split(), "-o", str(folder / "frame.png")]):
            sys.exit(failure)
        frames = [Image.open(file).convert("RGB") for file in sorted(folder.glob("frame.*.png"))]
    palette = frames[len(frames) // 4].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)  # one, so that none flickers
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=others, duration=1000 // FPS, loop=0, optimize=True)


if __name__ == "__main__":
    write_animation(Path(sys.argv[1]))
