"""Putting the stored motion of a library's signs into what the networks made."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...motion.motion import Motion, sample
from ...motion.skeleton import JOINT
from ...motion.spec import PHRASE_END, Sign
from ...space.aiming import is_aimed
from ...space.grammar import spatial_grammar
from ...space.weak_hand import is_waiting
from ..face.curves import smoothstep
from ..plan import Plan, planned_of
from ..request import Request
from .vocabulary import ARMS, LibraryVocabulary

SPINE, HEAD = [JOINT[name] for name in ("spine1", "spine2", "spine3")], [JOINT["neck"], JOINT["head"]]
STORED_JOINTS = [*SPINE, *HEAD, JOINT["jaw"], *ARMS["left"], *ARMS["right"]]
SHORTEST_WAY = 3  # frames over which a difference fades, in a model that has no transitions of their own
LONGEST_CARRY = 4  # frames for which a difference in speed carries on
LONGEST_WAY_SECONDS = 0.4
STILL_ARM = 0.3  # radians, within which each joint of an arm that takes no part stays


def plan_of_stand_ins(plan: Plan) -> Plan:
    """The plan as the networks are to sign it."""
    if not isinstance(vocabulary := plan.vocabulary, LibraryVocabulary):
        return plan
    return replace(plan, vocabulary=vocabulary.of_model, segments=vocabulary.with_stand_ins(plan.segments))


def with_stored_motion(motion: Motion, plan: Plan) -> Motion:
    """What the networks made of `plan_of_stand_ins(plan)`, with the library's signs. Its frames change in place."""
    if not isinstance(vocabulary := plan.vocabulary, LibraryVocabulary):
        return motion
    lengths = [(segment.lead_in, segment.steps) for segment in plan.segments]
    stride = len(motion) // np.sum(lengths)
    borders = (stride * np.cumsum(lengths)).reshape(-1, 2).tolist()
    face = dict(motion.face)
    for position, segment in enumerate(plan.segments):
        if stored := vocabulary.stored.get(segment.variant):
            start, end = borders[position]
            ways = start - borders[position - 1][1], borders[position + 1][0] - end
            times = np.linspace(0, len(stored.motion) - 1, end - start)
            _put_joints(motion.rotations, STORED_JOINTS, sample(stored.motion.rotations, times), start, ways)
            face |= {name: np.zeros(len(motion), np.float32) for name in stored.motion.face if name not in face}
            for name, weights in stored.motion.with_channels(list(face)).face.items():
                _put(face[name], sample(weights, times), start, ways)
    return replace(motion, face=face)


def with_same_channels(motions: Sequence[Motion]) -> list[Motion]:
    """The motions, each with the face channels that a library's sign has brought to any of them."""
    channels = list(dict.fromkeys(name for motion in motions for name in motion.face))
    return [motion if list(motion.face) == channels else motion.with_channels(channels) for motion in motions]


def restore_stored_motion(motion: Motion, plans: Sequence[Plan], request: Request) -> None:
    """In a finished motion, make each of the library's signs exact again, unless it was meant to be changed."""
    if not isinstance(vocabulary := plans[0].vocabulary, LibraryVocabulary):
        return
    grammar, longest_way = spatial_grammar(motion.language), round(LONGEST_WAY_SECONDS * motion.fps)
    for position, (sign, planned) in enumerate(zip(motion.signs, planned_of(plans), strict=True)):
        is_reversed = request.left_handed and sign.gloss in grammar.fixed_directions
        if not sign.library_sign or is_aimed(sign, grammar) or grammar.inflection(sign) or is_reversed:
            continue
        rotations, frames = vocabulary.stored[planned.segments[0].variant].motion.rotations, sign.end - sign.start
        moving_frames = max(frames - round(sign.pause * motion.fps), 2)
        times = np.arange(frames) * (len(rotations) - 1) / (moving_frames - 1)
        way_in = sign.rise or (sign.start - motion.signs[position - 1].end if position else 0)
        way_out = sign.fall or next((after.start - sign.end for after in motion.signs[position + 1 :][:1]), 0)
        ways = min(way_in, longest_way), min(way_out, longest_way)
        joints = _exact_joints(sign, rotations, request)
        _put_joints(motion.rotations, joints, sample(rotations, times), sign.start, ways)


def _exact_joints(sign: Sign, stored_rotations: np.ndarray, request: Request) -> list[int]:
    """All but a weak arm that only waits, a trunk that turns to someone, and a head that shows grammar."""
    joints = list(ARMS["right"])
    if not is_waiting(sign) or np.ptp(stored_rotations[:, ARMS["left"]], axis=0).max() > STILL_ARM:
        joints += ARMS["left"]
    if not (sign.role or any(request.viewer[:2])):
        joints += SPINE if request.face and set(sign.marks) - {PHRASE_END} else [*SPINE, *HEAD]
    return joints


def _put_joints(rotations: np.ndarray, joints: list[int], new: np.ndarray, start: int, ways: tuple[int, int]) -> None:
    """As `_put`, for these joints alone. rotations: (frames, 55, 3). new: (n, 55, 3)."""
    margin = max(*ways, SHORTEST_WAY)
    first = max(start - margin, 0)
    nearby = rotations[first : start + len(new) + margin]
    chosen = nearby[:, joints]
    _put(chosen, new[:, joints], start - first, ways)
    nearby[:, joints] = chosen


def _put(values: np.ndarray, new: np.ndarray, start: int, ways: tuple[int, int]) -> None:
    """Write `new`, (n, ...), into `values`, (frames, ...), from `start` on, and bend what is around it to meet it.

    ways: the frames before it and after it, over which the difference in value and in speed at either end fades.
    """
    end = start + len(new)
    differences = new - values[start:end]
    sides = (values[:start][::-1], differences), (values[end:], differences[::-1])
    for (outside, inward), way in zip(sides, ways, strict=True):
        way = way or SHORTEST_WAY
        frames = np.arange(1, min(way, len(outside)) + 1)
        progress, slope = frames / (way + 1), inward[0] - inward[:2][-1]
        bend = np.multiply.outer(1 - smoothstep(progress), inward[0])
        bend += np.multiply.outer(frames * (1 - progress) ** max(2, 2 * way / LONGEST_CARRY), slope)
        outside[: len(frames)] += bend.astype(values.dtype)
    values[start:end] = new
