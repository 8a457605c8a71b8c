"""Playing a form: its strokes are sampled in frames, and each frame is kept in contact and out of obstacles."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..errors import GlosError
from ..motion.motion import Motion
from ..motion.rotations import unit
from ..motion.skeleton import JOINTS, SIDES
from ..motion.spec import Sign
from .arm import HAND, POSTURE_LIMITS, SWIVEL, TWIST, WRIST, Arm
from .form import Form
from .geometry import X, Y, Z, eased
from .handshapes import changing_angles, kept_apart
from .least_squares import Residuals, least_squares
from .manner import manner
from .movements import departures
from .obstacles import Obstacles
from .posing import LONGEST_STEPS, PLACE_WEIGHT, WRIST_SPOT
from .strokes import FIRST_HOLD, Stroke, Way, form_strokes

FPS = 30  # at which a form is played, before it is retimed
RESHAPING_SPAN = (0.1, 0.9)  # the part of a stroke's time in which the fingers change shape
FACING_WEIGHT, ANGLE_WEIGHT = 0.6, 0.8  # how firmly a frame keeps to the stroke's directions and angles
PRESS = 0.001  # metres by which a contact is aimed under the skin
LONGEST_SNAP = 0.03
CORNER_FRAMES = 6


@dataclass(frozen=True)
class Track:
    """One arm in each frame.

    postures: (n, 7). angles: (n, 21), of the handshape. links (n,) and offsets (n, 3): the point that is steered.
    travel: (n, 3), how far that point is to move from where the posture has it.
    contact: (n,), from 0 to 1, how much it should be touching. normals: (n, 3), the way off what it touches.
    """

    postures: np.ndarray
    angles: np.ndarray
    links: np.ndarray
    offsets: np.ndarray
    travel: np.ndarray
    contact: np.ndarray
    normals: np.ndarray


@dataclass(frozen=True)
class Performance:
    """A played form, with what it was aiming at. borders: the frame at which each stroke starts and ends."""

    motion: Motion
    strokes: list[Stroke]
    borders: list[tuple[int, int]]
    strong: Track
    weak: Track


def play(form: Form, fps: float = FPS, strong_side: str = "right") -> Motion:
    """The sign alone, from its first pose to its last. A weak hand that it does not use hangs at the side."""
    return perform(form, strong_side).motion.retimed(fps)


def perform(form: Form, strong_side: str = "right") -> Performance:
    if strong_side not in SIDES:
        raise GlosError("The strong hand must be 'left' or 'right'.")
    strokes = form_strokes(form, strong_side)
    clocks, borders = _clocks(strokes)
    strong_arm, weak_arm = strokes[0].strong.end.arm, strokes[0].weak.end.arm
    midline = np.repeat([stroke.mirrored for stroke in strokes], [len(clock) for clock in clocks])

    weak = _sampled([stroke.weak for stroke in strokes], clocks)
    if any(phrase.weak for phrase in form.phrases):
        weak = settled(weak, Obstacles(weak_arm, midline=midline), _frames_of(clocks))
    weak_centres = weak_arm.sphere_centres(weak.postures, weak.angles)

    strong = _sampled([stroke.strong for stroke in strokes], clocks)
    strong = replace(strong, travel=strong.travel + _carried(strokes, clocks, weak))
    strong = settled(strong, Obstacles(strong_arm, weak_centres, weak_arm.sphere_radii), _frames_of(clocks))

    rotations = np.zeros((len(midline), len(JOINTS), 3), np.float32)
    for arm, track in ((strong_arm, strong), (weak_arm, weak)):
        arm.write_rotations(rotations, track.postures, track.angles)
    sign = Sign(form.gloss, 0, len(rotations), variant=form.variant)
    return Performance(Motion(FPS, rotations, signs=(sign,)), strokes, borders, strong, weak)


def _clocks(strokes: list[Stroke]) -> tuple[list[np.ndarray], list[tuple[int, int]]]:
    """Each stroke's progress in each of its frames, holds included, and the frames at which it starts and ends."""
    clocks, borders, frames = [], [], 0
    for number, stroke in enumerate(strokes):
        lead = 1 + round(FIRST_HOLD * FPS) if number == 0 else 0
        steps = max(1, round(stroke.seconds * FPS))
        hold = round((stroke.hold + (manner().travel.settling if number == len(strokes) - 1 else 0)) * FPS)
        clocks.append(np.r_[np.zeros(lead), np.arange(1, steps + 1) / steps, np.ones(hold)])
        borders.append((frames + lead - 1, frames + lead - 1 + steps))
        frames += len(clocks[-1])
    return clocks, borders


