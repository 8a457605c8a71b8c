"""The sign spec: what is to be signed. The glossers, the panel, the timeline and the protocol all use this record.

To give signs a new field, declare it in `SignSpec`. Its JSON and its checks follow from the declaration. For a control
in the panel, add a property of the same name to `SignEntry` in blender_addon/editing/entry.py, and draw it.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from operator import attrgetter
from typing import Any, Self, TypeVar

from ..checks import check_number
from ..errors import GlosError
from ..limits import LENGTHS, MOST_CHARACTERS, MOST_CUES, PAUSES, VARIANTS

SPELLING_PREFIX = "fs-"
# The marks that every language has. A language's file says what each does to the face, and may add others.
YES_NO, WH, NEGATION, PHRASE_END = "yes-no", "wh", "negation", "phrase-end"
TOPIC, CONDITION, RHETORICAL = "topic", "condition", "rhetorical"
QUESTION_MARKS = (YES_NO, WH)
BROW_MARKS = (*QUESTION_MARKS, TOPIC, CONDITION, RHETORICAL)
# Places in signing space. Left and right are the signer's own, whichever hand is the strong one.
ME, YOU, LEFT, RIGHT = PLACES = ("me", "you", "left", "right")
OTHER_SIDE: dict[str | None, str] = {LEFT: RIGHT, RIGHT: LEFT}
REPEATED, CONTINUING, PLURAL, SWEEP, INTENSE = INFLECTIONS = ("repeated", "continuing", "plural", "sweep", "intense")
MOODS = ("happy", "sad", "angry", "afraid", "surprised", "stern")
MOUTH_SHAPES = ("mm", "oo", "cha", "th")

STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("‘’‛ʼ´`′", "'"))
_PLACE = "|".join(PLACES)
_PLACED = re.compile(rf"([^@]+)@(?=.)({_PLACE})?(?:>({_PLACE}))?", re.IGNORECASE)
_JSON_KINDS = {str: "text", bool: "true or false", int: "a whole number", tuple: "a list of names"}


def _declared(
    default: Any,
    kind: type,
    limits: tuple[float, float] | None = None,
    *,
    choices: Sequence[str] = (),
    changes_motion: bool = True,
    **options: Any,
) -> Any:
    """A field of the spec. `changes_motion` says whether editing it changes the sign's own frames."""
    rules = {"kind": kind, "limits": limits, "choices": choices, "changes_motion": changes_motion}
    return field(default=default, metadata=rules, **options)


