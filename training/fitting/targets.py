"""Carrying a cut sign's landmarks from the picture onto the signer's body."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from glos_core.export.pose import HAND_PARENTS
from glos_core.motion.skeleton import SIDES, signer_skeleton

from ..kinematics import HAND_POINTS
from ..landmarks.cleaning import shoulder_width
from ..landmarks.cutting import CutSign
from ..landmarks.take import FACE_POINTS, RIGHT, Take

FACE_MARKERS = tuple(FACE_POINTS)[:6]
HAND_DEPTH_GAIN = 1.3  # MediaPipe flattens hands
USUAL_DEPTH = 0.27  # metres from the shoulders to a signing wrist
ARM_DEPTH_GAIN = 0.1  # metres for each shoulder width of MediaPipe's arm depth, which it exaggerates
SHOULDER_DROP = 0.015  # how far below the zero pose's a signing shoulder lies
SPELLING_PLACE = np.array([-0.18, -0.09])  # the wrist, from between the shoulders
SPELLING_SIZE = 0.6  # of the wrist's movement in the take
SPELLING_TRUST = 6  # letters differ by millimetres, and a still hand is tracked well
USUAL_EYES, USUAL_MOUTH = 0.66, 0.46  # heights in shoulder widths, for a take that shows no face
POINTING_REACH = 0.36
PICTURE_TO_BODY = np.array([1.0, -1.0, -1.0])


@dataclass(frozen=True)
class Targets:
    """Where the signer's points should be, in metres. Frames come first; an unknown point is NaN.

    hands: (frames, 2, 21, 3), whose z is only good within a hand.
    anchors: (frames, 2, 21), weights that sum to 1: the part of each hand whose place matters most.
    depth: (frames, 2), a guess at each wrist's z.
    elbows, shoulders: (frames, 2, 2). face: (frames, len(FACE_MARKERS), 2). trust: (frames, 2).
    """

    hands: np.ndarray
    anchors: np.ndarray
    depth: np.ndarray
    elbows: np.ndarray
    shoulders: np.ndarray
    face: np.ndarray
    trust: np.ndarray


class BodyMap:
    """Maps pixels to the signer's front view so that eyes fall on eyes, mouth on mouth and shoulders on shoulders."""

    def __init__(self, take: Take) -> None:
        skeleton = signer_skeleton()
        self.shoulders = np.array([skeleton.position(f"{side}_shoulder") for side in SIDES]) - [0, SHOULDER_DROP, 0]
        self.markers = np.array([skeleton.position(name)[:2] for name in FACE_MARKERS])
        self.width = shoulder_width(take)
        self.scale = (self.shoulders[0, 0] - self.shoulders[1, 0]) / self.width
        self.seen_shoulders = np.nanmedian(take.arms[:, :, 0, :2], axis=0)
        self.chest = self.seen_shoulders.mean(0)
        face = take.face[:, : len(FACE_MARKERS), :2]
        face = face[np.isfinite(face[:, :4]).all((1, 2))]
        self.seen_face = np.median(face, axis=0) if len(face) else np.full((len(FACE_MARKERS), 2), np.nan)
        self.eyes, self.mouth = self.seen_face[:2].mean(0), self.seen_face[2:4].mean(0)
        eye_gap = float(np.linalg.norm(self.seen_face[0] - self.seen_face[1]))
        if not (self.eyes[1] < self.mouth[1] < self.chest[1] and eye_gap > 0):
            self.eyes, self.mouth = (self.chest - [0, height * self.width] for height in (USUAL_EYES, USUAL_MOUTH))
            eye_gap = 0.2 * self.width
        own_eyes, own_mouth = self.markers[:2, 1].mean(), self.markers[2:4, 1].mean()
        own_size = self.markers[0, 0] - self.markers[1, 0] + own_eyes - own_mouth
        self.face_scale = 1.08 * own_size / (eye_gap + self.mouth[1] - self.eyes[1])  # MediaPipe's eyes lie wide
        far, line = 10 * self.width, self.shoulders[:, 1].mean()
        self._rows = [self.eyes[1] - far, self.eyes[1], self.mouth[1], self.chest[1], self.chest[1] + far]
        self._heights = [own_eyes + far * self.face_scale, own_eyes, own_mouth, line, line - far * self.scale]

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) -> (..., 2)."""
        x, y = pixels[..., 0], pixels[..., 1]
        by_face = np.interp(y, [self.mouth[1], self.chest[1]], [1, 0])
        across = by_face * (x - (self.eyes[0] + self.mouth[0]) / 2) * self.face_scale
        across += (1 - by_face) * (x - self.chest[0]) * self.scale
        return np.stack([across, np.interp(y, self._rows, self._heights)], -1)


def sign_targets(sign: CutSign, spelling: bool, aim: tuple[float, float, float] | None = None) -> Targets:
    take, trust, body = sign.take, sign.trust, BodyMap(sign.whole)
    pixels = take.hands[..., :2]
    hand_scale = _hand_scales(take.hands)

    # Hands differ in size from person to person, so pin each by the points that are nearest the face or the other hand.
    to_face = np.linalg.norm(pixels - (body.eyes + body.mouth) / 2, axis=-1) * body.face_scale
    near_face = np.interp(to_face.min(-1, keepdims=True), [0.11, 0.2], [1, 0])
    between = np.linalg.norm(pixels[:, 0, :, None] - pixels[:, 1, None], axis=-1) * body.scale
    to_other = np.nan_to_num(np.stack([between.min(2), between.min(1)], axis=1), nan=1)
    near_other = np.interp(to_other.min(-1, keepdims=True), [0.03, 0.12], [1, 0]) * (1 - near_face)
    anchors = near_face * softmax(-to_face / 0.025, -1) + near_other * softmax(-to_other / 0.025, -1)
    anchors = gaussian_filter1d(anchors + (1 - near_face - near_other) / 21, 1.5, axis=0, mode="nearest")
    pinned = (anchors[..., None] * take.hands).sum(2, keepdims=True)
    hands = (take.hands - pinned) * PICTURE_TO_BODY * [1, 1, HAND_DEPTH_GAIN] * hand_scale[..., None, None]
    hands[..., :2] += body(pinned[..., :2])

    reach = np.nan_to_num((take.arms[:, :, 0, 2].mean(1, keepdims=True) - take.arms[:, :, 2, 2]) / body.width)
    reach = gaussian_filter1d(reach - reach.mean(0), 1.2, axis=0, mode="nearest")
    depth = body.shoulders[:, 2] + USUAL_DEPTH + ARM_DEPTH_GAIN * reach.clip(-1.8, 1.8)
    elbows = body(take.arms[:, :, 1, :2])
    shoulders = body.shoulders[:, :2] + (take.arms[:, :, 0, :2] - body.seen_shoulders) * [1, -1] * body.scale
    face = body.markers + (take.face[:, : len(FACE_MARKERS), :2] - body.seen_face) * [1, -1] * body.face_scale
    if spelling:  # letters and digits come from many signers, and must follow each other in one place
        wrist = hands[:, RIGHT, :1, :2]
        place = body.shoulders[:, :2].mean(0) + SPELLING_PLACE + SPELLING_SIZE * (wrist - wrist.mean(0))
        hands[:, RIGHT, :, :2] += place - wrist
        elbows[:], shoulders[:], face[:] = np.nan, body.shoulders[:, :2], body.markers
        trust = trust * SPELLING_TRUST
    if aim and aim[2] > 0:  # the arm follows a finger that points away from the body
        hands[:, RIGHT, :, 0] += POINTING_REACH * aim[0]
        elbows[:] = np.nan
    return Targets(hands, anchors, depth, elbows, shoulders, face, trust)


def _hand_scales(hands: np.ndarray) -> np.ndarray:
    """(frames, 2, 21, 3) -> (frames, 2): metres a pixel, for each hand to be the signer's size."""

    def sizes(points: np.ndarray) -> np.ndarray:
        """(..., 2): of the palm, and of the whole hand."""
        bones = np.linalg.norm(points[..., 1:, :] - points[..., HAND_PARENTS, :], axis=-1)
        palm = bones[..., 4::4].sum(-1) + 1.5 * np.linalg.norm(points[..., 5, :] - points[..., 17, :], axis=-1)
        return np.stack([palm, palm + bones.sum(-1)], -1)

    own = sizes(np.array([signer_skeleton().position(name) for name in HAND_POINTS[:21]]))
    seen = (sizes(hands * [1, 1, HAND_DEPTH_GAIN]) / own).max(-1)  # lost depth only ever shortens
    steady = np.percentile(seen, 65, axis=0)
    return np.asarray(1 / (0.5 * gaussian_filter1d(seen, 2, axis=0, mode="nearest") + 0.5 * steady))
