"""How long `glos generate` takes to refuse input that is past a limit, under a 4 GB cap.

python -m benchmarks.refusals [PROGRAM]
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from glos_core import Generator
from glos_core.limits import LARGEST_SCRIPT_BYTES, MOST_CHARACTERS, MOST_CUES
from glos_core.motion.cues import clock_time

MEMORY_BYTES = 4_000_000_000


def scripts() -> dict[str, str]:
    """By file name. Those within the limits on text take too many frames."""
    random = np.random.default_rng(0)
    known = [gloss.lower() for gloss in Generator().info.vocabulary.by_gloss if gloss.isalpha() and len(gloss) > 2]

    def filled(pieces: Iterable[str]) -> str:
        return " ".join(pieces)[:MOST_CHARACTERS].rpartition(" ")[0]

    def invented(letters: int) -> str:
        return filled(map("".join, random.choice(list("abcdefghiklmnoprstu"), (MOST_CHARACTERS // letters, letters))))

    def cues(count: int, words: int) -> str:
        texts = enumerate(map(" ".join, random.choice(known, (count, words))))
        return "".join(f"{clock_time(n / 2)} --> {clock_time(n / 2 + 0.5)}\n{text}\n\n" for n, text in texts)

    return {
        "large-file.txt": "a " * LARGEST_SCRIPT_BYTES,
        "long-text.txt": "hello " * MOST_CHARACTERS,
        "many-cues.srt": cues(90_000, 1),
        "sentences.txt": filled(" ".join(words) + "." for words in random.choice(known, (8000, 8))),
        "short-sentences.txt": filled(f"{word}." for word in random.choice(known, 60_000)),
        "one-sentence.txt": filled(random.choice(known, 60_000)),
        "numbers.txt": filled(map(str, random.integers(10**6, size=60_000))),
        **{f"words-of-{letters}-letters.txt": invented(letters) for letters in (7, 17, 99)},
        "cues.srt": cues(MOST_CUES + 1, 2),
    }


def main(folder: Path, glos: str = "glos") -> None:
    for name, text in scripts().items():
        (folder / name).write_text(text, encoding="utf-8")
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            run = subprocess.run(
                [glos, "generate", "--input", name, "-o", "x.npz", "--fps", "60"],
                cwd=folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES)),
            )
            seconds.append(time.perf_counter() - start)
            if run.returncode != 1:
                raise SystemExit(f"{name} was not refused: {run.stderr}")
        print(f"{name}: {statistics.median(seconds):.2f} s. {run.stderr.strip()}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
