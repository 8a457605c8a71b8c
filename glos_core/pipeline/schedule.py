"""Signing subtitles at their times: where the hands can rest, and how fast each cue must go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from ..model.folder import ModelInfo
from ..motion.cues import Cue
from ..motion.spec import Sign
from .clock import Clock
from .plan import REST_STEPS, PlannedSign, transition_steps

FASTEST_READABLE = 1.5  # times the model's own pace
SLOWEST_TRANSITION = 0.6  # likewise. Any more time between two cues is spent holding the last sign
NOTICEABLE_SECONDS = 0.05
HALF_A_REST = 3  # frames


@dataclass(frozen=True)
class Schedule:
    """`speed` is the user's, and the slowest at which any cue is signed."""

    cues: Sequence[Cue]
    info: ModelInfo
    speed: float

    @property
    def _fastest(self) -> float:
        return max(self.speed, FASTEST_READABLE)

    def with_rests(self, planned: Sequence[PlannedSign]) -> list[PlannedSign]:
        """After a cue's last sentence the hands come to rest only if there is time. Otherwise they run on."""
        by_cue = [list(group) for _, group in groupby(planned, lambda sign: sign.spec.cue)]
        finished, before = 0.0, None
        for signs, following in zip(by_cue, [*by_cue[1:], None], strict=True):
            cue, last = self._cue(signs[0].spec.cue), signs[-1]
            start = max(cue.start, finished + self._gap(before, signs[0], rests=not before) / self._fastest)
            if not following:
                break
            next_start = self._cue(following[0].spec.cue).start
            deadline = min(cue.end, next_start - self._gap(last, following[0], rests=False) / self._fastest)
            gaps = (self._gap(first, second, first.spec.ends_sentence) for first, second in pairwise(signs))
            seconds = self._seconds(sum(sign.steps for sign in signs)) + sum(gaps)
            paused = start + sum(sign.spec.pause for sign in signs)
            finished, before = paused + seconds / self._speed(seconds, deadline - paused), last
            if next_start - finished < self._gap(last, following[0], rests=True) / self.speed:
                signs[-1] = replace(last, spec=replace(last.spec, ends_sentence=False))
        return [sign for signs in by_cue for sign in signs]

    def clock(self, signs: Sequence[Sign], frames: int) -> Clock:
        """Play the laid-out `signs`, of a plan of so many `frames`, so that each cue's first starts at its time."""
        clock, fps = Clock(self.info.fps), self.info.fps
        clock.cues = list(self.cues)
        by_cue = [list(group) for _, group in groupby(signs, lambda sign: sign.cue)]
        last_end = 0
        for cue_signs, following in zip(by_cue, [*by_cue[1:], None], strict=True):
            first, last = cue_signs[0], cue_signs[-1]
            cue = self._cue(first.cue)
            self._play_up_to(clock, first, (first.start - last_end) / fps, cue.start)
            late, deadline, last_end = clock.now - cue.start, cue.end, last.end
            if following:  # the hands need time to reach the next cue
                reach = (following[0].start - last.end) / fps / self._fastest
                deadline = min(deadline, self._cue(following[0].cue).start - reach)
            available = deadline - clock.now - sum(sign.pause for sign in cue_signs)
            clock.play_signs(cue_signs, self._speed((last.end - first.start) / fps, available), last.end)
            clock.cues[first.cue or 0] = replace(cue, late=_noticed(late), overrun=_noticed(clock.now - cue.end))
        clock.play(frames, self.speed)
        clock.hold(max(cue.end for cue in self.cues) - clock.now)
        return clock

    def _play_up_to(self, clock: Clock, first: Sign, gap_seconds: float, due: float) -> None:
        """Play the gap before a cue's `first` sign so that it ends when that is `due`, or as soon after as can be."""
        spare = due - clock.now
        speed = min(self._fastest, gap_seconds / max(spare, 1e-6))
        if first.rise:
            speed = max(speed, self.speed)
            clock.play(max(first.start - first.rise - HALF_A_REST, clock.frames[-1]), speed)
        else:
            speed = max(speed, SLOWEST_TRANSITION * self.speed)
        clock.hold(spare - gap_seconds / speed)
        clock.play(first.start, speed)

    def _cue(self, index: int | None) -> Cue:
        return self.cues[index or 0]

    def _speed(self, seconds: float, available: float) -> float:
        """The least speed that plays `seconds` of signing within the `available` ones, as far as is readable."""
        return min(max(seconds / max(available, 1e-6), self.speed), self._fastest)

    def _gap(self, before: PlannedSign | None, after: PlannedSign, rests: bool) -> float:
        """Seconds from one sign to the next at the model's pace, straight or by way of rest."""
        vocabulary = self.info.vocabulary
        if not rests:
            return self._seconds(transition_steps(before, after, vocabulary))
        fall = transition_steps(before, None, vocabulary) if before else 0
        return self._seconds(fall + REST_STEPS + transition_steps(None, after, vocabulary))

    def _seconds(self, steps: int) -> float:
        return steps * self.info.config.frames_per_step / self.info.fps


def _noticed(seconds: float) -> float:
    return round(seconds, 2) if seconds > NOTICEABLE_SECONDS else 0
