"""Points, agreeing verbs and other signs at their places.

A spot on the floor plan is a complex number of metres: its real part is forward, and its imaginary part is toward the
weak side. So an angle is a turn toward the weak side from straight ahead.
"""

from cmath import phase, rect
from collections.abc import Sequence
from math import copysign, pi, radians
from typing import NamedTuple

import numpy as np

from ..motion.rotations import inverse, matrix_to_rotvec, rotvec_to_matrix
from ..motion.spec import LEFT, ME, RIGHT, YOU, SignSpec
from ..notation.geometry import X, Y, Z, axis_rotations
from .arms import INDEX_ROOT, INDEX_TIP, STRONG, Arms, hand_shapes, posed
from .grammar import SpatialGrammar
from .reaching import Strokes
from .spans import Spans

BACKWARD, OBJECT_ONLY, TURNS, RETRACES, SWEEPS = "backward", "object", "turns", "retraces", "sweeps"
COMES = "comes"
# Where a verb starts or ends if it has no place for that end.
NEAR, AHEAD, ELSEWHERE = "near", "ahead", "elsewhere"
BEARINGS = {YOU: 0, LEFT: radians(40), RIGHT: radians(-40), ME: radians(165)}


class Spot(NamedTuple):
    """Where the strong hand is at a place, and where the middle of both hands is."""

    one_hand: complex
    both_hands: complex


# Each arm reaches less far across the body than to its own side.
SPOTS = {
    ME: Spot(0.24 - 0.04j, 0.26),
    YOU: Spot(0.50 - 0.07j, 0.48),
    LEFT: Spot(0.39 + 0.17j, 0.38 + 0.17j),
    RIGHT: Spot(0.40 - 0.32j, 0.38 - 0.17j),
    NEAR: Spot(0.29 - 0.07j, 0.29),
    AHEAD: Spot(0.42 - 0.07j, 0.42),
    ELSEWHERE: Spot(0.45 - 0.22j, 0.44 - 0.13j),
}
POINT_STROKE, SWEEP_WIDTH, SWEEP_TURN = 0.11, 0.2, radians(20)
CHEST_HEIGHT, CHEST_DEPTH, BOW_TO_CHEST = 1.31, 0.23, 0.08
PLACED_TURN, PLACED_SHARE = 0.45, 0.65  # of a place's bearing, and of how far aside its spot is, for any other sign
PLACED_DEPTHS = {ME: -0.04, YOU: 0.06}
# How far a hand turns: outward from its own bearing, inward, and toward the signer if its fingers are level.
OUTWARD_TURN, INWARD_TURN, LEVEL_TURN = radians(45), radians(80), radians(115)
PAIRED_OUTWARD_TURN = radians(25)
# The strong hand when it points at the chest. A wrist bends this far round only with the thumb up.
HAND_AT_CHEST = (
    axis_rotations(Y, np.radians(90 + 125))  # the fingers, from pointing to the strong side to a bearing of 125 degrees
    @ axis_rotations(Z, np.radians(-15))  # the fingers a little raised
    @ axis_rotations(X, np.radians(-90))  # the thumb up
)
RISE_TO_CHEST = 0.03  # metres, so that the strong hand clears the weak one on its way
STEADY_PATH = 0.08  # metres: a take that moves less than this is carried along at an even pace


class Take(NamedTuple):
    """A stroke as the networks made it: its spots, and the bearings of the part that points, at its two ends.

    uprightness: the least height of the direction of the strong hand's straight fingers, from -1 to 1.
    """

    start: complex
    end: complex
    mean: complex
    height: float
    uprightness: float
    start_bearing: float
    end_bearing: float
    two_handed: bool
    paired: bool
    anchored: bool

    def spot(self, place: str) -> complex:
        return SPOTS[place].both_hands if self.two_handed else SPOTS[place].one_hand


class Aim(NamedTuple):
    """Where a stroke is to start and end, how far it is turned at each, and how far it rises and bows out.

    comes_to_chest: whether the strong hand leaves the weak one for the signer's chest.
    weak_swing, strong_swing: how much further each of two hands is turned by itself.
    """

    start: complex
    end: complex
    start_yaw: float
    end_yaw: float
    rise: float = 0
    bow: float = 0
    comes_to_chest: bool = False
    weak_swing: float = 0
    strong_swing: float = 0


