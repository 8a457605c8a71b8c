"""A sign's form, as plain records. Lengths are in metres.

A vector is (side, up, out) for the hand that it belongs to: `side` is away from the midline on that hand's own side,
and `out` is away from the signer. So the same key serves either hand, and either handedness.
"""

from dataclasses import dataclass
from typing import Literal

Vector = tuple[float, float, float]
Relation = Literal["at", "near", "touches", "meets", "moved"]
Symmetry = Literal["none", "both", "alternating", "parallel"]
NO_SHIFT: Vector = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Movement:
    """What a hand does on its way to a key, apart from going straight there.

    kind: one of the parser's MOVEMENTS. size: metres, or radians for a joint. count: how many times.
    """

    kind: str
    directions: tuple[Vector, ...]
    size: float
    count: int


@dataclass(frozen=True)
class Key:
    """A key pose of one hand.

    fingers: where they would point if they were straight. palm: where it faces. Both are unit vectors.
    relation: how the hand's `part` lies to the `place`, after `shift`. With `meets`, it touches the same part of the
        other hand on the midline. With `moved`, the wrist is `shift` from the key before, and `place` is where it left.
    on_weak_hand: the place is a part of the other hand or arm.
    keeps_contact: it does not lift on its way here from the key before.
    passed: the hand goes through it without stopping.
    pace: times the usual speed, on its way here. hold: extra seconds for which it stays.
    """

    handshape: str
    fingers: Vector
    palm: Vector
    part: str = "hand"
    relation: Relation = "at"
    place: str = "space"
    on_weak_hand: bool = False
    shift: Vector = NO_SHIFT
    keeps_contact: bool = False
    elbow_raised: bool = False
    movements: tuple[Movement, ...] = ()
    passed: bool = False
    pace: float = 1
    hold: float = 0

    @property
    def in_contact(self) -> bool:
        return self.relation in ("touches", "meets")

    @property
    def is_held(self) -> bool:
        """Whether its part stays put when the hand turns: it touches something, or is in the weak hand."""
        return self.in_contact or (self.on_weak_hand and self.relation == "at")

    @property
    def is_anchored(self) -> bool:
        """Whether it is on or near the body or the weak hand, so that a turn would take it off its place."""
        return self.is_held or self.relation == "near"


@dataclass(frozen=True)
class Phrase:
    """A simple sign, or one part of a compound. The weak hand has as many keys as the strong hand, or none.

    symmetry: with `alternating`, the weak hand goes through its keys in reverse, half a cycle behind.
    repeats: how many times the keys are gone through.
    """

    strong: tuple[Key, ...]
    weak: tuple[Key, ...] = ()
    symmetry: Symmetry = "none"
    repeats: int = 1


@dataclass(frozen=True)
class Citation:
    """An entry that the form agrees with. source: asl-lex, with its EntryID, or signpuddle, with its id."""

    source: str
    entry: str


@dataclass(frozen=True)
class Form:
    """variant: which way to sign the gloss, from 1. origin: its file and line, for messages."""

    gloss: str
    phrases: tuple[Phrase, ...]
    citations: tuple[Citation, ...] = ()
    variant: int = 1
    origin: str = ""

    @property
    def name(self) -> str:
        """As it is written: DOG, or DOG/2 for a second variant."""
        return self.gloss if self.variant == 1 else f"{self.gloss}/{self.variant}"
