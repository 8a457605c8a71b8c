"""What to generate. The command line, the API, the backend and the add-on all ask in this form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real

from ..errors import GlosError
from ..limits import FRAME_RATES, LARGEST_SEED, SPEEDS


@dataclass(frozen=True)
class Request:
    """text: spoken language, or typed glosses if `glosses` is set.

    face: whether brows, head shakes, blinks and gaze are added.
    glossary: words or phrases, each with the typed glosses to sign for it.
    invent: as in the paper, guess a sign for a gloss that the model never saw, where it would be spelled or refused.
    """

    text: str
    glosses: bool = False
    seed: int = 0
    fps: float = 30
    speed: float = 1
    face: bool = True
    glossary: Mapping[str, str] = field(default_factory=dict)
    invent: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise GlosError("There is nothing to sign: type a sentence.")
        if not isinstance(self.seed, Integral) or not 0 <= self.seed <= LARGEST_SEED:
            raise GlosError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
        for name, value, (low, high) in (("frame rate", self.fps, FRAME_RATES), ("speed", self.speed, SPEEDS)):
            if not isinstance(value, Real) or not low <= float(value) <= high:
                raise GlosError(f"The {name} must be a number from {low} to {high}.")
        for name in ("glosses", "face", "invent"):
            if not isinstance(getattr(self, name), bool):
                raise GlosError(f"'{name}' must be true or false.")
        if not isinstance(self.glossary, Mapping) or not all(
            isinstance(cell, str) for entry in self.glossary.items() for cell in entry
        ):
            raise GlosError("The glossary must map words to glosses, both as text.")