def is_aimed(sign: SignSpec, grammar: SpatialGrammar) -> bool:
    if verb := grammar.verbs.get(sign.gloss):
        return bool(sign.target or (sign.place and OBJECT_ONLY not in verb))
    return bool(sign.place or (sign.target and sign.gloss in grammar.classifier_paths))


def aim(
    rotations: np.ndarray, spans: Spans, signs: Sequence[SignSpec], two_handed: np.ndarray, grammar: SpatialGrammar
) -> np.ndarray:
    """Move each span of a Motion's rotations to its sign's places. Returns whether each has moved, (spans,)."""
    arms = Arms(*posed(rotations, _source_frames(spans, signs, grammar)), hand_shapes(rotations, spans.frames))
    strokes = Strokes(spans, arms, two_handed)
    aims = [_aim(sign, take, grammar) for sign, take in zip(signs, _takes(strokes, signs, grammar), strict=True)]
    moved = np.array([each is not None for each in aims])
    if not moved.any():
        return moved
    if not moved.all():
        strokes = Strokes(spans.only(moved), strokes.arms.only(moved[spans.span]), two_handed[moved])
    spans, spots, progress = strokes.spans, _floor_plan(strokes.middle), _progress(strokes)
    start, end, start_yaw, end_yaw, rise, bow, comes_to_chest, *swings = (
        np.array(column)[spans.span] for column in zip(*filter(None, aims), strict=True)
    )
    yaws = start_yaw + (end_yaw - start_yaw) * progress
    # What the take does besides going from its start to its end, such as an arc or a second beat, is kept.
    flourish = spots - (spots[spans.first][spans.span] * (1 - progress) + spots[spans.last][spans.span] * progress)
    spots = start + (end - start) * progress + flourish * unit_spots(yaws) + bow * np.sin(np.pi * progress)
    middle = _above(spots, strokes.middle[:, 1] + rise * progress)
    centres, hands = strokes.carried(middle, yaws)
    if np.any(swings):
        centres, hands = strokes.swung(centres, hands, np.stack(swings, 1))
    if comes_to_chest.any():
        centres, hands = _brought_to_chest(centres, hands, comes_to_chest * strokes.since_contact(progress), spans)
    strokes.write_moved(rotations, centres, hands)
    return moved


def reverse_sideways(rotations: np.ndarray, spans: Spans, two_handed: np.ndarray, points: np.ndarray) -> None:
    """Make each span go the other way across the same stretch of space.

    points: (spans,), whether the strong hand also turns to point the other way.
    """
    strokes = Strokes(spans, Arms.of(rotations, spans.frames), two_handed)
    middle, aside = strokes.middle.copy(), strokes.middle[:, 0]
    middle[:, 0] = (spans.least(aside) + spans.most(aside))[spans.span] - aside
    bearings = np.angle(_floor_plan(-strokes.arms.hands[:, STRONG, :, 0]))
    yaws = np.where(points[spans.span], (-bearings).clip(-INWARD_TURN, INWARD_TURN) - bearings, 0)
    strokes.write_moved(rotations, *strokes.carried(middle, yaws))


def _source_frames(spans: Spans, signs: Sequence[SignSpec], grammar: SpatialGrammar) -> np.ndarray:
    """The frames (rows,) that the arms start from. Toward the signer, some verbs run backward or keep their pose."""
    frames = spans.frames.copy()
    for sign, first, last in zip(signs, spans.first, spans.last, strict=True):
        verb, rows = grammar.verbs.get(sign.gloss, ()), slice(first, last + 1)
        if sign.target == ME and RETRACES in verb:
            frames[rows] = spans.frames[rows][::-1]
        elif sign.target == ME and OBJECT_ONLY in verb:
            frames[rows] = frames[first]
    return frames


