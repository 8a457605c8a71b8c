r"""Reading the word tables in data/. Each has one entry a line. '#' begins a comment, and '\#' an entry for '#'."""

from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


def _entries(name: str) -> list[str]:
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line.removeprefix("\\") for line in lines if line and not line.startswith("#")]


@cache
def word_set(name: str) -> frozenset[str]:
    """The entries of a list, such as 'english/titles.txt'."""
    return frozenset(_entries(name))


@cache
def word_table(name: str) -> dict[str, tuple[str, ...]]:
    """A table whose lines are 'key -> values', with spaces between the values. A key may have none."""
    rows = (line.partition(" ->") for line in _entries(name))
    return {key: tuple(values.split()) for key, _, values in rows}
