"""New ways for an arm from one pose to the next, where either has been changed."""

import numpy as np

from ..motion.rotations import unit
from .arms import ARM_JOINTS, STRONG, WEAK, Arms
from .clearance import CLEAR, body_clearance, gap
from .spans import Spans

LONGEST_CARRY = 6  # frames for which the speed at either end carries on
WIDEST_DETOUR = 0.1  # metres


def bridge(rotations: np.ndarray, starts: np.ndarray, ends: np.ndarray, changed: np.ndarray) -> None:
    """Fill the frames from `starts` to before `ends`, both (spans,), for the `changed` arms (spans, 2).

    The arms leave and arrive at the speeds that they have beyond the span, and go round what is in their way.
    """
    wanted = changed.any(1) & (starts < ends) & (starts > 0) & (ends < len(rotations))
    if not wanted.any():
        return
    spans, changed = Spans(starts[wanted] - 1, ends[wanted] + 1), changed[wanted]  # with a frame of each neighbour
    borders = np.stack([spans.starts - 1, spans.starts, spans.ends - 1, spans.ends]).clip(0, len(rotations) - 1)
    before, first, last, after = rotations[borders[..., None, None], ARM_JOINTS]
    span, elapsed = spans.span, spans.progress[:, None, None, None]
    steps = (spans.lengths - 1)[span, None, None, None]
    fading = np.maximum(2, 2 * steps / LONGEST_CARRY)
    poses = first[span] + (last - first)[span] * elapsed**2 * (3 - 2 * elapsed)
    poses += steps * elapsed * (1 - elapsed) ** fading * (first - before)[span]
    poses -= steps * (1 - elapsed) * elapsed**fading * (after - last)[span]
    within = changed[span] & ((spans.progress > 0) & (spans.progress < 1))[:, None]
    rows, sides = np.nonzero(within)
    rotations[spans.frames[rows, None], ARM_JOINTS[sides]] = poses[rows, sides]
    _go_round(rotations, spans, within)


def _go_round(rotations: np.ndarray, spans: Spans, movable: np.ndarray) -> None:
    """Bow the paths of the `movable` arms (rows, 2) away from the body and from each other."""
    arms = Arms.of(rotations, spans.frames)
    arch = np.sin(np.pi * spans.progress)[:, None] ** 2

    def detours(clearances: np.ndarray, enough: float) -> np.ndarray:
        """(rows, n) -> (spans, n), the height of the arch that clears. A contact at either end is no obstacle."""
        allowed = np.minimum(clearances[spans.first], clearances[spans.last]).clip(max=enough)
        return spans.most((allowed[spans.span] - clearances - 0.003) / arch.clip(0.4)).clip(0, WIDEST_DETOUR)

    between_hands = gap(arms.points[:, WEAK], arms.points[:, STRONG])
    middles = arms.points[spans.row_of_least(between_hands + (arch[:, 0] < 0.2))].mean(2)
    parting = 2 * detours(between_hands[:, None], 2 * CLEAR) * unit(middles[:, WEAK] - middles[:, STRONG])
    shares = spans.most(movable) / spans.most(movable).sum(1, keepdims=True) * [1, -1]
    moves = parting[:, None] * shares[..., None]
    moves[..., 2] = moves[..., 2].clip(0) + 1.3 * detours(body_clearance(arms.points), CLEAR)
    moves = moves[spans.span] * (arch * movable)[..., None]
    if (rows := moves.any((1, 2))).any():
        arms = arms.only(rows)
        moved = arms.reaching(arms.wrists + moves[rows], arms.hands, arms.swivels)
        moved.write(rotations, spans.frames[rows], movable[rows])
