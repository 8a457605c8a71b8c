"""A written sign as a corpus's take."""

from dataclasses import replace

import numpy as np

from glos_core.model.language import SignedLanguage
from glos_core.motion.motion import Motion, sample
from glos_core.motion.skeleton import JOINTS
from glos_core.notation.form import Form
from glos_core.notation.player import play

from ..landmarks.cutting import FPS, MOVING_LETTER_FRAMES, STILL_LETTER_FRAMES

FEWEST_FRAMES = 10
_WEAK_ARM = [number for number, name in enumerate(JOINTS) if name.startswith("left_")]


def played_take(form: Form, rest: np.ndarray, language: SignedLanguage) -> Motion:
    """The sign at the pace of the recorded takes. A weak hand that it does not use hangs as in `rest`, (55, 3)."""
    motion = play(form, FPS)
    frames = max(FEWEST_FRAMES, len(motion) + len(motion) % 2)
    if language.is_letter(form.gloss):
        frames = MOVING_LETTER_FRAMES if form.gloss in language.moving_letters else STILL_LETTER_FRAMES
    rotations = sample(motion.rotations, np.linspace(0, len(motion) - 1, frames))
    if not any(phrase.weak for phrase in form.phrases):
        rotations[:, _WEAK_ARM] = rest[_WEAK_ARM]
    return replace(motion, rotations=rotations, signs=())
