"""The limit on frames, checked as a text is glossed, so that its refusal does not wait for the rest."""

from collections.abc import Sequence

from ..errors import GlosError
from ..limits import MOST_FRAMES
from .plan import Plan
from .request import Request
from .timing import FASTEST_READABLE, Clock


class FrameBudget:
    """Counts at the model's rate, `fps`, or at a request's, whichever gives more."""

    def __init__(self, fps: float) -> None:
        self.fps, self._spent = fps, 0.0

    def spend(self, request: Request, sentence: Plan) -> None:
        """The least that it can take: a cue may be hurried, and may run on from the one before it."""
        first, last = sentence.signs[0], sentence.signs[-1]
        frames = last.end - first.start + (0 if request.cues else first.rise + last.fall)
        speed = max(request.speed, FASTEST_READABLE) if request.cues else request.speed
        self._spent += frames * max(1, request.fps / self.fps / speed)
        _check(self._spent)

    def settle(self, requests: Sequence[Request], clocks: Sequence[Clock]) -> None:
        """What they do take, now that all are timed."""
        _check(sum(max(clock.frames[-1], clock.now * own.fps) for own, clock in zip(requests, clocks, strict=True)))


def _check(frames: float) -> None:
    if frames > MOST_FRAMES:
        raise GlosError(f"That would take over {MOST_FRAMES:,} frames: split the text into shorter parts.")
