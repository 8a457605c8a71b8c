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
from ..landmarks.take import ELBOW, FACE_POINTS, LEFT, RIGHT, SHOULDER, WRIST, Take

FACE_MARKERS = tuple(FACE_POINTS)[:6]
HAND_DEPTH_GAIN = 1.3  # MediaPipe flattens hands
USUAL_DEPTH = 0.27  # metres from the shoulders to a signing wrist
ARM_DEPTH_GAIN = 0.1  # metres for each shoulder width of MediaPipe's arm depth, which it exaggerates
SHOULDER_DROP = 0.015  # how far below the zero pose's a signing shoulder lies
SPELLING_PLACE = np.array([-0.18, -0.09])  # the wrist, from between the shoulders
SPELLING_SIZE = 0.6  # of the wrist's movement in the take
SPELLING_TRUST = 6  # letters differ by millimetres, and a still hand is tracked well
USUAL_EYES, USUAL_MOUTH = 0.66, 0.46  # heights in shoulder widths, for a take that shows no face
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
    """Maps pixels to the signer's front view so that eyes fall on eyes, mouth on mouth and shoulders on shoulders.

    In metres: `shoulders` (2, 3) and `markers` (len(FACE_MARKERS), 2), which are the signer's.
    In pixels: `width`, `chest`, `eyes`, `mouth`, `seen_shoulders` and `seen_face`, which are the take's medians.
    In metres a pixel: `scale` for the body, and `face_scale` for the face.
    """

    def __init__(self, take: Take) -> None:
        skeleton = signer_skeleton()
        self.shoulders = np.array([skeleton.position(f"{side}_shoulder") for side in SIDES]) - [0, SHOULDER_DROP, 0]
        self.markers = np.array([skeleton.position(name)[:2] for name in FACE_MARKERS])
        self.width = shoulder_width(take)
        self.scale = (self.shoulders[0, 0] - self.shoulders[1, 0]) / self.width
        self.seen_shoulders = np.nanmedian(take.arms[:, :, SHOULDER, :2], axis=0)
        self.chest = self.seen_shoulders.mean(0)
        face = take.face[:, : len(FACE_MARKERS), :2]
        face = face[np.isfinite(face[:, :4]).all((1, 2))]
        self.seen_face = np.median(face, axis=0) if len(face) else np.full((len(FACE_MARKERS), 2), np.nan)
        self.eyes, self.mouth = self.seen_face[:2].mean(0), self.seen_face[2:4].mean(0)
        eye_gap = float(np.linalg.norm(self.seen_face[0] - self.seen_face[1]))
        if not (self.eyes[1] < self.mouth[1] < self.chest[1] and eye_gap > 0):
            self.eyes, self.mouth = (self.chest - [0, height * self.width] for height in (USUAL_EYES, USUAL_MOUTH))
            eye_gap = 0.2 * self.width
        eye_height, mouth_height = self.markers[:2, 1].mean(), self.markers[2:4, 1].mean()
        face_size = self.markers[0, 0] - self.markers[1, 0] + eye_height - mouth_height
        self.face_scale = 1.08 * face_size / (eye_gap + self.mouth[1] - self.eyes[1])  # MediaPipe's eyes lie wide
        # Rows of the picture, and the heights on the signer that they map to. The outermost lie far outside it.
        far, shoulder_height = 10 * self.width, self.shoulders[:, 1].mean()
        self._rows = [self.eyes[1] - far, self.eyes[1], self.mouth[1], self.chest[1], self.chest[1] + far]
        self._heights = [
            eye_height + far * self.face_scale,
            eye_height,
            mouth_height,
            shoulder_height,
            shoulder_height - far * self.scale,
        ]

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """Map points in the picture (..., 2) to the signer's x and y (..., 2), in metres."""
        x, y = pixels[..., 0], pixels[..., 1]
        face_share = np.interp(y, [self.mouth[1], self.chest[1]], [1, 0])
        across = face_share * (x - (self.eyes[0] + self.mouth[0]) / 2) * self.face_scale
        across += (1 - face_share) * (x - self.chest[0]) * self.scale
        return np.stack([across, np.interp(y, self._rows, self._heights)], -1)


