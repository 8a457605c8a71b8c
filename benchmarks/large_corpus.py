"""Peak memory of preparing and training on 20,000 clips in CSL-Daily's layout, without spans. Needs 5 GB of disk.

python -m benchmarks.large_corpus TAKES_CORPUS FOLDER
"""

import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from glos_training.corpus.store import Corpus

CLIPS, SIGNS_A_CLIP = 20_000, 7


def write_clips(takes: Corpus, folder: Path) -> None:
    folder.mkdir(parents=True)
    random, info = np.random.default_rng(0), []
    for number in range(CLIPS):
        chosen = [takes.clips[index] for index in random.integers(len(takes.clips), size=SIGNS_A_CLIP)]
        poses = np.concatenate([clip.features() for clip in chosen])
        rows = np.hstack([poses[:, :66], poses[:, 75:165], poses[:, 66:69], np.zeros((len(poses), 23), "f4")])
        (folder / f"S{number:06}.pkl").write_bytes(pickle.dumps({"smplx": rows}))
        glosses = [clip.glosses[0] for clip in chosen]
        info.append({"name": f"S{number:06}", "label_gloss": glosses, "label_char": list(" ".join(glosses).lower())})
    (folder / "csl2020ct_v2.pkl").write_bytes(pickle.dumps({"info": info}))
    splits = (f"{entry['name']}|{'dev' if number % 20 == 0 else 'train'}" for number, entry in enumerate(info))
    (folder / "split_1.txt").write_text("\n".join(["name|split", *splits]))


def measure(*arguments: object) -> None:
    """Run a glos command, and print its time and the peak memory of all its processes together."""
    started, peak = time.monotonic(), 0
    process = psutil.Popen([sys.executable, "-m", "glos_core", *map(str, arguments)], stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    print(f"glos {arguments[0]}: exit {process.returncode}, {peak / 1e9:.2f} GB, {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    takes, folder = map(Path, sys.argv[1:])
    write_clips(Corpus.load(takes), folder / "clips")
    measure("prepare", "csl-daily", folder / "clips", "--hands", "flat", "-o", folder / "corpus")
    short = [
        f"--set={stage}.{setting}"
        for stage in ("codec", "denoiser", "glosser")
        for setting in ("updates=40", "validations=2")
    ]
    measure("train", folder / "corpus", "-o", folder / "model", *short)
