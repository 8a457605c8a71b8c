"""The time and peak memory of signing a film's subtitles, made of random words at the pace of speech.

python -m benchmarks.film [HOURS] [SUFFIX]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from glos_core import Generator
from glos_core.motion.cues import clock_time

CUE_SECONDS, WORDS_A_CUE = 3.6, 8  # 2,000 cues and 16,000 words in two hours: a talkative film


def subtitles(hours: float) -> str:
    known = [gloss.lower() for gloss in Generator().info.vocabulary.by_gloss if gloss.isalpha() and len(gloss) > 2]
    sentences = np.random.default_rng(0).choice(known, (int(hours * 3600 / CUE_SECONDS), WORDS_A_CUE))
    return "".join(
        f"{clock_time(number * CUE_SECONDS)} --> {clock_time((number + 0.9) * CUE_SECONDS)}\n{' '.join(words)}.\n\n"
        for number, words in enumerate(sentences)
    )


def main(folder: Path, hours: str = "2", suffix: str = "npz") -> None:
    (folder / "film.srt").write_text(subtitles(float(hours)), encoding="utf-8")
    command = [sys.executable, "-m", "glos_core", "generate", "--input", "film.srt", "-o", f"film.{suffix}"]
    start = time.perf_counter()
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    peak_bytes = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"{time.perf_counter() - start:.0f} s, {peak_bytes / 1e9:.2f} GB. {run.stderr.splitlines()[-1]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
