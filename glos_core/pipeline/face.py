"""The grammar of the face and head, laid over what the model made. The model's language says what each mark does."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from ..model.language import SignedLanguage
from ..motion.motion import Motion
from ..motion.skeleton import JOINT
from ..motion.spec import PHRASE_END

BLINKS = ("eyeBlinkLeft", "eyeBlinkRight")
FADE_SECONDS = 0.16
SHAKE_RADIANS, SHAKES_A_SECOND = 0.16, 2.4
BLINK_SECONDS, BLINK_SHAPE = (0, 0.07, 0.11, 0.24), (0, 1, 1, 0)
FARTHEST_GAZE = 0.4  # radians
_CARRY_THE_EYES = [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3", "neck", "head")]


def with_neutral_face(motion: Motion, language: SignedLanguage) -> Motion:
    """Every shape that a mark can move is there, at 0, so that no rig keeps one from an earlier sentence."""
    names = [*(name for mark in language.marks.values() for name in mark.shapes), *BLINKS]
    return replace(motion, face={name: np.zeros(len(motion), np.float32) for name in names} | motion.face)


def with_face_marks(motion: Motion, language: SignedLanguage) -> Motion:
    """Brows, head shakes and blinks from the marks of the motion's signs. The eyes stay on the viewer."""
    rotations = motion.rotations.copy()
    face = {name: weights.copy() for name, weights in with_neutral_face(motion, language).face.items()}

    def show(name: str, frames: np.ndarray, weights: np.ndarray) -> None:
        face[name][frames] = np.maximum(face[name][frames], weights)

    fade = FADE_SECONDS * motion.fps
    for mark_name, mark in language.marks.items():
        for start, end in _spans(motion, mark_name):
            if mark.blinks_after:
                frames = np.arange(end, min(len(motion), end + int(BLINK_SECONDS[-1] * motion.fps) + 1))
                for name in BLINKS:
                    show(name, frames, np.interp((frames - end) / motion.fps, BLINK_SECONDS, BLINK_SHAPE))
            if not (mark.shapes or mark.shakes_head):
                continue
            frames = np.arange(max(0, int(start - fade)), min(len(motion), int(end + fade) + 1))
            ramp = (1 + np.minimum(frames - start, end - 1 - frames) / fade).clip(0, 1)
            strength = ramp * ramp * (3 - 2 * ramp)
            for name, weight in mark.shapes.items():
                show(name, frames, weight * strength)
            if mark.shakes_head:
                shake = np.sin(2 * np.pi * SHAKES_A_SECOND * (frames - frames[0]) / motion.fps)
                rotations[frames, JOINT["head"], 1] += SHAKE_RADIANS * strength * shake

    # These rotations are small, so their vectors add.
    against_the_head = -rotations[:, _CARRY_THE_EYES].sum(1) * [1, 1, 0]
    for eye in ("left_eye_smplhf", "right_eye_smplhf"):
        rotations[:, JOINT[eye]] = against_the_head.clip(-FARTHEST_GAZE, FARTHEST_GAZE)
    return replace(motion, rotations=rotations, face=face)


def _spans(motion: Motion, mark: str) -> list[tuple[int, int]]:
    """The frames of each run of signs that carry `mark`, within a phrase."""
    phrases = np.cumsum([0] + [PHRASE_END in sign.marks for sign in motion.signs])
    runs = groupby(zip(motion.signs, phrases, strict=False), lambda pair: (mark in pair[0].marks, pair[1]))
    marked = [[sign for sign, _ in run] for (carries, _), run in runs if carries]
    return [(signs[0].start, signs[-1].end) for signs in marked]
