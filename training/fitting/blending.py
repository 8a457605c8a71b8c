"""Blending a fitted take with the description that it shows.

The description gives the depth, the place, the contacts, the symmetry and any repeated movement. The take gives its
timing, its trunk and its face, and draws each hand most of the way toward its own turn, fingers and path. Each is
wrong in its own ways, so the blend is nearer than either to how other people sign.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from scipy.special import softmax

from glos_core.motion.motion import Motion, sample
from glos_core.motion.rotations import inverse, matrix_to_rotvec, rotated, rotvec_to_matrix
from glos_core.motion.skeleton import JOINT, SIDES, SPINE
from glos_core.notation.arm import HAND, POSTURE_LIMITS, TWIST, WRIST, Arm, signer_arm
from glos_core.notation.geometry import MIRROR, eased
from glos_core.notation.hand import ANGLES
from glos_core.notation.handshapes import LIMITS, handshape_angles, handshapes
from glos_core.notation.obstacles import Obstacles
from glos_core.notation.parts import parts
from glos_core.notation.player import Track, settled
from glos_core.notation.posing import COMFORTABLE
from glos_core.retargeting.body import POINT, rotvecs_to_world, signer_body

from ..kinematics import HAND_POINTS
from ..landmarks.take import LEFT, RIGHT
from .descriptions import Description
from .guides import Guide
from .trunk import HEAD, head_freedom

# How much of the take's departure from the description is kept, and the most that is, in radians and metres.
TURN_SHARE, FINGER_SHARE, PATH_SHARE = 0.8, 0.75, 0.75
WIDEST_TURN, FURTHEST_SHIFT = np.radians(55), 0.1
# A camera misses the spread of a hand that is edge on, and a hidden thumb. Wider bends would make another handshape.
WIDEST_BENDS = np.radians([5 if name == "spread" else 26 for _, name in ANGLES])
RESTING_THUMB_FREEDOM = 0.5  # of a thumb that lies on the fingers, as in a fist
SMOOTHING, CYCLING_SMOOTHING = 1.0, 3.0  # frames. The longer leaves a described circle or wiggle whole
NEAR, FAR = 0.015, 0.055  # metres from the body or the other hand, within which a hand keeps to its described place
CLEAR = 0.09  # metres: a hand that is further from everything needs no settling
CLOSING_SPOTS = ("tip", "pad", "nail", "gap", "top")  # a thumb that touches a finger there makes the handshape
DEEPEST_OVERLAP = 0.004  # metres, beyond the description's own
SHARES_TO_TRY = (1, 0.6, 0.3)


@dataclass(frozen=True)
class Departure:
    """Of one hand of a take, from its description.

    turn: (frames, 3), a rotation vector in the world. bends: (frames, 21), of the fingers. shift: (frames, 3).
    """

    turn: np.ndarray
    bends: np.ndarray
    shift: np.ndarray

    def scaled(self, share: float) -> "Departure":
        return Departure(share * self.turn, share * self.bends, share * self.shift)


def blended(fitted: Motion, guide: Guide) -> Motion:
    """The take's wind-up is cut, and its length goes halfway to the written sign's."""
    description, first, last = guide.description, guide.frames.start, guide.frames.stop - 1
    kept = np.linspace(first, last, 2 * round((last + 1 - first + description.usual_frames) / 4))
    fitted = Motion.from_features(fitted.fps, sample(fitted.features(), kept), list(fitted.face))
    times = np.interp(kept, np.arange(len(guide.times)), guide.times)
    tracks = {side: _at(description.tracks[side], times) for side in np.flatnonzero(description.used).tolist()}
    hands = sample(description.hands, times)
    departures = _departures(fitted, sample(guide.sign.trust, kept).clip(0, 1), description, tracks, hands)
    rotations = fitted.rotations.copy()
    for side, track in _followed(tracks, departures).items():
        signer_arm(SIDES[side]).write_rotations(rotations, track.postures, track.angles)
    rotations[:, HEAD] *= head_freedom(hands)
    return replace(fitted, rotations=rotations)


def _at(track: Track, times: np.ndarray) -> Track:
    """The track at fractional frames, steered by its wrist."""
    frames, still = times.round().astype(int), np.zeros((len(times), 3))
    postures, angles = sample(track.postures, times), sample(track.angles, times)
    return Track(
        postures, angles, np.full(len(times), HAND), still, still, track.contact[frames], track.normals[frames]
    )


def _departures(
    fitted: Motion, trust: np.ndarray, description: Description, tracks: dict[int, Track], hands: np.ndarray
) -> dict[int, Departure]:
    """What is kept of each hand's departure. trust: (frames, 2). hands: the described (frames, 2, 21, 3)."""
    upright = fitted.rotations.copy()
    upright[:, SPINE] = 0  # which undoes a signer's turn
    world_rotations = rotvecs_to_world(upright)
    recorded = signer_body().posed(world_rotations)[[POINT[name] for name in HAND_POINTS]].swapaxes(0, 1)
    shifts = (recorded.reshape(hands.shape) - hands).mean(2) * [1, 1, 0]
    shifts -= shifts[:, description.used].mean((0, 1))  # the description says where the sign is made
    smoothing = CYCLING_SMOOTHING if description.has_cycles else SMOOTHING
    phrases = description.form.phrases
    # A forearm that touches or is touched must lie as it is described.
    arm_share = 0 if any(parts()[name].on_arm for name in _parts_named(description)) else 1
    departures = {}
    for side, track in tracks.items():
        arm = signer_arm(SIDES[side])
        described = arm.links(track.postures).rotations[:, HAND]
        turn = matrix_to_rotvec(world_rotations[JOINT[f"{arm.side}_wrist"]] @ inverse(described))
        bends = FINGER_SHARE * (arm.read_fingers(fitted.rotations) - track.angles)
        kept = (
            arm_share * _limited(TURN_SHARE * turn, WIDEST_TURN),
            WIDEST_BENDS * _limited((bends / WIDEST_BENDS)[..., None], 1)[..., 0],
            arm_share * _limited(PATH_SHARE * shifts[:, side], FURTHEST_SHIFT),
        )
        departures[side] = Departure(*(_smoothed(values, trust[:, side], smoothing) for values in kept))
    if all(phrase.symmetry == "both" for phrase in phrases):
        left, right = departures[LEFT], departures[RIGHT]
        turn, shift = (right.turn - MIRROR * left.turn) / 2, (right.shift + MIRROR * left.shift) / 2
        bends = (left.bends + right.bends) / 2
        departures = {LEFT: Departure(-MIRROR * turn, bends, MIRROR * shift), RIGHT: Departure(turn, bends, shift)}
    for side, departure in departures.items():
        names = {key.handshape for phrase in phrases for key in (phrase.strong if side == RIGHT else phrase.weak)}
        departures[side] = replace(departure, bends=departure.bends * _finger_freedom(tracks[side].angles, names))
    return departures


