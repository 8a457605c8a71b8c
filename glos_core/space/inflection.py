"""Inflection: the time that it takes in a plan, and what it does to the hands' path."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model.track import Segment
from ..motion.motion import sample
from ..motion.spec import CONTINUING, INTENSE, PLURAL, REPEATED, SWEEP, SignSpec
from ..notation.geometry import X, Y, Z, eased
from .aiming import unit_spots
from .arms import ARM_JOINTS, FINGER_JOINTS, Arms
from .clearance import CLEAR
from .grammar import spatial_grammar
from .reaching import Strokes
from .spans import Spans

# How many times the sign is made, and the length of each as a share of its usual one.
TIMINGS = {REPEATED: (3, 1), PLURAL: (3, 1), CONTINUING: (3, 1), SWEEP: (1, 1.6), INTENSE: (1, 1.35)}
# The share of its time in which a sign is then played. If the networks made it shorter, they would blur its contacts.
PLAYED_SHARES = {REPEATED: 0.7, PLURAL: 0.7}
RETURN_STEPS = 3  # between two times, and one more if the hands go back from a target
LONG_SIGN_STEPS = 12  # a longer sign has a repetition of its own, and is made one time fewer
# The shares of the sign's time at which its own movement starts and ends.
STROKE_TIMES = {INTENSE: (0.28, 0.97), SWEEP: (0, 0.55)}
ENLARGEMENT, CIRCLE_RADIUS = 0.35, 0.045
ARC_ANGLES = {PLURAL: np.radians(24), SWEEP: np.radians(26)}  # to each side
ARC_CENTRE = np.array([0, 0, 0.08])
FREE = 0.14  # metres beyond contact, at which a hand takes the whole of a change


def inflected_segments(spec: SignSpec, segments: Sequence[Segment], language_code: str) -> tuple[Segment, ...]:
    """A sign's segments, repeated or lengthened as its inflection needs."""
    if not (spec.inflection and (inflection := spatial_grammar(language_code).inflection(spec))):
        return tuple(segments)
    (times, share), first = TIMINGS[inflection], segments[0]
    if times > 1 and first.steps > LONG_SIGN_STEPS * spec.length:
        times -= 1
    first = replace(first, steps=max(2, round(first.steps * share)))
    again = replace(first, lead_in=RETURN_STEPS + bool(spec.target))
    return (first, *[again] * (times - 1), *segments[1:])


def played_share(spec: SignSpec, language_code: str) -> float:
    """The share of the usual time in which the sign's segments are played."""
    return PLAYED_SHARES.get(spatial_grammar(language_code).inflection(spec) or "", 1) if spec.inflection else 1


def inflection_notes(signs: Sequence[SignSpec], language_code: str) -> list[str]:
    """What the user should be told of inflections that their signs do not take."""
    grammar = spatial_grammar(language_code)
    plain = {f"{sign.gloss} ({sign.inflection})": 0 for sign in signs if sign.inflection != grammar.inflection(sign)}
    return [f"Signed plainly, as the sign does not take that inflection: {', '.join(plain)}."] if plain else []


def make_alike(rotations: np.ndarray, strokes: np.ndarray) -> None:
    """Give each time that a sign is made the first one's start and the last one's end. strokes: (times, 2), frames.

    The networks let go between two equal signs, as for a doubled letter, and that would loosen a contact at either end.
    """
    if len(strokes) < 2 or np.ptp(np.diff(strokes)):
        return
    frames = strokes[:, :1] + np.arange(strokes[0, 1] - strokes[0, 0])
    poses = rotations[frames]
    later_share = eased(np.linspace(0, 1, frames.shape[1]))[:, None, None]
    changes = (poses[0] + later_share * (poses[-1] - poses[0]) - poses).reshape(frames.size, -1, 3)
    whole = np.arange(strokes[0, 0], strokes[-1, 1])
    rotations[whole] += sample(changes, np.interp(whole, frames.ravel(), np.arange(frames.size)))


