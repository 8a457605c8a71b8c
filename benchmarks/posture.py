"""How fast the head and the shoulders move, in recorded sentences and in generated ones.

python -m benchmarks.posture SENTENCES_FOLDER [--model MODEL]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core import Generator
from glos_core.model.bundled import model_folder
from glos_training.evaluation.systems import random_sentences
from glos_training.importers.index import read_index
from glos_training.landmarks.cleaning import shoulder_width
from glos_training.landmarks.front_view import places
from glos_training.landmarks.take import read_take

POINTS = ("left_eye", "right_eye", "left_shoulder", "right_shoulder")
SENTENCES = 100


def speeds(points: np.ndarray, fps: float) -> np.ndarray:
    """Return the head's and the shoulders' mean speed (2,) from the front in cm/s, for POINTS (frames, 4, 3) in m."""
    middles = gaussian_filter1d(points[..., :2].reshape(-1, 2, 2, 2).mean(2), fps / 12, axis=0)
    return np.asarray(100 * fps * np.linalg.norm(np.diff(middles, axis=0), axis=-1).mean(0))


def main(folder: Path, model: Path | None) -> None:
    generator = Generator(model)
    skeleton = generator.info.skeleton
    recorded = [
        speeds(
            np.hstack([take.face[:, :2], take.arms[:, :, 0]]) * skeleton.shoulder_width / shoulder_width(take), take.fps
        )
        for take in map(read_take, read_index(folder))
        if len(take) > take.fps
    ]
    sentences = random_sentences(list(generator.info.vocabulary.by_gloss), 8, 0)[:SENTENCES]
    motions = (generator.generate(" ".join(sentence), glosses=True) for sentence in sentences)
    generated = [speeds(places(motion, skeleton, POINTS), motion.fps) for motion in motions]
    for name, sentence_speeds in (("recorded", recorded), ("generated", generated)):
        head, shoulders = np.nanpercentile(sentence_speeds, [5, 50, 95], axis=0).T.round(1).tolist()
        print(f"{name}, 5th, 50th and 95th percentile: head {head}, shoulders {shoulders} cm/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=model_folder, help="recorded, free, or a folder")
    main(**vars(parser.parse_args()))
