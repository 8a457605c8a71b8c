"""The judge of whole sentences: it reads motion back into glosses by CTC, and into text by a small decoder."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from glos_core.language.any_language import normalised, words_of
from glos_core.motion.motion import sample
from glos_core.networks.layers import sinusoids

from ..corpus.store import Clip
from ..precision import autocast
from .optimise import optimise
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
        """Train on its clips, each at a slightly different speed every time."""
        word_numbers = {word: number for number, word in enumerate(self.words, start=1)}
        device = self.say.weight.device

        def target_words(text: list[str]) -> Tensor:
            """A clip with no text teaches only its glosses."""
            return torch.tensor([*(word_numbers[word] for word in text), END if text else IGNORED])

        def loss(clip_numbers: Tensor) -> Tensor:
            clips = [self.clips[number] for number in clip_numbers]
            speeds = (0.8 + 0.4 * torch.rand(len(clips))).tolist()
            sentences = [
                sample(rotations_of(clip), np.arange(0, clip.frames, speed))
                for clip, speed in zip(clips, speeds, strict=True)
            ]
            rows = [target_words(self.texts[number]) for number in clip_numbers]
            targets = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=IGNORED).to(device)
            with autocast(device):
                states, steps = self._encode(sentences)
                gloss_logits = self.reader.name(states)
                word_logits = self._next_words(states, steps, targets[:, :-1].clamp(min=0))
            word_loss = F.cross_entropy(
                word_logits.float().flatten(0, 1), targets.flatten(), reduction="sum", label_smoothing=0.1
            )
            gloss_scores = gloss_logits.float().log_softmax(-1)
            gloss_loss = self.reader.ctc_loss(gloss_scores, steps, [clip.glosses for clip in clips])
            return gloss_loss + word_loss / (targets != IGNORED).sum().clamp(min=1)

        batches = max(1, len(self.clips) // BATCH)
        optimise(self, loss, len(self.clips), max(epochs, ceil(FEWEST_UPDATES / batches)), 2e-3, BATCH)

    @torch.no_grad()
    def read(self, rotations: np.ndarray) -> tuple[list[str], list[str]]:
        """Return the likeliest glosses and words for a sentence's rotations (frames, 165)."""
        states, steps = self._encode([rotations])
        classes = self.reader.name(states[0]).argmax(-1).tolist()
        said = torch.zeros(1, 0, dtype=torch.long, device=states.device)
        for _ in range(max(map(len, self.texts))):
            if (word := self._next_words(states, steps, said)[:, -1:].argmax(-1)) == END:
                break
            said = torch.cat([said, word], 1)
        glosses = [self.reader.glosses[number - 1] for number, _ in groupby(classes) if number != BLANK]
        return glosses, [self.words[number - 1] for number in said[0].tolist()]

    def _encode(self, sentences: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        """Return states (batch, steps, WIDTH), and each sentence's count of steps (batch,)."""
        rotations, frames = padded(sentences, self.say.weight.device)
        states = F.avg_pool1d(self.reader.encode(rotations).mT, FRAMES_A_STEP, ceil_mode=True).mT
        return states, -(-frames // FRAMES_A_STEP)

    def _next_words(self, states: Tensor, steps: Tensor, said: Tensor) -> Tensor:
        """Return logits (batch, length + 1, words + 1) for the first word and each after `said` (batch, length)."""
        words = self.embedding(F.pad(said, (1, 0), value=END))
        future = torch.ones(words.shape[1], words.shape[1], dtype=torch.bool, device=words.device).triu(1)
        padding = (torch.arange(states.shape[1]) >= steps[:, None]).to(words.device)
        memory = states + sinusoids(states)
        return self.say(self.decoder(words + sinusoids(words), memory, future, memory_key_padding_mask=padding))
