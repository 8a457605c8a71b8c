"""What a Motion keeps of how it was made."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provenance:
    """model: the name of the model that signed it. terms: those on which that model may be used.

    left_handed: whether the left hand is the strong one.
    """

    model: str = ""
    terms: str = ""
    left_handed: bool = False
