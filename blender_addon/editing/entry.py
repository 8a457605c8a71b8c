"""One sign of a plan, as Blender's properties. A property that has the name of a `SignSpec` field holds that field."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from glos_core.limits import LENGTHS, PAUSES, VARIANTS
from glos_core.motion.spec import (
    BROW_MARKS,
    CONDITION,
    NEGATION,
    PHRASE_END,
    RHETORICAL,
    SPEC_FIELDS,
    SPELLING_PREFIX,
    TOPIC,
    WH,
    YES_NO,
    Sign,
    SignSpec,
)

from ..backend import VOCABULARY
from ..models import model_of_take
from ..preferences import chosen_backend
from ..properties import STATIC

MOST_SUGGESTIONS = 200
NO_QUESTION, NO_CUE = "NONE", -1
SENSE_SEPARATOR = "|"
NO_CHOICE, CHOICES = "NONE", [name for name, rules in SPEC_FIELDS.items() if rules["choices"]]
DECIMALS = 3  # of a length or a pause. Blender stores them in single precision
_recording: list[bool] = []


@contextmanager
def recording() -> Iterator[None]:
    """Within the block it is the add-on that sets properties, and so they do not count as the user's edits."""
    _recording.append(True)
    try:
        yield
    finally:
        _recording.pop()


def is_recording() -> bool:
    return bool(_recording)


def suggest_glosses(_: Any, context: bpy.types.Context, typed: str) -> list[str]:
    wanted = SignSpec.from_typed(typed).gloss
    known = VOCABULARY.of(chosen_backend(context, model_of_take(context), quietly=True))
    matches = [gloss for gloss in known if wanted in gloss]
    return sorted(matches, key=lambda gloss: not gloss.startswith(wanted))[:MOST_SUGGESTIONS]


def mark_controls(spec: SignSpec) -> dict[str, Any]:
    """A spec's marks, as the values of the properties that hold them."""
    brows = next((mark for mark in BROW_MARKS if mark in spec.marks), NO_QUESTION)
    return {
        "question": brows,
        "negation": NEGATION in spec.marks,
        "phrase_end": PHRASE_END in spec.marks,
        "other_marks": " ".join(mark for mark in spec.marks if mark not in (brows, NEGATION, PHRASE_END)),
    }


def choice_controls(spec: SignSpec) -> dict[str, str]:
    """A spec's place, mood and other choices, as the values of the properties that hold them."""
    return {name: getattr(spec, name) or NO_CHOICE for name in CHOICES}


def _choice(field: str, label: str, description: str, unset: str) -> Any:
    """A menu of the field's choices, with `unset` for none. Blender stores positions, so new ones go last."""
    texts = choice_texts().get(field, {})
    choices = ((choice, *texts.get(choice, (choice.capitalize(), ""))) for choice in SPEC_FIELDS[field]["choices"])
    items = [(NO_CHOICE, unset, ""), *choices]
    return EnumProperty(name=label, description=description, items=items, update=_edited, options=STATIC)


@cache
def choice_texts() -> dict[str, dict[str, list[str]]]:
    """For a field's choices, their names in the panel and their tooltips."""
    texts = tomllib.loads(Path(__file__).with_name("choices.toml").read_text(encoding="utf-8"))
    return texts | {"target": texts["place"]}


def _edited(entry: "SignEntry", context: bpy.types.Context) -> None:
    if not is_recording():
        entry.changed = entry.id_data.glos.pending = True


def _replaced(entry: "SignEntry", context: bpy.types.Context) -> None:
    if not is_recording():
        typed = SignSpec.from_typed(entry.name)
        with recording():
            entry.name = typed.gloss
        entry.variant, entry.substituted, entry.words = typed.variant, False, ""
        entry.doubtful, entry.chosen, entry.senses = False, False, ""
        if typed.place or typed.target:
            entry.place, entry.target = typed.place or NO_CHOICE, typed.target or NO_CHOICE
        earlier, entry.former_name = entry.former_name or entry.keyed, entry.name
        if earlier:
            entry.id_data.glos.follow_renaming(entry, earlier)


def _set_spelled(entry: "SignEntry", spelled: bool) -> None:
    word = entry.words if entry.substituted else entry.name.removeprefix(SPELLING_PREFIX)
    entry.name = SPELLING_PREFIX + word if spelled else word


