"""Tokens made ready for the reader: hyphenated words opened, and endless sentences cut."""

from collections.abc import Callable, Iterator
from itertools import chain

from .pieces import LONGEST_READING
from .tokens import Spelled

_CLAUSE_OPENERS = ({"and", "but", "because"}, {"i", "we", "he", "she", "they"})  # the surest first


def without_hyphens(tokens: list[str], is_known: Callable[[str], bool]) -> list[str]:
    """'well-fed' is two words, unless the whole is known. A short prefix stays on, as it may negate."""
    opened = []
    for token in tokens:
        parts = token.split("-")
        if len(parts) == 1 or isinstance(token, Spelled) or not all(map(str.isalpha, parts)) or is_known(token.lower()):
            opened.append(token)
        elif is_known("".join(parts).lower()) or parts[0].lower() in ("un", "re", "de", "co", "ex", "dis", "mis"):
            opened.append("".join(parts))
        elif len(parts[0]) == 1 and parts[0] != "a":  # T-bone
            opened.append(token)
        else:
            parts = ["without", *parts[:-1]] if parts[-1].lower() == "free" else parts
            opened += ["not" if part.lower() == "non" else part for part in parts]
    return opened


def readable_runs(tokens: list[str]) -> Iterator[list[str]]:
    """Text that runs on without a full stop is cut: after a comma, or else where a clause seems to begin."""
    start = 0
    while len(tokens) - start > LONGEST_READING:
        end = start + LONGEST_READING
        places = range(end, start + LONGEST_READING // 3, -1)
        commas = (at for at in places if tokens[at - 1] in (",", ";"))
        clauses = (at for openers in _CLAUSE_OPENERS for at in places if tokens[at].lower() in openers)
        end = next(chain(commas, clauses), end)
        yield tokens[start:end]
        start = end
    yield tokens[start:]
