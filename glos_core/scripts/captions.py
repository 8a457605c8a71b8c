"""Subtitles as they are shown, to each utterance once: in order, counted from zero, and without roll-up's repeats."""

from dataclasses import dataclass
from itertools import pairwise

from ..errors import GlosError
from ..limits import MOST_HOURS
from ..motion.cues import clock_time
from .script import Caption, Line
from .sentences import is_finished

HOUR = 3600
LONGEST_LEAD_IN = 600  # seconds from a broadcast's whole hour to its first cue
LONGEST_ROLLING_GAP = 0.25  # seconds
FLASH_SECONDS = 0.1  # a caption this short is not there to be read


def in_order(captions: list[Caption]) -> list[Caption]:
    """By time, without the second copy of a caption that stands twice at one time, as layers and streams make."""
    unique: dict[tuple[float, tuple[str, ...]], Caption] = {}
    for caption in sorted(captions, key=lambda caption: caption.start):
        if caption.end < caption.start:
            number = caption.lines[0].number if caption.lines else None
            place = f"on line {number}" if number else f"at {clock_time(caption.start)}"
            raise GlosError(f"The cue {place} ends before it starts: mend its times.")
        first = unique.setdefault((caption.start, tuple(line.speaker + line.text for line in caption.lines)), caption)
        first.end = max(first.end, caption.end)
    return list(unique.values())


def count_from_broadcast_hour(captions: list[Caption]) -> list[str]:
    """Broadcast times start at a whole hour, such as 10:00:00. Count them from it, and return a note that says so."""
    hours, lead_in = divmod(captions[0].start, HOUR)
    if not hours or (lead_in > LONGEST_LEAD_IN and captions[-1].end <= MOST_HOURS * HOUR):
        return []
    for caption in captions:
        caption.start, caption.end = round(caption.start - hours * HOUR, 6), round(caption.end - hours * HOUR, 6)
    return [f"The subtitles use broadcast times, which are counted here from {int(hours):02}:00:00."]


@dataclass(frozen=True)
class _Overlap:
    """The words with which a caption begins, and with which the one before it ended.

    is_plain: even alone, it shows that the captions roll. Otherwise it may be something that is said twice.
    """

    words: int = 0
    is_plain: bool = False
    adds_words: bool = False


def without_rolled_lines(captions: list[Caption]) -> list[Caption]:
    """Roll-up captions show earlier lines again above the new one. Keep each line where it first appears."""
    overlaps = [_Overlap(), *(_overlap(before, after) for before, after in pairwise(captions))]
    rolling = [overlap.adds_words or overlap.is_plain for overlap in overlaps]
    rolls_on = sum(first and second for first, second in pairwise(rolling))
    file_rolls = 4 * rolls_on >= len(captions)
    kept: list[Caption] = []
    for index, (caption, overlap) in enumerate(zip(captions, overlaps, strict=True)):
        beside_another = any(rolling[max(index - 1, 0) : index] + rolling[index + 1 : index + 2])
        if overlap.adds_words:
            is_rolled = overlap.is_plain or file_rolls or beside_another
        else:
            is_rolled = overlap.is_plain or (overlap.words > 0 and file_rolls and beside_another)
        if is_rolled:
            caption.lines = _after_words(caption.lines, overlap.words)
            if not caption.lines:
                kept[-1].end = max(kept[-1].end, caption.end)
                continue
        kept.append(caption)
    return kept


def _overlap(before: Caption, after: Caption) -> _Overlap:
    if after.start - before.end > LONGEST_ROLLING_GAP or not (before.lines and after.lines):
        return _Overlap()
    words = [word for line in after.lines for word in line.text.split()]
    for first in range(max(len(before.lines) - 4, 0), len(before.lines)):  # at most four lines roll
        repeated = [word for line in before.lines[first:] for word in line.text.split()]
        if words[: len(repeated)] == repeated and before.lines[first].speaker in ("", after.lines[0].speaker):
            if len(words) == len(repeated):
                return _Overlap(len(words), is_plain=after.end - after.start < FLASH_SECONDS)
            is_unfinished, grows = not is_finished(repeated[-1]), first == 0
            return _Overlap(len(repeated), len(repeated) > 1 and (is_unfinished or (grows and len(repeated) > 2)), True)
    return _Overlap()


def _after_words(lines: list[Line], count: int) -> list[Line]:
    """The lines without their first `count` words."""
    for line in lines:
        words = line.text.split()
        line.text, count = " ".join(words[count:]), max(count - len(words), 0)
    return [line for line in lines if line.text]
