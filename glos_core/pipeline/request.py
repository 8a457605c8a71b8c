"""What to generate. The command line, the API, the backend and the add-on all ask in this form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from ..errors import GlosError
from ..language.glossary import Glossary
from ..limits import FRAME_RATES, LARGEST_SEED, LENGTHS, MOST_CHARACTERS, MOST_CUES, MOST_FRAMES, PAUSES, SPEEDS
from ..motion.marks import MARKS

Record = Mapping[str, Any]
# What a plan says of a sign. A timeline's other keys are ignored, so that it can be edited and signed again.
PLANNED = ("gloss", "words", "substituted", "marks", "variant", "length", "pause", "ends_sentence", "tokens")
_TIMELINE_ONLY = ("start", "end", "rise", "fall", "speed")


@dataclass(frozen=True)
class Request:
    """It gives one of `text`, `cues` and `signs`.

    text: spoken language, or typed glosses if `glosses` is set.
    cues: such texts as `text`, `start` and `end`, to sign between those times, in seconds.
    signs: a plan, as PLANNED's keys of `Sign`s. One with `tokens` is kept as it was, and the others are fitted to it.
    face: whether brows, head shakes, blinks and gaze are added.
    glossary: words or phrases, each with the typed glosses to sign for it.
    invent: as in the paper, guess a sign for a gloss that the model never saw, where it would be spelled or refused.
    """

    text: str = ""
    glosses: bool = False
    seed: int = 0
    fps: float = 30
    speed: float = 1
    face: bool = True
    glossary: Mapping[str, str] = field(default_factory=dict)
    invent: bool = False
    left_handed: bool = False
    cues: Sequence[Record] = ()
    signs: Sequence[Record] = ()

    def __post_init__(self) -> None:
        if not all(
            isinstance(own, list | tuple) and all(isinstance(one, Mapping) for one in own)
            for own in (self.cues, self.signs)
        ):
            raise GlosError("'cues' and 'signs' must each be a list of objects.")
        if not isinstance(self.text, str) or not (self.text.strip() or self.cues or self.signs):
            raise GlosError("There is nothing to sign: type a sentence.")
        if sum(map(bool, (self.text, self.cues, self.signs))) > 1:
            raise GlosError("Give only one of 'text', 'cues' and 'signs'.")
        if not isinstance(self.seed, Integral) or not 0 <= self.seed <= LARGEST_SEED:
            raise GlosError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
        _check_number("The frame rate", self.fps, FRAME_RATES)
        _check_number("The speed", self.speed, SPEEDS)
        for name in ("glosses", "face", "invent", "left_handed"):
            if not isinstance(getattr(self, name), bool):
                raise GlosError(f"'{name}' must be true or false.")
        if not isinstance(self.glossary, Glossary):
            object.__setattr__(self, "glossary", Glossary(self.glossary))
        if len(self.cues) > MOST_CUES:
            raise GlosError(f"There are {len(self.cues):,} cues: split them into parts of at most {MOST_CUES:,}.")
        for cue in self.cues:
            _check_cue(cue, MOST_FRAMES / self.fps)
        for sign in self.signs:
            _check_sign(sign)
        if len(self.title) > MOST_CHARACTERS:
            raise GlosError(
                f"The text has {len(self.title):,} characters: split it into parts of at most {MOST_CHARACTERS:,}."
            )

    @property
    def title(self) -> str:
        """All that it says."""
        return self.text or " ".join([own["text"] for own in self.cues] + [own["gloss"] for own in self.signs])


def _check_number(what: str, value: object, limits: tuple[float, float]) -> None:
    if not isinstance(value, Real) or not limits[0] <= value <= limits[1]:  # type: ignore[operator]
        raise GlosError(f"{what} must be a number from {limits[0]:g} to {limits[1]:g}.")


def _check_cue(cue: Record, latest: float) -> None:
    if set(cue) != {"text", "start", "end"} or not isinstance(cue["text"], str):
        raise GlosError("A cue must have 'text', 'start' and 'end', and nothing else.")
    if isinstance(cue["end"], int | float) and cue["end"] > latest:
        raise GlosError(
            f"The cue '{cue['text'][:20]}' ends past {MOST_FRAMES:,} frames: split the script, or lower the frame rate."
        )
    _check_number(f"In seconds, the start of the cue '{cue['text'][:20]}'", cue["start"], (0, latest))
    _check_number(f"In seconds, the end of the cue '{cue['text'][:20]}'", cue["end"], (cue["start"], latest))


def _check_sign(sign: Record) -> None:
    if not isinstance(gloss := sign.get("gloss"), str) or len(gloss.split()) != 1:
        raise GlosError(f"Each sign must have one gloss, as in THANK-YOU, and not '{str(gloss or '')[:40]}'.")
    if unknown := [key for key in sign if key not in PLANNED + _TIMELINE_ONLY]:
        raise GlosError(f"A sign cannot have '{str(unknown[0])[:40]}': use {', '.join(PLANNED)}.")
    kinds = {
        "words": str,
        "tokens": str,
        "substituted": bool,
        "ends_sentence": bool,
        "variant": int,
        "marks": list | tuple,
    }
    if wrong := next((key for key, kind in kinds.items() if key in sign and not isinstance(sign[key], kind)), None):  # type: ignore[arg-type]
        raise GlosError(f"The '{wrong}' of {gloss[:40]} must be of the same kind as in a timeline.")
    if not all(mark in MARKS for mark in sign.get("marks", ())):
        raise GlosError(f"The marks of {gloss[:40]} must be among {', '.join(MARKS)}.")
    for key, usual, limits in (("variant", 1, (1, 999)), ("length", 1, LENGTHS), ("pause", 0, PAUSES)):
        _check_number(f"The {key} of {gloss[:40]}", sign.get(key, usual), limits)
