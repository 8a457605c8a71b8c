"""Finding the posture that makes one key pose: in its place, facing as written, comfortable, and clear of obstacles."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..motion.rotations import unit
from .arm import BEND, HAND, POSTURE_LIMITS, SLEEVE, SWIVEL, TILT, TWIST, UPPER_ARM, WRIST, Arm, Links, Spot
from .form import Key
from .geometry import X, Y, Z, eased
from .least_squares import Residuals, least_squares
from .manner import manner
from .obstacles import SLEEVE_SLACK, Obstacles
from .places import body_surface, places

NEAR = 0.04  # metres from the place
PLACE_WEIGHT = 30.0  # for a metre; the weights of directions and angles are for a radian
FINGERS_WEIGHT, PALM_WEIGHT = 0.75, 1.0
# For TWIST, BEND and TILT: the pull toward the easiest angle, and the range outside which the joint is strained.
EASE_WEIGHTS = np.array([0.1, 0.36, 0.6])
COMFORTABLE = np.radians([[-85, -52, -28], [88, 55, 14]])
STRAIN_WEIGHT = 2.0
UNUSUAL_WEIGHT = 0.6  # outside the range to which a signer keeps most of the time
ELBOW_WEIGHT = 2.6  # the pull toward where it hangs, for a metre
ELBOW_FLARE = 0.04
HIGH_WRIST = 1.32  # metres from the floor: above this, a hand takes its elbow up and out with it
ELBOW_LEEWAY = 0.35
LEAST_DROP, WINGING_WEIGHT = 0.18, 7.0  # below the shoulder: it resists rising further, unless the hand is high
TUCKING = 0.6  # how much more an elbow resists going in than out
RAISED_ELBOW_DROP = 0.07
STEADINESS = 0.12  # the pull toward the angles of the key before
LONGEST_STEPS = np.array([0.012, 0.012, 0.012, 0.1, 0.14, 0.1, 0.1])
FIRST_TRIES = np.radians([(-25, -65), (-15, 0), (-15, 65), (30, 65)])
SNAGGED = 0.018  # metres from its place, beyond which a hand tries to come in by other ways
WRIST_SPOT = Spot(HAND, np.zeros(3), Z)
IDLE_KEY = Key("lax", (0, -1, 0), (-1, 0, 0))


@dataclass(frozen=True)
class Pose:
    """A key, made by an arm. spot: the point that was placed. target: where it was to go. normal: the way off it."""

    arm: Arm
    key: Key
    posture: np.ndarray
    spot: Spot
    target: np.ndarray
    normal: np.ndarray

    @cached_property
    def links(self) -> Links:
        return self.arm.links(self.posture)

    @property
    def point(self) -> np.ndarray:
        """Where its spot has come to."""
        return self.links.point(self.spot.link, self.spot.offset)

    @cached_property
    def sphere_centres(self) -> np.ndarray:
        offsets = self.arm.handshape_offsets(self.key.handshape)
        return self.links.points(self.arm.sphere_links, offsets)


def idle_pose(arm: Arm) -> Pose:
    """Hanging at the side."""
    wrist = np.array([0.26, 0.9, 0.11]) * arm.to_world
    return Pose(arm, IDLE_KEY, np.r_[wrist, np.radians([-60, 12, 4, -4])], WRIST_SPOT, wrist, Z)


def make_pose(arm: Arm, key: Key, before: Pose | None, weak: Pose | None) -> Pose:
    """before: this arm's pose at the key before, in the same phrase. weak: the other arm's, if this is the strong."""
    obstacles = Obstacles(arm, midline=np.array([True]) if key.relation == "meets" else None)
    if weak is not None:
        obstacles = replace(obstacles, other_centres=weak.sphere_centres[None], other_radii=weak.arm.sphere_radii)
    spot, target, normal = _aim(arm, key, before, weak)
    if before is not None and _is_the_same(before, key, target):
        if obstacles.clearances(before.sphere_centres[None])[0].min() > -0.004:
            return Pose(arm, key, before.posture, spot, target, normal)
    offsets = arm.handshape_offsets(key.handshape)
    fingers, palm = wanted_facing(arm, key)
    # An elbow can only be an upper arm's length from the shoulder, so it may land beside its place, but not above it.
    sideways = ELBOW_LEEWAY if key.part == "elbow" else 1
    place_weights = PLACE_WEIGHT * (sideways * np.eye(3) + (1 / sideways - sideways) * np.outer(normal, normal))

    def residuals_near(current: np.ndarray, hand_is_solid: bool = True) -> Residuals:
        overlaps = (obstacles if hand_is_solid else Obstacles(arm)).overlaps_near(
            arm.links(current), offsets, hand_is_solid
        )

        def residuals(postures: np.ndarray) -> np.ndarray:
            links = arm.links(postures)
            pointing, facing = arm.facing(links)
            terms = [
                (links.point(spot.link, spot.offset) - target) @ place_weights,
                FINGERS_WEIGHT * (pointing - fingers),
                PALM_WEIGHT * (facing - palm),
                _discomfort(arm, postures, links, key.elbow_raised),
                overlaps(links) * (1 if hand_is_solid else 0.1),
            ]
            if key.part == "elbow":  # the forearm is then the pointer
                terms.append(
                    FINGERS_WEIGHT * (unit(links.origins[..., HAND, :] - links.origins[..., SLEEVE, :]) - fingers)
                )
            if before is not None:
                terms.append(STEADINESS * (postures - before.posture)[..., SWIVEL:])
            return np.concatenate(terms, -1)

        return residuals

    # First as if the hand could pass through things, from several starts. Then it backs off, and comes in solid.
    tries = np.zeros((len(FIRST_TRIES), len(LONGEST_STEPS)))
    tries[:, WRIST] = target + fingers * (0.2 if spot.link != HAND else -np.linalg.norm(spot.offset))
    tries[:, [SWIVEL, TWIST]] = FIRST_TRIES
    tries = least_squares(lambda near: residuals_near(near, False), tries, POSTURE_LIMITS, 5 * LONGEST_STEPS, 10)
    posture = tries[(residuals_near(tries, False)(tries) ** 2).sum(-1).argmin(), None]
    centres = arm.links(posture).points(arm.sphere_links, offsets)

    def approached(ways: list[np.ndarray]) -> np.ndarray:
        starts = posture.repeat(len(ways), 0)
        starts[:, WRIST] += [obstacles.escapes(centres, way)[0] * way for way in ways]
        return least_squares(residuals_near, starts, POSTURE_LIMITS, LONGEST_STEPS, 25)

    postures = approached([normal])
    if np.linalg.norm(arm.links(postures).point(spot.link, spot.offset) - target) > SNAGGED:
        postures = np.vstack([postures, approached([unit(0.5 * normal + way) for way in (X, -X, Y, -Y, Z, -Z)])])
    best = (residuals_near(postures)(postures) ** 2).sum(-1).argmin()
    return Pose(arm, key, postures[best], spot, target, normal)


def wanted_facing(arm: Arm, key: Key) -> tuple[np.ndarray, np.ndarray]:
    """The key's fingers and palm in the world, at right angles: the palm gives way where they were not."""
    fingers, palm = np.array([key.fingers, key.palm]) * arm.to_world
    return fingers, unit(palm - (palm @ fingers) * fingers)


