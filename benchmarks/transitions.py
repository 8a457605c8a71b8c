"""The error in hidden stretches of held-out sentences, for the composer's formula and for each model's denoiser.

python -m benchmarks.transitions SENTENCES_CORPUS [MODEL...] [--split test]

Each is given the same pieces on either side. Where the codec's own row is not 0, no denoiser can reach 0.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from glos_core.model.bundled import model_folder
from glos_core.model.folder import ModelInfo
from glos_core.model.track import Phase
from glos_core.motion.motion import Motion
from glos_core.networks.glos import GLOS
from glos_core.networks.runtime import TorchRuntime
from glos_core.pipeline.sampling import decode, sample_tokens
from glos_training.corpus.store import SPLITS, TEST, Corpus
from glos_training.kinematics import HAND_POINTS
from glos_training.landmarks.front_view import places
from glos_training.stages.composer import Composer
from glos_training.stages.hiding import PartlyHidden, partly_hidden

DRAWS = 3  # of the stretches that are hidden in each sentence


def by_formula(signing: PartlyHidden, info: ModelInfo) -> np.ndarray:
    pieces = [Motion.from_features(info.fps, piece, info.face_channels) for piece in signing.pieces]
    return Composer(pieces, replace(info, vocabulary=signing.vocabulary)).features(signing.segments)


def by_denoiser(signing: PartlyHidden, runtime: TorchRuntime) -> np.ndarray:
    config, condition = runtime.networks.config, signing.condition(runtime.networks).numpy()
    masked = np.full((len(condition), sum(config.part_digits)), config.mask)
    (tokens,) = sample_tokens(runtime, config, [condition], [masked], 0, lambda _: None)
    return decode(runtime, config, tokens)


def through_codec(features: np.ndarray, networks: GLOS) -> np.ndarray:
    return np.asarray(networks.codec.decode(networks.codec.encode(torch.from_numpy(features)[None]))[0])


def attempts(signing: PartlyHidden, models: list[Path], info: ModelInfo) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each system's name, and its features for the whole of `signing`. The codec is the first model's."""
    runtimes = [TorchRuntime(folder, ModelInfo.load(folder), "cpu") for folder in models]
    formula, networks = by_formula(signing, info), runtimes[0].networks
    yield "the formula", formula
    yield "the formula, through the codec", through_codec(formula, networks)
    for folder, runtime in zip(models, runtimes, strict=True):
        yield f"the denoiser of {folder.name}", by_denoiser(signing, runtime)
    yield "the hidden motion, through the codec", through_codec(signing.features, networks)


@torch.no_grad()
def main(corpus: Path, models: list[Path], split: str) -> None:
    info, clips = ModelInfo.load(models[0]), Corpus.load(corpus).continuous(split)
    sentences = [clip.motion.with_channels(info.face_channels).features() for clip in clips]
    signing = partly_hidden(sentences * DRAWS, info.config.frames_per_step, np.random.default_rng(0))
    is_hidden = Phase(*signing.track.phase.T).in_transition.repeat(signing.stride) > 0

    def hands(features: np.ndarray) -> np.ndarray:
        """(hidden frames, 2, 21, 3), in centimetres."""
        motion = Motion.from_features(info.fps, features[is_hidden], info.face_channels)
        return 100 * places(motion, info.skeleton, HAND_POINTS).reshape(-1, 2, 21, 3)

    real = hands(signing.features)
    stretches = sum(segment.lead_in > 0 for segment in signing.segments)
    print(f"{stretches} stretches of {len(clips)} {split} sentences. Mean error in cm:")
    print(f"{'':40} {'weak wrist':>12} {'strong wrist':>12} {'fingers':>12}")
    for name, features in attempts(signing, models, info):
        errors = hands(features) - real
        weak, strong = np.linalg.norm(errors[:, :, 0], axis=-1).mean(0)
        fingers = np.linalg.norm(errors[:, :, 1:] - errors[:, :, :1], axis=-1).mean()
        print(f"{name:40} {weak:12.2f} {strong:12.2f} {fingers:12.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("models", type=model_folder, nargs="*", metavar="MODEL", help="recorded, free, or a folder")
    parser.add_argument("--model", type=model_folder, action="append", default=[], help="one more of them")
    parser.add_argument("--split", choices=SPLITS, default=TEST)
    arguments = parser.parse_args()
    main(arguments.corpus, [*arguments.models, *arguments.model] or [model_folder(None)], arguments.split)
