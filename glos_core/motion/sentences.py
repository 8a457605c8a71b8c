"""The sentences of a script, with what a reviewer said of each. Their signs name them by index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import GlosError
from .spec import SignSpec, Spec

APPROVED, NEEDS_WORK = STATUSES = ("approved", "needs-work")


@dataclass(frozen=True)
class ScriptSentence:
    """One sentence as the script has it, however many lines or cues it spans.

    text: its English. It is empty if the script was typed glosses.
    line: where it begins in the script, from 1.
    status: one of STATUSES, or empty until it has been reviewed.
    notes: what the reviewer wrote about it.
    retyped: typed glosses that are to take the place of its signs. It is empty once they have.
    """

    text: str = ""
    line: int | None = None
    status: str = ""
    notes: str = ""
    retyped: str = ""

    def to_json(self) -> dict[str, Any]:
        """Its text, and every other field that has a value."""
        return {name: value for name, value in vars(self).items() if value or name == "text"}

    def with_comments_of(self, removed: Sequence[SignSpec]) -> "ScriptSentence":
        """The comments on signs that have been taken out of it join its notes."""
        comments = (f"{sign.gloss}: {sign.comment}" for sign in removed if sign.comment)
        return replace(self, notes="\n".join(filter(None, [self.notes, *comments])))

    @staticmethod
    def from_json(content: Mapping[str, Any]) -> "ScriptSentence":
        """A sentence of a user's file, checked."""
        names = list(vars(ScriptSentence()))
        if unknown := [key for key in content if key not in names]:
            raise GlosError(f"A sentence cannot have '{str(unknown[0])[:40]}': use {', '.join(names)}.")
        given = {name: value for name, value in content.items() if value is not None}
        if isinstance(line := given.get("line"), float) and line.is_integer():
            given["line"] = int(line)  # as some programs write JSON
        for name, value in given.items():
            if not isinstance(value, int if name == "line" else str):
                raise GlosError(f"A sentence's '{name}' must be {'a whole number' if name == 'line' else 'text'}.")
        if (status := given.get("status")) and status not in STATUSES:
            raise GlosError(f"A sentence's status cannot be '{status[:40]}': use {' or '.join(STATUSES)}.")
        return ScriptSentence(**given)


def signs_by_sentence(
    signs: Sequence[Spec], sentences: Sequence[ScriptSentence]
) -> list[tuple[ScriptSentence, list[Spec]]]:
    """All the signs in order, in runs that each sign one sentence.

    A sign that names no sentence goes with those beside it, up to a full stop. A run that names none gets a blank one.
    """
    runs: list[list[Spec]] = []
    indices: list[int | None] = []
    for sign in signs:
        index = sign.sentence if sign.sentence is not None and sign.sentence < len(sentences) else None
        names_last_run = bool(runs) and index is not None and index == indices[-1]
        follows_on = bool(runs) and not runs[-1][-1].ends_sentence and None in (index, indices[-1])
        if not (names_last_run or follows_on):
            runs.append([])
            indices.append(None)
        runs[-1].append(sign)
        if index is not None:
            indices[-1] = index
    return [(ScriptSentence() if i is None else sentences[i], run) for i, run in zip(indices, runs, strict=True)]
