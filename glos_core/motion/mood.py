"""A mood that a user sets for a take or a cue."""

from contextlib import suppress
from typing import Any

from ..checks import check_number
from ..errors import GlosError
from .spec import MOODS


def checked_mood(mood: Any, strength: Any) -> tuple[str, float]:
    """A mood's name, or '' for none, and its strength. The name may bring the strength, as in 'angry:0.6'."""
    name, colon, typed_strength = ("" if mood is None else str(mood)).lower().partition(":")
    if (name or colon) and name not in MOODS:
        raise GlosError(f"The mood cannot be '{name[:40]}': use one of {', '.join(MOODS)}.")
    if colon:
        strength = typed_strength
        with suppress(ValueError):
            strength = float(typed_strength)
    check_number("The mood's strength", strength, (0, 1))
    return name, float(strength)
