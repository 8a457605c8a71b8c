"""A written sign as a corpus's take."""

from dataclasses import replace
from functools import cache

import numpy as np

from glos_core.model.language import SignedLanguage
from glos_core.motion.motion import Motion, sample
from glos_core.motion.skeleton import JOINTS, signer_skeleton

from ..fitting.anatomy import Anatomy
from ..fitting.descriptions import Description
from ..fitting.trunk import with_sway
from ..landmarks.cutting import MOVING_LETTER_FRAMES, STILL_LETTER_FRAMES
from ..landmarks.take import LEFT

FEWEST_FRAMES = 10
_WEAK_ARM = [number for number, name in enumerate(JOINTS) if name.startswith("left_")]


def played_take(description: Description, language: SignedLanguage) -> Motion:
    """The sign at the pace of the recorded takes. A weak hand that it does not use hangs at rest."""
    motion, gloss = description.motion, description.form.gloss
    if language.is_letter(gloss):
        rotations = motion.rotations
        frames = MOVING_LETTER_FRAMES if gloss in language.moving_letters else STILL_LETTER_FRAMES
    else:
        rotations = with_sway(motion.rotations, description.hands)
        frames = max(FEWEST_FRAMES, 2 * round(description.usual_frames / 2))
    rotations = sample(rotations, np.linspace(0, len(motion) - 1, frames))
    if not description.used[LEFT]:
        rotations[:, _WEAK_ARM] = _rest()[_WEAK_ARM]
    return replace(motion, rotations=rotations, signs=())


@cache
def _rest() -> np.ndarray:
    return Anatomy(signer_skeleton()).rest_rotations()
