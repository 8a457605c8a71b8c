"""Named parts of a hand and its arm. A sign places one, and may place it on one of the other hand's."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..motion.rotations import unit
from .geometry import distances
from .hand import BONE, BONES, LONG_FINGERS, bone_axes, bone_ends, bone_transforms, hand_spheres
from .handshapes import handshape_angles, open_fingers
from .tables import TABLES, known_word, number_within, read_table

ARM_BONES = ("upper-arm", "forearm")
# In a bone's own axes: along it, out of its palm's side, and toward the thumb's side.
FACES = {
    "end": (1, 0, 0),
    "start": (-1, 0, 0),
    "front": (0, 1, 0),
    "back": (0, -1, 0),
    "thumb-side": (0, 0, 1),
    "pinky-side": (0, 0, -1),
}
PALM_AXIS = np.array([[0, -0.004, -0.002], [-0.1, -0.018, -0.008]])  # from the wrist to between the knuckles
RAY = np.arange(0, 0.09, 0.001)
NARROWEST_OPENING = 14  # steps of RAY: a slit that is narrower, as in a fist, is not yet the hand's surface


@dataclass(frozen=True)
class Part:
    """spots: bones, each with how far along it. face: one of FACES. hollow: it lies between its spots, off the skin."""

    spots: tuple[tuple[str, float], ...]
    face: str
    hollow: bool

    @property
    def on_arm(self) -> bool:
        return self.spots[0][0] in ARM_BONES


@cache
def parts() -> dict[str, Part]:
    def parse_spot(text: str) -> tuple[str, float]:
        bone, _, share = text.strip().partition(" ")
        return known_word(bone, (*BONES, *ARM_BONES), "bone"), number_within(share, 0, 1)

    def parse_row(row: dict[str, str]) -> Part:
        hollow = known_word(row["lies"], ("on", "between"), "way to lie") == "between"
        return Part(tuple(map(parse_spot, row["spots"].split("+"))), known_word(row["face"], FACES, "face"), hollow)

    return read_table(TABLES / "parts.csv", parse_row)


@cache
def hand_part(part: Part, handshape: str) -> tuple[np.ndarray, np.ndarray]:
    """Where it is on the right hand in that shape, from the wrist, and which way it faces."""
    spots = part.spots
    if len(spots) == len(LONG_FINGERS):
        spots = tuple((bone, share) for bone, share in spots if bone[:-1] in open_fingers(handshape)) or spots
    transforms = bone_transforms(handshape_angles(handshape))
    spheres, radii = hand_spheres()
    starts, normals = [], []
    for bone, share in spots:
        start, end = PALM_AXIS if bone == "palm" else bone_ends(bone)
        # The bones lie just under the backs of the fingers, and all but the last of them above the middle of the flesh.
        flesh = 0 if bone == "palm" or bone.endswith("3") else 0.005 * bone_axes(bone)[1]
        starts.append(transforms[BONE[bone]] @ np.r_[start + share * (end - start) + flesh, 1])
        normals.append(transforms[BONE[bone], :, :3] @ (FACES[part.face] @ bone_axes(bone)))
    normal = unit(np.mean(normals, 0))
    if part.hollow:
        return np.mean(starts, 0), normal
    rays = np.array(starts)[:, None] + RAY[:, None] * normal
    outside = (distances(rays, spheres.posed(transforms)) > radii).all(-1)
    opening = np.lib.stride_tricks.sliding_window_view(outside, NARROWEST_OPENING, 1).all(-1)
    on_skin = rays[np.arange(len(rays)), opening.argmax(1)]
    middle = on_skin.mean(0)
    return middle + normal * ((on_skin - middle) @ normal).max(), normal
