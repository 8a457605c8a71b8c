"""Which stretches of an action an edited plan changes, what to ask the backend for, and where its answers go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from glos_core.limits import SPEEDS
from glos_core.motion.motion import Motion
from glos_core.motion.spec import Sign, SignSpec
from glos_core.pipeline.clock import HELD_FRAMES
from glos_core.pipeline.request import Request

from ..splicing import Cut

SHORTEST_REST = 2  # frames
TRANSITION_SECONDS = 0.4  # before a cue's first sign. Until then the hands wait


@dataclass(frozen=True)
class Splice(Cut):
    """A cut whose frames take those of `motion` from `first` on or, without one, are stretched."""

    motion: Motion | None = None
    first: int = 0


@dataclass(frozen=True)
class _Keyed:
    """A sign of the action with its frames, or without a sign, a rest."""

    start: int
    end: int
    sign: Sign | None = None


class _Anchor(NamedTuple):
    """A sign or a rest that stays as it is keyed, by its index in the action and in the edited plan."""

    old: int
    new: int


class Revision:
    """The action and the edited plan, each as a row of signs and rests. What lies between two anchors is made again.

    numbers: for each planned sign, its place among the signed ones, from 1, or 0 if it must be signed.
    """

    def __init__(
        self, state: dict[str, Any], signed: Sequence[Sign], plan: Sequence[SignSpec], numbers: Sequence[int]
    ) -> None:
        self.state, self._old = state, _keyed_row(signed, *state["frames"])
        self._new: list[SignSpec | None] = [None]  # None is a rest
        for spec in plan:
            self._new += [spec, None] if spec.rests or spec is plan[-1] else [spec]
        unchanged = [
            number if number and spec.moves_like(signed[number - 1]) else 0
            for spec, number in zip(plan, numbers, strict=True)
        ]
        self._anchors = _anchors([keyed.sign for keyed in self._old], self._new, unchanged)
        self.gaps = [(left, right) for left, right in pairwise(self._anchors) if not self._stays(left, right)]
        rests = (index for index, keyed in enumerate(self._old) if not keyed.sign)
        self._due = {index: frame for index, frame in zip(rests, state["due"], strict=False) if frame is not None}
        cue_starts = dict(state.get("cue_starts", ()))
        self._due_signs = {  # by their index in the new plan: those that open a cue with the hands already up
            index: state["frames"][0] + cue_starts[spec.cue]
            for index, spec in _cue_openers(self._new).items()
            if self._new[index - 1] and spec.cue in cue_starts
        }

    @property
    def signed(self) -> list[Sign]:
        """The signs as they were keyed before the edit."""
        return [keyed.sign for keyed in self._old if keyed.sign]

    @property
    def first_changed_frame(self) -> int:
        return self._old[self.gaps[0][0].old].end

    def requests(self, seed: int) -> list[Request]:
        """For each gap that has signs: those within it, between the two that bound it, which bring their tokens."""
        requests = []
        for left, right in self.gaps:
            tokens = {anchor.new: sign.tokens for anchor in (left, right) if (sign := self._old[anchor.old].sign)}
            specs = [
                replace(spec, cue=None, tokens=tokens.get(index, ""))
                for index, spec in enumerate(self._new[left.new : right.new + 1], left.new)
                if spec
            ]
            nearby = (*self._old[left.old + 1 : right.old + 1], self._old[left.old])
            speed = next((keyed.sign.speed for keyed in nearby if keyed.sign), 1)
            speed = min(max(speed, SPEEDS[0]), SPEEDS[1])
            if specs:
                options = self.state["options"] | {"seed": seed}
                requests.append(Request(signs=specs, speed=speed, inpaint=True, **options))
        return requests

    def outcome(self, motions: Sequence[Motion]) -> tuple[list[Splice], list[Sign], int]:
        """What to do to the curves, the signs as they will then lie, and the most frames by which a cue is late."""
        answers, splices, signs, shift, late = iter(motions), [], list[Sign](), 0, 0
        for left, right in pairwise(self._anchors):
            before, after = self._old[left.old], self._old[right.old]
            if left.old in self._due and shift:  # later cues keep their times, if this rest can give way
                room = self.state["frames"][0] + self._due[left.old] - before.start - shift
                frames = max(room, SHORTEST_REST)
                late = max(late, frames - room)
                splices.append(Splice(before.start, before.end, frames))
                shift += splices[-1].growth
            rise = after.sign.rise if after.sign else 0
            if not self._stays(left, right):
                splice = Splice(before.end, after.start, 0)
                if any(self._new[left.new : right.new + 1]):
                    motion = self._with_waits(next(answers), left, right, before.end + shift)
                    made = motion.signs
                    first = made[0].end if before.sign else made[0].start - made[0].rise
                    last = made[-1].start if after.sign else made[-1].end + made[-1].fall
                    splice, rise = replace(splice, frames=last - first, motion=motion, first=first), made[-1].rise
                    if before.sign:
                        ending = {name: getattr(made[0], name) for name in ("fall", "ends_sentence", "runs_on")}
                        signs[-1] = replace(signs[-1], **ending)
                    within = made[1 if before.sign else 0 : -1 if after.sign else None]
                    signs += [sign.moved(before.end + shift - first) for sign in within]
                splices.append(splice)
                shift += splice.growth
            elif right.new in self._due_signs and shift:  # so can the wait before a cue
                waited = max(after.start - before.end - round(TRANSITION_SECONDS * self.state["options"]["fps"]), 0)
                frames = max(waited + self._due_signs[right.new] - after.start - shift, min(waited, SHORTEST_REST))
                if frames != waited:
                    splices.append(Splice(before.end, before.end + waited, frames))
                    shift += splices[-1].growth
            if after.sign:
                moved = after.sign.moved(shift)
                signs.append(moved if rise == moved.rise else replace(moved, rise=rise))
        planned = [(index, spec) for index, spec in enumerate(self._new) if spec]
        for number, (index, spec) in enumerate(planned):
            if (signs[number].cue, signs[number].optional) != (spec.cue, spec.optional):
                signs[number] = replace(signs[number], cue=spec.cue, optional=spec.optional)
            late = max(late, signs[number].start - self._due_signs.get(index, signs[number].start))
        return splices, signs, late

    def new_due(self) -> list[int | None]:
        """For each rest before a sentence of the new plan, the frame at which it must end, if any."""
        old_index = {anchor.new: anchor.old for anchor in self._anchors}
        return [self._due.get(old_index.get(index, -1)) for index, spec in enumerate(self._new[:-1]) if not spec]

    def _stays(self, left: _Anchor, right: _Anchor) -> bool:
        """Whether what is keyed between two anchors still serves. A full stop that comes or goes changes it."""
        if right != (left.old + 1, left.new + 1):
            return False
        keyed, planned = self._old[left.old].sign, self._new[left.new]
        return not (keyed and planned and self._new[right.new]) or keyed.ends_sentence == planned.ends_sentence

    def _with_waits(self, motion: Motion, left: _Anchor, right: _Anchor, gap_start: int) -> Motion:
        """A gap's answer, in which the hands wait for each cue that is not yet due. The gap starts at `gap_start`."""
        made, indices = motion.signs, [index for index in range(left.new, right.new + 1) if self._new[index]]
        offset = gap_start - (made[0].end if self._new[left.new] else made[0].start - made[0].rise)
        frames, played, waited = [0.0], [0.0], 0
        for (before, sign), index in zip(pairwise(made), indices[1:], strict=True):
            if index in self._due_signs and (wait := self._due_signs[index] - offset - sign.start - waited) > 0:
                frames += [before.end, before.end + HELD_FRAMES]
                played += [before.end + waited, before.end + waited + wait]
                waited += wait
        if not waited:
            return motion
        seconds = np.array([*played, len(motion) + waited]) / motion.fps
        return motion.warped(motion.fps, np.array([*frames, len(motion)]), seconds)


