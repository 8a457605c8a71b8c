"""When each of the model's frames is played: at the user's speed, and with pauses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..motion.cues import Cue
from ..motion.motion import Motion
from ..motion.spec import Sign

HELD_FRAMES = 0.01  # of the source, through which a hold moves, so that time always advances


class Clock:
    """Pairs of a source frame and the time at which it is played, built from the start on."""

    def __init__(self, fps: float) -> None:
        self.fps, self.frames, self.seconds = fps, [0.0], [0.0]
        self.speeds: list[float] = []  # of each sign
        self.cues: list[Cue] = []  # with how late each is

    @property
    def now(self) -> float:
        return self.seconds[-1]

    def play(self, until_frame: float, speed: float) -> None:
        if until_frame > self.frames[-1]:
            self._tick(until_frame, (until_frame - self.frames[-1]) / self.fps / speed)

    def hold(self, seconds: float) -> None:
        if seconds > 0:
            self._tick(self.frames[-1] + HELD_FRAMES, seconds)

    def play_signs(self, signs: Sequence[Sign], speed: float, until_frame: float) -> None:
        """Play through the signs and on to a frame. A pause lies within its sign."""
        self.speeds += [speed] * len(signs)
        for sign in signs:
            if sign.pause:
                self.play(sign.end - 1, speed)
                self.hold(sign.pause)
        self.play(until_frame, speed)

    def applied(self, motion: Motion, fps: float) -> Motion:
        """The motion as this clock plays it, at `fps`."""
        speeds = (round(speed, 3) for speed in self.speeds)
        signs = tuple(replace(sign, speed=speed) for sign, speed in zip(motion.signs, speeds, strict=True))
        timed = replace(motion, signs=signs, cues=tuple(self.cues))
        return timed.warped(fps, np.array(self.frames), np.array(self.seconds))

    def _tick(self, frame: float, seconds: float) -> None:
        self.frames.append(frame)
        self.seconds.append(self.now + seconds)


def steady_clock(signs: Sequence[Sign], frames: int, fps: float, speed: float) -> Clock:
    """Play a plan of so many `frames`, made at `fps`, at one speed."""
    clock = Clock(fps)
    clock.play_signs(signs, speed, frames)
    return clock
