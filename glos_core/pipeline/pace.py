"""How long each sign, letter and transition lasts: at ease, and at the fastest that can still be read.

The networks sign at the pace of their takes, which for a dictionary's is slow. A `Pace` says how to play their frames.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean, median
from typing import NamedTuple

from ..model.folder import ModelInfo
from ..model.track import is_repeat
from ..model.vocabulary import REST, Vocabulary
from ..motion.spec import PHRASE_END, SignSpec
from ..space.inflection import played_share
from .plan import PlannedSign


class Tempo(NamedTuple):
    """One way to sign. Times are in seconds."""

    signs_a_second: float  # for signs of the model's mean length, each with its transition
    transition_haste: float  # how many times more a transition is sped up than a sign
    letters_a_second: float  # within a word
    edge_letter_hold: float  # of a word's first and last letters
    clause_hold: float  # of the last pose of a clause's last sign
    clause_length: float  # times that sign's usual length
    repeated_length: float  # likewise, for a sign or a name that has just been used
    sentence_pause: float


EASY = Tempo(1.6, 1.2, 6.25, 0.04, 0.1, 1.12, 0.88, 0.3)
FASTEST = Tempo(2.3, 1.3, 8, 0.02, 0, 1, 1, 0.1)
LETTER_SHARE = 0.55  # of a letter's time. The rest is the transition into it
DOUBLED_LETTER_TRANSITION = 1.5  # times the usual one, so that the hand is seen to let go
RECENT_SIGNS = 40  # among which a sign counts as repeated
FASTEST_LEARNT = 1.5  # times the pace of a model that learnt whole sentences
SAMPLED_SIGNS = 500  # between which the mean transition is measured
RATE_STEP = 0.05  # to which speed-ups are rounded, so that teaching a model a sign seldom retimes its others


class Stretch(NamedTuple):
    """So many of the model's frames, or none for a hold, with the seconds that they last."""

    frames: int
    easy: float
    fastest: float

    def seconds(self, hurry: float) -> float:
        """`hurry` is 0 at ease, and 1 at the fastest."""
        return self.easy + hurry * (self.fastest - self.easy)

    def hurry_for(self, seconds: float) -> float:
        """The least hurry that fits it into `seconds`, or 1 if none does."""
        if seconds >= self.easy - 1e-9:
            return 0
        return 1 if seconds <= self.fastest else (self.easy - seconds) / (self.easy - self.fastest)


def total(stretches: Iterable[Stretch]) -> Stretch:
    return Stretch(*map(sum, zip(Stretch(0, 0, 0), *stretches, strict=True)))


