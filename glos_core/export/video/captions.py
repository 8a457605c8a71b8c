"""What a video's captions say, and when."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...errors import GlosError
from ...motion.cues import Cue
from ...motion.sentences import ScriptSentence, signs_by_sentence
from ...motion.spec import Sign
from .options import ENGLISH

LINGER = 0.5  # seconds for which a caption outlasts its signs, unless the next one begins


class Caption(NamedTuple):
    """Times are in seconds."""

    start: float
    end: float
    text: str


def captions_of(
    kind: bool | str, signs: Sequence[Sign], cues: Sequence[Cue], sentences: Sequence[ScriptSentence], fps: float
) -> list[Caption]:
    """Return a take's captions in order, and without overlaps. `kind` is a Delivery's `captions`.

    Subtitles keep their own times. Any other English is shown while its sentence is signed.
    """
    if not kind:
        return []
    if kind != ENGLISH:
        captions = [Caption(sign.start / fps, sign.end / fps + LINGER, sign.gloss) for sign in signs]
    elif any(cue.text for cue in cues):
        captions = _merged([Caption(cue.start, cue.end, cue.text) for cue in cues])
    else:
        captions = [
            Caption((run[0].start - run[0].rise) / fps, run[-1].end / fps + LINGER, sentence.text)
            for sentence, run in signs_by_sentence(signs, sentences)
            if sentence.text
        ]
    starts = [*(caption.start for caption in captions[1:]), float("inf")]
    return [caption._replace(end=min(caption.end, start)) for caption, start in zip(captions, starts, strict=False)]


def check_captions(kind: bool | str, captions: Sequence[Caption]) -> None:
    if kind == ENGLISH and not captions:
        raise GlosError("This signing has no English to show, as it was made from glosses: caption the glosses.")


def _merged(captions: Sequence[Caption]) -> list[Caption]:
    """Where subtitles overlap, as when two people speak at once, show them together."""
    borders = sorted({time for caption in captions for time in (caption.start, caption.end)})
    waiting, shown, merged = sorted(captions, reverse=True), list[Caption](), []
    for start, end in pairwise(borders):
        while waiting and waiting[-1].start <= start:
            shown.append(waiting.pop())
        if shown := [caption for caption in shown if caption.end > start]:
            merged.append(Caption(start, end, " ".join(caption.text for caption in shown)))
    return merged
