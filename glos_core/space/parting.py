"""Keeping the hands out of each other between signs, where the networks take the straight way."""

from itertools import pairwise

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import unit
from ..notation.geometry import distances
from .arms import STRONG, WEAK, WRIST, Arms, hand_shapes, posed
from .spans import Spans

# A hand is a sphere at each of its `Arms` points, in the palm below each finger, and along each finger. In metres.
_RADII = np.repeat([0.022, 0.014, 0.01, 0.008, 0.018, 0.011, 0.009], [1, 5, 5, 5, 5, 5, 5])
_TOUCHING = _RADII[:, None] + _RADII
DEEPEST_OVERLAP = 0.008  # of two spheres. Hands that only touch overlap by less
OUT_OF_REACH = 0.2  # between the hands' middles
MIDDLE_OF_HAND = 0.09  # from the wrist
WIDEST_PARTING, WATCHED = 0.11, 0.06
LEAD = 0.4  # of a transition's length, for which the parting reaches into the sign at either end
_LEANINGS = np.r_[np.zeros((1, 3)), 1.5 * np.eye(3), -1.5 * np.eye(3)]  # from the line between the hands


def part_hands(motion: Motion) -> None:
    """Bow the hands' paths apart in each transition where one would pass through the other. It works in place."""
    joins = [(sign.end, after.start) for sign, after in pairwise(motion.signs) if not sign.rests]
    if not (joins := [(start, end) for start, end in joins if start < end]):
        return
    rotations, spans = motion.rotations, Spans(*np.array(joins).T)
    world_rotations, joints = posed(rotations, spans.frames)
    middles = joints[:, :, WRIST] + world_rotations[:, :, WRIST, :, 0] * [[MIDDLE_OF_HAND], [-MIDDLE_OF_HAND]]
    near = np.flatnonzero(np.linalg.norm(middles[:, WEAK] - middles[:, STRONG], axis=1) < OUT_OF_REACH)
    arms = Arms(world_rotations[near], joints[near], hand_shapes(rotations, spans.frames[near]))
    colliding = np.unique(spans.span[near[_overlaps(_sphere_centres(arms)) > DEEPEST_OVERLAP]])
    if len(colliding):
        spans = spans.only(colliding)
        leads = np.ceil(LEAD * spans.lengths).astype(int)
        _part(rotations, Spans((spans.starts - leads).clip(0), (spans.ends + leads).clip(max=len(rotations))))


def _sphere_centres(arms: Arms) -> np.ndarray:
    """(rows, 2, 31, 3), for _RADII."""
    points = arms.points
    inner = np.concatenate([points[:, :, :1].repeat(5, 2), points[:, :, 1:11]], 2)
    return np.concatenate([points, (inner + points[:, :, 1:]) / 2], 2).astype(np.float32)


def _overlaps(centres: np.ndarray) -> np.ndarray:
    """The spheres' centres (rows, 2, n, 3) -> (rows,), how deep a hand is inside the other. Apart is below 0."""
    return np.asarray((_TOUCHING - distances(centres[:, WEAK], centres[:, STRONG])).max((1, 2)))


def _part(rotations: np.ndarray, spans: Spans) -> None:
    """Move the hands apart in an arch over each span, in the direction that needs the lowest arch."""
    arms = Arms.of(rotations, spans.frames)
    centres, arch = _sphere_centres(arms), np.sin(np.pi * spans.progress) ** 2
    # Frames that are only near count too, or a parting along the hands' way would merely put the collision off.
    near, partings = (_overlaps(centres) > -WATCHED) & (arch > 0.3), np.zeros((len(spans.starts), 3))
    for span in np.unique(spans.span[near]):
        rows = near & (spans.span == span)
        offsets = (centres[rows, WEAK, :, None] - centres[rows, STRONG, None]).reshape(rows.sum(), -1, 3)
        directions = unit(unit(offsets.mean((0, 1))) + _LEANINGS)
        heights = (_escapes(offsets, directions) / arch[rows, None].clip(0.5)).max(0)
        partings[span] = min(heights.min(), WIDEST_PARTING) * directions[heights.argmin()]
    moves = (partings[spans.span] * arch[:, None])[:, None] * [[0.5], [-0.5]]
    moves[..., 2] -= moves[..., 2].min(1, keepdims=True)  # neither hand gives way toward the body
    moved = arms.reaching(arms.wrists + moves, arms.hands, arms.swivels)
    moved.write(rotations, spans.frames, moves.any(-1))


def _escapes(offsets: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How far (rows, directions) the weak hand must go along each direction (directions, 3) to leave the strong one.

    offsets: (rows, pairs, 3), from each sphere of the strong hand to each of the weak.
    """
    along = offsets @ directions.T
    squared_chords = along**2 + (_TOUCHING.ravel() ** 2 - (offsets**2).sum(-1))[..., None]
    return np.asarray(np.where(squared_chords > 0, np.sqrt(squared_chords.clip(0)) - along, 0).max(1))
