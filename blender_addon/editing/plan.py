"""An action's plan, as the user edits it and as it is saved in the .blend file."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from glos_core.errors import GlosError
from glos_core.limits import LENGTHS, PAUSES
from glos_core.motion.marks import NEGATION, PHRASE_END, QUESTION_SIGNS, WH, YES_NO, is_negative
from glos_core.motion.motion import SPELLING_PREFIX, Motion, Sign
from glos_core.pipeline.request import Request

from ..actions import all_curves
from ..backend import VOCABULARY
from ..preferences import chosen_backend
from ..properties import STATIC

VERSION = 2  # version 1 lacked `signed`, so its actions can be signed again but not mended in place
MOST_SUGGESTIONS = 200
_recording: list[bool] = []  # not empty while the add-on, and not the user, sets properties


def _edited(entry: "SignEntry", context: bpy.types.Context) -> None:
    if not _recording:
        entry.changed = entry.id_data.glos.pending = True


def _replaced(entry: "SignEntry", context: bpy.types.Context) -> None:
    if not _recording:
        if entry.name != (tidy := tidied(entry.name)):
            entry.name = tidy
        entry.variant, entry.substituted, entry.words = 1, False, ""


def tidied(typed: str) -> str:
    gloss = "-".join(typed.upper().split())
    return SPELLING_PREFIX + gloss[3:] if gloss.startswith(SPELLING_PREFIX.upper()) else gloss


def suggest_glosses(_: Any, context: bpy.types.Context, typed: str) -> list[str]:
    wanted = tidied(typed)
    matches = [gloss for gloss in VOCABULARY.of(chosen_backend(context, quietly=True)) if wanted in gloss]
    return sorted(matches, key=lambda gloss: not gloss.startswith(wanted))[:MOST_SUGGESTIONS]


def _set_spelled(entry: "SignEntry", spelled: bool) -> None:
    word = entry.words if entry.substituted else entry.name.removeprefix(SPELLING_PREFIX)
    entry.name = SPELLING_PREFIX * spelled + word


class SignEntry(bpy.types.PropertyGroup):
    """Frames are the scene's, and `end` is exclusive. `number` is its place in `Signing.signed`, from 1, or 0.

    `keyed` is the gloss that those frames show, whatever it has been changed to since.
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
        name="Variant", description="Another way to sign it", default=1, min=1, max=999, update=_edited, options=STATIC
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
            ("NONE", "Neutral", "A statement"),
            (YES_NO, "Raised", "A yes-no question, a topic or a condition"),
            (WH, "Lowered", "A who, what, where or why question"),
        ],
        update=_edited,
        options=STATIC,
    )
    negation: BoolProperty(name="Head Shake", description="Negate it", update=_edited, options=STATIC)
    phrase_end: BoolProperty(name="Blink After", description="End a phrase here", update=_edited, options=STATIC)
    ends_sentence: BoolProperty(
        name="Rest After", description="End the sentence here, and lower the hands", update=_edited, options=STATIC
    )
    start: IntProperty()
    end: IntProperty()
    words: StringProperty()
    substituted: BoolProperty()
    keyed: StringProperty()
    number: IntProperty()
    changed: BoolProperty()

    def planned(self) -> dict[str, Any]:
        """As a request takes it."""
        marks = (self.question * (self.question != "NONE"), NEGATION * self.negation, PHRASE_END * self.phrase_end)
        return {key: getattr(self, key) for key in ("words", "substituted", "variant", "ends_sentence")} | {
            "gloss": self.name,
            "marks": tuple(filter(None, marks)),
            "length": round(self.length, 3),
            "pause": round(self.pause, 3),
        }

    def show(self, sign: Sign) -> None:
        self.name, self.negation, self.phrase_end = sign.gloss, NEGATION in sign.marks, PHRASE_END in sign.marks
        self.keyed = sign.gloss
        self.question = next((mark for mark in sign.marks if mark in (YES_NO, WH)), "NONE")
        for key in ("start", "end", "words", "substituted", "variant", "length", "pause", "ends_sentence"):
            setattr(self, key, getattr(sign, key))


def _jump_to_sign(signing: "Signing", context: bpy.types.Context) -> None:
    if 0 <= signing.chosen < len(signing.signs) and not _recording:
        context.scene.frame_current = signing.signs[signing.chosen].start + signing.offset()


def _typed(signing: "Signing") -> list[str]:
    return [f"{own.name}{f'#{own.variant}' * (own.variant > 1)}" for own in signing.signs]


def _get_glosses(signing: "Signing") -> str:
    ends = (" ." * own.ends_sentence for own in signing.signs)
    return " ".join(map(str.__add__, _typed(signing), ends)).removesuffix(" .")