def _sampled(ways: list[Way], clocks: list[np.ndarray]) -> Track:
    pieces = [
        _sampled_way(way, clock, number == 0, number == len(ways) - 1)
        for number, (way, clock) in enumerate(zip(ways, clocks, strict=True))
    ]
    track = Track(*(np.concatenate([getattr(piece, field.name) for piece in pieces]) for field in fields(Track)))
    for way, clock, frames in zip(ways, clocks, _frames_of(clocks), strict=True):
        if way.ends_freely and (clock == 1).sum() > 1:
            _overshoot(track, way, frames[clock > 0], int((clock == 1).sum()) - 1)
        if way.end.key.passed:  # the corner is rounded
            nearness = 1 - eased(np.abs(np.arange(len(track.travel)) - frames[-1]) / CORNER_FRAMES)[:, None]
            for values in (track.postures, track.travel):
                values += nearness * (_smoothed(_smoothed(_smoothed(values))) - values)
    return track


def _overshoot(track: Track, way: Way, frames: np.ndarray, held_frames: int) -> None:
    """Carry the hand a little past the end of a way, from where it settles. `frames` are the way's and its hold's."""
    arrival = frames[-1] - held_frames
    seconds, stroke_seconds = (np.arange(len(track.travel)) - arrival) / FPS, (len(frames) - held_frames) / FPS
    change = way.end.posture - way.start.posture
    for overshoot, columns in ((manner().travel, WRIST), (manner().turn, slice(TWIST, None))):
        track.postures[:, columns] += np.outer(overshoot.shares(seconds, stroke_seconds), change[columns])
    track.postures[:] = track.postures.clip(*POSTURE_LIMITS)


def _sampled_way(way: Way, progress: np.ndarray, opens_sign: bool, closes_sign: bool) -> Track:
    start, end, arm = way.start, way.end, way.end.arm
    shares, extra = way.shares(progress)[:, None], departures(way, progress, opens_sign, closes_sign)
    postures = (start.posture + shares * (end.posture - start.posture) + extra.posture).clip(*POSTURE_LIMITS)
    if not way.keeps_contact or extra.lifted.any():
        postures[:, WRIST] += manner().riding * extra.travel  # so the hand turns with its forearm
    reshaped = eased((progress - RESHAPING_SPAN[0]) / (RESHAPING_SPAN[1] - RESHAPING_SPAN[0]))
    angles = changing_angles(start.key.handshape, end.key.handshape, reshaped)
    if extra.fingers.any():
        angles = kept_apart(angles + extra.fingers)
    first, last = (start.spot, end.spot) if way.pivots else (WRIST_SPOT, WRIST_SPOT)
    offsets = first.offset + reshaped[:, None] * (last.offset - first.offset)
    departure, arrival = start.links.point(first.link, first.offset), end.links.point(last.link, last.offset)
    travel = departure + shares * (arrival - departure) - arm.links(postures).point(last.link, offsets) + extra.travel
    touching = way.keeps_contact | ((progress == 0) & start.key.in_contact) | ((progress == 1) & end.key.in_contact)
    lifted = np.where((progress % 1 == 0) & (np.linalg.norm(extra.travel, axis=1) < PRESS), 0, extra.lifted)
    normals = unit(start.normal + shares * (end.normal - start.normal))
    return Track(postures, angles, np.full(len(progress), last.link), offsets, travel, touching * (1 - lifted), normals)