def inflect(
    rotations: np.ndarray, spans: Spans, inflections: np.ndarray, periods: np.ndarray, two_handed: np.ndarray
) -> None:
    """Change each span, which is a whole sign. periods: (spans,), the frames from one repetition to the next."""
    for inflection in dict.fromkeys(inflections.tolist()):
        chosen = inflections == inflection
        signs = spans.only(chosen)
        if inflection in STROKE_TIMES:
            _retime(rotations, signs, *STROKE_TIMES[inflection])
        strokes = Strokes(signs, Arms.of(rotations, signs.frames), two_handed[chosen])
        if inflection == INTENSE:
            strokes.write_moved(rotations, _enlarged(strokes), strokes.arms.hands)
        elif inflection == CONTINUING:
            strokes.write_moved(rotations, _circling(strokes, periods[chosen]), strokes.arms.hands)
        else:
            strokes.write_moved(rotations, *_along_arc(strokes, inflection))


def _retime(rotations: np.ndarray, spans: Spans, start: float, end: float) -> None:
    """Make the arms' whole movement between two shares of each span, and hold them before and after."""
    progress = spans.smoothed(((spans.progress - start) / (end - start)).clip(0, 1))
    poses = sample(rotations, spans.starts[spans.span] + progress * (spans.lengths - 1)[spans.span])
    joints = np.r_[ARM_JOINTS.ravel(), FINGER_JOINTS.ravel()]
    rotations[spans.frames[:, None], joints] = poses[:, joints]


def _freedom(spans: Spans, clearances: np.ndarray) -> np.ndarray:
    """(rows, 1): 0 in contact, and 1 well clear of it."""
    nearest = np.min([clearances, *spans.neighbours(clearances)], 0)
    return spans.smoothed(eased((nearest - CLEAR) / FREE))[:, None]


def _enlarged(strokes: Strokes) -> np.ndarray:
    """The centres (rows, 2, 3) of a larger movement, which keeps its contacts with the body and between the hands."""
    spans, arms, clearances = strokes.spans, strokes.arms, strokes.clearances.min(1)
    at_contact = strokes.middle[spans.row_of_least(clearances)]
    fixed = np.where(strokes.anchored[:, None], at_contact, spans.mean(strokes.middle))
    apart, between_hands = arms.centres - strokes.middle[:, None], strokes.between_hands
    spreading = apart - apart[spans.row_of_least(between_hands)][spans.span]
    growth = (strokes.middle - fixed[spans.span])[:, None] + spreading * _freedom(spans, between_hands)[:, None]
    freedom = np.where(strokes.anchored[spans.span, None], _freedom(spans, clearances), 1)
    return np.asarray(arms.centres + ENLARGEMENT * growth * freedom[:, None])


def _circling(strokes: Strokes, periods: np.ndarray) -> np.ndarray:
    """The centres (rows, 2, 3), going up, out, down and back once in each period. They are back for a contact."""
    spans = strokes.spans
    nearest = spans.frames[spans.row_of_least(strokes.clearances.min(1))]
    starts = np.where(strokes.anchored, nearest, spans.starts)
    angles = (2 * np.pi * (spans.frames - starts[spans.span]) / periods[spans.span])[:, None, None]
    return np.asarray(strokes.arms.centres + CIRCLE_RADIUS * (np.sin(angles) * Y + (1 - np.cos(angles)) * Z))


def _along_arc(strokes: Strokes, inflection: str) -> tuple[np.ndarray, np.ndarray]:
    """The centres and the hands, carried round the signer from the weak side to the strong."""
    spans = strokes.spans
    if inflection == SWEEP:
        progress, freedom = eased((spans.progress - 0.25) / 0.75), eased(spans.progress / 0.45)
    else:
        progress, freedom = spans.progress, _freedom(spans, strokes.clearances.min(1))[:, 0]
    angles = ARC_ANGLES[inflection] * (1 - 2 * progress) * np.where(strokes.anchored[spans.span], freedom, 1)
    aside, _, forward = (strokes.middle - ARC_CENTRE).T
    moves = (forward + 1j * aside) * (unit_spots(angles) - 1)
    middle = strokes.middle + moves.imag[:, None] * X + moves.real[:, None] * Z
    return strokes.carried(middle, angles if inflection == SWEEP else angles / 2)
