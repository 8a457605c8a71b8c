"""The two kinds of sign in a library: one that is saved as motion, and one that is written in the notation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..checks import check_number
from ..errors import GlosError
from ..limits import FRAME_RATES, LONGEST_OWN_SIGN, LONGEST_WORD, VARIANTS
from ..motion.motion import ROTATION_FEATURES, Motion
from ..motion.provenance import Credit
from ..motion.rotations import FULL_TURN, matrix_to_rotvec, rotvec_to_matrix, unit
from ..motion.skeleton import SIDES
from ..motion.spec import SignSpec, number_fault
from .packing import features_to_text, text_to_features

if TYPE_CHECKING:
    from ..notation.form import Form

FORMAT, VERSION = "glos-sign", 1
HELD_SECONDS = 0.3  # for which a sign of one frame is held
WRITTEN_SPEED = 1.35  # times the pace at which the notation is played, which gives that of a dictionary's takes
MOST_FACE_CHANNELS = 100
_USUAL_GLOSS = re.compile(r"(?!FS-)[A-Z][A-Z0-9-]{0,40}")  # which needs no other check
_NOT_IN_GLOSSES = re.compile(r"[.,;?!@\"“”«»…—、。]|.#")
_FACE_CHANNEL = re.compile(r"[A-Za-z0-9]{1,40}")
_GRAMMAR_CHANNELS = ("brow", "eye")  # they ask questions and end phrases, so they belong to a sentence and not a sign


class Name(NamedTuple):
    gloss: str
    variant: int = 1

    def typed(self) -> str:
        return self.gloss if self.variant == 1 else SignSpec(self.gloss, variant=self.variant).typed()


@dataclass(frozen=True)
class SavedSign:
    """A sign as it moves on the built-in signer's skeleton, right-handed.

    variant: its place among the gloss's signs, from 1.
    words: the words and phrases that lead to it.
    keyed: whether it is played for as long as it lasts. A recorded take is quickened as the model's own signs are.
    resting_arms: the sides that take no part, and are held as the model holds them.
    face: the names of its face channels.
    packed: its frames, as `packing` writes them.
    made_from: the models that signed what it was saved from. Their terms go with it.
    """

    gloss: str
    variant: int
    words: tuple[str, ...]
    keyed: bool
    resting_arms: tuple[str, ...]
    fps: float
    frames: int
    face: tuple[str, ...]
    packed: str = field(repr=False)
    made_from: tuple[Credit, ...] = ()

    @staticmethod
    def of(
        motion: Motion, typed: str, words: Sequence[str] = (), keyed: bool = True, resting_arms: Sequence[str] = ()
    ) -> "SavedSign":
        """All of `motion` as the sign `typed`, which is a gloss such as ANA or BOOK#2."""
        name = checked_name(typed)
        if not (len(motion) and np.isfinite(motion.features()).all()):
            raise GlosError("The sign's motion is empty, or holds values that are not numbers: check its keys.")
        face = {channel: weights for channel, weights in motion.face.items() if weights.any()}
        face = {channel: face[channel] for channel in sorted(face) if not channel.startswith(_GRAMMAR_CHANNELS)}
        features = Motion(motion.fps, matrix_to_rotvec(rotvec_to_matrix(motion.rotations)), face).features()
        if len(features) == 1:
            features = features.repeat(max(2, round(HELD_SECONDS * motion.fps)), 0)
        sign = SavedSign(
            gloss=name.gloss,
            variant=name.variant,
            words=tuple(dict.fromkeys(filter(None, (" ".join(phrase.split()) for phrase in words)))),
            keyed=keyed,
            resting_arms=tuple(resting_arms),
            fps=float(motion.fps),
            frames=len(features),
            face=tuple(face),
            packed=features_to_text(features),
            made_from=motion.provenance.credits,
        )
        return SavedSign.from_json(sign.to_json())

    def motion(self) -> Motion:
        try:
            features = text_to_features(self.packed, self.frames, ROTATION_FEATURES + len(self.face))
        except ValueError as error:
            raise GlosError(f"The library's sign {self.gloss} is damaged: restore it, or save it again.") from error
        motion = Motion.from_features(self.fps, features, self.face)
        return replace(motion, rotations=_without_flips(motion.rotations))

    def to_json(self) -> dict[str, Any]:
        made_from = [credit._asdict() for credit in self.made_from]
        return {"format": FORMAT, "version": VERSION} | vars(self) | {"made_from": made_from}

    @staticmethod
    def from_json(content: Any) -> "SavedSign":
        """A sign from a file or a request, checked. Its frames are checked only when they are used."""
        if not isinstance(content, Mapping) or content.get("format") != FORMAT:
            raise GlosError("This is not a sign that GLOS saved: remove it from the library.")
        if isinstance(content.get("version"), int) and content["version"] > VERSION:
            raise GlosError("This sign comes from a newer GLOS: upgrade GLOS to use it.")
        kinds = {"version": int, "gloss": str, "variant": int, "keyed": bool, "frames": int, "packed": str}
        wrong_keys = [key for key, kind in kinds.items() if not isinstance(content.get(key), kind)]
        wrong_keys += [key for key in ("words", "resting_arms", "face") if not _is_list_of_text(content.get(key))]
        made_from = content.get("made_from", [])
        if not (isinstance(made_from, list) and all(isinstance(credit, Mapping) for credit in made_from)):
            wrong_keys.append("made_from")
        if wrong_keys:
            raise GlosError(f"The sign's '{wrong_keys[0]}' is missing or of the wrong kind: mend it, or save it again.")
        gloss, words, face = checked_name(content["gloss"]).gloss, content["words"], content["face"]
        check_number(f"The variant of {gloss}", content["variant"], VARIANTS)
        check_number(f"The frame rate of {gloss}", content.get("fps"), FRAME_RATES)
        if not 1 <= content["frames"] <= LONGEST_OWN_SIGN * content["fps"] + 1:
            raise GlosError(f"A sign may last up to {LONGEST_OWN_SIGN} s: choose only the frames of {gloss} itself.")
        for phrase in words:
            if len(phrase) > LONGEST_WORD or not (phrase.isprintable() and any(map(str.isalnum, phrase))):
                raise GlosError(f"{phrase[:40]!r} cannot lead to {gloss}: give a word or a short phrase.")
        is_face = len(set(face)) == len(face) <= MOST_FACE_CHANNELS and all(map(_FACE_CHANNEL.fullmatch, face))
        if not (is_face and set(content["resting_arms"]) <= set(SIDES)):
            raise GlosError(f"The sign {gloss} names face shapes or arms that there are not: save it again.")
        return SavedSign(
            gloss=gloss,
            variant=content["variant"],
            words=tuple(words),
            keyed=content["keyed"],
            resting_arms=tuple(content["resting_arms"]),
            fps=content["fps"],
            frames=content["frames"],
            face=tuple(face),
            packed=content["packed"],
            made_from=tuple(map(Credit.from_json, made_from)),
        )