def sign_targets(sign: CutSign, spelling: bool) -> Targets:
    """`spelling` tells whether the sign is a letter or a digit."""
    take, trust, body = sign.take, sign.trust, BodyMap(sign.whole)
    hand_scale = _hand_scales(take.hands)
    anchors = _anchors(take.hands[..., :2], body)
    pinned = (anchors[..., None] * take.hands).sum(2, keepdims=True)
    hands = (take.hands - pinned) * PICTURE_TO_BODY * [1, 1, HAND_DEPTH_GAIN] * hand_scale[..., None, None]
    hands[..., :2] += body(pinned[..., :2])

    reach = np.nan_to_num(
        (take.arms[:, :, SHOULDER, 2].mean(1, keepdims=True) - take.arms[:, :, WRIST, 2]) / body.width
    )
    reach = gaussian_filter1d(reach - reach.mean(0), 1.2, axis=0, mode="nearest")
    depth = body.shoulders[:, 2] + USUAL_DEPTH + ARM_DEPTH_GAIN * reach.clip(-1.8, 1.8)
    elbows = body(take.arms[:, :, ELBOW, :2])
    shoulders = body.shoulders[:, :2] + (take.arms[:, :, SHOULDER, :2] - body.seen_shoulders) * [1, -1] * body.scale
    face = body.markers + (take.face[:, : len(FACE_MARKERS), :2] - body.seen_face) * [1, -1] * body.face_scale
    if spelling:  # letters and digits come from many signers, and must follow each other in one place
        wrist = hands[:, RIGHT, :1, :2]
        place = body.shoulders[:, :2].mean(0) + SPELLING_PLACE + SPELLING_SIZE * (wrist - wrist.mean(0))
        hands[:, RIGHT, :, :2] += place - wrist
        elbows[:], shoulders[:], face[:] = np.nan, body.shoulders[:, :2], body.markers
        trust = trust * SPELLING_TRUST
    return Targets(hands, anchors, depth, elbows, shoulders, face, trust)


def _anchors(pixels: np.ndarray, body: BodyMap) -> np.ndarray:
    """Weigh (frames, 2, 21) each hand's points (frames, 2, 21, 2) by how near the face or the other hand they are.

    Hands differ in size from person to person, so each is pinned by those points, which keeps its contacts.
    """
    to_face = np.linalg.norm(pixels - (body.eyes + body.mouth) / 2, axis=-1) * body.face_scale
    near_face = np.interp(to_face.min(-1, keepdims=True), [0.11, 0.2], [1, 0])
    between_hands = np.linalg.norm(pixels[:, LEFT, :, None] - pixels[:, RIGHT, None], axis=-1) * body.scale
    to_other_hand = np.nan_to_num(np.stack([between_hands.min(2), between_hands.min(1)], axis=1), nan=1)
    near_other_hand = np.interp(to_other_hand.min(-1, keepdims=True), [0.03, 0.12], [1, 0]) * (1 - near_face)
    anchors = near_face * softmax(-to_face / 0.025, -1) + near_other_hand * softmax(-to_other_hand / 0.025, -1)
    return np.asarray(gaussian_filter1d(anchors + (1 - near_face - near_other_hand) / 21, 1.5, axis=0, mode="nearest"))


def _hand_scales(hands: np.ndarray) -> np.ndarray:
    """Return the metres a pixel (frames, 2) that make each hand (frames, 2, 21, 3) the signer's size."""

    def sizes(points: np.ndarray) -> np.ndarray:
        """Return the size of the palm and of the whole hand (..., 2), from its points (..., 21, 3)."""
        bones = np.linalg.norm(points[..., 1:, :] - points[..., HAND_PARENTS, :], axis=-1)
        palm = bones[..., 4::4].sum(-1) + 1.5 * np.linalg.norm(points[..., 5, :] - points[..., 17, :], axis=-1)
        return np.stack([palm, palm + bones.sum(-1)], -1)

    signer_sizes = sizes(np.array([signer_skeleton().position(name) for name in HAND_POINTS[:21]]))
    # Depth that the tracker lost only ever shortens a hand, so the larger of the two measures is the truer.
    pixels_a_metre = (sizes(hands * [1, 1, HAND_DEPTH_GAIN]) / signer_sizes).max(-1)
    steady = np.percentile(pixels_a_metre, 65, axis=0)
    return np.asarray(1 / (0.5 * gaussian_filter1d(pixels_a_metre, 2, axis=0, mode="nearest") + 0.5 * steady))
