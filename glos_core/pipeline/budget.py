"""The limit on frames, checked as a text is glossed, so that its refusal does not wait for the rest."""

from collections.abc import Sequence

from ..errors import GlosError
from ..limits import MOST_FRAMES
from ..model.folder import ModelInfo
from .plan import Plan
from .request import Request
from .timing import FASTEST_READABLE, Clock


class FrameBudget:
    """Counts at the model's frame rate or at a request's, whichever gives more."""

    def __init__(self, info: ModelInfo) -> None:
        self.info, self._spent = info, 0.0
        self._before: Plan | None = None

    def spend(self, request: Request, sentence: Plan) -> None:
        """The least that it can take: a cue may be hurried, and may run on from the one before it."""
        frames = sentence.signs[-1].end - sentence.signs[0].start
        if self._before:
            resting = self._before.signs[-1].fall + sentence.signs[0].rise
            frames += min(resting, self._running_on(self._before, sentence)) if request.cues else resting
        speed = max(request.speed, FASTEST_READABLE) if request.cues else request.speed
        self._spent += frames * max(1, request.fps / self.info.fps / speed)
        self._before = sentence
        _check(self._spent)

    def settle(self, requests: Sequence[Request], clocks: Sequence[Clock]) -> None:
        """What they do take, now that all are timed."""
        _check(sum(max(clock.frames[-1], clock.now * own.fps) for own, clock in zip(requests, clocks, strict=True)))

    def _running_on(self, before: Plan, after: Plan) -> int:
        """Frames from one's last sign straight to the other's first. Beside an invented sign, none are counted."""
        variants, vocabulary = (before.segments[-2].variant, after.segments[1].variant), self.info.vocabulary
        known = max(variants) < len(vocabulary.variants)
        return vocabulary.transition_steps(*variants) * self.info.config.frames_per_step if known else 0


def _check(frames: float) -> None:
    if frames > MOST_FRAMES:
        raise GlosError(f"That would take over {MOST_FRAMES:,} frames: split the text into shorter parts.")
