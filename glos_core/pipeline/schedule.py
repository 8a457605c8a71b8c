"""Signing subtitles at their times: when each cue starts, how it hurries, and where the hands can rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from ..motion.cues import Cue
from .clock import Clock
from .glossing import with_ending_of
from .pace import FASTEST, Pace, Stretch, total
from .plan import REST_STEPS, Plan, PlannedSign, transition_steps

EARLIEST = 1  # seconds before its cue at which a sign may start
LONGEST_WAIT = 3  # seconds for which the hands stay up after a sentence, with nothing to sign
HURRY_TO_OMIT = 0.3  # beyond which optional signs and third repetitions are left out
NOTICEABLE_SECONDS = 0.05


class _Run(NamedTuple):
    """One cue's signs: their `numbers` in the plan, the time that they take, and the transition to the next cue's.

    most_hurry: below 1 if its signs are so short that the fastest would show too many in a second.
    """

    cue: Cue
    numbers: range
    signing: Stretch
    way_on: Stretch
    most_hurry: float = 1

    @property
    def with_way_on(self) -> Stretch:
        return total([self.signing, self.way_on])


class _Slot(NamedTuple):
    """When and how one cue's signs are played. `pressure` is the hurry that its time asks for."""

    numbers: range
    start: float
    end: float
    hurry: float
    pressure: float


@dataclass(frozen=True)
class Schedule:
    """A cue that does not fit first takes the silence before it, then hurries, and only then runs late."""

    cues: Sequence[Cue]
    pace: Pace

    def arranged(self, planned: Sequence[PlannedSign]) -> list[PlannedSign]:
        """The signs without what pressed cues can spare, and with rests where there is time for them."""
        signs, slots = list(planned), self._slots(planned)
        while len(fewer := _without_optional(signs, slots)) < len(signs):
            signs, slots = fewer, self._slots(fewer)
        if (shorter := _with_fewer_repetitions(signs, slots)) != signs:
            signs, slots = shorter, self._slots(shorter)
        for slot, following in pairwise(slots):
            last, wait = signs[slot.numbers[-1]], following.start - slot.end
            if last.spec.ends_sentence:
                would_rest = last.spec.rests or wait > LONGEST_WAIT or self.pace.info.config.whole_sentences
                rests = would_rest and wait >= self._by_rest(last, signs[following.numbers[0]]).easy
                signs[slot.numbers[-1]] = replace(last, spec=replace(last.spec, runs_on=not rests))
        return signs

    def clock(self, plans: Sequence[Plan]) -> Clock:
        """Play the plans of signs that have been `arranged`."""
        clock = Clock(plans, self.pace)
        clock.cues = list(self.cues)
        for slot in self._slots(clock.planned):
            leaving, arriving = clock.way_to(slot.numbers[0])
            way, available = total([*leaving, *arriving]), slot.start - clock.now
            hurry = way.hurry_for(available)
            clock.play(leaving, hurry)
            clock.hold(available - way.seconds(hurry))
            clock.play(arriving, hurry)
            index = clock.signs[slot.numbers[0]].cue or 0
            cue, start = self.cues[index], clock.now
            clock.play_signs(slot.numbers, slot.hurry)
            clock.cues[index] = replace(cue, late=_noticed(start - cue.start), overrun=_noticed(clock.now - cue.end))
        clock.play_to_end()
        clock.hold(max(cue.end for cue in self.cues) - clock.now)
        return clock

    def _slots(self, planned: Sequence[PlannedSign]) -> list[_Slot]:
        """They do not depend on the rests between cues, which are taken only in time that is left over."""
        runs = self._runs(planned)
        starts = _best_starts(runs)
        slots, ready = [], self._by_rest(None, planned[0]).fastest
        for run, best_start, next_start in zip(runs, starts, [*starts[1:], inf], strict=True):
            start = max(best_start, ready)
            pressure = max(run.signing.hurry_for(run.cue.end - start), run.with_way_on.hurry_for(next_start - start))
            hurry = min(pressure, run.most_hurry)
            slots.append(_Slot(run.numbers, start, start + run.signing.seconds(hurry), hurry, pressure))
            ready = slots[-1].end + run.way_on.seconds(run.most_hurry)
        return slots

    def _runs(self, planned: Sequence[PlannedSign]) -> list[_Run]:
        stretches, runs = self.pace.of_signs(planned), []
        for index, group in groupby(range(len(planned)), lambda number: planned[number].spec.cue):
            numbers = list(group)
            first, last = numbers[0], numbers[-1]
            parts = [stretch for number in numbers for stretch in stretches[number]]
            for before, after in pairwise(planned[first : last + 1]):
                parts.append(self._by_rest(before, after) if before.spec.rests else self._straight(before, after))
            way_on = self._straight(planned[last], planned[last + 1]) if last + 1 < len(planned) else total([])
            run = _Run(self.cues[index or 0], range(first, last + 1), total(parts), way_on)
            if not self.pace.is_learnt:
                run = run._replace(most_hurry=run.with_way_on.hurry_for(len(numbers) / FASTEST.signs_a_second))
            runs.append(run)
        return runs

    def _straight(self, before: PlannedSign, after: PlannedSign) -> Stretch:
        info = self.pace.info
        frames = transition_steps(before, after, info.vocabulary) * info.config.frames_per_step
        return total(self.pace.of_transition(frames, before.spec))

    def _by_rest(self, before: PlannedSign | None, after: PlannedSign) -> Stretch:
        info = self.pace.info
        fall = transition_steps(before, None, info.vocabulary) if before else 0
        if before and info.config.whole_sentences:
            fall += REST_STEPS  # each sentence's plan has its own rests
        steps = fall + REST_STEPS + transition_steps(None, after, info.vocabulary)
        return self.pace.of_rest(steps * info.config.frames_per_step)


