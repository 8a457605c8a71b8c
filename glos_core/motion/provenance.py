"""What a Motion keeps of how it was made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple


class Credit(NamedTuple):
    """A model's name, and the terms on which it may be used."""

    model: str = ""
    terms: str = ""

    def __str__(self) -> str:
        """As in 'GLOS ASL model. Non-commercial use only.' It is one printable line, whatever file it came from."""
        text = f"{self.model or 'an unnamed model'}. {self.terms or 'Its terms are not stated.'}"
        return "".join(filter(str.isprintable, " ".join(text.split())))

    @staticmethod
    def from_json(content: Mapping[str, Any]) -> "Credit":
        return Credit(str(content.get("model", "")), str(content.get("terms", "")))


@dataclass(frozen=True)
class Provenance:
    """model: the name of the model that signed it. terms: those on which that model may be used.

    left_handed: whether the left hand is the strong one.
    also: each other model that some of its motion comes from, as through a sign that a user saved.
    """

    model: str = ""
    terms: str = ""
    left_handed: bool = False
    also: tuple[Credit, ...] = ()

    @property
    def credit(self) -> Credit:
        return Credit(self.model, self.terms)

    @property
    def credits(self) -> tuple[Credit, ...]:
        """Every model that its motion comes from. There is none if no model made it."""
        return tuple(filter(any, (self.credit, *self.also)))

    def with_credits(self, credits: Iterable[Credit]) -> "Provenance":
        """The same, now that it holds motion from these models too."""
        others = dict.fromkeys(credit for credit in (*self.also, *credits) if credit != self.credit)
        return replace(self, also=tuple(others))

    def statement(self) -> str:
        """The sentences that tell a reader who signed it, and on what terms."""
        return " ".join([f"Signed by {self.credit}", *(f"Some motion is from {credit}" for credit in self.also)])

    def to_json(self) -> dict[str, Any]:
        also = {"also": [credit._asdict() for credit in self.also]} if self.also else {}
        return {"model": self.model, "terms": self.terms, "left_handed": self.left_handed, **also}

    @staticmethod
    def from_json(content: Mapping[str, Any]) -> "Provenance":
        """A key from a later version is ignored."""
        also = tuple(map(Credit.from_json, content.get("also", ())))
        return Provenance(*Credit.from_json(content), bool(content.get("left_handed")), also)
