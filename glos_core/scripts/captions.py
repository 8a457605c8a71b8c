"""Subtitles as they are shown, to each utterance once: in order, counted from zero, and without roll-up's repeats."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

from ..limits import MOST_HOURS
from ..motion.cues import LeftOut
from .script import Caption, Line
from .sentences import is_finished

HOUR = 3600
LONGEST_LEAD_IN = 600  # seconds from a broadcast's whole hour to its first cue
LONGEST_COUNTDOWN = 120  # seconds before that hour
MOST_STRAYS = 2  # captions that may stand hours from all the others
LONGEST_ROLLING_GAP = 0.25  # seconds
FLASH_SECONDS = 0.1  # a caption this short is not there to be read


def in_order(captions: list[Caption]) -> list[Caption]:
    """By time, without the second copy of a caption that stands twice at one time, as layers and streams make."""
    unique: dict[tuple[float, tuple[str, ...]], Caption] = {}
    for caption in sorted(captions, key=lambda caption: caption.start):
        caption.end = max(caption.end, caption.start)  # it is then reported as overrunning
        first = unique.setdefault((caption.start, tuple(line.speaker + line.text for line in caption.lines)), caption)
        first.end = max(first.end, caption.end)
    return list(unique.values())


def without_strays(captions: list[Caption], left_out: list[LeftOut]) -> list[Caption]:
    """Leave out a last caption or two that lie hours after the rest and past the limit, as credits at 99:59:59 do."""
    for index in range(max(len(captions) - MOST_STRAYS, 1), len(captions)):
        if captions[index].start - captions[index - 1].end > MOST_HOURS * HOUR and index > MOST_STRAYS:
            strays = [line for caption in captions[index:] for line in caption.lines]
            left_out += [LeftOut(line.text, "stray cue", line.number, captions[index].start) for line in strays]
            return captions[:index]
    return captions


def count_from_broadcast_hour(captions: list[Caption]) -> list[str]:
    """Broadcast times start at a whole hour, such as 10:00:00. Count them from it, and return a note that says so.

    A title card or a countdown may come before that hour. It is then signed first.
    """
    gaps = enumerate(pairwise(captions[: MOST_STRAYS + 1]), start=1)
    first = next((index for index, (before, after) in gaps if after.start - before.end > MOST_HOURS * HOUR), 0)
    start = captions[first].start
    hours, lead_in = divmod(start + LONGEST_COUNTDOWN if start > HOUR else start, HOUR)
    if not hours or (lead_in > LONGEST_LEAD_IN + LONGEST_COUNTDOWN and captions[-1].end <= MOST_HOURS * HOUR):
        return []
    for caption in captions:
        caption.start, caption.end = (max(round(time - hours * HOUR, 6), 0) for time in (caption.start, caption.end))
    return [f"The subtitles use broadcast times, which are counted here from {int(hours):02}:00:00."]


@dataclass(frozen=True)
class _Overlap:
    """The words with which a caption begins, and with which the one before it ended.

    is_plain: even alone, it shows that the captions roll. Otherwise it may be something that is said twice.
    is_in_one_line: a whole sentence is followed on its own line, as in 'Run! Run!'. Roll-up would begin a new one.
    """

    words: int = 0
    is_plain: bool = False
    adds_words: bool = False
    is_in_one_line: bool = False


def without_rolled_lines(captions: list[Caption]) -> list[Caption]:
    """Roll-up captions show earlier lines again above the new one. Keep each line where it first appears."""
    overlaps = [_Overlap(), *(_overlap(before, after) for before, after in pairwise(captions))]
    rolling = [overlap.adds_words or overlap.is_plain for overlap in overlaps]
    rolls_on = sum(first and second for first, second in pairwise(rolling))
    file_rolls = 4 * rolls_on >= len(captions)
    kept: list[Caption] = []
    for index, (caption, overlap) in enumerate(zip(captions, overlaps, strict=True)):
        beside_another = any(rolling[max(index - 1, 0) : index] + rolling[index + 1 : index + 2])
        if overlap.is_in_one_line:
            is_rolled = any(near.is_plain for near in overlaps[max(index - 1, 0) : index + 2])
        elif overlap.adds_words:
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
            if not is_unfinished and len(repeated) not in accumulate(len(line.text.split()) for line in after.lines):
                return _Overlap(len(repeated), is_in_one_line=True)
            return _Overlap(len(repeated), len(repeated) > 1 and (is_unfinished or (grows and len(repeated) > 2)), True)
    return _Overlap()


def _after_words(lines: list[Line], count: int) -> list[Line]:
    """The lines without their first `count` words."""
    for line in lines:
        words = line.text.split()
        line.text, count = " ".join(words[count:]), max(count - len(words), 0)
    return [line for line in lines if line.text]
