"""Measuring a played form on the skinned mesh, and saying in words what is wrong with it."""

from dataclasses import dataclass

import numpy as np

from ..motion.skeleton import finger_joints
from .arm import BEND, HAND, POSTURE_LIMITS, TILT, TWIST, Arm
from .directions import direction_words
from .geometry import distances
from .mesh import mesh_gap, quads_of, skinned_vertices
from .places import body_surface
from .player import FPS, Performance, Track
from .posing import Pose, wanted_facing

# The worst that is not yet a fault, in metres, degrees and metres a second squared.
WIDEST_GAP, DEEPEST_OVERLAP, FURTHEST_MISS, WIDEST_TURN, HARDEST_JOLT = 0.005, 0.006, 0.03, 42, 60
STRAIN_MARGIN = np.radians(3)  # from a joint's limit
JOINT_NAMES = {TWIST: "forearm's twist", BEND: "wrist's bend", TILT: "wrist's sideways bend"}


@dataclass(frozen=True)
class Measures:
    """One hand's worst values in a sign.

    gap: from what it should touch, or None if it touches nothing. in_body, in_other_hand: how deep its skin goes.
    miss: from its place, at a key. turn: degrees from the written directions.
    missed_place, reached_facing: that place, and the directions that the arm could make, in words.
    strained: joints at their limits. jolt: the wrist's acceleration.
    """

    gap: float | None
    in_body: float
    in_other_hand: float
    miss: float
    turn: float
    missed_place: str
    reached_facing: str
    strained: tuple[str, ...]
    jolt: float

    @property
    def faults(self) -> list[str]:
        checks = [
            ((self.gap or 0) > WIDEST_GAP, f"misses its contact by {1000 * (self.gap or 0):.0f} mm"),
            (self.in_body > DEEPEST_OVERLAP, f"goes {1000 * self.in_body:.0f} mm into the body"),
            (self.in_other_hand > DEEPEST_OVERLAP, f"goes {1000 * self.in_other_hand:.0f} mm into the other hand"),
            (
                self.miss > FURTHEST_MISS,
                f"stops {100 * self.miss:.0f} cm from {self.missed_place} (out of reach, or blocked)",
            ),
            (self.turn > WIDEST_TURN, f"is {self.turn:.0f} degrees from what is written, at '{self.reached_facing}'"),
            (bool(self.strained), f"is strained: {' and '.join(self.strained)} at the limit"),
            (self.jolt > HARDEST_JOLT, f"jolts at {self.jolt:.0f} m/s2 (something is in its way)"),
        ]
        return [message for failed, message in checks if failed]


def measure(performance: Performance) -> dict[str, Measures]:
    """For the strong hand and the weak."""
    meshes = [skinned_vertices(rotations) for rotations in performance.motion.rotations]
    strokes = performance.strokes
    strong_poses = [pose for stroke in strokes for pose in (stroke.strong.start, stroke.strong.end)]
    weak_poses = [pose for stroke in strokes for pose in (stroke.weak.start, stroke.weak.end)]
    return {
        "strong": _measure_hand(meshes, strong_poses, performance.strong, weak_poses[0].arm, performance.weak),
        "weak": _measure_hand(meshes, weak_poses, performance.weak, strong_poses[0].arm, performance.strong),
    }


def faults(performance: Performance) -> list[str]:
    return [f"the {hand} hand {fault}" for hand, measures in measure(performance).items() for fault in measures.faults]


def _measure_hand(
    meshes: list[np.ndarray], poses: list[Pose], track: Track, other: Arm, other_track: Track
) -> Measures:
    arm = poses[0].arm
    other_centres = other.sphere_centres(other_track.postures, other_track.angles)
    hand_joints = (f"{arm.side}_wrist", *finger_joints(arm.side))
    hand = np.unique(quads_of(hand_joints))
    touches_with_arm = any(pose.spot.link != HAND for pose in poses)
    touching_joints = (*hand_joints, f"{arm.side}_elbow", f"{arm.side}_shoulder") if touches_with_arm else hand_joints
    in_body, in_other_hand, gaps = 0.0, 0.0, []
    for vertices, centres, contact in zip(meshes, other_centres, track.contact, strict=True):
        skin = vertices[hand]
        in_body = max(in_body, -body_surface().clearance(skin)[0].min())
        nearby = np.linalg.norm(centres - centres.clip(skin.min(0), skin.max(0)), axis=1) < other.sphere_radii
        in_other_hand = (other.sphere_radii[nearby] - distances(skin, centres[nearby])).max(initial=in_other_hand)
        if contact > 0.99:
            gaps.append(_gap(vertices, touching_joints, other))
    wrists = arm.links(track.postures).origins[:, HAND]
    furthest, most_turned = max(poses, key=_miss), max(poses, key=_turn)
    fingers, palm = (direction_words(way * arm.to_world) for way in arm.facing(most_turned.links))
    return Measures(
        max(gaps, default=None),
        float(in_body),
        float(in_other_hand),
        _miss(furthest),
        _turn(most_turned),
        "where it was to move" if furthest.key.relation == "moved" else f"'{furthest.key.place}'",
        f"fingers {fingers}, palm {palm}",
        tuple(name for joint, name in JOINT_NAMES.items() if any(_is_strained(pose, joint) for pose in poses)),
        float(np.linalg.norm(np.diff(wrists, 2, axis=0), axis=1).max(initial=0)) * FPS**2,
    )


def _gap(vertices: np.ndarray, joints: tuple[str, ...], other: Arm) -> float:
    """From the skin of these joints to the body or the other arm, whichever is nearer."""
    on_hand = np.unique(quads_of(tuple(joint for joint in joints if not joint.endswith(("shoulder", "elbow")))))
    to_body = max(0, float(body_surface().clearance(vertices[on_hand])[0].min()))
    other_joints = (*(f"{other.side}_{name}" for name in ("shoulder", "elbow", "wrist")), *finger_joints(other.side))
    return to_body if to_body < 0.001 else min(to_body, mesh_gap(vertices, quads_of(joints), quads_of(other_joints)))


def _miss(pose: Pose) -> float:
    return float(np.linalg.norm(pose.point - pose.target))


def _turn(pose: Pose) -> float:
    cosines = (np.array(pose.arm.facing(pose.links)) * wanted_facing(pose.arm, pose.key)).sum(1)
    return float(np.degrees(np.arccos(cosines.min().clip(-1, 1))))


def _is_strained(pose: Pose, joint: int) -> bool:
    return bool(np.abs(POSTURE_LIMITS[:, joint] - pose.posture[joint]).min() < STRAIN_MARGIN)
