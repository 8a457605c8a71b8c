"""When each frame is played: at the user's speed, with pauses, and with subtitles' cues at their times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..language.glosses import Sentence
from ..language.subtitles import Cue, clock_time
from ..motion.motion import Motion, Sign

FASTEST_READABLE = 1.5  # times the model's own pace
SLOWEST_TRANSITION = 0.6  # likewise. Any more time between two cues is spent holding the last sign
HELD = 0.01  # frames of the source that a hold moves through, so that time always advances
NOTICEABLE_SECONDS = 0.05
Layout = Callable[[Sequence[Sentence]], Sequence[Sign]]  # the signs' frames, without running the networks


class Clock:
    """Pairs of a source frame and the time at which it is played, built from the start on."""

    def __init__(self, fps: float) -> None:
        self.fps, self.frames, self.seconds = fps, [0.0], [0.0]
        self.speeds: list[float] = []  # of each sign
        self.notes: list[str] = []

    @property
    def now(self) -> float:
        return self.seconds[-1]

    def play(self, until: float, speed: float) -> None:
        if until > self.frames[-1]:
            self._tick(until, (until - self.frames[-1]) / self.fps / speed)

    def hold(self, seconds: float) -> None:
        if seconds > 0:
            self._tick(self.frames[-1] + HELD, seconds)

    def sign(self, signs: Sequence[Sign], speed: float) -> None:
        """Play through them. A pause lies within its sign."""
        self.speeds += [speed] * len(signs)
        for sign in signs:
            if sign.pause:
                self.play(sign.end - 1, speed)
                self.hold(sign.pause)

    def applied(self, motion: Motion, fps: float) -> Motion:
        signs = tuple(
            replace(sign, speed=round(speed, 3)) for sign, speed in zip(motion.signs, self.speeds, strict=True)
        )
        return replace(motion, signs=signs).warped(fps, np.array(self.frames), np.array(self.seconds))

    def _tick(self, frame: float, seconds: float) -> None:
        self.frames.append(frame)
        self.seconds.append(self.now + seconds)


def steady_clock(signs: Sequence[Sign], frames: int, fps: float, speed: float) -> Clock:
    clock = Clock(fps)
    clock.sign(signs, speed)
    clock.play(frames, speed)
    return clock


@dataclass(frozen=True)
class Schedule:
    """Cues, each with all of its glosses. fps: the model's."""

    cues: Sequence[Cue]
    glosses: Sequence[Sentence]
    fps: float
    speed: float

    def sentences(self, layout: Layout) -> list[Sentence]:
        """The hands come to rest between two cues only where there is time for it."""
        rested = self._by_cue(layout(self.glosses))
        chained = self._by_cue(layout([[gloss for own in self.glosses for gloss in own]]))
        sentences: list[Sentence] = []
        finished, fastest = 0.0, max(self.speed, FASTEST_READABLE)
        for number, (cue, glosses) in enumerate(zip(self.cues, self.glosses, strict=True)):
            rest, transition = (self._gap(own, number) for own in (rested, chained))
            if not sentences or cue.start - finished >= rest / self.speed:
                sentences.append([])
            sentences[-1] += glosses
            start = max(cue.start, finished + transition / fastest)
            finished = start + self._seconds(chained[number]) / self._speed(chained, number, start)
        return sentences

    def clock(self, signs: Sequence[Sign], frames: int) -> Clock:
        clock, by_cue, fastest = Clock(self.fps), self._by_cue(signs), max(self.speed, FASTEST_READABLE)
        if self.cues[0].start >= 3600:  # as broadcast timecodes do
            clock.notes.append(f"The first cue is at {clock_time(self.cues[0].start)}: the signer rests until then.")
        for number, (cue, own) in enumerate(zip(self.cues, by_cue, strict=True)):
            first, spare, gap = own[0], cue.start - clock.now, self._gap(by_cue, number)
            speed = min(fastest, gap / max(spare, 1e-6))
            if first.rise:
                speed = max(speed, self.speed)
                clock.play(max(first.start - first.rise - 3, clock.frames[-1]), speed)  # to the middle of the rest
            else:
                speed = max(speed, SLOWEST_TRANSITION * self.speed)
            clock.hold(spare - gap / speed)
            clock.play(first.start, speed)
            late, speed = clock.now - cue.start, self._speed(by_cue, number, clock.now)
            clock.sign(own, speed)
            clock.play(own[-1].end, speed)
            if (overrun := clock.now - cue.end) > NOTICEABLE_SECONDS:
                starts = f"starts {late:.1f} s late and " * (late > NOTICEABLE_SECONDS)
                which = f" at {clock_time(cue.start)}" * (len(self.cues) > 1)  # a clip's own time would mislead
                clock.notes.append(f"The cue{which} {starts}overruns by {overrun:.1f} s: {cue.text[:40]}")
        clock.play(frames, self.speed)
        clock.hold(self.cues[-1].end - clock.now)
        return clock

    def _by_cue(self, signs: Sequence[Sign]) -> list[Sequence[Sign]]:
        ends = np.cumsum([len(own) for own in self.glosses])
        return [signs[end - len(own) : end] for end, own in zip(ends, self.glosses, strict=True)]

    def _gap(self, by_cue: Sequence[Sequence[Sign]], number: int) -> float:
        """Seconds from the cue before it, at the model's pace."""
        return (by_cue[number][0].start - (by_cue[number - 1][-1].end if number else 0)) / self.fps

    def _seconds(self, signs: Sequence[Sign]) -> float:
        return (signs[-1].end - signs[0].start) / self.fps

    def _speed(self, by_cue: Sequence[Sequence[Sign]], number: int, start: float) -> float:
        """The least that ends a cue in time, and leaves the hands time to reach the next."""
        deadline, fastest = self.cues[number].end, max(self.speed, FASTEST_READABLE)
        if number + 1 < len(self.cues):
            deadline = min(deadline, self.cues[number + 1].start - self._gap(by_cue, number + 1) / fastest)
        return min(max(self._seconds(by_cue[number]) / max(deadline - start, 1e-6), self.speed), fastest)