@dataclass(frozen=True)
class SignSpec:
    """One sign of a plan.

    gloss: HELLO, THANK-YOU, or fs-ANA for a spelled word.
    words: the text that it stands for.
    substituted: it is the sign of another word than that.
    doubtful: its words may well have meant something else.
    other_senses: the typed glosses of each other thing that its words can mean.
    referent: who or what it stands for: 'me', 'we', 'you', or a name that holds through the passage.
    subject, object: a verb's referents. The object is the one that the verb would aim at.
    marks: what the face and the head say over it.
    place: where it points or is made, or where a verb's subject is. target: where a verb's object is.
    role: the side to which the trunk and the gaze shift, to speak as someone else.
    inflection: how its movement is changed: for a repeated or a lasting act, for several things, or for 'very'.
    mood, mood_strength: the feeling that the face shows.
    mouth: a mouth shape, in place of mouthing its word.
    variant: which way to sign it, from 1.
    length: times its usual length.
    pause: seconds for which its last pose is held.
    ends_sentence: a sentence ends with it. The hands then come to rest, unless the passage `runs_on`.
    optional: no meaning is lost without it, so it is left out when subtitles press.
    cue: the index, from 0, of the subtitle cue during which it is signed.
    sentence: the index, from 0, of the script's sentence that it signs.
    comment: what a reviewer wrote about it.
    chosen: a reviewer chose this sense or variant for its words.
    library_sign: its gloss, if it was last signed from a user's library. So a plan can tell when that is missing.
    tokens: the networks' own form of it, which keeps it as it was while its neighbours are made again.
    """

    gloss: str
    _: KW_ONLY
    words: str = _declared("", str, changes_motion=False)
    substituted: bool = _declared(False, bool, changes_motion=False)
    doubtful: bool = _declared(False, bool, changes_motion=False)
    other_senses: tuple[str, ...] = _declared((), tuple, changes_motion=False)
    referent: str | None = _declared(None, str, changes_motion=False)
    subject: str | None = _declared(None, str, changes_motion=False)
    object: str | None = _declared(None, str, changes_motion=False)
    marks: tuple[str, ...] = _declared((), tuple)
    place: str | None = _declared(None, str, choices=PLACES)
    target: str | None = _declared(None, str, choices=PLACES)
    role: str | None = _declared(None, str, choices=(LEFT, RIGHT))
    inflection: str | None = _declared(None, str, choices=INFLECTIONS)
    mood: str | None = _declared(None, str, choices=MOODS)
    mood_strength: float = _declared(1, float, (0, 1))
    mouth: str | None = _declared(None, str, choices=MOUTH_SHAPES)
    variant: int = _declared(1, int, VARIANTS)
    length: float = _declared(1, float, LENGTHS)
    pause: float = _declared(0, float, PAUSES)
    ends_sentence: bool = _declared(False, bool, changes_motion=False)
    runs_on: bool = _declared(False, bool, changes_motion=False)
    optional: bool = _declared(False, bool, changes_motion=False)
    cue: int | None = _declared(None, int, (0, MOST_CUES), changes_motion=False)
    sentence: int | None = _declared(None, int, (0, MOST_CHARACTERS), changes_motion=False, compare=False)
    comment: str | None = _declared(None, str, changes_motion=False)
    chosen: bool = _declared(False, bool, changes_motion=False)
    library_sign: str | None = _declared(None, str, changes_motion=False, compare=False)
    tokens: str = _declared("", str, changes_motion=False, repr=False, compare=False)

    @property
    def name(self) -> str:
        """The gloss, as the API and Blender's lists call it."""
        return self.gloss

    @property
    def spelled(self) -> bool:
        return self.gloss.startswith(SPELLING_PREFIX)

    @property
    def rests(self) -> bool:
        """Whether the hands come to rest after it."""
        return self.ends_sentence and not self.runs_on

    def with_mark(self, mark: str) -> Self:
        return self if mark in self.marks else replace(self, marks=(*self.marks, mark))

    def moves_like(self, other: "SignSpec") -> bool:
        """Whether frames that were made for one of the two would serve for the other."""
        return set(self.marks) == set(other.marks) and _motion_fields(self) == _motion_fields(other)

    def typed(self) -> str:
        """The sign as a person types it: HELLO, HELLO#2 for its second variant, fs-ANA, IX@left or GIVE@me>you."""
        variant = f"#{self.variant}" if self.variant > 1 else ""
        places = f"@{self.place or ''}>{self.target or ''}".removesuffix(">").removesuffix("@")
        return self.gloss + variant + places

    @staticmethod
    def from_typed(typed: str) -> "SignSpec":
        """The inverse of `typed`. Letter case and typographic quotes do not matter, and a space is a hyphen."""
        if placed := _PLACED.fullmatch(typed.strip()):
            place, target = (name and name.lower() for name in placed.group(2, 3))
            return replace(SignSpec.from_typed(placed[1]), place=place, target=target)
        gloss = "-".join(
            unicodedata.normalize("NFKC", re.sub("[‐‑−–]", "-", typed.translate(STRAIGHT_QUOTES))).upper().split()
        )
        if gloss.startswith(SPELLING_PREFIX.upper()):
            return SignSpec(SPELLING_PREFIX + gloss[len(SPELLING_PREFIX) :], words=typed)
        if numbered := re.fullmatch(r"(.+)#([1-9][0-9]{0,2})", gloss):
            return SignSpec(numbered[1], words=typed, variant=int(numbered[2]))
        return SignSpec(gloss, words=typed)

    def to_json(self) -> dict[str, Any]:
        """Every field that has a value."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @staticmethod
    def from_json(content: Mapping[str, Any]) -> "SignSpec":
        """A sign of a user's plan, checked. A `Sign`'s frames are ignored, so a timeline is a plan too."""
        gloss = content.get("gloss")
        if not isinstance(gloss, str) or len(gloss.split()) != 1:
            raise GlosError(f"Each sign must have one gloss, as in THANK-YOU, and not '{str(gloss or '')[:40]}'.")
        if unknown := [key for key in content if key not in _SIGN_KEYS]:
            raise GlosError(f"A sign cannot have '{str(unknown[0])[:40]}': use gloss, {', '.join(SPEC_FIELDS)}.")
        given = {name: _checked(name, content[name], gloss) for name in SPEC_FIELDS if content.get(name) is not None}
        typed = SignSpec.from_typed(gloss)
        if typed.variant > 1:
            given.pop("variant", None)
        return replace(typed, **given)


@dataclass(frozen=True)
class Sign(SignSpec):
    """A spec with the frames in which it is signed. They count from 0, and `end` is exclusive.

    rise, fall: the frames that the hands take from and to rest, at a sentence's ends.
    speed: as it is played.
    source: 'recorded' if its motion was learnt from a recording, or 'written' if from a description alone.
        It is 'library' for a sign that a user saved.
    """

    start: int
    end: int
    _: KW_ONLY
    rise: int = 0
    fall: int = 0
    speed: float = 1
    source: str = "recorded"

    @staticmethod
    def of(spec: SignSpec, start: int, end: int, **played: Any) -> "Sign":
        values = {name: getattr(spec, name) for name in SPEC_FIELDS}
        return Sign(spec.gloss, start, end, **played, **values)

    def moved(self, frames: int) -> "Sign":
        moved = object.__new__(Sign)  # `replace` is ten times slower, and a long take has thousands of signs
        vars(moved).update(vars(self), start=self.start + frames, end=self.end + frames)
        return moved

    def to_json(self) -> dict[str, Any]:
        return {"gloss": self.gloss, "start": self.start, "end": self.end} | super().to_json()

    @staticmethod
    def from_json(content: Mapping[str, Any]) -> "Sign":
        """A sign that GLOS wrote. A key from a later version is ignored."""
        known = {key: value for key, value in content.items() if key in _SIGN_KEYS}
        known.update({key: tuple(value) for key, value in known.items() if isinstance(value, list)})
        return Sign(**known)


Sentence = list[SignSpec]
Spec = TypeVar("Spec", bound=SignSpec)  # a SignSpec or a Sign, for what gives back the kind that it was given
SPEC_FIELDS = {declared.name: declared.metadata for declared in fields(SignSpec) if declared.metadata}
_motion_fields = attrgetter(
    "gloss", *(name for name, rules in SPEC_FIELDS.items() if rules["changes_motion"] and name != "marks")
)
_SIGN_KEYS = frozenset(declared.name for declared in fields(Sign))


def filled_cues(signs: Sequence[SignSpec]) -> list[int]:
    """Each sign's cue. One that names none goes with the sign before it, unless that ends a sentence."""
    coming, cue = [], None
    for sign in reversed(signs):
        coming.append(cue := cue if sign.cue is None else sign.cue)
    cues, latest, begins_sentence = [], 0, True
    for sign, next_named in zip(signs, reversed(coming), strict=True):
        if next_named is not None and (sign.cue is not None or begins_sentence):
            latest = next_named
        cues.append(latest)
        begins_sentence = sign.ends_sentence
    return cues


def number_fault(typed: str) -> str:
    """A message if the word is a number that spelling would change, as it would make 35 of 3.5; or else ''."""
    if re.match(r"[^#]*?\d[.,:/]\d|[-.]\d", typed.removeprefix(SPELLING_PREFIX)):
        return f"'{typed[:40]}' is not a gloss: type its signs, as in THREE POINT FIVE."
    return ""


def _checked(name: str, value: Any, gloss: str) -> Any:
    """The value of one field from JSON, as the spec holds it."""
    kind, limits = SPEC_FIELDS[name]["kind"], SPEC_FIELDS[name]["limits"]
    if limits:
        check_number(f"The {name} of {gloss[:40]}", value, limits)
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)  # as some programs write JSON
    if kind is tuple:
        fits = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
    else:
        fits = kind is float or isinstance(value, kind)
    if not fits:
        raise GlosError(f"The '{name}' of {gloss[:40]} must be {_JSON_KINDS[kind]}.")
    if (choices := SPEC_FIELDS[name]["choices"]) and value not in choices:
        raise GlosError(f"The {name} of {gloss[:40]} cannot be '{value[:40]}': use one of {', '.join(choices)}.")
    return tuple(value) if kind is tuple else value
