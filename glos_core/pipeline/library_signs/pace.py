"""The pace of a library's signs. One that was keyed lasts as long as it was keyed for."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.folder import ModelInfo
from ...model.vocabulary import Vocabulary
from ...space.inflection import played_share
from ..pace import EASY, FASTEST, Pace, Stretch
from ..plan import PlannedSign
from .vocabulary import LibraryVocabulary, Stored

MOST_SPEED_UP = FASTEST.signs_a_second / EASY.signs_a_second  # when subtitles press


def pace_of(model: ModelInfo, vocabulary: Vocabulary, speed: float) -> Pace:
    """`vocabulary` is the model's, with any signs that a request adds."""
    info = replace(model, vocabulary=vocabulary)
    if isinstance(vocabulary, LibraryVocabulary):
        return LibraryPace(info, vocabulary, speed)
    return Pace(info, speed)


class LibraryPace(Pace):
    """The model's signs keep the pace that they have without the library."""

    def __init__(self, info: ModelInfo, vocabulary: LibraryVocabulary, speed: float) -> None:
        super().__init__(replace(info, vocabulary=vocabulary.of_model), speed)
        self.info, self._vocabulary = info, vocabulary

    def of_signs(self, planned: Sequence[PlannedSign]) -> list[list[Stretch]]:
        stretches = super().of_signs(planned)
        for number, sign in enumerate(planned):
            if sign.spec.library_sign and (stored := self._vocabulary.stored[sign.segments[0].variant]).keyed:
                stretches[number] = self._as_keyed(sign, stored)
        return stretches

    def _as_keyed(self, sign: PlannedSign, stored: Stored) -> list[Stretch]:
        """It is neither lengthened at a clause's end nor shortened when repeated. Only its own pause holds it."""
        frames, usual_steps = sign.steps * self._stride, self._vocabulary.variants[sign.segments[0].variant].steps
        length = sign.steps / usual_steps if sign.spec.inflection else sign.spec.length
        length *= played_share(sign.spec, self.info.language.code)
        seconds_a_frame = length * len(stored.motion) / stored.motion.fps / frames

        def moving(count: int) -> Stretch:
            return self._stretch(count, count * seconds_a_frame, count * seconds_a_frame / MOST_SPEED_UP)

        if not (pause := sign.spec.pause):
            return [moving(frames)]
        return [moving(frames - 1), Stretch(0, pause, pause), moving(1)]
