"""GLOS beside spoken-to-signed, run alternately on the same eight words.

python -m benchmarks.peer GLOS_PYTHON PEER_PYTHON [LEXICON]

Each Python is an environment's, with `pip install .` in one and `pip install spoken-to-signed==0.4.0` in the other.
LEXICON is a folder of ASL .pose takes with face contours, and an index.csv. Without one, GLOS's own takes of the
words are used. Linux only.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SENTENCES = (
    "hello father book house family friend eat help",
    "boy find key car drive home give dog",
    "doctor ask girl drink cold coffee hospital happy",
)
ROUNDS = 7
# Each prints the median seconds of a warm call, and its process's peak memory in MB.
WARM = """
import contextlib, io, resource, statistics, sys, time
{setup}
seconds = []
for text in sys.argv[2:] * 8:
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        sign(text)
    seconds.append(time.perf_counter() - started)
print(statistics.median(seconds[3:]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""
OURS = """
import threading, glos_core
from glos_core.backend.server import Backend
generator = glos_core.Generator()
backend = Backend(generator, "token", "127.0.0.1", 0)
def sign(text):
    assert len(generator.generate(text).signs) == 8
"""
THEIRS = """
from spoken_to_signed.gloss_to_pose import CSVPoseLookup, gloss_to_pose
from spoken_to_signed.text_to_gloss.simple import text_to_gloss
lookup = CSVPoseLookup(sys.argv[1])
def sign(text):
    gloss_to_pose(text_to_gloss(text, "en")[0], lookup, "en", "ase")
    assert all(token.coverage.value == "lexicon" for token in lookup.last_coverage)
"""


def write_lexicon(glos: Path, folder: Path) -> Path:
    words = sorted({word for sentence in SENTENCES for word in sentence.split()})
    (folder / "words.csv").write_text("\n".join(["id,text", *(f"{word},{word}" for word in words)]), encoding="utf-8")
    arguments = ["generate", "--input", "words.csv", "--clips", "-o", "{id}.pose"]
    subprocess.run([glos, *arguments], check=True, capture_output=True, cwd=folder)
    header = "path,spoken_language,signed_language,start,end,segment_start,segment_end,words,glosses,priority"
    rows = (f"{word}.pose,en,ase,0,0,0,0,{word},{word.upper()},0" for word in words)
    (folder / "index.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return folder


def main(folder: Path, ours: Path, theirs: Path, lexicon: Path | None = None) -> None:
    def run(*command: object) -> tuple[float, str]:
        started = time.perf_counter()
        output = subprocess.run(
            list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, cwd=folder
        ).stdout
        return time.perf_counter() - started, output

    lexicon = lexicon or write_lexicon(ours.with_name("glos"), folder)
    options = ["--glosser", "simple", "--lexicon", lexicon, "--spoken-language", "en", "--signed-language", "ase"]
    commands = [
        [ours.with_name("glos"), "generate", "-o", "ours.pose"],
        [theirs.with_name("text_to_gloss_to_pose"), *options, "--pose", "theirs.pose", "--text"],
        [ours.with_name("glos"), "generate", "-o", "ours.fbx"],
    ]
    whole = [[run(*command, text)[0] for command in commands] for text in SENTENCES * ROUNDS]
    *cold, to_fbx = [statistics.median(seconds[len(SENTENCES) :]) for seconds in zip(*whole, strict=True)]
    scripts = ((ours, OURS), (theirs, THEIRS))
    outputs = [run(python, "-c", WARM.format(setup=setup), lexicon, *SENTENCES)[1] for python, setup in scripts]
    warm, memory = zip(*(map(float, output.split()) for output in outputs), strict=True)
    print("| | GLOS | spoken-to-signed | Ratio |\n|---|---|---|---|")
    for name, (our_seconds, their_seconds) in (
        ("Whole process, text to `.pose`", cold),
        ("Warm, text to motion", warm),
    ):
        print(f"| {name} | {our_seconds:.3f} s | {their_seconds:.3f} s | {their_seconds / our_seconds:.1f} |")
    print(f"| Whole process, text to `.fbx` | {to_fbx:.3f} s | | |")
    print(f"| Peak memory, warm | {memory[0]:.0f} MB | {memory[1]:.0f} MB | |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *(Path(argument).absolute() for argument in sys.argv[1:]))
