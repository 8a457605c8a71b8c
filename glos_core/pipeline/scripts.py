"""A script's text to requests: for one long take, or for a clip a line."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import GlosError
from ..files import read_text
from ..language.glossary import Glossary
from ..language.subtitles import Cue, looks_like_subtitles, read_subtitles
from ..limits import LARGEST_SCRIPT_BYTES, MOST_CHARACTERS, MOST_CLIPS, MOST_CUES
from .request import Request

RISE_SECONDS = 0.6  # before a cue that is a clip of its own


def read_script(path: Path) -> str:
    if path.is_file() and path.stat().st_size > LARGEST_SCRIPT_BYTES:
        raise GlosError(f"{path.name} has over {LARGEST_SCRIPT_BYTES:,} bytes: split it.")
    return read_text(path)


def script_requests(text: str, name: str, clips: bool, **options: Any) -> list[Request]:
    """`text` is plain text, subtitles, or a timeline to sign again. `name` is its file's. `options` are a Request's."""
    suffix = Path(name).suffix.lower()
    contents: list[dict[str, Any]]
    if suffix == ".json":
        contents = [{"signs": _timeline_signs(text, name)}]
    elif suffix in (".srt", ".vtt") or looks_like_subtitles(text):
        cues = read_subtitles(text, name)
        alone = ([Cue(cue.text, RISE_SECONDS, RISE_SECONDS + cue.end - cue.start)] for cue in cues)
        contents = [{"cues": [vars(cue) for cue in own]} for own in (alone if clips else [cues])]
    else:
        lines = [line for line in text.splitlines() if any(character.isalnum() for character in line)]
        contents = [{"text": own} for own in (lines if clips and lines else [text])]
    return clip_requests(contents, name, **options)


def clip_requests(contents: Sequence[Mapping[str, Any]], name: str, /, **options: Any) -> list[Request]:
    """Each of `contents` has a Request's fields, in place of those in `options`. They share the limit on text."""
    if len(contents) > MOST_CLIPS:
        raise GlosError(f"{name} would make {len(contents):,} clips: split it into parts of at most {MOST_CLIPS:,}.")
    options["glossary"] = Glossary(options.get("glossary", {}))
    requests, characters, cues = list[Request](), 0, 0
    for own in contents:
        requests.append(Request(**{**options, **own}))
        characters, cues = characters + len(requests[-1].title), cues + len(requests[-1].cues)
        if characters > MOST_CHARACTERS or cues > MOST_CUES:
            raise GlosError(f"{name} has over {MOST_CHARACTERS:,} characters or {MOST_CUES:,} cues: split it.")
    return requests


def _timeline_signs(text: str, name: str) -> Any:
    try:
        return json.loads(text)["signs"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise GlosError(f"{name} is not a timeline, with a list of 'signs' ({error}): mend it.") from error
