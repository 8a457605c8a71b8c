"""Text that remembers which line each word is on, so that a mistake can be named with its line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..errors import GlosError


class Mistake(GlosError):
    """A fault in the notation, whose message already names its file and line."""


@dataclass(frozen=True)
class Words:
    """A run of words in lower case, and punctuation. lines: each word's line. line: where the run starts."""

    words: tuple[str, ...]
    lines: tuple[int, ...]
    line: int
    source: str

    @classmethod
    def of_lines(cls, numbered_lines: list[tuple[int, str]], source: str) -> "Words":
        found = [
            (word.lower(), line)
            for line, text in numbered_lines
            for word in re.findall(r"[,;>\[\]]|[^\s,;>\[\]]+", text)
        ]
        return cls(tuple(word for word, _ in found), tuple(line for _, line in found), numbered_lines[0][0], source)

    def cut(self, start: int, end: int | None = None) -> "Words":
        line = self.lines[min(start, len(self.lines) - 1)] if self.lines else self.line
        return Words(self.words[start:end], self.lines[start:end], line, self.source)

    def split(self, separator: str) -> list["Words"]:
        marks = [-1, *(number for number, word in enumerate(self.words) if word == separator), len(self.words)]
        return [self.cut(before + 1, after) for before, after in zip(marks, marks[1:], strict=False)]

    @property
    def origin(self) -> str:
        return f"{self.source} line {self.line}"

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Puts this file and line before any error that is raised within and has none."""
        try:
            yield
        except Mistake:
            raise
        except GlosError as error:
            raise Mistake(f"{self.origin}: {error}") from None