class Pace:
    """A model's timing at the user's `speed`.

    is_learnt: the model learnt its timing from whole sentences, or is quick enough already. It is played evenly.
    """

    def __init__(self, info: ModelInfo, speed: float = 1) -> None:
        self.info, self.speed = info, speed
        self._stride = info.config.frames_per_step
        letters = frozenset(filter(info.language.is_letter, info.language.alphabet or info.vocabulary.by_gloss))
        sign_steps, transition_steps, self._letter_steps = _usual_steps(info.vocabulary, letters)
        self._sign_seconds, self._transition_seconds = (
            steps * self._stride / info.fps for steps in (sign_steps, transition_steps)
        )
        self._rates = {tempo: self._sign_rate(tempo) for tempo in (EASY, FASTEST)}
        learnt_sentences = info.config.whole_sentences or not info.config.condition_kind.has_transitions
        self.is_learnt = learnt_sentences or self._rates[EASY] <= 1

    @property
    def speed_up(self) -> float:
        """How many times quicker than its takes the model signs, at ease and at a speed of 1."""
        if self.is_learnt:
            return 1
        played = self._sign_seconds / self._rates[EASY] + self._transition_seconds / self._transition_rate(EASY)
        return (self._sign_seconds + self._transition_seconds) / played

    def of_signs(self, planned: Sequence[PlannedSign]) -> list[list[Stretch]]:
        """Each sign's stretches, from its first frame to its last."""
        stretches, last_used = [], dict[str, int]()
        for number, sign in enumerate(planned):
            gloss = sign.spec.gloss
            is_recent = gloss in last_used and number - last_used[gloss] <= RECENT_SIGNS
            stretches.append(self._of_sign(sign, is_recent and not gloss.isdigit()))
            last_used[gloss] = number
        return stretches

    def of_transition(self, frames: int, before: SignSpec) -> list[Stretch]:
        """From the end of `before` straight to the next sign. After a sentence, a pause comes first."""
        if self.is_learnt:
            transition = self._as_learnt(frames)
        else:
            easy, fastest = (frames / self.info.fps / self._transition_rate(tempo) for tempo in (EASY, FASTEST))
            transition = self._stretch(frames, self._in_whole_frames(easy), fastest)
        if not before.ends_sentence:
            return [transition]
        return [self._stretch(0, self._in_whole_frames(EASY.sentence_pause), FASTEST.sentence_pause), transition]

    def of_rest(self, frames: int) -> Stretch:
        """Frames in which the hands fall, rest or rise. They are hurried only if they must be."""
        return self._as_learnt(frames)

    def _of_sign(self, sign: PlannedSign, is_repeated: bool) -> list[Stretch]:
        """A hold lies before the sign's last frame, so that it is part of the sign."""
        frames = sign.steps * self._stride
        if self.is_learnt:
            parts = [self._as_learnt(frames, played_share(sign.spec, self.info.language.code))]
            hold = Stretch(0, 0, 0)
        else:
            lengths = self._letter_frames(sign) if sign.is_spelling else [frames]
            easy, fastest = (self._seconds(sign, lengths, tempo, is_repeated) for tempo in (EASY, FASTEST))
            rounding = self._in_whole_frames(sum(easy)) / sum(easy)
            parts = list(map(self._stretch, lengths, (seconds * rounding for seconds in easy), fastest))
            easy_hold, fastest_hold = (self._clause_hold(sign, tempo) for tempo in (EASY, FASTEST))
            hold = self._stretch(0, easy_hold and self._in_whole_frames(easy_hold), fastest_hold)
        if not (hold.easy or sign.spec.pause):
            return parts
        last = parts.pop()
        last_frame = Stretch(1, last.easy / last.frames, last.fastest / last.frames)
        return [
            *parts,
            Stretch(last.frames - 1, last.easy - last_frame.easy, last.fastest - last_frame.fastest),
            Stretch(0, hold.easy + sign.spec.pause, hold.fastest + sign.spec.pause),
            last_frame,
        ]

    def _seconds(self, sign: PlannedSign, lengths: Sequence[int], tempo: Tempo, is_repeated: bool) -> list[float]:
        """How long each part of a sign lasts. `lengths` are their frames."""
        scale = tempo.repeated_length if is_repeated else 1
        if not sign.is_spelling:
            scale *= played_share(sign.spec, self.info.language.code)
            scale *= tempo.clause_length if PHRASE_END in sign.spec.marks else 1
            return [scale * lengths[0] / self.info.fps / self._rates[tempo]]
        letter, transition = (share / tempo.letters_a_second for share in (LETTER_SHARE, 1 - LETTER_SHARE))
        seconds: list[float] = []
        for number, segment in enumerate(sign.segments):
            if number:
                is_doubled = is_repeat(sign.segments[number - 1], segment)
                seconds.append(transition * (DOUBLED_LETTER_TRANSITION if is_doubled else 1))
            edge_hold = tempo.edge_letter_hold if number in (0, len(sign.segments) - 1) else 0
            seconds.append(letter * segment.steps / self._letter_steps + edge_hold)
        return [scale * min(wanted, frames / self.info.fps) for wanted, frames in zip(seconds, lengths, strict=True)]

    def _letter_frames(self, sign: PlannedSign) -> list[int]:
        """The frames of the first letter, of the transition from it, of the second letter, and so on."""
        return [steps * self._stride for segment in sign.segments for steps in (segment.lead_in, segment.steps)][1:]

    @staticmethod
    def _clause_hold(sign: PlannedSign, tempo: Tempo) -> float:
        """A spelled word's last letter has a part of its hold already."""
        if PHRASE_END not in sign.spec.marks:
            return 0
        return max(tempo.clause_hold - tempo.edge_letter_hold, 0) if sign.is_spelling else tempo.clause_hold

    def _sign_rate(self, tempo: Tempo) -> float:
        """The speed-up of signs that reaches a tempo."""
        rate = tempo.signs_a_second * (self._sign_seconds + self._transition_seconds / tempo.transition_haste)
        return round(rate / RATE_STEP) * RATE_STEP

    def _transition_rate(self, tempo: Tempo) -> float:
        return self._rates[tempo] * tempo.transition_haste

    def _as_learnt(self, frames: int, share: float = 1) -> Stretch:
        seconds = share * frames / self.info.fps
        return self._stretch(frames, seconds, seconds / FASTEST_LEARNT)

    def _stretch(self, frames: int, easy: float, fastest: float) -> Stretch:
        """`easy` is for a speed of 1. The user's speed may be more than the fastest."""
        return Stretch(frames, easy / self.speed, min(easy / self.speed, fastest))

    def _in_whole_frames(self, seconds: float) -> float:
        """So a sign has the same frames, whatever comes before it."""
        return max(round(seconds * self.info.fps), 1) / self.info.fps


@lru_cache(maxsize=2)
def _usual_steps(vocabulary: Vocabulary, letters: frozenset[str]) -> tuple[float, float, float]:
    """Of a sign, of a transition between two signs, and of a letter. A letter that is drawn in the air takes more."""
    defaults = {gloss: numbers[0] for gloss, numbers in vocabulary.by_gloss.items()}
    signs = [number for gloss, number in defaults.items() if gloss not in letters] or [REST]
    sampled = signs[:SAMPLED_SIGNS]
    return (
        fmean([vocabulary.variants[number].steps for number in signs]),
        fmean(map(vocabulary.transition_steps, sampled, reversed(sampled))),
        median([vocabulary.variants[defaults[letter]].steps for letter in letters if letter in defaults] or [1]),
    )