def _cue_openers(row: Sequence[SignSpec | None]) -> dict[int, SignSpec]:
    """The first sign of each cue, by its index. A sign that the user has added names no cue."""
    firsts = {spec.cue: (index, spec) for index, spec in reversed(list(enumerate(row))) if spec}
    return dict(opener for cue, opener in firsts.items() if cue is not None)


def _keyed_row(signs: Sequence[Sign], first_frame: int, end_frame: int) -> list[_Keyed]:
    row, rested = [], first_frame
    for before, sign in zip([None, *signs], signs, strict=False):
        if not before or before.rests:
            row.append(_Keyed(rested, max(sign.start - sign.rise, rested)))
        row.append(_Keyed(sign.start, sign.end, sign))
        rested = sign.end + sign.fall
    return [*row, _Keyed(rested, end_frame)]


def _anchors(old: Sequence[SignSpec | None], new: Sequence[SignSpec | None], unchanged: Sequence[int]) -> list[_Anchor]:
    """The unchanged signs that keep their order, and the rests beside them."""
    old_signs, new_signs = ([index for index, sign in enumerate(row) if sign] for row in (old, new))
    blocks = SequenceMatcher(None, range(1, len(old_signs) + 1), unchanged, autojunk=False).get_matching_blocks()
    signs = [_Anchor(old_signs[block.a + n], new_signs[block.b + n]) for block in blocks for n in range(block.size)]
    anchors = [_Anchor(0, 0)]
    for anchor in [*signs, _Anchor(len(old) - 1, len(new) - 1)]:
        old_rests = [index for index in range(anchors[-1].old + 1, anchor.old) if not old[index]]
        new_rests = [index for index in range(anchors[-1].new + 1, anchor.new) if not new[index]]
        if old_rests and new_rests:  # they pair off from the start, but the last goes with the last
            anchors += [*list(map(_Anchor, old_rests, new_rests))[:-1], _Anchor(old_rests[-1], new_rests[-1])]
        anchors.append(anchor)
    return anchors