def _carried(strokes: list[Stroke], clocks: list[np.ndarray], weak: Track) -> np.ndarray:
    """(frames, 3): a strong hand that rests on the weak one goes with it, where that leaves the straight line."""
    carried = np.zeros((len(weak.postures), 3))
    for stroke, clock, frames in zip(strokes, clocks, _frames_of(clocks), strict=True):
        key, start, end = stroke.strong.end.key, stroke.weak.start, stroke.weak.end
        if key.on_weak_hand and stroke.strong.pivots:
            spot = end.arm.spot(key.place, end.key.handshape)
            departure, arrival = (pose.links.point(spot.link, spot.offset) for pose in (start, end))
            straight = departure + stroke.weak.shares(clock)[:, None] * (arrival - departure)
            carried[frames] = end.arm.links(weak.postures[frames]).point(spot.link, spot.offset) - straight
    return carried


def _frames_of(clocks: list[np.ndarray]) -> list[np.ndarray]:
    ends = np.cumsum([len(clock) for clock in clocks])
    return np.split(np.arange(ends[-1]), ends[:-1])


def settled(track: Track, obstacles: Obstacles, strokes: Sequence[np.ndarray] = ()) -> Track:
    """The track with postures that make its travel and its contacts, and keep out of the obstacles.

    strokes: the frames of each stroke in which the hand may swerve round something.
    """
    arm = obstacles.arm
    offsets, planned = arm.sphere_offsets(track.angles), arm.links(track.postures)
    targets, facing = planned.point(track.links, track.offsets) + track.travel, np.concatenate(arm.facing(planned), -1)
    centres = planned.points(arm.sphere_links, offsets) + track.travel[:, None]
    detour = np.zeros_like(targets)
    for frames in strokes:
        detour[frames] = _detour(arm, obstacles.in_frames(frames), centres[frames], track.normals[frames])
    targets += detour * (1 - track.contact[:, None])

    def residuals_near(current: np.ndarray) -> Residuals:
        overlaps = obstacles.overlaps_near(arm.links(current), offsets)

        def residuals(postures: np.ndarray) -> np.ndarray:
            links = arm.links(postures)
            terms = [
                PLACE_WEIGHT * (links.point(track.links, track.offsets) - targets),
                FACING_WEIGHT * (np.concatenate(arm.facing(links), -1) - facing),
                ANGLE_WEIGHT * (postures - track.postures)[..., SWIVEL:],
                overlaps(links),
            ]
            return np.concatenate(terms, -1)

        return residuals

    start = track.postures.copy()
    start[:, WRIST] += track.travel + detour
    postures = least_squares(residuals_near, start, POSTURE_LIMITS, LONGEST_STEPS, 6)
    gaps = obstacles.clearances(arm.links(postures).points(arm.sphere_links, offsets))[0]
    gaps = np.where(track.links == HAND, gaps[..., arm.sphere_links == HAND].min((1, 2)), 0)
    targets -= (track.contact * (gaps + PRESS).clip(0, LONGEST_SNAP))[:, None] * track.normals
    start += _smoothed(postures - start)
    return replace(track, postures=least_squares(residuals_near, start, POSTURE_LIMITS, LONGEST_STEPS, 5))


def _detour(arm: Arm, obstacles: Obstacles, centres: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """(frames, 3): the smallest smooth swerve that keeps one stroke's hand from passing through something."""
    way = unit(normals.mean(0))
    lengths = obstacles.escapes(centres, way)
    if lengths.max() > 0.03:
        tried = [(way, lengths), *((other, obstacles.escapes(centres, other)) for other in (Z, Y, arm.outward * X))]
        way, lengths = min(tried, key=lambda attempt: float(attempt[1].sum()))
    frames = np.arange(len(lengths))
    widths = np.minimum(frames + 1, len(frames) - 1 - frames).clip(1, 6)  # a swerve is over by the stroke's ends
    bumps = lengths * (1 - eased(np.abs(frames[:, None] - frames) / widths))
    return np.outer(bumps.max(1), way)


def _smoothed(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, ((1, 1), (0, 0)), "edge")
    return np.asarray((padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4)
