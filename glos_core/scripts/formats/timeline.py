"""A timeline that GLOS wrote, edited or not, as a plan to sign again. A saved review is one too."""

import json
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from ...errors import GlosError
from ...motion.cues import Cue, LeftOut
from ...motion.motion import TIMELINE_VERSION
from ...motion.provenance import Credit
from ...motion.sentences import ScriptSentence
from ...motion.spec import Sign, SignSpec
from ..script import Page

REVIEW_VERSION = 1  # of what the review page adds to a timeline
LONGEST_USUAL_GAP = 3  # seconds between two signs, at the usual speed. Only subtitles leave longer ones


def read_timeline(text: str) -> Page:
    try:
        timeline = json.loads(text)
        signs, cues, left_out = timeline["signs"], timeline.get("cues", []), timeline.get("left_out", [])
        if timeline.get("version", 1) > TIMELINE_VERSION:
            raise GlosError("This timeline comes from a newer GLOS: upgrade GLOS to sign it.")
        if timeline.get("review", {}).get("version", 1) > REVIEW_VERSION:
            raise GlosError("This review comes from a newer GLOS: upgrade GLOS to sign it.")
    except (AttributeError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise GlosError(f"This JSON is not a timeline, with a list of 'signs' ({error}): mend it.") from error
    page = Page(
        signs=[SignSpec.from_json(sign) for sign in objects("signs", signs)],
        cues=[Cue.from_json(cue) for cue in objects("cues", cues)],
        left_out=[LeftOut.from_json(piece) for piece in objects("left_out", left_out)],
        sentences=[ScriptSentence.from_json(entry) for entry in objects("sentences", timeline.get("sentences", []))],
    )
    if isinstance(provenance := timeline.get("provenance"), Mapping):
        page.signed_by = Credit.from_json(provenance).model
    if "cues" not in timeline and _was_timed_by_subtitles(timeline):
        page.notes.append("This timeline has no cues, so its subtitles' times are not kept: sign the subtitles again.")
    return page


def objects(name: str, value: Any) -> Sequence[Mapping[str, Any]]:
    """`value`, once it is known to be a list of JSON objects."""
    if not (isinstance(value, list | tuple) and all(isinstance(item, Mapping) for item in value)):
        raise GlosError(f"'{name}' must be a list of objects.")
    return value


def _was_timed_by_subtitles(timeline: Mapping[str, Any]) -> bool:
    try:
        signs = [Sign("", 0, 0), *map(Sign.from_json, timeline["signs"])]
        gaps = [(after.start - before.end) * after.speed / timeline["fps"] for before, after in pairwise(signs)]
        return len({sign.speed for sign in signs[1:]}) > 1 or max(gaps) > LONGEST_USUAL_GAP
    except (LookupError, TypeError, ValueError, ArithmeticError):  # it was written by hand, without frames
        return False