def _best_starts(runs: Sequence[_Run]) -> list[float]:
    """When each run should start, if the hands are free: at its cue's time, unless it or a later one needs more.

    To stay at ease it takes only from a silence. To end in time it may also take from the cue before it.
    """
    starts, next_start = [], inf
    for number in reversed(range(len(runs))):
        run = runs[number]
        at_ease, at_fastest = (
            min(run.cue.end - run.signing.seconds(hurry), next_start - run.with_way_on.seconds(hurry))
            for hurry in (0, run.most_hurry)
        )
        silent_since = runs[number - 1].cue.end + runs[number - 1].way_on.easy if number else 0
        next_start = max(min(run.cue.start, max(at_ease, silent_since), at_fastest), run.cue.start - EARLIEST)
        starts.append(next_start)
    return starts[::-1]


def _without_optional(planned: Sequence[PlannedSign], slots: Sequence[_Slot]) -> list[PlannedSign]:
    """Every cue and every sentence keeps a sign."""
    kept: list[PlannedSign] = []
    for slot in slots:
        kept_before = len(kept)
        for number in slot.numbers:
            sign, has_sentence = planned[number], bool(kept) and not kept[-1].spec.ends_sentence
            is_cues_only = number == slot.numbers[-1] and len(kept) == kept_before
            is_needed = is_cues_only or (sign.spec.ends_sentence and not has_sentence)
            if is_needed or not sign.spec.optional or slot.pressure <= HURRY_TO_OMIT:
                kept.append(sign)
            elif has_sentence:
                kept[-1] = replace(kept[-1], spec=with_ending_of(sign.spec, kept[-1].spec))
    return kept


def _with_fewer_repetitions(planned: Sequence[PlannedSign], slots: Sequence[_Slot]) -> list[PlannedSign]:
    """A sign that its inflection repeats is made twice, which still shows it."""
    signs = list(planned)
    for number in (number for slot in slots if slot.pressure > HURRY_TO_OMIT for number in slot.numbers):
        if len(signs[number].segments) > 2 and not signs[number].is_spelling:
            signs[number] = replace(signs[number], segments=signs[number].segments[:2])
    return signs


def _noticed(seconds: float) -> float:
    return round(seconds, 2) if seconds > NOTICEABLE_SECONDS else 0
