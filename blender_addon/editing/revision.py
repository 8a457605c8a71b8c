"""Which stretches of an action an edited plan changes, what to ask the backend for, and where its answers go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from glos_core.motion.motion import Motion, Sign
from glos_core.pipeline.request import PLANNED, Request

Planned = dict[str, Any]
SHORTEST_REST = 2  # frames
_SEEN_IN_MOTION = ("gloss", "variant", "length", "pause")


@dataclass(frozen=True)
class Splice:
    """The frames from `start` to before `end` become `frames` long.

    They take those of `motion` from `first` on or, without one, are stretched.
    """

    start: int
    end: int
    frames: int
    motion: Motion | None = None
    first: int = 0

    @property
    def growth(self) -> int:
        """The frames by which all that follows it moves."""
        return self.frames - (self.end - self.start)


@dataclass(frozen=True)
class _Item:
    """A sign as it was signed, or as it is planned; or, with neither, a rest."""

    start: int = 0
    end: int = 0
    signed: Sign | None = None
    planned: Planned | None = None

    @property
    def rests(self) -> bool:
        return not (self.signed or self.planned)


class Revision:
    """numbers: for each planned sign, its place among the signed ones, from 1, or 0 if it must be signed."""

    def __init__(
        self, state: dict[str, Any], signed: Sequence[Sign], plan: Sequence[Planned], numbers: Sequence[int]
    ) -> None:
        self.state, self.old, self.new = state, _signed_items(signed, *state["frames"]), [_Item()]
        for own in plan:
            self.new += [_Item(planned=own), *[_Item()] * (own["ends_sentence"] or own is plan[-1])]
        kept = [
            own if own and _is_as_signed(one, signed[own - 1]) else 0 for one, own in zip(plan, numbers, strict=True)
        ]
        self.pairs = _pairs(self.old, self.new, kept)
        self.gaps = [(a, b) for a, b in pairwise(self.pairs) if b != (a[0] + 1, a[1] + 1)]
        rests = (at for at, item in enumerate(self.old) if item.rests)
        self.due = {at: frame for at, frame in zip(rests, state["due"], strict=False) if frame is not None}

    def requests(self, seed: int) -> list[Request]:
        """For each gap that has signs: those within it, between the two that bound it, which bring their tokens."""
        requests = []
        for (old_start, start), (old_end, end) in self.gaps:
            tokens = {start: self.old[old_start].signed, end: self.old[old_end].signed}
            signs = [
                {key: own for key, own in item.planned.items() if key in PLANNED}
                | {"tokens": getattr(tokens.get(number), "tokens", "")}
                for number, item in enumerate(self.new[start : end + 1], start)
                if item.planned
            ]
            near = [
                item.signed for item in (*self.old[old_start + 1 : old_end + 1], self.old[old_start]) if item.signed
            ]
            if signs:
                requests.append(
                    Request(signs=signs, speed=near[0].speed if near else 1, **self.state["options"] | {"seed": seed})
                )
        return requests

    def outcome(self, motions: Sequence[Motion]) -> tuple[list[Splice], list[Sign], int]:
        """What to do to the curves, the signs as they will then lie, and the most frames by which a cue is late."""
        answers, splices, signs, shift, late = iter(motions), [], list[Sign](), 0, 0
        for (old_start, start), (old_end, end) in pairwise(self.pairs):
            before, after = self.old[old_start], self.old[old_end]
            if old_start in self.due and shift:  # later cues keep their times, if this rest can give way
                room = self.state["frames"][0] + self.due[old_start] - before.start - shift
                frames = max(room, SHORTEST_REST)
                late = max(late, frames - room)
                splices.append(Splice(before.start, before.end, frames))
                shift += splices[-1].growth
            rise = after.signed.rise if after.signed else 0
            if ((old_start, start), (old_end, end)) in self.gaps:
                splice = Splice(before.end, after.start, 0)
                if any(item.planned for item in self.new[start : end + 1]):
                    made = (motion := next(answers)).signs
                    first = made[0].start - made[0].rise if before.rests else made[0].end
                    last = made[-1].end + made[-1].fall if after.rests else made[-1].start
                    splice, rise = replace(splice, frames=last - first, motion=motion, first=first), made[-1].rise
                    if not before.rests:
                        signs[-1] = replace(signs[-1], fall=made[0].fall, ends_sentence=made[0].ends_sentence)
                    within = made[not before.rests : len(made) - (not after.rests)]
                    signs += [own.moved(before.end + shift - first) for own in within]
                splices.append(splice)
                shift += splice.growth
            if after.signed:
                signs.append(replace(after.signed.moved(shift), rise=rise))
        return splices, signs, late

    def new_due(self) -> list[int | None]:
        """For each rest before a sentence of the new plan, the frame at which it must end, if any."""
        old_places = {new: old for old, new in self.pairs}
        return [self.due.get(old_places.get(at, -1)) for at, item in enumerate(self.new[:-1]) if item.rests]


def _signed_items(signs: Sequence[Sign], first_frame: int, end_frame: int) -> list[_Item]:
    items, rested = [], first_frame
    for before, sign in zip([None, *signs], signs, strict=False):
        if not before or before.ends_sentence:
            items.append(_Item(rested, max(sign.start - sign.rise, rested)))
        items.append(_Item(sign.start, sign.end, sign))
        rested = sign.end + sign.fall
    return [*items, _Item(rested, end_frame)]


def _is_as_signed(planned: Planned, sign: Sign) -> bool:
    return set(planned["marks"]) == set(sign.marks) and all(
        planned[key] == getattr(sign, key) for key in _SEEN_IN_MOTION
    )


def _pairs(old: Sequence[_Item], new: Sequence[_Item], kept: Sequence[int]) -> list[tuple[int, int]]:
    """The items that stay, by their old and new places: signs that keep their order, and the rests beside them."""
    old_signs, new_signs = ([number for number, item in enumerate(own) if not item.rests] for own in (old, new))
    blocks = SequenceMatcher(None, range(1, len(old_signs) + 1), kept, False).get_matching_blocks()
    signs = [(old_signs[block.a + n], new_signs[block.b + n]) for block in blocks for n in range(block.size)]
    pairs = [(0, 0)]
    for pair in [*signs, (len(old) - 1, len(new) - 1)]:
        between = zip((old, new), pairs[-1], pair, strict=True)
        old_rests, new_rests = ([at for at in range(start + 1, end) if own[at].rests] for own, start, end in between)
        pairs += list(zip(old_rests, new_rests, strict=False))[:-1]
        pairs += [(old_rests[-1], new_rests[-1])] if old_rests and new_rests else []
        pairs.append(pair)
    return pairs
