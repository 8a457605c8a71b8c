"""Signs that are made on their own, to be watched beside a take or in the dictionary."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ..motion.motion import Motion
from ..motion.spec import SignSpec
from ..pipeline.request import Request

CLIPS_A_REQUEST = 250
SHARED_OPTIONS = ("seed", "speed", "face", "left_handed", "mood", "mood_strength", "library")
Phrase = tuple[SignSpec, ...]


@dataclass(frozen=True)
class Performer:
    """A model that can be asked for more signs, in this process or behind a backend.

    answer_all: makes a motion for each request.
    variants: the glosses that it signs, each with its number of variants.
    like: a request whose SHARED_OPTIONS every clip gets.
    """

    answer_all: Callable[[Sequence[Request]], list[Motion]]
    variants: Mapping[str, int]
    like: Request

    def can_sign(self, sign: SignSpec) -> bool:
        return sign.spelled or sign.variant <= self.variants.get(sign.gloss, 0)

    def clips(self, phrases: Sequence[Phrase], fps: float) -> Iterator[Motion]:
        """Each phrase, signed from rest to rest, and cut to its signs and the transitions between them."""
        for first in range(0, len(phrases), CLIPS_A_REQUEST):
            batch = phrases[first : first + CLIPS_A_REQUEST]
            numbers = _take_numbers(batch)
            takes: list[list[Phrase]] = [[] for _ in range(max(numbers) + 1)]
            for phrase, number in zip(batch, numbers, strict=True):
                takes[number].append(phrase)
            motions = self.answer_all([self._request(take, fps) for take in takes])
            made = [iter(motion.signs) for motion in motions]
            for phrase, number in zip(batch, numbers, strict=True):
                signs = list(islice(made[number], len(phrase)))
                yield motions[number].cut(signs[0].start, signs[-1].end)

    def perform(self, phrases: Sequence[Phrase], fps: float) -> Motion:
        """One take, with a rest before and after each phrase."""
        return self.answer_all([self._request(phrases, fps)])[0]

    def _request(self, phrases: Sequence[Phrase], fps: float) -> Request:
        signs = [
            replace(sign, ends_sentence=position == len(phrase), runs_on=False)
            for phrase in phrases
            for position, sign in enumerate(phrase, start=1)
        ]
        return Request(signs=signs, fps=fps, **{name: getattr(self.like, name) for name in SHARED_OPTIONS})


def _take_numbers(phrases: Sequence[Phrase]) -> list[int]:
    """A take for each phrase, from 0. No two in one take share a gloss, since a sign is quicker the second time."""
    numbers, first_free = [], dict[str, int]()
    for phrase in phrases:
        numbers.append(max(first_free.get(sign.gloss, 0) for sign in phrase))
        first_free |= {sign.gloss: numbers[-1] + 1 for sign in phrase}
    return numbers
