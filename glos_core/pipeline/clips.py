"""A script to requests: for one long take, or for a clip a line."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ..checks import located
from ..errors import GlosError
from ..language.glossary import Glossary
from ..library.contents import NO_LIBRARY, Library
from ..limits import LARGEST_SCRIPT_BYTES, MOST_CHARACTERS, MOST_CLIPS, MOST_CUES
from ..model.language import signed_language
from ..motion.cues import Cue, LeftOut
from ..scripts.files import read_script_file
from ..scripts.formats.registry import PLAIN
from ..scripts.reading import read_script
from ..scripts.script import Script
from .request import Request
from .sheets import sheet_plan

RISE_SECONDS = 0.6  # before the first cue of a clip


class Clip(NamedTuple):
    """A request, with the id that a table gives it. The id is empty in any other script."""

    id: str
    request: Request


def file_requests(path: Path, clips: bool = False, **options: Any) -> list[Request]:
    """The requests for a script's file. `options` are a Request's."""
    return [clip.request for clip in file_clips(path, clips, **options)]


def script_requests(text: str, clips: bool = False, **options: Any) -> list[Request]:
    """The requests for a script's text."""
    return [clip.request for clip in script_clips(text, clips, **options)]


def file_clips(path: Path, clips: bool = False, **options: Any) -> list[Clip]:
    """As `file_requests`, with each one's id."""
    text, named_format = read_script_file(path)
    with located(path.name):
        return script_clips(text, clips, **{"format": named_format} | options)


def script_clips(text: str, clips: bool = False, **options: Any) -> list[Clip]:
    """As `script_requests`, with each one's id. A table's row, or a sentence that spans lines or cues, is one clip."""
    if clips:
        script = read_script(text, options.get("format", ""), typed=options.get("glosses", False), for_clips=True)
        if script.paragraphs or script.parts:
            ids, contents = zip(*(_sheet_clips(script) if script.parts else _clip_contents(script)), strict=True)
            return list(map(Clip, ids, clip_requests(contents, **options)))
    return [Clip("", Request(text, **options))]


def clip_requests(contents: Sequence[Mapping[str, Any]], /, **options: Any) -> list[Request]:
    """Each of `contents` has a Request's fields, in place of those in `options`. The clips share the limits."""
    if len(contents) > MOST_CLIPS:
        raise GlosError(f"That would make {len(contents):,} clips: split it into parts of at most {MOST_CLIPS:,}.")
    options["glossary"] = Glossary(options.get("glossary", {}))
    options["library"] = Library.from_json(options.get("library", NO_LIBRARY))
    requests, given, spoken, cues = [], 0, 0, 0
    for content in contents:
        requests.append(request := Request(**{**options, **content}))
        given += len(request.text) + len(request.left_out) + sum(len(cue.text) + 1 for cue in request.cues)
        spoken, cues = spoken + len(request.script.text), cues + len(request.script.cues)
        if spoken > MOST_CHARACTERS or cues > MOST_CUES or given > LARGEST_SCRIPT_BYTES:
            raise GlosError(f"The clips have over {MOST_CHARACTERS:,} characters or {MOST_CUES:,} cues: split them.")
    return requests


def _clip_contents(script: Script) -> list[tuple[str, dict[str, Any]]]:
    """Each clip's id, and its Request's fields. It takes with it what was left out from its start to the next's."""
    contents: list[dict[str, Any]] = []
    starts: list[float] = []
    ids = []
    rows = (tuple(row) for _, row in groupby(script.utterances, lambda utterance: utterance.line))
    for paragraph in rows if script.row_ids else script.paragraphs:
        ids.append(script.row_ids.get(paragraph[0].line or 0, ""))
        if script.cues:
            cues = script.cues[paragraph[0].cues[0] : paragraph[-1].cues[-1] + 1]
            contents.append({"cues": list(_moved_to_start(cues)), "left_out": []})
            starts.append(cues[0].start)
        else:
            text = ("\n" if script.row_ids else " ").join(utterance.text for utterance in paragraph)
            contents.append({"text": text, "format": PLAIN, "left_out": []})
            starts.append(paragraph[0].line or 0)
    signed_lines = set(starts)
    silent_rows = [LeftOut(id_, "row", line) for line, id_ in script.row_ids.items() if line not in signed_lines]
    for piece in (*script.left_out, *silent_rows):
        place = (piece.time if script.cues else piece.line) or 0
        contents[max(bisect_right(starts, place) - 1, 0)]["left_out"].append(piece)
    return list(zip(ids, contents, strict=True))


def _sheet_clips(script: Script) -> Iterable[tuple[str, dict[str, Any]]]:
    """As `_clip_contents`, for each part of a sheet."""
    language = signed_language(next((part.language for part in script.parts if part.language), ""))
    for part in script.parts:
        cues = list(_moved_to_start([script.cues[index] for index in part.cues])) if part.cues else []
        origin = {"signed_by": part.signed_by or script.signed_by}
        if part.english:
            source = {"cues": cues} if cues else {"text": part.english, "format": PLAIN}
            yield part.id, source | origin | {"glosses": False}
        elif signs := sheet_plan(replace(script, parts=(part,)), language, {}).signs:
            first_cue = part.cues[0] if part.cues else 0
            renumbered = [replace(sign, cue=None if sign.cue is None else sign.cue - first_cue) for sign in signs]
            yield part.id, origin | {"signs": renumbered, "cues": cues, "sentences": part.sentences}


def _moved_to_start(cues: Sequence[Cue]) -> Iterable[Cue]:
    first = cues[0].start
    return (replace(cue, start=cue.start - first + RISE_SECONDS, end=cue.end - first + RISE_SECONDS) for cue in cues)