def _parts_named(description: Description) -> set[str]:
    return {key.part for key in description.keys} | {key.place for key in description.keys if key.on_weak_hand}


def _limited(vectors: np.ndarray, longest: float) -> np.ndarray:
    """Short vectors (..., n) are kept, and long ones come to `longest`."""
    return np.asarray(vectors / (1 + (np.linalg.norm(vectors, axis=-1, keepdims=True) / longest) ** 4) ** 0.25)


def _smoothed(values: np.ndarray, trust: np.ndarray, frames: float) -> np.ndarray:
    """Values (frames, n) are smoothed, and fade where the tracker lost the hand for long."""
    sums = gaussian_filter1d(np.c_[values * trust[:, None], trust], frames, axis=0, mode="reflect")
    return np.asarray(sums[:, :-1] / sums[:, -1:].clip(0.3))


def _finger_freedom(angles: np.ndarray, names: set[str]) -> np.ndarray:
    """(frames, 21), from 0 to 1. It is 0 for the thumb and the fingers that it closes on, as they near that shape."""
    freedom = np.ones_like(angles)
    if any(handshapes()[name].touches for name in names):
        freedom[:, [finger == "thumb" for finger, _ in ANGLES]] = RESTING_THUMB_FREEDOM
    for name in names:
        if closing := [finger for finger, spot in handshapes()[name].touches if spot in CLOSING_SPOTS]:
            columns = np.array([finger in ("thumb", *closing) for finger, _ in ANGLES])
            apart = np.abs(angles - handshape_angles(name))[:, columns].max(1, keepdims=True)
            freedom[:, columns] *= eased((apart - 0.1) / 0.5)
    return freedom


