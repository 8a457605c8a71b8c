"""Showing a reviewer a sign without the role and the mood that its cue will give it again."""

from dataclasses import replace

from ..motion.motion import Motion
from ..motion.spec import LEFT, RIGHT, Spec
from .face.cues import speakers_roles


class CueManners:
    """The role and the mood that each of a motion's cues gives to its signs."""

    def __init__(self, motion: Motion) -> None:
        self._cues = motion.cues
        self._roles = speakers_roles(motion.cues, LEFT if motion.provenance.left_handed else RIGHT)

    def removed(self, sign: Spec, cue_index: int | None) -> Spec:
        """The sign without those of this cue, which would only clutter its typed glosses."""
        if cue_index is None or cue_index >= len(self._cues):
            return sign
        cue = self._cues[cue_index]
        if sign.mood and (sign.mood, sign.mood_strength) == (cue.mood, cue.mood_strength):
            sign = replace(sign, mood=None, mood_strength=1)
        return replace(sign, role=None) if sign.role and sign.role == self._roles[cue_index] else sign
