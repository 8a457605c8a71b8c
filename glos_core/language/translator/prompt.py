"""The messages that ask for a passage's glosses, and the reply's form. The user's text is only ever a JSON string."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from ...word_tables import read_entries
from ..asl.tables import LANGUAGE, sign_meanings
from ..glosses import write_typed
from .source import Source

MOST_SENTENCES = 8  # of a passage
MOST_CHARACTERS = 6000  # of a passage's sentences and signs, so that it fits a context of 4,096 tokens with its reply
SENTENCES_BEFORE, SENTENCES_AFTER, LONGEST_CONTEXT = 3, 1, 600  # the last is in characters
LONGEST_ANSWER = 1500  # characters
# Servers read <|im_end|> and [INST] as a chat's own marks wherever they stand.
_CHAT_MARK_OPENING = re.compile(r"<|\[(?=/?[A-Za-z_]+\])")


def passages(sources: Sequence[Source], positions: Sequence[int]) -> Iterator[list[int]]:
    """The positions of the sources that are to be sent, in groups that each fit one request."""
    passage: list[int] = []
    for position in positions:
        together = [sources[member] for member in (*passage, position)]
        if passage and (len(together) > MOST_SENTENCES or len(_json(_task(together))) > MOST_CHARACTERS):
            yield passage
            passage = []
        passage.append(position)
    if passage:
        yield passage


def messages(sources: Sequence[Source], passage: Sequence[int]) -> list[dict[str, str]]:
    """The request for the sources at the positions in `passage`, with their neighbours as context."""
    before = " ".join(source.text for source in sources[max(passage[0] - SENTENCES_BEFORE, 0) : passage[0]])
    after = " ".join(source.text for source in sources[passage[-1] + 1 : passage[-1] + 1 + SENTENCES_AFTER])
    context = {"before": before[-LONGEST_CONTEXT:], "after": after[:LONGEST_CONTEXT]}
    task = context | _task([sources[position] for position in passage])
    return [{"role": "system", "content": _instructions()}, {"role": "user", "content": _json(task)}]


def reply_schema(count: int) -> dict[str, Any]:
    properties = {name: {"type": "string", "maxLength": LONGEST_ANSWER} for name in _numbered(count)}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def answers_in(reply: str, count: int) -> list[str]:
    """Each sentence's typed glosses, or '' where it has none. Thoughts, fences and chatter around them are ignored."""
    reply = reply.rpartition("</think>")[2]
    try:
        answers, _ = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))
    except (ValueError, RecursionError):
        answers = {}
    if not answers.keys() <= set(_numbered(count)):  # it has split a sentence or counted from 0, so none can be placed
        answers = {}
    return [answer if isinstance(answer := answers.get(name), str) else "" for name in _numbered(count)]


def _numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _task(sources: Sequence[Source]) -> dict[str, Any]:
    glosses = sorted({gloss for source in sources for gloss in source.candidates})
    vocabulary = sources[0].lexicon.vocabulary
    return {
        # A taught sign has no recorded meaning, and is taken to mean its name.
        "signs": {gloss: sign_meanings().get(gloss, gloss.lower()) for gloss in glosses if gloss in vocabulary},
        "sentences": {
            name: {
                "english": source.text,
                "draft": write_typed(source.signs),
                "keep": [" ".join(run) for run in source.kept_runs],
            }
            for name, source in zip(_numbered(len(sources)), sources, strict=True)
        },
    }


def _json(content: dict[str, Any]) -> str:
    return _CHAT_MARK_OPENING.sub(lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(content, ensure_ascii=False))


@cache
def _instructions() -> str:
    return "\n".join(read_entries(LANGUAGE / "translator.txt"))
