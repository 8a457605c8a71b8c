"""When each of the model's frames is played."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..motion.cues import Cue
from ..motion.motion import Motion
from ..motion.spec import Sign
from .flow import drop_repetitions, round_joins, shape_letters
from .pace import Pace, Stretch, total
from .plan import Plan, planned_of, signs_of

HELD_FRAMES = 0.01  # of the source, through which a hold moves, so that time always advances
HALF_A_REST = 3  # frames
HURRY_TO_REPEAT_LESS = 0.5


class Clock:
    """Pairs of a source frame and the time at which it is played, for plans laid end to end.

    It is built from the start on: play the way to a sign and then that sign, for each in turn, and then the end.
    """

    def __init__(self, plans: Sequence[Plan], pace: Pace) -> None:
        self.frames, self.seconds = [0.0], [0.0]
        self.cues: list[Cue] = []  # with how late each is
        self.planned, self.signs = planned_of(plans), signs_of(plans)
        self.stretches = pace.of_signs(self.planned)
        self._pace, self._last_frame = pace, sum(plan.frames for plan in plans)
        self._played_frames = 0
        self._hurries: list[float] = []  # of each sign
        self._speeds: list[float] = []  # likewise

    @property
    def now(self) -> float:
        return self.seconds[-1]

    def way_to(self, number: int) -> tuple[list[Stretch], list[Stretch]]:
        """What comes between a sign and the one before it: up to where the hands can wait, and from there on."""
        sign, before = self.signs[number], self.signs[number - 1] if number else None
        frames = sign.start - (before.end if before else 0)
        if before and not before.rests:
            return [], self._pace.of_transition(frames, before)
        rising = min(sign.rise + HALF_A_REST, frames)
        return [self._pace.of_rest(frames - rising)], [self._pace.of_rest(rising)]

    def play(self, stretches: Iterable[Stretch], hurry: float = 0) -> None:
        for stretch in stretches:
            self._played_frames += stretch.frames
            self.hold(stretch.seconds(hurry))

    def hold(self, seconds: float) -> None:
        """Let time pass until the frames that have been played are over."""
        if seconds > 1e-9:
            self.frames.append(max(self._played_frames, self.frames[-1] + HELD_FRAMES))
            self.seconds.append(self.now + seconds)

    def play_signs(self, numbers: range, hurry: float = 0) -> None:
        """From the start of the first of these signs to the end of the last."""
        for number in numbers:
            if number > numbers.start:
                for stretches in self.way_to(number):
                    self.play(stretches, hurry)
            self.play(self.stretches[number], hurry)
        moving = total(stretch for number in numbers for stretch in self.stretches[number] if stretch.frames)
        self._hurries += [hurry] * len(numbers)
        self._speeds += [self._pace.speed * moving.easy / moving.seconds(hurry)] * len(numbers)

    def play_to_end(self) -> None:
        self.play([self._pace.of_rest(self._last_frame - self._played_frames)])

    def applied(self, motion: Motion, fps: float) -> Motion:
        """The motion as this clock plays it, at `fps`. The frames of `motion` are used up."""
        signs: tuple[Sign, ...] = tuple(
            replace(sign, speed=round(speed, 3)) for sign, speed in zip(motion.signs, self._speeds, strict=True)
        )
        if not self._pace.is_learnt:
            for sign, planned, hurry in zip(signs, self.planned, self._hurries, strict=True):
                if planned.is_spelling:
                    shape_letters(motion.rotations[sign.start : sign.end], planned.segments)
                elif hurry > HURRY_TO_REPEAT_LESS and not sign.inflection:
                    drop_repetitions(motion.rotations[sign.start : sign.end])
        timed = replace(motion, signs=signs, cues=tuple(self.cues))
        timed = timed.warped(fps, np.array(self.frames), np.array(self.seconds))
        if not self._pace.is_learnt:
            round_joins(timed, self._pace.speed, self._hurries)
        return timed


def steady_clock(plans: Sequence[Plan], pace: Pace) -> Clock:
    """Play the plans at ease."""
    clock = Clock(plans, pace)
    if clock.signs:
        for stretches in clock.way_to(0):
            clock.play(stretches)
        clock.play_signs(range(len(clock.signs)))
    clock.play_to_end()
    return clock
