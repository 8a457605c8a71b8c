"""All that is done to the arms after the networks, in order. Each sign is changed by what it alone says."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model.track import Segment
from ..motion.motion import Motion
from ..motion.spec import OTHER_SIDE, REPEATED, Sign
from .aiming import aim, is_aimed, reverse_sideways
from .arms import STRONG, WEAK
from .grammar import SpatialGrammar, spatial_grammar
from .inflection import inflect, make_alike
from .spans import Spans
from .transitions import bridge
from .weak_hand import raised, wait, waiting

SIGNS_AT_ONCE = 128  # so that the memory for working stays flat
POINTS = "points"


def in_space(
    motion: Motion,
    planned: Sequence[Sign],
    segments: Sequence[Segment],
    language_code: str,
    left_handed: bool = False,
    inpaint: bool = False,
) -> Motion:
    """What the networks made of a plan's signs and segments, with its places, its inflections and a waiting weak hand.

    The motion's rotations are changed in place. `left_handed` says that it is to be mirrored afterwards.
    """
    if not planned:
        return motion
    grammar, rotations = spatial_grammar(language_code), motion.rotations
    signs = [_mirrored(sign) for sign in planned] if left_handed else planned
    starts, ends, rises, falls = np.array([(sign.start, sign.end, sign.rise, sign.fall) for sign in signs]).T
    two_handed = raised(rotations, starts, ends)
    waits = waiting(signs, two_handed, inpaint) & bool(grammar.waiting_hand)
    borders = np.cumsum([(segment.lead_in, segment.steps) for segment in segments])
    borders = (borders * (len(motion) // borders[-1])).reshape(-1, 2)

    changed, marked = np.zeros((len(signs), 2), bool), list(motion.signs)
    blocks = [slice(first, first + SIGNS_AT_ONCE) for first in range(0, len(signs), SIGNS_AT_ONCE)]
    for block in blocks:
        if left_handed:
            changed[block, STRONG] = _keep_directions(rotations, signs[block], two_handed[block], grammar)
        changed[block, STRONG] |= _change_signs(rotations, signs[block], two_handed[block], borders, grammar)
        if numbers := (np.flatnonzero(waits[block]) + block.start).tolist():
            marks = wait(rotations, [signs[number] for number in numbers], language_code, inpaint)
            for number, mark in zip(numbers, marks, strict=True):
                marked[number] = replace(marked[number], tokens=marked[number].tokens + mark)
    changed[:, WEAK] = waits | (changed[:, STRONG] & two_handed)

    from_rest = np.r_[True, falls[:-1] > 0]
    way_in = np.where(from_rest, starts - rises, np.roll(ends, 1))
    changed_way_in = changed | (np.roll(changed, 1, 0) & ~from_rest[:, None])
    for block in blocks:
        ways = np.r_[way_in[block], ends[block]], np.r_[starts[block], ends[block] + falls[block]]
        bridge(rotations, *ways, np.r_[changed_way_in[block], changed[block]])
    return replace(motion, signs=tuple(marked))


def _keep_directions(
    rotations: np.ndarray, signs: Sequence[Sign], two_handed: np.ndarray, grammar: SpatialGrammar
) -> np.ndarray:
    """Reverse the signs that a mirror would turn into their opposites, and say which those are, (signs,)."""
    is_fixed = np.array([sign.gloss in grammar.fixed_directions for sign in signs])
    if is_fixed.any():
        spans = Spans(*np.array([(sign.start, sign.end) for sign in signs]).T)
        points = np.array([POINTS in grammar.fixed_directions.get(sign.gloss, ()) for sign in signs])
        reverse_sideways(rotations, spans.only(is_fixed), two_handed[is_fixed], points[is_fixed])
    return is_fixed


def _change_signs(
    rotations: np.ndarray, signs: Sequence[Sign], two_handed: np.ndarray, borders: np.ndarray, grammar: SpatialGrammar
) -> np.ndarray:
    """Aim and inflect the signs, and say which have changed, (signs,). borders: (segments, 2), their frames."""
    changed = np.zeros(len(signs), bool)
    strokes = {
        number: _strokes(sign, borders)
        for number, sign in enumerate(signs)
        if is_aimed(sign, grammar) or grammar.inflection(sign)
    }
    for frames in strokes.values():
        make_alike(rotations, frames)
    if aimed := [number for number in strokes if is_aimed(signs[number], grammar)]:
        numbers = np.repeat(aimed, [len(strokes[number]) for number in aimed])
        spans = Spans(*np.concatenate([strokes[number] for number in aimed]).T)
        moved = aim(rotations, spans, [signs[number] for number in numbers], two_handed[numbers], grammar)
        changed[numbers[moved]] = True
        returns = (numbers[1:] == numbers[:-1]) & changed[numbers[1:]]
        arms = np.stack([returns & two_handed[numbers[1:]], returns], 1)
        bridge(rotations, spans.ends[:-1], spans.starts[1:], arms)
    if inflected := [number for number in strokes if grammar.inflection(signs[number]) not in (None, REPEATED)]:
        spans = Spans(*np.array([(signs[number].start, signs[number].end) for number in inflected]).T)
        periods = np.array([np.ptp(strokes[number][:2, 0]) for number in inflected]).clip(1)
        inflections = np.array([signs[number].inflection for number in inflected])
        inflect(rotations, spans, inflections, periods, two_handed[inflected])
        changed[inflected] = True
    return changed


def _strokes(sign: Sign, borders: np.ndarray) -> np.ndarray:
    """(times, 2): the frames of each time that the sign is made. A spelled word is made once."""
    if sign.spelled or not sign.inflection:
        return np.array([[sign.start, sign.end]])
    return borders[slice(*np.searchsorted(borders[:, 0], [sign.start, sign.end]))]


def _mirrored(sign: Sign) -> Sign:
    if not (sign.place or sign.target):
        return sign
    return replace(sign, place=OTHER_SIDE.get(sign.place, sign.place), target=OTHER_SIDE.get(sign.target, sign.target))
