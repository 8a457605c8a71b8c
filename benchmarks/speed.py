"""Time each feature through each interface, on a word, a sentence, a paragraph and a script. Linux only.

python -m benchmarks.speed [RIG.fbx] [--glos PROGRAM]
"""

import argparse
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
from glos_core.motion.cues import clock_time
from glos_core.pipeline.request import Request

SIZES = {"1 sign": 1, "8 signs": 8, "100 signs": 100, "2,000 signs": 2000}
CUE_SECONDS = 6


def random_text(generator: Generator, signs: int) -> str:
    """Return sentences of eight random words that the model knows. Each word gives exactly one sign."""
    random = np.random.default_rng(signs)
    known = [gloss.lower() for gloss in generator.info.vocabulary.by_gloss if gloss.isalpha() and len(gloss) > 3]
    sentences: list[str] = []
    while (left := signs - 8 * len(sentences)) > 0:
        words = random.choice(known, min(left, 8))
        if len(generator.gloss(" ".join(words))[0]) == len(words):
            sentences.append(" ".join(words) + ".")
    return " ".join(sentences)


def as_subtitles(text: str) -> str:
    cues = enumerate(text.split(". "))
    return "".join(
        f"{clock_time(number * CUE_SECONDS)} --> {clock_time((number + 1) * CUE_SECONDS)}\n{sentence}\n\n"
        for number, sentence in cues
    )


def report(name: str, run: Callable[[str], object], texts: list[str], before: Callable[[str], object] = len) -> None:
    """Print a table row with the median time of up to 5 runs on each text, after one run to warm up.

    `before` sets up each text's runs, and is not timed.
    """
    before(texts[0])
    run(texts[0])
    cells = []
    for text in texts:
        seconds: list[float] = []
        before(text)
        while len(seconds) < 5 and sum(seconds) < 2:
            start = time.perf_counter()
            run(text)
            seconds.append(time.perf_counter() - start)
        median = statistics.median(seconds)
        cells.append(f"{median:.{2 if median < 1 else 1}f} s")
    print("|", " | ".join([name, *cells]), "|", flush=True)


def peak_memory(command: list[str], folder: Path) -> str:
    """A small process runs the command, as a child of this one would inherit its peak."""
    script = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    script += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    kilobytes = subprocess.run([sys.executable, "-c", script, *command], check=True, capture_output=True, cwd=folder)
    return f"{int(kilobytes.stdout) / 1000:.0f} MB"


def in_blender(folder: Path, texts: list[str], rig: Path | None) -> None:
    os.environ["BLENDER_USER_RESOURCES"] = str(folder / "profile")
    import bpy

    def generate(text: str) -> None:
        bpy.data.batch_remove(bpy.data.actions)
        bpy.ops.glos.generate(text=text)

    def clips(text: str) -> None:
        bpy.data.batch_remove(bpy.data.actions)
        (script := folder / "script.txt").write_text(text.replace(". ", ".\n"), encoding="utf-8")
        bpy.ops.glos.generate_script(filepath=str(script), clips=True)

    def replace_a_sign(_: str) -> None:
        signs = bpy.context.object.animation_data.action.glos.signs
        signs[len(signs) // 2].name = "CAR" if signs[len(signs) // 2].name == "HOUSE" else "HOUSE"
        bpy.ops.glos.apply()

    bpy.ops.extensions.package_install_files(filepath=str(build(folder)), repo="user_default", enable_on_install=True)
    report("Add-on, warm, to a keyed action", generate, texts)
    report("Add-on, replacing one sign", replace_a_sign, texts, generate)
    report("Add-on, exporting an FBX", lambda _: bpy.ops.glos.export(filepath=str(folder / "x.fbx")), texts, generate)
    report("Add-on, a clip for each sentence", clips, texts)
    all_actions = partial(bpy.ops.glos.export, filepath=str(folder / "x.fbx"), takes="ALL")
    report("Add-on, exporting those clips as one FBX", lambda _: all_actions(), texts, clips)
    if rig:
        bpy.ops.import_scene.fbx(filepath=str(rig))
        report("Add-on, on another character", generate, texts)


def main(folder: Path, glos: str, rig: Path | None) -> None:
    generator, backend = Generator(), LocalBackend()
    texts = [random_text(generator, signs) for signs in SIZES.values()]
    print("| |", " | ".join(SIZES), "|\n" + "|---" * (len(SIZES) + 1) + "|")
    report("Python API, warm", generator.generate, texts)
    report("Python API, left-handed", partial(generator.generate, left_handed=True), texts)
    report("HTTP, warm", lambda text: backend.client([glos, "serve"]).generate(Request(text)), texts)
    backend.stop()

    def command(arguments: list[str], text: str) -> None:
        subprocess.run([glos, *arguments, text], check=True, capture_output=True, cwd=folder)

    report("`glos gloss`", partial(command, ["gloss"]), texts)
    for suffix in ("npz", "fbx"):
        arguments = ["generate", "-o", f"x.{suffix}"]
        report(f"Subtitles to `.{suffix}`", partial(command, arguments), list(map(as_subtitles, texts)))
    for suffix in ("pose", "npz", "fbx", "glb", "mp4"):
        arguments = ["generate", "-o", f"x.{suffix}"]
        report(f"`glos {' '.join(arguments)}`", partial(command, arguments), texts[: 2 if suffix == "mp4" else None])
        if suffix in ("npz", "fbx", "glb"):
            cells = [peak_memory([glos, *arguments, text], folder) for text in texts]
            print("| Its peak memory |", " | ".join(cells), "|", flush=True)
    arguments = ["generate", "--clips", "--one-file", "-o", "x.fbx"]
    report(
        "A take for each sentence, in one `.fbx`",
        partial(command, arguments),
        [text.replace(". ", ".\n") for text in texts],
    )
    if rig:
        report(
            "`.fbx` of another character",
            partial(command, ["generate", "--rig", str(rig.absolute()), "-o", "x.fbx"]),
            texts,
        )
    in_blender(folder, texts, rig)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rig", nargs="?", type=Path)
    parser.add_argument("--glos", default="glos")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), **vars(parser.parse_args()))
    os._exit(0)  # Blender's module can hang as Python ends
