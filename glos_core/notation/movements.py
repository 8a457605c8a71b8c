"""The paths and the movements of the wrist and the fingers that are laid over a straight stroke."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..motion.rotations import unit
from .arm import BEND, POSTURE_LIMITS, TILT, TWIST
from .form import Movement
from .geometry import eased
from .hand import ANGLE, ANGLES
from .handshapes import open_fingers
from .strokes import Way

JOINT_OF_MOVEMENT = {"twist": TWIST, "nod": BEND, "wag": TILT}
LIFTING = {"arc", "tap", "loop", "brush"}  # these take the place of the hop between two contacts
HOP, HOP_FOR_A_METRE = 0.025, 0.12  # how far a hand lifts between two contacts
BRUSH_LIFT = 0.045
WIGGLE_LAG = 0.3  # of a cycle, from one finger to the next
RAMP = 0.4  # of a cycle: how long a movement takes to grow out of the stroke before, and to fade into the next
SHORTEST_RAMP = 0.16  # seconds


@dataclass
class Departures:
    """From the straight stroke, in each frame. Each movement adds its own.

    travel: (n, 3). posture: (n, 7). fingers: (n, 21). lifted: (n,), from 0 to 1, how far it has let go of a contact.
    """

    travel: np.ndarray
    posture: np.ndarray
    fingers: np.ndarray
    lifted: np.ndarray

    def move(self, lengths: np.ndarray, direction: np.ndarray) -> None:
        self.travel += np.outer(lengths, direction)

    def lift(self, amounts: np.ndarray | bool) -> None:
        self.lifted = np.maximum(self.lifted, amounts)


@dataclass(frozen=True)
class Cycle:
    """A movement along a way. progress: (n,), from 0 to 1 in time. strength: (n,), which fades at the way's ends."""

    movement: Movement
    way: Way
    progress: np.ndarray
    strength: np.ndarray

    @property
    def directions(self) -> np.ndarray:
        """In the world."""
        return np.asarray(np.array(self.movement.directions) * self.way.end.arm.to_world)

    @property
    def sizes(self) -> np.ndarray:
        return self.movement.size * self.strength

    @property
    def swings(self) -> np.ndarray:
        """Angles whose cosine goes from 1 to -1 as many times as are counted, and comes back only between them."""
        return 2 * np.pi * ((self.movement.count - 0.5) * self.progress + self.way.phase)

    @property
    def laps(self) -> np.ndarray:
        """Angles that go round as many times as are counted, gathering speed at first and losing it at the end."""
        times = np.linspace(0, 1, 101)
        speeds = eased(np.minimum(times, 1 - times) * self.movement.count / RAMP)
        covered = np.r_[0, np.cumsum(speeds[1:] + speeds[:-1])]
        counted = self.movement.count * np.interp(self.progress, times, covered / covered[-1])
        return np.asarray(2 * np.pi * (counted + self.way.phase))


def departures(way: Way, progress: np.ndarray, opens_sign: bool, closes_sign: bool) -> Departures:
    """At `progress` (n,), from 0 to 1 in time. A cycle may be under way where the sign opens or closes."""
    frames = len(progress)
    travel, posture, fingers = (np.zeros((frames, width)) for width in (3, len(way.end.posture), len(ANGLES)))
    total = Departures(travel, posture, fingers, np.zeros(frames))
    touches_again = way.start.key.in_contact and way.end.key.in_contact and not way.keeps_contact
    if touches_again and not any(movement.kind in LIFTING for movement in way.movements):
        height = HOP + HOP_FOR_A_METRE * np.linalg.norm(way.end.target - way.start.target)
        total.move(height * np.sin(np.pi * way.shares(progress)), unit(way.start.normal + way.end.normal))
    for movement in way.movements:
        ramp = min(0.5, max(RAMP / movement.count, SHORTEST_RAMP / way.seconds))
        strength = np.ones(frames) if opens_sign else eased(progress / ramp)
        if not closes_sign:
            strength *= eased((1 - progress) / ramp)
        ADDERS[movement.kind](Cycle(movement, way, progress, strength), total)
    return total


def _arc(cycle: Cycle, total: Departures) -> None:
    bows = np.abs(np.sin(np.pi * cycle.movement.count * cycle.way.shares(cycle.progress)))
    total.move(cycle.movement.size * bows, cycle.directions[0])
    total.lift(abs(cycle.directions[0] @ cycle.way.end.normal) > 0.7)


def _circle(cycle: Cycle, total: Departures) -> None:
    """Round the key or, for a loop, through it."""
    heading, turning = cycle.directions
    turning = unit(turning - (turning @ heading) * heading)
    is_loop = cycle.movement.kind == "loop"
    starts_at_key = is_loop and not cycle.way.phase
    radii = (cycle.movement.size if starts_at_key else cycle.sizes) / 2
    total.move(radii * np.sin(cycle.laps), heading)
    total.move(radii * ((1 if is_loop else 0) - np.cos(cycle.laps)), turning)
    total.lift(np.linalg.norm(np.array([heading, turning]) @ cycle.way.end.normal).item() > 0.7)


def _zigzag(cycle: Cycle, total: Departures) -> None:
    total.move(cycle.movement.size / 2 * np.sin(cycle.laps), cycle.directions[0])


def _shake(cycle: Cycle, total: Departures) -> None:
    total.move(-cycle.sizes / 2 * np.cos(cycle.swings), cycle.directions[0])


def _tap(cycle: Cycle, total: Departures) -> None:
    heights = cycle.strength * (1 + np.cos(cycle.swings)) / 2
    total.move(cycle.movement.size * heights, cycle.way.end.normal)
    total.lift(eased(4 * heights))


def _brush(cycle: Cycle, total: Departures) -> None:
    heights = cycle.strength * ((1 - np.sin(cycle.swings)) / 2) ** 2  # down in the middle of each forward sweep
    _shake(cycle, total)
    total.move(BRUSH_LIFT * heights, cycle.way.end.normal)
    total.lift(eased(20 * heights))


def _swing_joint(cycle: Cycle, total: Departures) -> None:
    """A joint that is near its limit swings about an angle further from it."""
    joint = JOINT_OF_MOVEMENT[cycle.movement.kind]
    (lowest, highest), written = 0.95 * POSTURE_LIMITS[:, joint], cycle.way.end.posture[joint]
    reach = min(cycle.movement.size, highest - lowest) / 2
    middle = np.clip(written, lowest + reach, highest - reach) - written
    total.posture[:, joint] += cycle.strength * (middle - reach * np.cos(cycle.swings))


def _wiggle(cycle: Cycle, total: Departures) -> None:
    for number, finger in enumerate(open_fingers(cycle.way.end.key.handshape)):
        bends = cycle.sizes * (0.3 + 0.5 * np.sin(cycle.laps + 2 * np.pi * WIGGLE_LAG * number))
        total.fingers[:, ANGLE[finger, "knuckle"]] += bends
        total.fingers[:, ANGLE[finger, "middle"]] += 0.4 * bends


def _rub(cycle: Cycle, total: Departures) -> None:
    total.fingers[:, ANGLE["thumb", "round"]] += cycle.sizes / 2 * np.sin(cycle.laps)


ADDERS: dict[str, Callable[[Cycle, Departures], None]] = {
    "arc": _arc,
    "circle": _circle,
    "loop": _circle,
    "zigzag": _zigzag,
    "shake": _shake,
    "tap": _tap,
    "brush": _brush,
    "wiggle": _wiggle,
    "rub": _rub,
    **dict.fromkeys(JOINT_OF_MOVEMENT, _swing_joint),
}