def _set_glosses(signing: "Signing", text: str) -> None:
    """Signs that stay keep their settings, and their keys."""
    typed, endings = [], []
    for word in re.findall(r"[.?!]|[\w#][\w#'+-]*", text):
        if word not in ".?!":
            typed.append(tidied(word))
            endings.append("")
        elif typed:
            endings[-1] = word
    if not typed:
        return
    for kind, start, end, first, last in SequenceMatcher(None, _typed(signing), typed, False).get_opcodes()[::-1]:
        if kind != "equal":
            for _ in range(start, end):
                signing.signs.remove(start)
            for word in typed[first:last][::-1]:
                gloss, _, variant = word.partition("#")
                signing.insert(start, gloss).variant = int(variant[:3]) if variant.isdecimal() else 1
    sentence = []
    for entry, ending in zip(signing.signs, [*endings[:-1], endings[-1] or "."], strict=True):
        sentence.append(entry)
        if entry.ends_sentence != bool(ending):
            entry.ends_sentence = bool(ending)
        if ending == "?":
            brows = WH if any(own.name in QUESTION_SIGNS for own in sentence) else YES_NO
            for own in [own for own in sentence if own.question == "NONE"]:
                own.question = brows
        sentence = [] if ending else sentence
    signing.pending = True


class Signing(bpy.types.PropertyGroup):
    """What an action signs. `signs` is the plan that the user edits, and `signed` what its keys were made from."""

    version: IntProperty()
    text: StringProperty()
    signs: CollectionProperty(type=SignEntry)
    chosen: IntProperty(name="Sign", description="Click a sign to jump to it", default=-1, update=_jump_to_sign)
    glosses: StringProperty(
        name="Glosses",
        description="The whole plan. Type glosses outright, as in MY NAME fs-ANA . YOU DEAF#2 ?",
        get=_get_glosses,
        set=_set_glosses,
    )
    pending: BoolProperty()
    signed: StringProperty()
    first_frame: IntProperty()

    def record(self, request: Request, motion: Motion, first_frame: int, correctives: bool) -> None:
        self.text = request.title
        options = {name: getattr(request, name) for name in ("seed", "fps", "face", "left_handed")}
        state: dict[str, Any] = {"options": options, "correctives": correctives, "due": []}
        if request.cues:  # when each rest must end, for the cue after it to be on time
            firsts = [
                own for before, own in pairwise([None, *motion.signs]) if own and (not before or before.ends_sentence)
            ]
            state["due"] = [own.start - own.rise for own in firsts]
        frames = first_frame, first_frame + len(motion)
        self.store(state, [sign.moved(first_frame) for sign in motion.signs], frames)

    def store(self, state: dict[str, Any], signs: Sequence[Sign], frames: tuple[int, int]) -> None:
        """`frames` are the action's first, and the one after its last."""
        self.version, self.pending, self.first_frame = VERSION, False, frames[0]
        self.signed = json.dumps(state | {"signs": list(map(vars, signs)), "frames": frames})
        _recording.append(True)
        try:
            self.signs.clear()
            for number, sign in enumerate(signs, start=1):
                entry = self.signs.add()
                entry.show(sign)
                entry.number = number
            self.chosen = min(self.chosen, len(signs) - 1)
        finally:
            _recording.clear()

    def stored(self) -> tuple[dict[str, Any], list[Sign]]:
        if self.version > VERSION:
            raise GlosError("This action's plan comes from a newer GLOS: upgrade the add-on to edit it.")
        if not self.signed:
            raise GlosError("This action's signs cannot be changed one by one yet: use Sign Plan Anew once.")
        state = json.loads(self.signed)
        return state, [Sign.from_json(own) for own in state.pop("signs")]

    def offset(self) -> int:
        """By how many frames the user has moved its keys as a whole."""
        starts = [curve.range()[0] for curve in all_curves(self.id_data)[::16] if curve.keyframe_points]
        return round(median(starts)) - self.first_frame if starts and self.signed else 0

    def as_keyed(self) -> list[Sign]:
        """Without the changes that have not been applied."""
        if not self.signed:
            return [Sign(own.name, own.start, own.end, own.words) for own in self.signs]
        offset = self.offset()
        return [own.moved(offset) for own in self.stored()[1]]

    def insert(self, index: int, gloss: str) -> SignEntry:
        """With the brows of the sign before it."""
        before = self.signs[max(index - 1, 0)] if self.signs else None
        frame, question = (before.end, before.question) if before else (0, "NONE")
        entry = self.signs.add()
        entry.name, entry.start, entry.end, entry.question = gloss, frame, frame, question
        entry.negation = is_negative(entry.name)
        self.signs.move(len(self.signs) - 1, index)
        return self.signs[index]

    def gloss_at(self, frame: float) -> str:
        frame -= self.offset()
        return next((own.keyed or own.name for own in self.signs if own.start <= frame < own.end), "")


def signing_of(rig: bpy.types.Object | None) -> Signing | None:
    action = rig and rig.animation_data and rig.animation_data.action
    return action.glos if action and action.glos.signs else None
