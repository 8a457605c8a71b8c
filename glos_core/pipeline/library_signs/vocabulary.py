"""A model's vocabulary with a library's signs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...library.contents import Library
from ...library.signs import LibrarySign, Name, WrittenSign
from ...model.folder import ModelInfo
from ...model.track import Segment
from ...model.vocabulary import LIBRARY, REST, WRITTEN, Variant, Vocabulary
from ...motion.motion import Motion
from ...motion.provenance import Credit
from ...motion.skeleton import JOINT, SIDES, finger_joints
from ...retargeting.body import rotvecs_to_world, skeleton_body

ARMS = {
    side: [JOINT[f"{side}_{joint}"] for joint in ("collar", "shoulder", "elbow", "wrist")]
    + [JOINT[name] for name in finger_joints(side)]
    for side in SIDES
}
METRES_A_STEP = 0.005  # how much a difference in length counts against a stand-in, beside one in its wrists' places


@dataclass(frozen=True)
class Stored:
    """A library's sign, ready to be played.

    stand_ins: the model's two likest variants. The second serves beside a sign that has the first.
    """

    motion: Motion
    keyed: bool
    stand_ins: tuple[int, int]


class LibraryVocabulary(Vocabulary):
    """The library's variants come after the model's, and have no rows in the networks' tables.

    A variant has its length and its wrists' places only once it has been loaded, so unused signs cost next to nothing.
    stored: the loaded signs, by the numbers of their variants.
    """

    def __init__(self, info: ModelInfo, library: Library) -> None:
        self.of_model, self._info = info.vocabulary, info
        vars(self).update(vars(self.of_model))
        self.variants, self.by_gloss = list(self.variants), dict(self.by_gloss)
        self._signs = dict(enumerate(library.signs, start=len(self.variants)))
        self.stored: dict[int, Stored] = {}
        for number, sign in self._signs.items():
            origin = WRITTEN if isinstance(sign, WrittenSign) else LIBRARY
            self.variants.append(Variant(sign.gloss, 0, (), (), LIBRARY, origin))
            numbers = self.by_gloss.get(sign.gloss, [])
            self.by_gloss[sign.gloss] = [*numbers[: sign.variant - 1], number, *numbers[sign.variant - 1 :]]

    def words(self) -> dict[str, str]:
        """The typed gloss that each of the library's words leads to. A new gloss without words has its name as one."""
        names, words = {}, dict[str, str]()
        for number, sign in self._signs.items():
            if not (sign.words or sign.gloss in self.of_model):
                names[sign.gloss.lower().replace("-", " ")] = sign.gloss
            typed = Name(sign.gloss, self.by_gloss[sign.gloss].index(number) + 1).typed()
            for phrase in sign.words:
                words.setdefault(phrase, typed)
        with_words = {sign.gloss for sign in self._signs.values() if sign.words}
        return {name: gloss for name, gloss in names.items() if gloss not in with_words} | words

    def made_from(self, number: int) -> tuple[Credit, ...]:
        """The models from whose takes a variant of the library was saved."""
        return self._signs[number].made_from if number in self._signs else ()

    def load(self, numbers: Iterable[int]) -> None:
        """Make these variants ready to be planned. The model's own always are."""
        for number in set(numbers).intersection(self._signs).difference(self.stored):
            motion = self._motion(self._signs[number])
            steps = max(1, round(len(motion) / motion.fps * self._info.fps / self._info.config.frames_per_step))
            positions = skeleton_body(self._info.skeleton).posed(rotvecs_to_world(motion.rotations[[0, -1]]))
            enter, leave = np.concatenate(positions[[JOINT["left_wrist"], JOINT["right_wrist"]]], 1).tolist()
            self.variants[number] = replace(self.variants[number], steps=steps, enter=enter, leave=leave)
            distances = np.linalg.norm(_outlines(self.of_model) - _outline(self.variants[number]), axis=1)
            likest = (np.argsort(distances, kind="stable")[:2] + REST + 1).tolist()
            self.stored[number] = Stored(motion, self._signs[number].keyed, (likest[0], likest[-1]))

    def with_stand_ins(self, segments: Sequence[Segment]) -> list[Segment]:
        """Segments that the networks can sign. Neighbours share a variant only where a sign is repeated."""
        signed = list(segments)
        for position, segment in enumerate(segments):
            if stored := self.stored.get(segment.variant):
                first, second = stored.stand_ins
                before, after = signed[position - 1].variant, segments[position + 1].variant
                if segments[position - 1].variant == segment.variant:
                    signed[position] = replace(segment, variant=before)
                else:
                    signed[position] = replace(segment, variant=second if first in (before, after) else first)
        return signed

    def _motion(self, sign: LibrarySign) -> Motion:
        motion = sign.motion()
        rotations = motion.rotations.copy()
        for side in sign.resting_arms:
            rotations[:, ARMS[side]] = self._info.rest[ARMS[side]]
        return replace(motion, rotations=rotations)


def _outline(variant: Variant) -> list[float]:
    """(13,): the wrists' places at a sign's two ends, and its length."""
    return [*variant.enter, *variant.leave, METRES_A_STEP * variant.steps]


@lru_cache(maxsize=2)
def _outlines(vocabulary: Vocabulary) -> np.ndarray:
    """(variants - 1, 13), for every variant but the resting pose."""
    return np.array([_outline(variant) for variant in vocabulary.variants[REST + 1 :]])