def _is_the_same(before: Pose, key: Key, target: np.ndarray) -> bool:
    if (before.key.fingers, before.key.palm, before.key.elbow_raised) != (key.fingers, key.palm, key.elbow_raised):
        return False
    if key.relation == "moved":
        return not any(key.shift)
    return (before.key.handshape, before.key.part) == (key.handshape, key.part) and np.allclose(before.target, target)


def _aim(arm: Arm, key: Key, before: Pose | None, weak: Pose | None) -> tuple[Spot, np.ndarray, np.ndarray]:
    """Which point of the arm goes where, and the way off that place."""
    shift = np.array(key.shift) * arm.to_world
    if key.relation == "moved" and before is not None:
        return WRIST_SPOT, before.links.origins[HAND] + shift, before.normal
    if key.on_weak_hand and weak is not None:
        place, links = weak.arm.spot(key.place, weak.key.handshape), weak.links
        target, normal = links.point(place.link, place.offset) + shift, links.rotations[place.link] @ place.normal
    else:
        named = places()[key.place]
        target, normal = np.array(named.position) * arm.to_world, Z
        if named.facing is None:
            target = target + shift
        else:
            normal = np.array(named.facing) * arm.to_world
            on_body = key.relation == "touches"
            target = body_surface().seen_along(target + shift if on_body else target, normal) + (
                0 if on_body else shift
            )
    if key.relation == "near":
        target = target + NEAR * normal
    if key.relation == "meets":
        target, normal = target * [0, 1, 1], arm.outward * X
    spot = arm.spot(key.part, key.handshape)
    if spot.radius and key.relation != "at":  # an arm is round, and touches with whichever side faces the place
        return (
            replace(spot, offset=spot.offset - spot.radius * spot.normal),
            target + (spot.radius - SLEEVE_SLACK) * normal,
            normal,
        )
    return spot, target, normal


def _discomfort(arm: Arm, postures: np.ndarray, links: Links, elbow_raised: bool) -> np.ndarray:
    angles = postures[..., [TWIST, BEND, TILT]]
    shoulder, elbow, wrist = (links.origins[..., link, :] for link in (UPPER_ARM, SLEEVE, HAND))
    drop = shoulder[..., 1] - elbow[..., 1]
    span = np.linalg.norm(wrist - shoulder, axis=-1) / arm.length
    # It hangs further out when the hand is raised, which keeps the forearm from before the face.
    flare = arm.outward * elbow[..., 0] - manner().elbow_side
    flare -= ELBOW_FLARE * eased((wrist[..., 1] - HIGH_WRIST) / 0.25)
    arm_terms = [
        3 * ELBOW_WEIGHT * (drop - RAISED_ELBOW_DROP) if elbow_raised else ELBOW_WEIGHT * (drop - arm.upper_length),
        ELBOW_WEIGHT * (flare + TUCKING * flare.clip(max=0)),
        (0 if elbow_raised else WINGING_WEIGHT)
        * (drop - LEAST_DROP + (wrist[..., 1] - HIGH_WRIST).clip(0)).clip(max=0),
        8 * (span - span.clip(0.3, 0.95)),
        PLACE_WEIGHT * np.linalg.norm(postures[..., WRIST] - wrist, axis=-1),
    ]
    strain = STRAIN_WEIGHT * (angles - angles.clip(*COMFORTABLE))
    lowest, easiest, highest = np.radians(manner().wrist)
    unusual = UNUSUAL_WEIGHT * (angles - angles.clip(lowest, highest))
    return np.concatenate([EASE_WEIGHTS * (angles - easiest), unusual, strain, np.stack(arm_terms, -1)], -1)