@dataclass(frozen=True)
class WrittenSign:
    """A sign in the notation, with the fields that a SavedSign has. It is played when it is first used."""

    gloss: str
    variant: int
    form: "Form" = field(repr=False)
    words: tuple[str, ...] = ()
    keyed: bool = False
    made_from: tuple[Credit, ...] = ()

    @property
    def resting_arms(self) -> tuple[str, ...]:
        return () if any(phrase.weak for phrase in self.form.phrases) else ("left",)

    def motion(self) -> Motion:
        return self._played

    @cached_property
    def _played(self) -> Motion:
        from ..notation.player import play

        motion = play(self.form)
        return motion.retimed(motion.fps, WRITTEN_SPEED)


LibrarySign = SavedSign | WrittenSign


@lru_cache(maxsize=1024)
def written_signs(text: str, source: str = "the library's written signs") -> tuple[WrittenSign, ...]:
    """The signs in the text of a .signs file. `source` is what messages call it."""
    from ..notation.parser import parse_forms

    return tuple(WrittenSign(checked_name(form.gloss).gloss, form.variant, form) for form in parse_forms(text, source))


def checked_name(typed: str) -> Name:
    """The gloss and the variant that a user has typed. They must be typed in the same way to sign it."""
    if _USUAL_GLOSS.fullmatch(typed):
        return Name(typed)
    name = SignSpec.from_typed(typed)
    gloss = name.gloss
    is_plain = gloss.isprintable() and any(map(str.isalnum, gloss)) and not _NOT_IN_GLOSSES.search(gloss)
    if not is_plain or len(gloss) > LONGEST_WORD or name.spelled or name.place or name.target or number_fault(gloss):
        raise GlosError(
            f"{typed[:40]!r} cannot name a sign: use letters, digits and hyphens, as in ANA, NEW-YORK or BOOK#2."
        )
    return Name(gloss, name.variant)


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list | tuple) and set(map(type, value)) <= {str}


def _without_flips(rotations: np.ndarray) -> np.ndarray:
    """The same rotations, (frames, 55, 3), with no vector that jumps to its opposite as it passes half a turn."""
    if np.abs(np.diff(rotations, axis=0)).max(initial=0) < np.pi / 2:
        return rotations
    rotations = rotations.copy()
    for previous, current in zip(rotations, rotations[1:], strict=False):
        other_way = current - FULL_TURN * unit(current)
        is_nearer = np.linalg.norm(other_way - previous, axis=1) < np.linalg.norm(current - previous, axis=1)
        current[is_nearer] = other_way[is_nearer]
    return rotations
