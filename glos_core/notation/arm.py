"""One of the signer's arms, posed by where its wrist is and by four angles."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from ..motion.rotations import dot, frame, inverse, matrix_to_rotvec, rotated, rotvec_to_matrix, swing
from ..motion.signer import signer_arrays
from ..motion.skeleton import JOINT, finger_joints, signer_skeleton
from .geometry import MIRROR, X, Y, Z, axis_rotations, cross, eased, over_quads
from .hand import ALONG_FINGERS, OUT_OF_PALM, bone_axes, bone_transforms, finger_angles, finger_rotations, hand_spheres
from .handshapes import handshape_angles
from .mesh import COLLAR_DROP, quads_of
from .parts import FACES, hand_part, parts

# A posture has seven columns. The wrist's place is in metres, and the angles are in radians.
WRIST = slice(0, 3)
SWIVEL = 3  # lifts the elbow, about the line from the shoulder to the wrist
TWIST = 4  # turns the palm down, from facing across
BEND = 5  # bends the wrist toward the palm
TILT = 6  # bends the wrist toward the thumb
POSTURE_LIMITS = np.array([[-2, 0, -2, *np.radians([-75, -100, -70, -38])], [2, 3, 2, *np.radians([80, 100, 75, 24])]])
# The rigid pieces that carry points. The sleeve takes only a share of the forearm's twist.
UPPER_ARM, SLEEVE, FOREARM, HAND = LINKS = range(4)
SLEEVE_TWIST_SHARE = 0.55
SHORTEST_SPAN, LONGEST_SPAN = 0.26, 0.99  # from the shoulder to the wrist, as shares of the arm's length
UPPER_ARM_SPHERES, FOREARM_SPHERES = 8, 14
ELBOW_MARGIN, ELBOW_RADIUS = 0.045, 0.018  # the skin of a bent elbow shrinks toward the joint
# Metres by which each sphere may press into the body. The top of the arm is joined to it.
UPPER_ARM_SINKING, SLEEVE_SINKING = (1, 1, 1, 1, 0.05, 0.035, 0.025, 0.02), (0.012, 0.002)


@dataclass(frozen=True)
class Links:
    """A posed arm. rotations: (..., 4, 3, 3) from rest. origins: (..., 4, 3). collar: its rotation (..., 3, 3)."""

    rotations: np.ndarray
    origins: np.ndarray
    collar: np.ndarray

    def points(self, links: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Points that the `links` (n,), in order, carry at `offsets` (..., n, 3) from their origins -> (..., n, 3)."""
        points = np.empty((*self.origins.shape[:-2], len(links), 3))
        borders = np.searchsorted(links, range(len(LINKS) + 1)).tolist()
        for link, (start, end) in enumerate(pairwise(borders)):
            if end > start:
                carried = offsets[..., start:end, :] @ inverse(self.rotations[..., link, :, :])
                np.add(carried, self.origins[..., link, None, :], out=points[..., start:end, :])
        return points

    def point(self, link: int | np.ndarray, offset: np.ndarray) -> np.ndarray:
        """One point (..., 3) for each posture. The link may differ from one posture to the next."""
        if isinstance(link, int):
            return np.asarray(rotated(self.rotations[..., link, :, :], offset) + self.origins[..., link, :])
        on_each_link = rotated(self.rotations, offset[..., None, :]) + self.origins
        return np.asarray((on_each_link * np.eye(len(LINKS))[link][..., None]).sum(-2))


@dataclass(frozen=True)
class Spot:
    """A point that a link carries: its offset from the link's origin, and the way that it faces, both at rest.

    radius: of the arm, if it is on that.
    """

    link: int
    offset: np.ndarray
    normal: np.ndarray
    radius: float = 0


