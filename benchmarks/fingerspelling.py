"""Can a classifier trained on photographs of hands read the model's letters?

python -m benchmarks.fingerspelling STILLS.npz

STILLS holds MediaPipe hands (n, 21, 3) under keys such as letters1/A. The model learnt from none of them.
"""

import argparse
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import torch
from torch import nn

from glos_core import Generator
from glos_core.model.bundled import model_folder
from glos_training.landmarks.front_view import hands_from_front

WRONG_STILLS = {"letters1/J", "letters1/P", "letters1/X", "letters1/Z", "letters2/G", "letters2/J"}


def features(hands: torch.Tensor) -> torch.Tensor:
    """Centre and scale hands (n, 21, 2), and flatten them to (n, 42)."""
    hands = hands - hands.mean(1, keepdim=True)
    return (hands / hands.square().mean((1, 2), keepdim=True).sqrt()).flatten(1)


def train_classifier(stills: Path) -> tuple[nn.Module, list[str]]:
    with np.load(stills) as stored:
        sets = {key: stored[key] for key in stored if key.startswith("letters") and key not in WRONG_STILLS}
    letters = sorted({key[-1] for key in sets})
    hands = torch.tensor(np.concatenate(list(sets.values()))[..., :2]).float()
    labels = torch.tensor([letters.index(key[-1]) for key, examples in sets.items() for _ in examples])
    torch.manual_seed(0)
    classifier = nn.Sequential(
        nn.Linear(42, 256), nn.GELU(), nn.Linear(256, 256), nn.GELU(), nn.Linear(256, len(letters))
    )
    optimiser = torch.optim.AdamW(classifier.parameters(), 2e-3, weight_decay=0.05)
    for _ in range(3000):
        batch = torch.randint(len(labels), (256,))
        camera = torch.eye(2) + 0.15 * torch.randn(256, 2, 2)
        camera[:, :, 0] *= torch.randint(2, (256, 1)) * 2 - 1  # the stills show either hand
        seen = features(hands[batch] @ camera) + 0.07 * torch.randn(256, 42)
        optimiser.zero_grad()
        nn.functional.cross_entropy(classifier(seen), labels[batch], label_smoothing=0.05).backward()
        optimiser.step()
    return classifier, letters


def main(stills: Path, model: Path | None) -> None:
    classifier, letters = train_classifier(stills)
    generator = Generator(model)
    random = np.random.default_rng(0)
    readings: dict[str, list[str]] = {letter: [] for letter in letters}
    for seed in range(9):  # each letter between other neighbours every time
        motion = generator.generate(" ".join(random.permutation(list(ascii_uppercase))), glosses=True, seed=seed)
        hands = torch.from_numpy(hands_from_front(motion, generator.info.skeleton)[:, 1])
        for sign in motion.signs:
            if sign.gloss in readings:
                scores = classifier(features(hands[[(sign.start + sign.end) // 2]]))
                readings[sign.gloss].append(letters[int(scores.argmax())])
    misread = {
        letter: "".join(guesses) for letter, guesses in readings.items() if guesses.count(letter) <= len(guesses) / 2
    }
    print(f"{len(letters) - len(misread)} of {len(letters)} letters read. Misread: {misread}")
    word = generator.generate("fs-CHRISTOPHER", glosses=True).signs[0]
    print(f"{11 * 30 / (word.end - word.start):.1f} letters a second in CHRISTOPHER")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stills", type=Path)
    parser.add_argument("--model", type=model_folder, help="recorded, free, or a folder")
    main(**vars(parser.parse_args()))
