"""The recognisers that judge motion, trained on real takes once and then kept in the user's cache."""

import hashlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from glos_core.errors import GlosError

from ..importers.entry import Unusable
from ..importers.index import read_index
from ..landmarks.cleaning import without_lost_hands
from ..landmarks.take import read_take
from .cache import load_or_train
from .recogniser import Recogniser, standard_length, train_recogniser
from .transcriber import Transcriber, train_transcriber

Takes = list[tuple[str, np.ndarray]]  # a gloss, and hands from the front (frames, 2, 21, 2)
RECIPE_VERSION = 1  # raise it when the recognisers or their training change, so that no cached one is used


def read_hands(folder: Path) -> Takes:
    """Read every single-sign take of a .pose folder that shows a hand."""
    takes = []
    for entry in read_index(folder):
        with suppress(Unusable):
            take = read_take(entry)
            hands = (without_lost_hands(take) if np.isfinite(take.arms).any() else take).hands[..., :2]
            if len(entry.glosses) == 1 and np.isfinite(hands).any():
                takes.append((entry.glosses[0], hands))
    if not takes:
        raise GlosError(f"No take in {folder} has one gloss and a hand: give a folder of single signs.")
    return takes


class Judges:
    """A word recogniser and a sentence transcriber. Each is loaded or trained when it is first used."""

    def __init__(self, takes: Takes, epochs: int) -> None:
        if len(takes) < 2:
            raise GlosError("A recogniser cannot learn from one take: give more.")
        self.words, self.epochs = sorted({gloss for gloss, _ in takes}), epochs
        self._hands = torch.stack([standard_length(hands) for _, hands in takes])
        self._labels = torch.tensor(np.searchsorted(self.words, [gloss for gloss, _ in takes]))
        digest = hashlib.sha256(repr((RECIPE_VERSION, epochs, self.words, self._labels.tolist())).encode())
        digest.update(self._hands.nan_to_num().numpy().data)
        self._key = digest.hexdigest()

    @cached_property
    def recogniser(self) -> Recogniser:
        torch.manual_seed(0)
        network = Recogniser(self.words)
        load_or_train(self._key, network, lambda: train_recogniser(network, self._hands, self._labels, self.epochs))
        return network

    @cached_property
    def transcriber(self) -> Transcriber:
        pretrained = self.recogniser.state_dict()
        torch.manual_seed(0)
        network = Transcriber(self.words)
        network.recogniser.load_state_dict(pretrained)
        load_or_train(
            self._key, network, lambda: train_transcriber(network, self._hands, self._labels, self.epochs // 3 + 1)
        )
        return network