class SignEntry(bpy.types.PropertyGroup):
    """`name` is the gloss. Frames are the scene's, and `end` is exclusive.

    keyed: the gloss that those frames show, whatever it has been changed to since.
    former_name: the gloss as it stood after the last change, since Blender does not tell a callback.
    number: its place among the signs that were keyed, from 1, or 0 if it is new.
    senses: the spec's other senses, with SENSE_SEPARATOR between them.
    other_marks: those of the model's language that have no control, with spaces between them.
    """

    name: StringProperty(
        name="Sign",
        description="Type to search the model's vocabulary. Any other word is fingerspelled",
        search=suggest_glosses,
        search_options={"SUGGESTION"},
        update=_replaced,
    )
    spelled: BoolProperty(
        name="Fingerspell",
        description="Spell it, even if it has a sign",
        get=lambda entry: entry.name.startswith(SPELLING_PREFIX),
        set=_set_spelled,
        options=STATIC,
    )
    variant: IntProperty(
        name="Variant",
        description="Another way to sign it",
        default=1,
        min=VARIANTS[0],
        max=VARIANTS[1],
        update=_edited,
        options=STATIC,
    )
    length: FloatProperty(
        name="Length",
        description="Times its usual length",
        default=1,
        min=LENGTHS[0],
        max=LENGTHS[1],
        step=10,
        update=_edited,
        options=STATIC,
    )
    pause: FloatProperty(
        name="Pause",
        description="Hold its last pose for this long",
        min=PAUSES[0],
        max=PAUSES[1],
        step=10,
        unit="TIME_ABSOLUTE",
        update=_edited,
        options=STATIC,
    )
    question: EnumProperty(
        name="Brows",
        items=[
            (NO_QUESTION, "Neutral", "A statement"),
            (YES_NO, "Yes-No Question", "Raised, with wide eyes"),
            (WH, "Wh-Question", "Lowered, to ask who, what, where or why"),
            (TOPIC, "Topic", "Raised, over what the sentence is about"),
            (CONDITION, "Condition", "Raised, over an 'if' or a 'when'"),
            (RHETORICAL, "Rhetorical", "Raised, over a question that the signer will answer"),
        ],
        update=_edited,
        options=STATIC,
    )
    place: _choice("place", "Place", "Where it points or is made, or where a verb's subject is", "As Usual")
    target: _choice("target", "Toward", "Where the object of an agreeing verb is", "As Usual")
    role: _choice("role", "Role", "The side to which the trunk and the gaze shift, to speak as someone else", "Oneself")
    inflection: _choice("inflection", "Inflection", "A repeated or lasting act, several things, or 'very'", "Plain")
    mouth: _choice("mouth", "Mouth", "A mouth shape, in place of mouthing its word", "Its Word")
    mood: _choice("mood", "Mood", "The feeling that the face shows", "As the Take")
    mood_strength: FloatProperty(
        name="Strength", default=1, min=0, max=1, subtype="FACTOR", update=_edited, options=STATIC
    )
    negation: BoolProperty(name="Head Shake", description="Negate it", update=_edited, options=STATIC)
    phrase_end: BoolProperty(name="Blink After", description="End a phrase here", update=_edited, options=STATIC)
    ends_sentence: BoolProperty(name="Full Stop", description="End the sentence here", update=_edited, options=STATIC)
    runs_on: BoolProperty(
        name="Keep Hands Up",
        description="Where the sentence ends, pause and go on, without lowering the hands",
        update=_edited,
        options=STATIC,
    )
    optional: BoolProperty(
        name="Optional", description="Leave it out when subtitles press", update=_edited, options=STATIC
    )
    start: IntProperty()
    end: IntProperty()
    words: StringProperty()
    substituted: BoolProperty()
    doubtful: BoolProperty()
    senses: StringProperty()
    comment: StringProperty()
    chosen: BoolProperty()
    referent: StringProperty()
    subject: StringProperty()
    object: StringProperty()
    cue: IntProperty(default=NO_CUE)
    sentence: IntProperty(default=NO_CUE)
    other_marks: StringProperty(update=_edited)
    keyed: StringProperty()
    former_name: StringProperty()
    source: StringProperty()
    library_sign: StringProperty()
    number: IntProperty()
    changed: BoolProperty()

    def spec(self) -> SignSpec:
        """The sign as it is now planned."""
        values = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        values = {name: round(value, DECIMALS) if isinstance(value, float) else value for name, value in values.items()}
        is_set = {self.question: self.question != NO_QUESTION, NEGATION: self.negation, PHRASE_END: self.phrase_end}
        marks = (*filter(is_set.get, is_set), *self.other_marks.split())
        values |= {name: value or None for name, value in values.items() if name in _OPTIONAL_TEXTS}
        values |= {name: None if getattr(self, name) == NO_CHOICE else getattr(self, name) for name in CHOICES}
        values |= {name: None if getattr(self, name) == NO_CUE else getattr(self, name) for name in _INDICES}
        return SignSpec(self.name, marks=marks, other_senses=self.other_senses(), **values)

    def other_senses(self) -> tuple[str, ...]:
        return tuple(filter(None, self.senses.split(SENSE_SEPARATOR)))

    def show(self, sign: Sign) -> None:
        """Take on the values of a sign that has been keyed. The entry must be a new one."""
        blank = _blank_values()
        for name, value in _values(sign).items():
            if value != blank[name]:
                setattr(self, name, value)


def _values(sign: Sign) -> dict[str, Any]:
    """The properties of the entry that shows a sign."""
    values = {"name": sign.gloss, "keyed": sign.gloss, "source": sign.source, "start": sign.start, "end": sign.end}
    values |= {"senses": SENSE_SEPARATOR.join(sign.other_senses)}
    values |= {name: NO_CUE if getattr(sign, name) is None else getattr(sign, name) for name in _INDICES}
    values |= {name: "" if (value := getattr(sign, name)) is None else value for name in _PLAIN_FIELDS}
    return values | mark_controls(sign) | choice_controls(sign)


@cache
def _blank_values() -> dict[str, Any]:
    return _values(Sign("", 0, 0, source=""))


_INDICES = ("cue", "sentence")  # where NO_CUE stands for None
# The fields that a property holds just as they are.
_PLAIN_FIELDS = [
    name for name in SPEC_FIELDS if name in SignEntry.__annotations__ and name not in (*_INDICES, *CHOICES)
]
_OPTIONAL_TEXTS = [name for name in _PLAIN_FIELDS if getattr(SignSpec, name) is None]  # where "" stands for None
