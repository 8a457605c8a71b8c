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
            motion = self.perform(batch, fps)
            made = iter(motion.signs)
            for phrase in batch:
                signs = list(islice(made, len(phrase)))
                yield motion.cut(signs[0].start, signs[-1].end)

    def perform(self, phrases: Sequence[Phrase], fps: float) -> Motion:
        """One take, with a rest before and after each phrase."""
        signs = [
            replace(sign, ends_sentence=position == len(phrase), runs_on=False)
            for phrase in phrases
            for position, sign in enumerate(phrase, start=1)
        ]
        options = {name: getattr(self.like, name) for name in SHARED_OPTIONS}
        return self.answer_all([Request(signs=signs, fps=fps, **options)])[0]
