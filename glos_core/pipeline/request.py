"""What to generate. The command line, the API, the backend and the add-on all ask in this form."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from math import isfinite
from numbers import Integral, Real
from typing import Any, TypeVar

from ..checks import check_number
from ..errors import GlosError
from ..language.glossary import Glossary
from ..library.contents import NO_LIBRARY, Library
from ..limits import FRAME_RATES, LARGEST_SEED, MOST_CHARACTERS, MOST_CUES, SPEEDS
from ..motion.cues import Cue, LeftOut
from ..motion.mood import checked_mood
from ..motion.sentences import ScriptSentence
from ..motion.spec import SignSpec
from ..scripts.formats.timeline import objects
from ..scripts.reading import cues_script, plan_script, read_script
from ..scripts.script import Script

Record = TypeVar("Record")


@dataclass(frozen=True)
class Request:
    """It gives `text`, or `cues`, or `signs` with or without their `cues`. Making one checks it and reads its script.

    text: a script in any format that GLOS reads. It is typed glosses if `glosses` is set.
    format: that of `text`, where its contents might not tell: 'text', 'markdown', 'subrip', 'ass', 'ttml', 'timeline'.
    cues: `Cue`s, or their JSON.
    signs: a plan, as `SignSpec`s or their JSON. A sign with `tokens` is kept, and the others are fitted to it.
    sentences: the `ScriptSentence`s that a plan's signs name, or their JSON.
    signed_by: the name of the model that last signed a plan's signs. Another model says what it changes.
    inpaint: the signs with `tokens` are only the neighbours of an edit, and their own frames will not be used.
    left_out: what an earlier reading of the script left out, to be kept in the timeline.
    face: whether marks, moods, gaze and the body's sway are added. Mouthing is there either way.
    mood, mood_strength: the feeling that the face shows through the take. 'angry:0.6' gives both.
    viewer: the direction from the signer's eyes to the viewer, as the signer's left, up and forward.
    glossary: words or phrases, each with the typed glosses to sign for it.
    library: the user's own signs, as a `Library` or its JSON.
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
    cues: Sequence[Any] = ()
    signs: Sequence[Any] = ()
    format: str = ""
    inpaint: bool = False
    left_out: Sequence[Any] = ()
    mood: str = ""
    mood_strength: float = 1
    viewer: Sequence[float] = (0, 0, 1)
    library: Library = NO_LIBRARY
    sentences: Sequence[Any] = ()
    signed_by: str = ""

    def __post_init__(self) -> None:
        self._check_options()
        mood, mood_strength = checked_mood(self.mood, self.mood_strength)
        object.__setattr__(self, "mood", mood)
        object.__setattr__(self, "mood_strength", mood_strength)
        object.__setattr__(self, "viewer", _direction(self.viewer))
        if not isinstance(self.glossary, Glossary):
            object.__setattr__(self, "glossary", Glossary(self.glossary))
        object.__setattr__(self, "library", Library.from_json(self.library))
        object.__setattr__(self, "cues", _records("cues", self.cues, Cue, Cue.from_json))
        object.__setattr__(self, "signs", _records("signs", self.signs, SignSpec, SignSpec.from_json))
        object.__setattr__(self, "left_out", _records("left_out", self.left_out, LeftOut, LeftOut.from_json))
        sentences = _records("sentences", self.sentences, ScriptSentence, ScriptSentence.from_json)
        object.__setattr__(self, "sentences", sentences)
        if self.text and (self.cues or self.signs):
            raise GlosError("Give 'text' alone, without 'cues' or 'signs'.")
        if len(self.script.cues) > MOST_CUES:
            raise GlosError(f"There are {len(self.script.cues):,} cues: split them into parts of {MOST_CUES:,}.")
        if (characters := len(self.script.text)) > MOST_CHARACTERS:
            raise GlosError(f"The text has {characters:,} characters: split it into parts of {MOST_CHARACTERS:,}.")
        self.script.check_not_empty()

    @cached_property
    def script(self) -> Script:
        if self.signs:
            script = replace(plan_script(self.signs, self.cues), sentences=tuple(self.sentences))
        elif self.cues:
            script = cues_script(self.cues, typed=self.glosses)
        else:
            script = read_script(self.text, self.format, typed=self.glosses)
        return replace(
            script, left_out=(*self.left_out, *script.left_out), signed_by=self.signed_by or script.signed_by
        )

    def to_json(self) -> dict[str, Any]:
        """Its fields, but for those that are as they would be if left out."""
        given = {option.name: getattr(self, option.name) for option in fields(self)}
        given |= {
            "cues": tuple(cue.to_json() for cue in self.cues),
            "signs": tuple(sign.to_json() for sign in self.signs),
            "sentences": tuple(sentence.to_json() for sentence in self.sentences),
            "left_out": tuple(map(vars, self.left_out)),
            "library": self.library.to_json() if self.library else NO_LIBRARY,
        }
        return {name: value for name, value in given.items() if value != getattr(Request, name, {})}

    def _check_options(self) -> None:
        if not all(isinstance(value, str) for value in (self.text, self.format, self.signed_by)):
            raise GlosError("'text', 'format' and 'signed_by' must be text.")
        if not isinstance(self.seed, Integral) or not 0 <= self.seed <= LARGEST_SEED:
            raise GlosError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
        check_number("The frame rate", self.fps, FRAME_RATES)
        check_number("The speed", self.speed, SPEEDS)
        for option in fields(self):
            if option.type is bool and not isinstance(getattr(self, option.name), bool):
                raise GlosError(f"'{option.name}' must be true or false.")


def _direction(given: Any) -> tuple[float, ...]:
    with suppress(TypeError, OverflowError):
        if len(given) == 3 and all(isinstance(part, Real) and isfinite(part) for part in given) and any(given):
            return tuple(map(float, given))
    raise GlosError("'viewer' must be a direction of three numbers, left, up and forward, as in [1, 0, 2].")


def _records(name: str, given: Any, kind: type, from_json: Callable[[Any], Record]) -> tuple[Record, ...]:
    """A list of records or of their JSON, as checked records."""
    if isinstance(given, list | tuple):
        given = [vars(item) if isinstance(item, kind) else item for item in given]
    return tuple(map(from_json, objects(name, given)))
