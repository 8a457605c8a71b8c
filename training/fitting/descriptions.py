"""A written sign, played once, in the form that guides its gloss's takes."""

from dataclasses import dataclass

import numpy as np

from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import signer_skeleton
from glos_core.notation.form import Form, Key
from glos_core.notation.places import places as named_places
from glos_core.notation.player import Track, perform

from ..kinematics import HAND_POINTS
from ..landmarks.front_view import places

# A sign's length in a sentence, as a share of its played length. Quicker cycles would be smoothed away.
FLUENT_LENGTH, CYCLING_FLUENT_LENGTH = 0.64, 0.72


@dataclass(frozen=True)
class Description:
    """tracks: the left arm's and the right's. hands: (frames, 2, 21, 3), in metres."""

    form: Form
    motion: Motion
    tracks: tuple[Track, Track]
    hands: np.ndarray

    @property
    def keys(self) -> list[Key]:
        return [key for phrase in self.form.phrases for key in (*phrase.strong, *phrase.weak)]

    @property
    def used(self) -> np.ndarray:
        """(2,), whether each hand takes part."""
        return np.array([any(phrase.weak for phrase in self.form.phrases), True])

    @property
    def is_off_the_body(self) -> bool:
        """Whether it is two-handed, and placed only in the air or on the weak hand."""
        in_the_air = (key.on_weak_hand or named_places()[key.place].facing is None for key in self.keys)
        return bool(self.used.all()) and all(in_the_air)

    @property
    def has_cycles(self) -> bool:
        """Whether a hand circles, shakes, wiggles or repeats itself, which a tracker may smooth away."""
        repeated = any(phrase.repeats > 1 for phrase in self.form.phrases)
        return repeated or any(move.kind != "arc" or move.count > 1 for key in self.keys for move in key.movements)

    @property
    def usual_frames(self) -> float:
        """Its length at the pace of the recorded takes."""
        return len(self.motion) * (CYCLING_FLUENT_LENGTH if self.has_cycles else FLUENT_LENGTH)


def describe(form: Form) -> Description:
    performance = perform(form)
    hands = places(performance.motion, signer_skeleton(), HAND_POINTS).reshape(-1, 2, 21, 3)
    return Description(form, performance.motion, (performance.weak, performance.strong), hands)
