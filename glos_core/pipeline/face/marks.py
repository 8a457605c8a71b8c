"""The grammar of the face and the head. The model's language says what each mark does."""

from dataclasses import dataclass

import numpy as np

from ...model.language import SignedLanguage
from ...motion.motion import Motion
from .curves import envelope, phrase_numbers
from .shapes import Face

BLINKS = ("eyeBlinkLeft", "eyeBlinkRight")
BLINK_SECONDS, BLINK_SHAPE = (0, 0.07, 0.11, 0.24), (0, 1, 1, 0)
SHAKE_RADIANS, SHAKES_A_SECOND = 0.16, 2.4
THRUST_SECONDS = 0.2  # out, and then back


@dataclass(frozen=True)
class Grammar:
    """What the marks do on each frame. All but `face` are (frames,), and the head's are in radians.

    brows, mouth: how far a mark has taken that part of the face over, from 0 to 1.
    """

    face: Face
    brows: np.ndarray
    mouth: np.ndarray
    shake: np.ndarray
    lift: np.ndarray
    tilt: np.ndarray
    thrust: np.ndarray


def grammar_of(motion: Motion, language: SignedLanguage) -> Grammar:
    face: Face = {}
    brows, mouth, shake, lift, tilt, thrust = np.zeros((6, len(motion)))
    frames, phrases = np.arange(len(motion)), phrase_numbers(motion.signs)
    sign_spans = np.array([(sign.start, sign.end - 1) for sign in motion.signs])
    used = {name for sign in motion.signs for name in sign.marks}
    for name, mark in language.marks.items():
        if name not in used:
            continue
        first_signs, last_signs = _runs(np.array([name in sign.marks for sign in motion.signs]), phrases)
        spans = np.stack([sign_spans[first_signs, 0], sign_spans[last_signs, 1]], 1)
        strength = envelope(motion, spans, mark.rise, mark.lead, mark.fall)
        shown = {shape: weight * strength for shape, weight in mark.shapes.items()}
        if mark.blinks_after:
            since_end = _since_latest(frames, spans[:, 1] + 1) / motion.fps
            shown |= dict.fromkeys(BLINKS, np.interp(since_end, BLINK_SECONDS, BLINK_SHAPE))
        face |= {shape: np.maximum(face.get(shape, 0), weights) for shape, weights in shown.items()}
        for part, taken in (("brow", brows), ("mouth", mouth)):
            if any(shape.startswith(part) for shape in mark.shapes):
                np.maximum(taken, strength, out=taken)
        if mark.shakes_head:
            since_still = frames - np.maximum.accumulate(np.where(strength > 0, 0, frames))
            shake += SHAKE_RADIANS * strength * np.sin(2 * np.pi * SHAKES_A_SECOND * since_still / motion.fps)
        lift += mark.head_lift * strength
        tilt += mark.head_tilt * strength
        thrust += mark.head_thrust * strength
        if mark.last_sign_thrust:
            second_halves = np.stack([sign_spans[last_signs].mean(1), spans[:, 1]], 1)
            thrust += mark.last_sign_thrust * envelope(motion, second_halves, THRUST_SECONDS, 0, THRUST_SECONDS)
    return Grammar(face, brows, mouth, shake, lift, tilt, thrust)


def _runs(is_marked: np.ndarray, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last sign of each run of marked signs within a phrase."""
    continues = is_marked[1:] & is_marked[:-1] & (phrases[1:] == phrases[:-1])
    return np.flatnonzero(is_marked & ~np.r_[False, continues]), np.flatnonzero(is_marked & ~np.r_[continues, False])


def _since_latest(frames: np.ndarray, events: np.ndarray) -> np.ndarray:
    """For each frame, the frames since the latest of `events`. It is negative before the first."""
    return np.asarray(frames - events[(np.searchsorted(events, frames, "right") - 1).clip(0)])
