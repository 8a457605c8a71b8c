"""Both arms, as seen from the chest: where they are, and how they bend to put the hands elsewhere.

Arrays have a row for each frame, and then the weak arm and the strong one. The strong arm is the right.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..motion.rotations import dot, frame, inverse, matrix_to_rotvec, rotated, rotvec_to_matrix, unit
from ..motion.skeleton import FINGERS, JOINT, SIDES, signer_skeleton
from ..notation.geometry import X, Y, Z, axis_rotations, eased

WEAK, STRONG = range(2)
COLLAR, SHOULDER, ELBOW, WRIST = range(4)
_ARM_NAMES = ("collar", "shoulder", "elbow", "wrist")
ARM_JOINTS = np.array([[JOINT[f"{side}_{name}"] for name in _ARM_NAMES] for side in SIDES])
FINGER_JOINTS = np.array([[[JOINT[f"{side}_{name}{n}"] for n in (1, 2, 3)] for name in FINGERS] for side in SIDES])
OUTWARD = np.array([1, -1])  # along X, for each arm
# Among a hand's points: the wrist, and then the five roots, the five middle joints and the five tips.
INDEX_ROOT, MIDDLE_ROOT, INDEX_TIP = 1, 2, 11
SHORTEST_REACH, EASY_REACH = 0.2, 0.94  # from the shoulder to the wrist, as shares of the arm's length
FOREARM_TWIST_SHARE = 0.55  # the wrist's joint takes the rest


@dataclass(frozen=True)
class _Bones:
    """In the zero pose. arm: (2, 4, 3), each joint from its parent, but the collar from the floor. fingers: likewise
    (2, 5, 4, 3), out to the tips. lengths: (2, 2, 1), of the upper arms and then of the forearms.
    """

    arm: np.ndarray
    fingers: np.ndarray
    lengths: np.ndarray
    forearm_axes: np.ndarray


@cache
def _bones() -> _Bones:
    position = signer_skeleton().position
    joints = np.array([[position(f"{side}_{name}") for name in _ARM_NAMES] for side in SIDES])
    chains = [["wrist", *(f"{finger}{part}" for part in (1, 2, 3, "_tip"))] for finger in FINGERS]
    fingers = np.array([[[position(f"{side}_{name}") for name in chain] for chain in chains] for side in SIDES])
    arm = np.diff(joints, axis=1, prepend=0)
    lengths = np.linalg.norm(arm[:, ELBOW:], axis=-1, keepdims=True).swapaxes(0, 1)
    return _Bones(arm, np.diff(fingers, axis=2), lengths, frame(arm[:, WRIST], Z))


@dataclass(frozen=True)
class Arms:
    """world_rotations: (rows, 2, 4, 3, 3) and joints: (rows, 2, 4, 3), from the collar to the wrist.

    shapes: (rows, 2, 16, 3), each hand's points from its wrist, in the hand's own axes.
    """

    world_rotations: np.ndarray
    joints: np.ndarray
    shapes: np.ndarray

    @staticmethod
    def of(rotations: np.ndarray, frames: np.ndarray) -> "Arms":
        """In these frames (rows,) of a Motion's rotations."""
        return Arms(*posed(rotations, frames), hand_shapes(rotations, frames))

    def only(self, rows: np.ndarray) -> "Arms":
        return Arms(self.world_rotations[rows], self.joints[rows], self.shapes[rows])

    @property
    def hands(self) -> np.ndarray:
        """The hands' world rotations, (rows, 2, 3, 3)."""
        return self.world_rotations[:, :, WRIST]

    @property
    def wrists(self) -> np.ndarray:
        return self.joints[:, :, WRIST]

    @cached_property
    def points(self) -> np.ndarray:
        """The hands' points, (rows, 2, 16, 3)."""
        return np.asarray(self.wrists[:, :, None] + self.shapes @ inverse(self.hands))

    @property
    def centres(self) -> np.ndarray:
        """The middle fingers' roots, (rows, 2, 3)."""
        return self.points[:, :, MIDDLE_ROOT]

    @cached_property
    def swivels(self) -> np.ndarray:
        """How far each elbow is lifted about the line from the shoulder to the wrist, in radians, (rows, 2)."""
        shoulders = self.joints[:, :, SHOULDER]
        hanging, lifted = _swivel_axes(unit(self.wrists - shoulders))
        upper_arms = self.joints[:, :, ELBOW] - shoulders
        return np.asarray(np.arctan2(dot(upper_arms, lifted), dot(upper_arms, hanging))[..., 0])

    @cached_property
    def wrist_angles(self) -> np.ndarray:
        """(rows, 2, 3), as `wrist_angles` gives them."""
        return wrist_angles(straight_hands(*np.moveaxis(self.joints[:, :, SHOULDER:], 2, 0)), self.hands)

    def with_shoulders_for(self, wrists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The collars' rotations (rows, 2, 3, 3) and the shoulders (rows, 2, 3), which follow a far reach."""
        now, then = (eased((at[..., 2] - 0.9 * OUTWARD * at[..., 0] - 0.15) / 0.4) for at in (self.wrists, wrists))
        collars = axis_rotations(Y, 0.3 * OUTWARD * (now - then)) @ self.world_rotations[:, :, COLLAR]
        return collars, self.joints[:, :, COLLAR] + rotated(collars, _bones().arm[:, SHOULDER])

    def reaching(self, wrists: np.ndarray, hands: np.ndarray, swivels: np.ndarray) -> "Arms":
        """The arms with these wrists, hands and swivels. Given their own, they stay as they are."""
        collars, shoulders = self.with_shoulders_for(wrists)
        elbows, wrists = bent(shoulders, wrists, swivels)
        old_shoulders, old_elbows, old_wrists = np.moveaxis(self.joints[:, :, SHOULDER:], 2, 0)
        old_upper_arms = frame(old_elbows - old_shoulders, old_wrists - old_elbows)
        upper_arms = frame(elbows - shoulders, wrists - elbows) @ inverse(old_upper_arms)
        old_straight = straight_hands(old_shoulders, old_elbows, old_wrists)
        straight = straight_hands(shoulders, elbows, wrists)
        twists = wrist_angles(straight, hands)[..., 0] - wrist_angles(old_straight, self.hands)[..., 0]
        twisted = rotvec_to_matrix(unit(wrists - elbows) * (FOREARM_TWIST_SHARE * OUTWARD * twists)[..., None])
        forearms = twisted @ straight @ inverse(old_straight) @ self.world_rotations[:, :, ELBOW]
        world = np.stack([collars, upper_arms @ self.world_rotations[:, :, SHOULDER], forearms, hands], 2)
        joints = np.stack([self.joints[:, :, COLLAR], shoulders, elbows, wrists], 2)
        return replace(self, world_rotations=world, joints=joints)

    def rotvecs(self) -> np.ndarray:
        """(rows, 2, 4, 3), for ARM_JOINTS."""
        world = self.world_rotations
        return matrix_to_rotvec(np.concatenate([world[:, :, :1], inverse(world[:, :, :-1]) @ world[:, :, 1:]], 2))

    def write(self, rotations: np.ndarray, frames: np.ndarray, chosen: np.ndarray) -> None:
        """Sets the `chosen` arms (rows, 2) in these frames (rows,) of a Motion's rotations."""
        rows, sides = np.nonzero(chosen)
        rotations[frames[rows, None], ARM_JOINTS[sides]] = self.rotvecs()[rows, sides]


def posed(rotations: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `world_rotations` and the `joints` of `Arms`, without the cost of the fingers."""
    bones = _bones()
    world = rotvec_to_matrix(rotations[frames[:, None, None], ARM_JOINTS].astype(float))
    joints = np.broadcast_to(bones.arm, world.shape[:-1]).copy()
    for joint in (SHOULDER, ELBOW, WRIST):
        joints[:, :, joint] = joints[:, :, joint - 1] + rotated(world[:, :, joint - 1], bones.arm[:, joint])
        world[:, :, joint] = world[:, :, joint - 1] @ world[:, :, joint]
    return world, joints


def hand_shapes(rotations: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """The `shapes` of `Arms`."""
    knuckles = rotvec_to_matrix(rotations[frames[:, None, None, None], FINGER_JOINTS])
    roots, near, middle, far = np.moveaxis(_bones().fingers.astype(knuckles.dtype), 2, 0)
    tips = near + rotated(knuckles[..., 1, :, :], middle + rotated(knuckles[..., 2, :, :], far))
    shapes = np.zeros((len(frames), 2, 16, 3))
    shapes[:, :, 1:6] = roots
    shapes[:, :, 6:11] = roots + rotated(knuckles[..., 0, :, :], near)
    shapes[:, :, 11:] = roots + rotated(knuckles[..., 0, :, :], tips)
    return shapes


def beyond_reach(shoulders: np.ndarray, wrists: np.ndarray) -> np.ndarray:
    """(..., 2, 3), by which the wrists must come back for the elbows to keep a slight bend."""
    excess = np.linalg.norm(wrists - shoulders, axis=-1, keepdims=True) - EASY_REACH * _bones().lengths.sum(0)
    return np.asarray(unit(wrists - shoulders) * excess.clip(0))


def bent(shoulders: np.ndarray, wrists: np.ndarray, swivels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The elbows and the wrists, each (..., 2, 3), for swivels (..., 2). A wrist too far away stops short."""
    upper, lower = _bones().lengths
    direction = unit(wrists - shoulders)
    reach = dot(wrists - shoulders, direction).clip(SHORTEST_REACH * (upper + lower), 0.9999 * (upper + lower))
    along = (reach**2 + upper**2 - lower**2) / (2 * reach)
    hanging, lifted = _swivel_axes(direction)
    aside = np.cos(swivels)[..., None] * hanging + np.sin(swivels)[..., None] * lifted
    return shoulders + along * direction + np.sqrt(upper**2 - along**2) * aside, shoulders + reach * direction


def straight_hands(shoulders: np.ndarray, elbows: np.ndarray, wrists: np.ndarray) -> np.ndarray:
    """The hands' world rotations, (..., 2, 3, 3), if neither the forearms twisted nor the wrists bent."""
    return np.asarray(frame(wrists - elbows, shoulders - elbows) @ inverse(_bones().forearm_axes))


def wrist_angles(straight: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """(..., 2, 3) radians: the twist toward palm down, the bend toward the palm, and the tilt toward the thumb."""
    local = inverse(straight) @ hands
    twist = 2 * np.arctan2(local[..., 2, 1] - local[..., 1, 2], 1 + np.einsum("...ii", local))
    cos, sin = np.cos(twist), np.sin(twist)
    up, forward = cos * local[..., 1, 0] + sin * local[..., 2, 0], cos * local[..., 2, 0] - sin * local[..., 1, 0]
    per_sine = OUTWARD * np.arccos(local[..., 0, 0].clip(-1, 1)) / np.hypot(up, forward).clip(1e-9)
    return np.stack([twist, -up * per_sine, forward * per_sine], -1)


def turned_hands(straight: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The inverse of `wrist_angles`."""
    swing = -OUTWARD[:, None] * (angles[..., 1:2] * Z + angles[..., 2:] * Y)
    return np.asarray(straight @ axis_rotations(X, angles[..., 0]) @ rotvec_to_matrix(swing))


def _swivel_axes(direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where an elbow points at no swivel and at a quarter turn, for directions (..., 2, 3) to the wrists."""
    hanging = OUTWARD[:, None] * X - Y - 0.3 * Z
    hanging = unit(hanging - dot(hanging, direction) * direction)
    return hanging, OUTWARD[:, None] * np.cross(direction, hanging)
