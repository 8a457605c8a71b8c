"""What subtitles say of their signs: who speaks, and in what mood."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.language import SignedLanguage
from ...motion.cues import Cue
from ...motion.motion import Motion
from ...motion.spec import LEFT, OTHER_SIDE, RIGHT
from .feelings import carried_feelings

NEW_TURN = "\n- "  # in a cue's text


def with_cues_roles_and_moods(motion: Motion, language: SignedLanguage, left_handed: bool) -> Motion:
    """Write each cue's role and mood into those of its signs that have none, so that an edit keeps them."""
    roles = speakers_roles(motion.cues, LEFT if left_handed else RIGHT)
    if not any(roles) and not any(cue.mood for cue in motion.cues):
        return motion
    signs = []
    for sign, feeling in zip(motion.signs, carried_feelings(motion.signs, language), strict=True):
        if sign.cue is not None:
            cue = motion.cues[sign.cue]
            if roles[sign.cue] and not sign.role:
                sign = replace(sign, role=roles[sign.cue])
            if cue.mood and not (sign.mood or feeling):
                sign = replace(sign, mood=cue.mood, mood_strength=cue.mood_strength)
        signs.append(sign)
    return replace(motion, signs=tuple(signs))


def speakers_roles(cues: Sequence[Cue], first_side: str) -> list[str | None]:
    """Each cue's side. Every change of speaker changes it, and so two speakers keep theirs.

    A cue that names nobody goes on with the last speaker. A lone speaker has no side, nor has a cue of several turns.
    """
    if len({cue.speaker.casefold() for cue in cues} - {""}) < 2:
        return [None] * len(cues)
    roles: list[str | None] = []
    sides: dict[str, str] = {}
    speaker, side = "", None
    for cue in cues:
        if NEW_TURN in cue.text:
            speaker, side = "", None
        elif cue.speaker and cue.speaker.casefold() != speaker:
            speaker = cue.speaker.casefold()
            side = sides[speaker] = OTHER_SIDE[side] if side else sides.get(speaker, first_side)
        roles.append(side)
    return roles
