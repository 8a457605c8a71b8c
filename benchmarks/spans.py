"""How far forced alignment puts each sign's two ends from the corpus's spans, in frames.

python -m benchmarks.spans CORPUS [SENTENCES]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from glos_core.motion.spec import Sign
from glos_training.corpus.store import Clip, Corpus
from glos_training.reading.alignment import with_spans


def borders(clips: list[Clip]) -> np.ndarray:
    """Return the signs' start and end frames. Each clip's first and last are left out, as they are known."""
    return np.concatenate([np.ravel([(sign.start, sign.end) for sign in clip.signs])[1:-1] for clip in clips])


def main(folder: Path, count: int | None) -> None:
    clips = [clip for clip in Corpus.load(folder).clips if clip.sentence][:count]
    found = with_spans([replace(clip, signs=tuple(Sign(gloss, 0, 0) for gloss in clip.glosses)) for clip in clips])
    even = [np.linspace(0, clip.frames, len(clip.signs) + 1)[1:-1].repeat(2) for clip in clips]
    for name, guess in (("aligned", borders(found)), ("evenly divided", np.concatenate(even))):
        errors = np.abs(guess - borders(clips))
        print(f"{name}: median {np.median(errors):.1f}, nine in ten within {np.percentile(errors, 90):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None)
