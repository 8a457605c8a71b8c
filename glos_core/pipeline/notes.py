"""Telling the user what was left out and which cues are late: in a line each, and in full."""

from collections.abc import Iterable, Sequence

from ..motion.cues import Cue, LeftOut, clock_time
from ..motion.motion import Motion
from ..motion.sentences import APPROVED, NEEDS_WORK, signs_by_sentence

MOST_LATE_CUES = 5  # that get a note each
MOST_TO_SHORTEN = 3  # cues that are named
MOST_EXAMPLES = 3  # of each kind of what was left out
MOST_NAMED = 8  # signs or takes in one note
LONGEST_COMMENT = 500  # characters of a reviewer's that are shown
_COUNTED_AS = {"speaker": "speaker's label", "struck text": "struck passage", "code": "code block"}
_PLURALS = {"speaker": "speakers' labels", "emoji": "emoji", "address": "addresses"}


def summary(cues: Sequence[Cue], left_out: Sequence[LeftOut]) -> list[str]:
    """The notes on a take's cues, and on what its script has that is not signed."""
    late = [cue for cue in cues if cue.overrun]
    if len(late) > MOST_LATE_CUES:
        worst = max(late, key=lambda cue: cue.overrun)
        notes = [
            f"{len(late):,} of {len(cues):,} cues overrun, by up to {worst.overrun:.1f} s (at "
            f"{clock_time(worst.start)}: {_short(worst.text)}). The timeline has each one's delay."
        ]
    else:
        notes = [_late_cue(cue, is_alone=len(cues) == 1) for cue in late]
    if len(late) > 1:
        notes += _worth_shortening(late)
    return [*notes, _left_out_line(left_out)] if left_out else notes


def approval_notes(motion: Motion) -> list[str]:
    """A line on how much a reviewer approved, if anything. It is information, and asks nothing of the user."""
    sentences = signs_by_sentence(motion.signs, motion.sentences)
    approved = sum(sentence.status == APPROVED for sentence, _ in sentences)
    return [f"Approved in review: {approved:,} of {len(sentences):,} sentences."] if approved else []


def review_notes(motion: Motion) -> list[str]:
    """A line on how much a reviewer approved, and one for each thing that they wrote or asked to have mended."""
    lines, sentences = approval_notes(motion), signs_by_sentence(motion.signs, motion.sentences)
    for number, (sentence, signs) in enumerate(sentences, start=1):
        if sentence.status == NEEDS_WORK or sentence.notes:
            verdict = " needs work" if sentence.status == NEEDS_WORK else ""
            said = f": {_short(sentence.notes, LONGEST_COMMENT)}" if sentence.notes else "."
            lines.append(f"Sentence {number} ({_short(sentence.text or signs[0].gloss)}){verdict}{said}")
        for sign in signs:
            if sign.comment:
                lines.append(f"Sentence {number}, {_short(sign.gloss)}: {_short(sign.comment, LONGEST_COMMENT)}")
    return lines


def combined_notes(motions: Sequence[Motion]) -> list[str]:
    """The notes of several clips, with one summary for them all."""
    other_notes = dict.fromkeys(
        note for motion in motions for note in motion.notes if note not in summary(motion.cues, motion.left_out)
    )
    cues = [cue for motion in motions for cue in motion.cues]
    return [*other_notes, *summary(cues, [piece for motion in motions for piece in motion.left_out])]


def details(motions: Sequence[Motion]) -> list[str]:
    """A line for each late cue, and for each thing that was left out."""
    lines = [_late_cue(cue, len(motion.cues) == 1) for motion in motions for cue in motion.cues if cue.overrun]
    for piece in (piece for motion in motions for piece in motion.left_out):
        place = f"Line {piece.line}" if piece.time is None else f"At {clock_time(piece.time)}"
        lines.append(f"{place}, {piece.kind} left out: {_short(piece.text, 200)}")
    return lines


def some_of(names: Iterable[str]) -> str:
    """The first few distinct names, as in 'ANA, BOB, EVA and 2 more'."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - MOST_NAMED:,} more" if distinct[MOST_NAMED:] else ""
    return ", ".join(map(_short, distinct[:MOST_NAMED])) + more


def _late_cue(cue: Cue, is_alone: bool) -> str:
    place = "" if is_alone else f" at {clock_time(cue.start)}"  # a clip's own time would mislead
    starts = f"starts {cue.late:.1f} s late and " if cue.late else ""
    return f"The cue{place} {starts}overruns by {cue.overrun:.1f} s: {_short(cue.text)}"


def _worth_shortening(late: Sequence[Cue]) -> list[str]:
    """A line on the cues that add most delay of their own. A cue that is only kept waiting adds none."""
    culprits = sorted((cue for cue in late if cue.overrun > cue.late + 0.05), key=lambda cue: cue.late - cue.overrun)
    named = [
        f"{clock_time(cue.start)}, by {cue.overrun - cue.late:.1f} s ({_short(cue.text)})"
        for cue in culprits[:MOST_TO_SHORTEN]
    ]
    return [f"Most worth shortening: {'; '.join(named)}"] if named else []


def _left_out_line(left_out: Sequence[LeftOut]) -> str:
    by_kind: dict[str, list[str]] = {}
    for piece in left_out:
        by_kind.setdefault(piece.kind, []).append(piece.text)
    counts = []
    for kind, texts in by_kind.items():
        singular, distinct = _COUNTED_AS.get(kind, _short(kind)), list(dict.fromkeys(texts))
        examples = [*map(_short, distinct[:MOST_EXAMPLES]), *(["..."] if distinct[MOST_EXAMPLES:] else [])]
        noun = singular if len(texts) == 1 else _PLURALS.get(kind, f"{singular}s")
        counts.append(f"{len(texts):,} {noun}, {' '.join(examples)}")
    return f"Left out: {'; '.join(counts)}"


def _short(text: str, width: int = 40) -> str:
    """A user's text, fit for one line of a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text[: 2 * width].split()))
    return shown if len(shown) <= width else f"{shown[: width - 3]}..."
