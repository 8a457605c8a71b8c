"""The judge of whole sentences: it reads motion back into glosses by CTC, and into text by a small decoder."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from glos_core.language.any_language import normalised, words_of
from glos_core.motion.motion import sample
from glos_core.networks.layers import sinusoids

from ..corpus.store import Clip
from ..evaluation.recogniser import optimise
from ..precision import autocast
from .reader import BLANK, IGNORED, GlossReader, padded, rotations_of

WIDTH, REACHES, FRAMES_A_STEP = 192, (1, 2, 4), 2
BATCH, FEWEST_UPDATES = 16, 300
END = 0  # also starts a sentence. A word's number is its place in `words`, plus one


class BackTranslator(nn.Module):
    def __init__(self, clips: Sequence[Clip], language: str) -> None:
        super().__init__()
        self.clips, self.language = clips, language
        self.reader = GlossReader(clips, WIDTH, REACHES)
        self.texts = [self.words_in(clip) for clip in clips]
        self.words = sorted({word for text in self.texts for word in text})
        self.embedding = nn.Embedding(len(self.words) + 1, WIDTH)
        layer = nn.TransformerDecoderLayer(WIDTH, 4, 2 * WIDTH, batch_first=True, norm_first=True)
        self.decoder = nn.TransformerDecoder(layer, 2, nn.LayerNorm(WIDTH))
        self.say = nn.Linear(WIDTH, len(self.words) + 1)

    def words_in(self, clip: Clip) -> list[str]:
        return words_of(normalised(clip.text, self.language))

    def learn(self, epochs: int) -> None:
        """From its clips, each at a slightly different speed every time."""
        number, device = {word: number for number, word in enumerate(self.words, start=1)}, self.say.weight.device

        def loss(batch: Tensor) -> Tensor:
            clips, speeds = [self.clips[own] for own in batch], (0.8 + 0.4 * torch.rand(len(batch))).tolist()
            seen = [
                sample(rotations_of(own), np.arange(0, own.frames, speed))
                for own, speed in zip(clips, speeds, strict=True)
            ]
            # A clip with no text teaches only the glosses.
            rows = [
                torch.tensor([*map(number.get, self.texts[own]), END if self.texts[own] else IGNORED]) for own in batch
            ]
            wanted = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=IGNORED).to(device)
            with autocast(device):
                states, steps = self._watch(seen)
                read, said = self.reader.name(states), self._next_words(states, steps, wanted[:, :-1].clamp(min=0))
            spoken = F.cross_entropy(said.float().flatten(0, 1), wanted.flatten(), reduction="sum", label_smoothing=0.1)
            signed = self.reader.ctc_loss(read.float().log_softmax(-1), steps, [clip.glosses for clip in clips])
            return signed + spoken / (wanted != IGNORED).sum().clamp(min=1)

        batches = max(1, len(self.clips) // BATCH)
        optimise(self, loss, len(self.clips), max(epochs, -(-FEWEST_UPDATES // batches)), 2e-3, BATCH)

    @torch.no_grad()
    def read(self, rotations: np.ndarray) -> tuple[list[str], list[str]]:
        """(frames, 165) -> its likeliest glosses and words."""
        states, steps = self._watch([rotations])
        classes = self.reader.name(states[0]).argmax(-1).tolist()
        said = torch.zeros(1, 0, dtype=torch.long, device=states.device)
        for _ in range(max(map(len, self.texts))):
            if (word := self._next_words(states, steps, said)[:, -1:].argmax(-1)) == END:
                break
            said = torch.cat([said, word], 1)
        glosses = [self.reader.glosses[own - 1] for own, _ in groupby(classes) if own != BLANK]
        return glosses, [self.words[own - 1] for own in said[0].tolist()]

    def _watch(self, sentences: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        """States (batch, steps, WIDTH), and each sentence's count of steps."""
        rotations, frames = padded(sentences, self.say.weight.device)
        states = F.avg_pool1d(self.reader.watch(rotations).mT, FRAMES_A_STEP, ceil_mode=True).mT
        return states, -(-frames // FRAMES_A_STEP)

    def _next_words(self, states: Tensor, steps: Tensor, said: Tensor) -> Tensor:
        """said (batch, length) -> logits (batch, length + 1, words + 1)."""
        words = self.embedding(F.pad(said, (1, 0), value=END))
        future = torch.ones(words.shape[1], words.shape[1], dtype=torch.bool, device=words.device).triu(1)
        padding = (torch.arange(states.shape[1]) >= steps[:, None]).to(words.device)
        memory = states + sinusoids(states)
        return self.say(self.decoder(words + sinusoids(words), memory, future, memory_key_padding_mask=padding))
