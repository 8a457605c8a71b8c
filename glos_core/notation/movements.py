"""The paths and the movements of the wrist and the fingers that are laid over a straight stroke."""

from dataclasses import dataclass

import numpy as np

from ..motion.rotations import unit
from .arm import BEND, POSTURE_LIMITS, TILT, TWIST
from .form import Movement
from .geometry import eased
from .hand import ANGLE, ANGLES, LONG_FINGERS
from .handshapes import handshape_angles
from .parts import CLOSED
from .strokes import Way

JOINT_OF_MOVEMENT = {"twist": TWIST, "nod": BEND, "wag": TILT}
HOP, HOP_FOR_A_METRE = 0.025, 0.12  # how far a hand lifts between two contacts
BRUSH_LIFT = 0.045
WIGGLE_LAG = 0.3  # of a cycle, from one finger to the next
RAMP = 0.4  # of a cycle: how long a movement takes to grow out of the stroke before, and to fade into the next


@dataclass(frozen=True)
class Departures:
    """From the straight stroke, in each frame.

    travel: (n, 3). posture: (n, 7). fingers: (n, 21). lifted: (n,), from 0 to 1, how far it has let go of a contact.
    """

    travel: np.ndarray
    posture: np.ndarray
    fingers: np.ndarray
    lifted: np.ndarray


def departures(way: Way, progress: np.ndarray, opens_sign: bool, closes_sign: bool) -> Departures:
    """At `progress` (n,), from 0 to 1 in time. A cycle may be under way where the sign opens or closes."""
    count = len(progress)
    travel, posture = np.zeros((count, 3)), np.zeros((count, len(way.end.posture)))
    fingers, lifted = np.zeros((count, len(ANGLES))), np.zeros(count)
    kinds = {movement.kind for movement in way.movements}
    if (
        way.start.key.in_contact
        and way.end.key.in_contact
        and not way.keeps_contact
        and not kinds & {"arc", "tap", "loop", "brush"}
    ):
        height = HOP + HOP_FOR_A_METRE * np.linalg.norm(way.end.target - way.start.target)
        travel += np.outer(height * np.sin(np.pi * way.shares(progress)), unit(way.start.normal + way.end.normal))
    for movement in way.movements:
        directions = np.reshape(movement.directions, (-1, 3)) * way.end.arm.to_world
        cycles = movement.count * progress
        growth = np.ones(count) if opens_sign else eased(cycles / RAMP)
        fading = np.ones(count) if closes_sign else eased((movement.count - cycles) / RAMP)
        size, angles = movement.size * growth * fading, 2 * np.pi * (cycles + way.phase)
        if movement.kind == "arc":
            travel += np.outer(
                movement.size * np.abs(np.sin(np.pi * movement.count * way.shares(progress))), directions[0]
            )
            lifted[:] = abs(directions[0] @ way.end.normal) > 0.7
        elif movement.kind in ("circle", "loop"):
            angles = 2 * np.pi * (movement.count * _steady(progress, movement.count) + way.phase)
            heading, turning = directions[0], unit(directions[1] - (directions[1] @ directions[0]) * directions[0])
            if movement.kind == "circle":
                round_centre = np.outer(np.sin(angles), heading) - np.outer(np.cos(angles), turning)
                travel += size[:, None] / 2 * round_centre
            else:
                from_key = np.outer(np.sin(angles), heading) + np.outer(1 - np.cos(angles), turning)
                travel += movement.size / 2 * from_key * (growth * fading if way.phase else np.ones(count))[:, None]
                lifted[:] = max(abs(heading @ way.end.normal), abs(turning @ way.end.normal)) > 0.5
        elif movement.kind == "brush":
            swing = 2 * np.pi * ((movement.count - 0.5) * progress + way.phase)
            heights = ((1 - np.sin(swing)) / 2) ** 2 * growth * fading  # down in the middle of each forward sweep
            travel += np.outer(BRUSH_LIFT * heights, way.end.normal) - np.outer(size / 2 * np.cos(swing), directions[0])
            lifted = np.maximum(lifted, eased(heights * 20))
        elif movement.kind == "zigzag":
            travel += np.outer(
                movement.size / 2 * np.sin(2 * np.pi * (movement.count * _steady(progress, 1) + way.phase)),
                directions[0],
            )
        elif movement.kind == "shake":
            travel -= np.outer(size / 2 * _to_and_fro(movement, progress, way.phase), directions[0])
        elif movement.kind == "tap":
            heights = (1 + _to_and_fro(movement, progress, way.phase)) / 2 * growth * fading
            travel += np.outer(movement.size * heights, way.end.normal)
            lifted = np.maximum(lifted, eased(heights * 4))
        elif movement.kind in JOINT_OF_MOVEMENT:
            joint = JOINT_OF_MOVEMENT[movement.kind]
            # A joint that is near its limit swings about an angle further from it.
            lowest, highest = 0.95 * POSTURE_LIMITS[:, joint]
            reach = min(movement.size, highest - lowest) / 2
            middle = np.clip(way.end.posture[joint], lowest + reach, highest - reach) - way.end.posture[joint]
            posture[:, joint] += growth * fading * (middle - reach * _to_and_fro(movement, progress, way.phase))
        elif movement.kind == "wiggle":
            shape = handshape_angles(way.end.key.handshape)
            for number, finger in enumerate(LONG_FINGERS):
                knuckle, middle_joint = ANGLE[finger, "knuckle"], ANGLE[finger, "middle"]
                if shape[knuckle] + shape[middle_joint] < CLOSED:
                    wave = size * (0.3 + 0.5 * np.sin(angles + 2 * np.pi * WIGGLE_LAG * number))
                    fingers[:, knuckle] += wave
                    fingers[:, middle_joint] += 0.4 * wave
        elif movement.kind == "rub":
            fingers[:, ANGLE["thumb", "round"]] += size / 2 * np.sin(angles)
    return Departures(travel, posture, fingers, lifted)


def _to_and_fro(movement: Movement, progress: np.ndarray, phase: float) -> np.ndarray:
    """From 1 to -1, `count` times, coming back between them."""
    return np.asarray(np.cos(2 * np.pi * ((movement.count - 0.5) * progress + phase)))


def _steady(progress: np.ndarray, count: int) -> np.ndarray:
    """From 0 to 1 at an even speed, but for gathering it at the start and losing it at the end."""
    times = np.linspace(0, 1, 101)
    speeds = eased(np.minimum(times, 1 - times) * count / RAMP)
    covered = np.r_[0, np.cumsum(speeds[1:] + speeds[:-1])]
    return np.asarray(np.interp(progress, times, covered / covered[-1]))
