r"""Reading the word tables in data/. Each has one entry a line. '#' begins a comment, and '\#' an entry for '#'."""

from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


def read_entries(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line[1:] if line[0] == "\\" else line for line in lines if line and line[0] != "#"]


def read_table(*paths: Path) -> dict[str, str]:
    """Lines of 'key -> text'. The text is left to be split where it is used, as most of a large table never is."""
    return dict(line.split(" -> ", 1) for path in paths for line in read_entries(path))


@cache
def word_set(name: str) -> frozenset[str]:
    """The entries of a list, such as 'english/titles.txt'."""
    return frozenset(read_entries(DATA / name))


@cache
def word_table(name: str) -> dict[str, tuple[str, ...]]:
    """A table whose lines are 'key -> values', with spaces between the values. A key may have none."""
    rows = (line.partition(" ->") for line in read_entries(DATA / name))
    return {key: tuple(values.split()) for key, _, values in rows}