class Arm:
    """sphere_links, sphere_radii, sphere_sinking: (n,), of the spheres that stand for the arm and the hand."""

    def __init__(self, side: str) -> None:
        self.side, self.outward = side, 1 if side == "left" else -1
        self.to_world = np.array([self.outward, 1, 1])  # times a form's vector
        self.from_right = MIRROR if side == "left" else np.ones(3)  # times a point of the right hand
        self._reflection = -MIRROR if side == "left" else np.ones(3)  # times a rotation vector of the right hand
        self._fingers = [JOINT[name] for name in finger_joints(side)]
        skeleton = signer_skeleton()
        names = ("collar", "shoulder", "elbow", "wrist")
        self._collar, shoulder, elbow, wrist = (skeleton.position(f"{side}_{name}") for name in names)
        self._collar_bone, self._upper_arm, self._forearm = shoulder - self._collar, elbow - shoulder, wrist - elbow
        self.upper_length, self.fore_length = np.linalg.norm([self._upper_arm, self._forearm], axis=1).tolist()
        self.length = self.upper_length + self.fore_length
        self._rest_frames = [inverse(frame(bone, Z)) for bone in (self._upper_arm, self._forearm)]
        self._hanging, self._twist_axis = (
            np.array([self.outward, -1.0, 0]),
            self._forearm * self.outward / self.fore_length,
        )
        self._straight_wrist = swing(self.outward * X, self._forearm)
        right_knuckle = skeleton.position("right_middle1") - skeleton.position("right_wrist")
        self._hand_offset = skeleton.position(f"{side}_middle1") - wrist - right_knuckle * self.from_right
        upper = _spheres_along(f"{side}_shoulder", self._upper_arm, UPPER_ARM_SPHERES, (0.02, ELBOW_MARGIN))
        fore = _spheres_along(f"{side}_elbow", self._forearm, FOREARM_SPHERES, (ELBOW_MARGIN, 0.02))
        self._arm_centres, hand_radii = np.vstack([upper[0], fore[0]]), hand_spheres()[1]
        self._handshape_offsets: dict[str, np.ndarray] = {}
        self.sphere_radii = np.r_[upper[1], fore[1], hand_radii]
        self.sphere_links = np.repeat([UPPER_ARM, SLEEVE, HAND], [UPPER_ARM_SPHERES, FOREARM_SPHERES, len(hand_radii)])
        self.sphere_sinking = np.r_[UPPER_ARM_SINKING, np.linspace(*SLEEVE_SINKING, FOREARM_SPHERES), 0 * hand_radii]

    def links(self, postures: np.ndarray) -> Links:
        """Of postures (..., 7). A wrist that is out of reach comes as near as it can."""
        wanted, out = postures[..., WRIST], self.outward
        # The shoulder rises with a high hand, and comes forward with one that reaches far out or across.
        lift = 0.22 * eased((wanted[..., 1] - 1.3) / 0.5) - COLLAR_DROP
        forward = 0.05 + 0.3 * eased((wanted[..., 2] - 0.9 * out * wanted[..., 0] - 0.15) / 0.4)
        collar = axis_rotations(Y, -out * forward) @ axis_rotations(Z, out * lift)
        shoulder = self._collar + collar @ self._collar_bone
        reaching = wanted - shoulder
        span = np.sqrt(dot(reaching, reaching))
        axis = reaching / span
        span = np.minimum(np.maximum(span, SHORTEST_SPAN * self.length), LONGEST_SPAN * self.length)
        along = (span**2 + self.upper_length**2 - self.fore_length**2) / (2 * span)
        hanging = self._hanging - dot(self._hanging, axis) * axis
        hanging /= np.sqrt(dot(hanging, hanging))
        swivel = postures[..., SWIVEL, None]
        aside = np.cos(swivel) * hanging + np.sin(swivel) * out * cross(axis, hanging)
        elbow = shoulder + along * axis + np.sqrt(self.upper_length**2 - along**2) * aside
        wrist = shoulder + span * axis
        # Each bone's frame: along it, toward the inside of the elbow, and the elbow's hinge.
        frames = np.empty((2, *wrist.shape, 3))
        frames[0, ..., 0], frames[1, ..., 0] = (
            (elbow - shoulder) / self.upper_length,
            (wrist - elbow) / self.fore_length,
        )
        frames[..., 2] = cross(aside, axis)
        frames[..., 1] = cross(frames[..., 2], frames[..., 0])
        untwisted = frames[1] @ self._rest_frames[1]
        forearm = untwisted @ axis_rotations(self._twist_axis, postures[..., TWIST])
        wrist_bend = axis_rotations(Z, -out * postures[..., BEND]) @ axis_rotations(Y, -out * postures[..., TILT])
        rotations, origins = (
            np.empty((*wrist.shape[:-1], len(LINKS), 3, 3)),
            np.empty((*wrist.shape[:-1], len(LINKS), 3)),
        )
        rotations[..., UPPER_ARM, :, :] = frames[0] @ self._rest_frames[0]
        rotations[..., SLEEVE, :, :] = untwisted @ axis_rotations(
            self._twist_axis, SLEEVE_TWIST_SHARE * postures[..., TWIST]
        )
        rotations[..., FOREARM, :, :] = forearm
        rotations[..., HAND, :, :] = forearm @ self._straight_wrist @ wrist_bend
        for link, origin in enumerate((shoulder, elbow, elbow, wrist)):
            origins[..., link, :] = origin
        return Links(rotations, origins, collar)

    def facing(self, links: Links) -> tuple[np.ndarray, np.ndarray]:
        """Which way the straight fingers point, and which way the palm faces, each (..., 3)."""
        hand = links.rotations[..., HAND, :, :]
        return hand @ (ALONG_FINGERS * self.from_right), hand @ OUT_OF_PALM

    def turned(self, postures: np.ndarray, hand_rotations: np.ndarray) -> np.ndarray:
        """The postures (..., 7), with the twist, bend and tilt that give the hand those rotations (..., 3, 3)."""
        postures = postures.copy()
        postures[..., TWIST:] = 0
        joints = inverse(self.links(postures).rotations[..., HAND, :, :]) @ hand_rotations
        postures[..., TWIST] = np.arctan2(joints[..., 2, 1], joints[..., 1, 1])
        postures[..., BEND] = self.outward * np.arcsin(joints[..., 0, 1].clip(-1, 1))
        postures[..., TILT] = -self.outward * np.arctan2(joints[..., 0, 2], joints[..., 0, 0])
        return postures

    def sphere_offsets(self, angles: np.ndarray) -> np.ndarray:
        """A handshape's angles (..., 21) -> (..., n, 3), each sphere's centre from its link's origin."""
        hand = hand_spheres()[0].posed(bone_transforms(angles)) * self.from_right + self._hand_offset
        arm = np.broadcast_to(self._arm_centres, (*angles.shape[:-1], *self._arm_centres.shape))
        return np.concatenate([arm, hand], -2)

    def sphere_centres(self, postures: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """Postures (..., 7) and handshape angles (..., 21) -> (..., n, 3), in the world."""
        return self.links(postures).points(self.sphere_links, self.sphere_offsets(angles))

    def handshape_offsets(self, handshape: str) -> np.ndarray:
        """The `sphere_offsets` (n, 3) of a named handshape."""
        if handshape not in self._handshape_offsets:
            self._handshape_offsets[handshape] = self.sphere_offsets(handshape_angles(handshape))
        return self._handshape_offsets[handshape]

    def spot(self, part_name: str, handshape: str) -> Spot:
        part = parts()[part_name]
        if not part.on_arm:
            point, normal = hand_part(part, handshape)
            return Spot(HAND, point * self.from_right + self._hand_offset, normal * self.from_right)
        bone, share = part.spots[0]
        link, carrier, along = (
            (FOREARM, SLEEVE, self._forearm) if bone == "forearm" else (UPPER_ARM, UPPER_ARM, self._upper_arm)
        )
        radii = self.sphere_radii[self.sphere_links == carrier]
        normal = FACES[part.face] @ bone_axes("palm") * self.from_right
        radius = ELBOW_RADIUS if part.face == "start" else float(radii[round(share * (len(radii) - 1))])
        return Spot(link, share * along + radius * normal, normal, radius)

    def write_rotations(self, rotations: np.ndarray, postures: np.ndarray, angles: np.ndarray) -> None:
        """Sets this arm's joints in a Motion's rotations (frames, 55, 3), from postures and handshape angles."""
        links = self.links(postures)
        world = [links.collar, *(links.rotations[:, link] for link in (UPPER_ARM, SLEEVE, HAND))]
        local = [world[0], *(inverse(parent) @ child for parent, child in zip(world, world[1:], strict=False))]
        joints = [JOINT[f"{self.side}_{name}"] for name in ("collar", "shoulder", "elbow", "wrist")]
        rotations[:, joints] = matrix_to_rotvec(np.stack(local, 1))
        self.write_fingers(rotations, angles)

    def write_fingers(self, rotations: np.ndarray, angles: np.ndarray) -> None:
        rotations[:, self._fingers] = matrix_to_rotvec(finger_rotations(angles)) * self._reflection

    def read_fingers(self, rotations: np.ndarray) -> np.ndarray:
        """This hand's handshape angles (frames, 21) in a Motion's rotations (frames, 55, 3)."""
        return finger_angles(rotvec_to_matrix(rotations[:, self._fingers] * self._reflection))


@cache
def signer_arm(side: str) -> Arm:
    return Arm(side)


def _spheres_along(
    joint: str, bone: np.ndarray, count: int, margins: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Centres (count, 3) from the joint, and radii (count,), that fill the mesh round its bone but for its ends."""
    axes, length = frame(bone, Z), np.linalg.norm(bone)
    skin = (over_quads(signer_arrays("vertices")[0], quads_of((joint,)), 3) - signer_skeleton().position(joint)) @ axes
    centres, radii = [], []
    for along in np.linspace(margins[0], length - margins[1], count):
        ring = skin[np.abs(skin[:, 0] - along) < 0.012, 1:]
        middle = (ring.min(0) + ring.max(0)) / 2
        centres.append(axes @ np.r_[along, middle])
        radii.append(np.percentile(np.linalg.norm(ring - middle, axis=1), 60))
    return np.array(centres), np.array(radii)
