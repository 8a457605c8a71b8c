"""What a library holds, apart from any folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..errors import GlosError
from .signs import LibrarySign, SavedSign, written_signs


@dataclass(frozen=True)
class Library:
    """saved: signs as motion. written: the text of each .signs file.

    Of two signs with one gloss and variant, a saved one is used before a written one, and otherwise the later.
    """

    saved: tuple[SavedSign, ...] = ()
    written: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.saved or self.written)

    def __or__(self, other: "Library") -> "Library":
        """The signs of both."""
        if not (self and other):
            return self or other
        return Library((*self.saved, *other.saved), (*self.written, *other.written))

    @cached_property
    def signs(self) -> list[LibrarySign]:
        """Those that are used, in the order of their glosses and variants."""
        candidates: list[LibrarySign] = [*(sign for text in self.written for sign in written_signs(text)), *self.saved]
        by_name = {(sign.gloss, sign.variant): sign for sign in candidates}
        return [by_name[name] for name in sorted(by_name)]

    @cached_property
    def glosses(self) -> frozenset[str]:
        return frozenset(sign.gloss for sign in self.signs)

    def to_json(self) -> dict[str, Any]:
        return self._json

    @cached_property
    def _json(self) -> dict[str, Any]:
        """It is made once, as thousands of clips may share a library."""
        return {"saved": [sign.to_json() for sign in self.saved], "written": list(self.written)}

    @staticmethod
    def from_json(content: Any) -> "Library":
        """A request's library, checked. It holds the signs themselves, and can name no file."""
        if isinstance(content, Library):
            return content
        if isinstance(content, Mapping) and set(content) <= {"saved", "written"}:
            saved, written = content.get("saved", []), content.get("written", [])
            if isinstance(saved, list) and isinstance(written, list) and all(isinstance(text, str) for text in written):
                for text in written:
                    written_signs(text)
                return Library(tuple(map(SavedSign.from_json, saved)), tuple(written))
        raise GlosError("'library' must hold the signs themselves, in lists under 'saved' and 'written', and no path.")


NO_LIBRARY = Library()
