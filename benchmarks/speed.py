"""Time generation through each interface, on a word, a sentence, a paragraph and a script.

python -m benchmarks.speed
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from build_addon import build
from glos_core import Generator
from glos_core.backend.local import LocalBackend
from glos_core.pipeline.request import Request

GLOS = [sys.executable, "-m", "glos_core"]
SIZES = {"1 sign": 1, "8 signs": 8, "100 signs": 100, "2,000 signs": 2000}


def random_text(generator: Generator, signs: int) -> str:
    """Nouns and the like that the model knows, in sentences of eight, each giving one sign."""
    random = np.random.default_rng(signs)
    known = [gloss.lower() for gloss in generator.info.vocabulary.by_gloss if gloss.isalpha() and len(gloss) > 3]
    sentences: list[str] = []
    while (left := signs - 8 * len(sentences)) > 0:
        words = random.choice(known, min(left, 8))
        if len(generator.gloss(" ".join(words))[0]) == len(words):
            sentences.append(" ".join(words) + ".")
    return " ".join(sentences)


def report(interface: str, run: Callable[[str], object], texts: list[str]) -> None:
    """The median of up to 7 runs, after one to warm up."""
    run(texts[0])
    cells = []
    for text in texts:
        seconds: list[float] = []
        while len(seconds) < 7 and sum(seconds) < 10:
            start = time.perf_counter()
            run(text)
            seconds.append(time.perf_counter() - start)
        cells.append(f"{statistics.median(seconds):.2f} s")
    print("|", " | ".join([interface, *cells]), "|", flush=True)


def main(folder: Path) -> None:
    generator, backend = Generator(), LocalBackend()
    texts = [random_text(generator, signs) for signs in SIZES.values()]
    print("| |", " | ".join(SIZES), "|\n" + "|---" * (len(SIZES) + 1) + "|")
    report("Python API, warm", generator.generate, texts)
    report("HTTP, warm", lambda text: backend.client([*GLOS, "serve"]).generate(Request(text)), texts)
    backend.stop()

    def command(arguments: list[str], text: str) -> None:
        subprocess.run([*GLOS, *arguments, text], check=True, capture_output=True, cwd=folder)

    for arguments in (["gloss"], ["generate", "-o", "x.npz"], ["generate", "-o", "x.fbx"]):
        report(f"`glos {' '.join(arguments)}`", partial(command, arguments), texts)

    os.environ["BLENDER_USER_RESOURCES"] = str(folder / "profile")
    import bpy

    bpy.ops.extensions.package_install_files(filepath=str(build(folder)), repo="user_default", enable_on_install=True)
    report("Add-on, warm, to a keyed action", lambda text: bpy.ops.glos.generate(text=text), texts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