def _followed(tracks: dict[int, Track], departures: dict[int, Departure]) -> dict[int, Track]:
    """The tracks with as much of their departures as leaves the hands out of the body and out of each other."""
    arms = {side: signer_arm(SIDES[side]) for side in tracks}
    centres = {side: arms[side].sphere_centres(track.postures, track.angles) for side, track in tracks.items()}
    gaps = {side: _hand_gaps(_obstacles(side, centres), centres[side]) for side in tracks}
    together = _shared_shift(departures, centres)
    for share in SHARES_TO_TRY:
        moved: dict[int, Track] = {}
        moved_centres: dict[int, np.ndarray] = {}
        for side, track in tracks.items():  # the weak hand goes first, and the strong hand then finds it
            obstacles = _obstacles(side, moved_centres)
            departure = departures[side].scaled(share)
            track = _departed(arms[side], track, departure, share * together, centres[side], gaps[side])
            if side == LEFT:  # it touches the body, if anything
                on_body = _hand_gaps(obstacles, centres[side]).min(1) < NEAR
                track = replace(track, contact=track.contact * on_body)
            moved[side] = settled(track, obstacles) if gaps[side].min() < CLEAR else track
            moved_centres[side] = arms[side].sphere_centres(moved[side].postures, track.angles)
        least_gaps = {side: _hand_gaps(_obstacles(side, moved_centres), moved_centres[side]).min() for side in tracks}
        if all(least_gaps[side] > min(gaps[side].min(), 0) - DEEPEST_OVERLAP for side in tracks):
            return moved
    return tracks


def _shared_shift(departures: dict[int, Departure], centres: dict[int, np.ndarray]) -> np.ndarray:
    """(frames, 3), by which hands that are near each other move as one. It is 0 where either is near the body."""
    to_body = np.hstack([_hand_gaps(_obstacles(side, {}), centres[side]) for side in centres])
    return np.asarray(np.mean([departure.shift for departure in departures.values()], 0) * (1 - _nearness(to_body)))


def _nearness(gaps: np.ndarray) -> np.ndarray:
    """Gaps (frames, spheres) -> (frames, 1), from 0 where all are FAR to 1 where any is NEAR."""
    nearness = 1 - eased((gaps.min(1) - NEAR) / (FAR - NEAR))
    return np.asarray(gaussian_filter1d(maximum_filter1d(nearness, 3), 1, mode="nearest")[:, None])


def _obstacles(side: int, centres: dict[int, np.ndarray]) -> Obstacles:
    """The body, and the other arm if its spheres' centres are given."""
    arm, other_arm = signer_arm(SIDES[side]), signer_arm(SIDES[1 - side])
    return Obstacles(arm, centres.get(1 - side), other_arm.sphere_radii)


def _hand_gaps(obstacles: Obstacles, centres: np.ndarray) -> np.ndarray:
    """(frames, the hand's spheres): each one's gap from whatever is nearest."""
    return np.asarray(obstacles.clearances(centres)[0].min(1)[:, obstacles.arm.sphere_links == HAND])


def _departed(
    arm: Arm, track: Track, departure: Departure, together: np.ndarray, centres: np.ndarray, gaps: np.ndarray
) -> Track:
    """The track with its departure.

    A hand that is near something turns about its nearest part, which moves only by `together` (frames, 3).
    """
    nearness = _nearness(gaps)
    weights = nearness * gaussian_filter1d(softmax(-gaps / 0.006, 1), 1.5, axis=0, mode="nearest")
    weights = (weights + (1 - nearness) / gaps.shape[1])[:, None]
    on_hand, angles = arm.sphere_links == HAND, (track.angles + departure.bends).clip(*LIMITS)
    pivots = (weights @ arm.sphere_offsets(angles)[:, on_hand])[:, 0]
    targets = (weights @ centres[:, on_hand])[:, 0] + (1 - nearness) * departure.shift + nearness * together
    wanted = rotvec_to_matrix(departure.turn) @ arm.links(track.postures).rotations[:, HAND]
    joints = track.postures[:, TWIST:]
    lowest, highest = np.minimum(joints, COMFORTABLE[0]), np.maximum(joints, COMFORTABLE[1])
    postures, reached = track.postures.copy(), wanted
    for _ in range(3):
        postures[:, WRIST] = targets - rotated(reached, pivots)
        postures[:, TWIST:] = arm.turned(postures, wanted)[:, TWIST:].clip(lowest, highest)
        reached = arm.links(postures).rotations[:, HAND]
    postures[:, WRIST] = targets - rotated(reached, pivots)
    return replace(track, postures=postures.clip(*POSTURE_LIMITS), angles=angles, offsets=pivots)