def _takes(strokes: Strokes, signs: Sequence[SignSpec], grammar: SpatialGrammar) -> list[Take]:
    spans, spots = strokes.spans, _floor_plan(strokes.middle)
    ends = np.stack([spans.first, spans.last], 1)
    points, hands = strokes.arms.points[ends, STRONG], strokes.arms.hands[ends, STRONG]
    parts = {"index": points[:, :, INDEX_TIP] - points[:, :, INDEX_ROOT], "knuckles": -hands[..., 0]}
    parts["palm"] = -hands[..., 1]
    bearings = {part: np.angle(_floor_plan(directions)).tolist() for part, directions in parts.items()}
    pointing = [bearings[grammar.points.get(sign.gloss, ["index"])[0]][number] for number, sign in enumerate(signs)]
    columns: tuple[np.ndarray, ...] = (
        spots[spans.first],
        spots[spans.last],
        spans.mean(spots),
        spans.mean(strokes.middle[:, 1]),
    )
    columns += (spans.least(-strokes.arms.hands[:, STRONG, 1, 0]),)
    columns += (*np.array(pointing).T, strokes.two_handed, strokes.paired, strokes.anchored)
    return [Take(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]


def _aim(sign: SignSpec, take: Take, grammar: SpatialGrammar) -> Aim | None:
    """None leaves the stroke as it is."""
    if verb := grammar.verbs.get(sign.gloss):
        if OBJECT_ONLY in verb:
            return _from_face(sign.target or YOU, take)
        return _between(sign.place, sign.target, verb, take)
    if (path := grammar.classifier_paths.get(sign.gloss)) and (sign.target or COMES in path):
        return _travelling(sign.place, sign.target or ME, TURNS in path, take)
    assert sign.place
    if point := grammar.points.get(sign.gloss):
        return _pointing(sign.place, SWEEPS in point, take)
    return None if take.anchored else _placed(sign.place, take)


def _pointing(place: str, sweeps: bool, take: Take) -> Aim:
    bearing, spot = BEARINGS[place], take.spot(place)
    if sweeps:
        spot, aside = spot - rect(POINT_STROKE / 2, bearing), rect(SWEEP_WIDTH / 2, bearing) * 1j
        yaws = bearing + SWEEP_TURN - take.start_bearing, bearing - SWEEP_TURN - take.end_bearing
        return Aim(spot + aside, spot - aside, *yaws)
    yaw = min(bearing, _furthest_round(take)) - take.end_bearing
    return Aim(spot - rect(POINT_STROKE, bearing), spot, yaw, yaw)


def _placed(place: str, take: Take) -> Aim:
    if place in PLACED_DEPTHS:
        return Aim(take.start + PLACED_DEPTHS[place], take.end + PLACED_DEPTHS[place], 0, 0)
    ahead, yaw = take.spot(AHEAD).imag, PLACED_TURN * BEARINGS[place]
    shift = ahead + PLACED_SHARE * (take.spot(place).imag - ahead) - take.mean.imag
    mean = take.mean + 1j * (max(shift, 0.04) if place == LEFT else min(shift, -0.06))
    start, end = (mean + (spot - take.mean) * rect(1, yaw) for spot in (take.start, take.end))
    return Aim(start, end, yaw, yaw)


def _from_face(target: str, take: Take) -> Aim:
    if target == ME:
        chest = complex(min(take.start.real, CHEST_DEPTH), take.spot(ME).imag)
        return Aim(take.start, chest, 0, 0, min(CHEST_HEIGHT - take.height, -0.05), BOW_TO_CHEST)
    end = take.spot(AHEAD if target == YOU else target)
    return Aim(take.start, end, 0, BEARINGS[target] * (0.6 if take.two_handed else 1))


def _ends(subject: str | None, target: str | None, take: Take) -> tuple[complex, complex]:
    """The spots of a subject and a target, either of which may be lacking."""
    if not subject or subject == target:
        subject = ELSEWHERE if target == ME else NEAR
    return take.spot(subject), take.spot(target or {ME: YOU, YOU: ELSEWHERE}.get(subject, AHEAD))


def _travelling(origin: str | None, goal: str, turns: bool, take: Take) -> Aim:
    """A classifier goes from one place to the other, and heads that way as far as the arm can turn.

    turns: it starts straight ahead, and its take ends in a quarter turn inward.
    """
    start, end = _ends(origin, goal, take)
    heading, usual_heading = (_inward(phase(way)) for way in (end - start, take.end - take.start))
    if heading > pi and goal != ME:  # it is nearer to turn outward
        heading -= 2 * pi
    first, last = (min(max(heading, phase(spot) - OUTWARD_TURN), _furthest_round(take)) for spot in (start, end))
    if turns:
        return Aim(start, end, 0, last - pi / 2)
    return Aim(start, end, first - usual_heading, last - usual_heading)


def _inward(bearing: float) -> float:
    """The same bearing, from a quarter turn outward to three quarters inward."""
    return (bearing + pi / 2) % (2 * pi) - pi / 2


def _between(subject: str | None, target: str | None, verb: Sequence[str], take: Take) -> Aim:
    start, end = _ends(subject, target, take)
    facing = phase(end - start)
    if BACKWARD in verb:
        start, end = end, start
    if take.two_handed:  # the pair faces as the arms do, for one wrist or the other could not follow it further
        as_arms = Aim(start, end, phase(start), phase(end))
        if TURNS not in verb:
            return as_arms
        comes_to_chest = take.paired and target == ME and BACKWARD not in verb
        return _each_turned(as_arms, facing, target == ME, take)._replace(comes_to_chest=comes_to_chest)
    if TURNS in verb and target == ME:
        yaw = min(facing % radians(360), _furthest_round(take))
        return Aim(start, end, yaw, yaw)
    if TURNS not in verb:  # the hand faces along the line, away from the signer
        facing = 0.6 * (facing - copysign(pi, facing) if target == ME else facing)
    start_yaw, end_yaw = (min(max(facing, phase(spot) - OUTWARD_TURN), INWARD_TURN) for spot in (start, end))
    return Aim(start, end, start_yaw, end_yaw)


def _each_turned(aim: Aim, facing: float, is_to_signer: bool, take: Take) -> Aim:
    """Two hands that turn toward the object, each its own way round. A weak hand that is touched stays as it is."""
    pair_yaw = (aim.start_yaw + aim.end_yaw) / 2
    if is_to_signer:
        weak, strong = -_furthest_round(take), _furthest_round(take)
    else:
        weak = min(max(facing - pair_yaw, -INWARD_TURN), OUTWARD_TURN)
        strong = min(max(facing - pair_yaw, -OUTWARD_TURN), INWARD_TURN)
    if take.paired:
        weak, strong = 0, min(max(strong, -PAIRED_OUTWARD_TURN), INWARD_TURN)
    return aim._replace(weak_swing=weak, strong_swing=strong)


def _brought_to_chest(
    centres: np.ndarray, hands: np.ndarray, shares: np.ndarray, spans: Spans
) -> tuple[np.ndarray, np.ndarray]:
    """Move and turn the strong hand so that its stroke ends pointing at the chest. Returns the centres and the hands.

    A hand that only turns about its contact ends pointing across the body, which would name the place on that side.
    centres: (rows, 2, 3). hands: (rows, 2, 3, 3). shares: (rows,), how much of the change each row takes, from 0 to 1.
    """
    centres, hands, last = centres.copy(), hands.copy(), spans.last[spans.span]
    shift = shares * (SPOTS[ME].one_hand - _floor_plan(centres[last, STRONG]))
    centres[:, STRONG] += _above(shift, shares * RISE_TO_CHEST)
    turn = matrix_to_rotvec(HAND_AT_CHEST @ inverse(hands[last, STRONG]))
    hands[:, STRONG] = rotvec_to_matrix(shares[:, None] * turn) @ hands[:, STRONG]
    return centres, hands


def _furthest_round(take: Take) -> float:
    """How far the hand can turn toward the signer. One that is upright or high can face the signer squarely."""
    ease = min(max(2 * take.uprightness, (take.height - CHEST_HEIGHT) / 0.12, 0), 1)
    return LEVEL_TURN + (BEARINGS[ME] - LEVEL_TURN) * ease


def _progress(strokes: Strokes) -> np.ndarray:
    """(rows,), from 0 to 1 in each stroke, as the take covers its own path. So a hold stays a hold."""
    spans = strokes.spans
    steps = np.linalg.norm(strokes.middle - spans.neighbours(strokes.middle)[0], axis=1)
    steps = spans.smoothed(steps) + STEADY_PATH * 2 * np.sin(np.pi * spans.progress) ** 2 / spans.lengths[spans.span]
    covered = np.cumsum(steps + 1e-9)
    covered -= covered[spans.first][spans.span]
    return np.asarray(covered / covered[spans.last].clip(1e-12)[spans.span])


def _floor_plan(points: np.ndarray) -> np.ndarray:
    """(..., 3) -> spots (...)."""
    return np.asarray(points[..., 2] + 1j * points[..., 0])


def _above(spots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The points (rows, 3) at these heights above these spots, both (rows,)."""
    return np.stack([spots.imag, heights, spots.real], 1)


def unit_spots(yaws: np.ndarray) -> np.ndarray:
    """The spots one metre away at these angles. It avoids NumPy's complex `exp`, which crashes under Wine."""
    return np.cos(yaws) + 1j * np.sin(yaws)
