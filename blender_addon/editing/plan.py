"""An action's plan, as the user edits it and as it is saved in the .blend file."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty

from glos_core.errors import GlosError
from glos_core.language.glosses import is_under_negation, write_typed
from glos_core.model.bundled import FREE, RECORDED
from glos_core.model.language import SignedLanguage, signed_language
from glos_core.motion.motion import Motion
from glos_core.motion.provenance import Provenance
from glos_core.motion.sentences import ScriptSentence, signs_by_sentence
from glos_core.motion.spec import Sign, SignSpec
from glos_core.pipeline.credits import is_free
from glos_core.pipeline.request import Request

from ..actions import all_curves
from .entry import NO_CUE, NO_QUESTION, SignEntry, is_recording, recording
from .retyping import retype
from .sentences import keyed_timeline, script_state

VERSION = 3  # in version 2, the hands rest after every sentence, and a speed of 1 is the pace of the model's takes
KEPT_OPTIONS = ("seed", "fps", "face", "left_handed", "mood", "mood_strength", "viewer")  # an edit is made with these
EARLIER = Provenance("an earlier GLOS", "Non-commercial use only, unless the model was your own.")
CURVES_SAMPLED = 16  # one in so many is read to find where the keys begin
_last_read: dict[
    str, tuple[str, Sequence[Sign]]
] = {}  # by its JSON, a plan's state and signs. A long one is slow to read


def _remembered(state: dict[str, Any], signs: Sequence[Sign]) -> str:
    """Return the JSON of a plan."""
    text = json.dumps(state | {"signs": [sign.to_json() for sign in signs]})
    _last_read.clear()
    _last_read[text] = json.dumps(state), tuple(signs)
    return text


def _recalled(text: str) -> tuple[dict[str, Any], list[Sign]]:
    if text not in _last_read:
        state = json.loads(text)
        signs = [Sign.from_json(sign) for sign in state.pop("signs")]
        _last_read.clear()
        _last_read[text] = json.dumps(state), signs
    state_text, known_signs = _last_read[text]
    return json.loads(state_text), list(known_signs)


def _jump_to_sign(signing: "Signing", context: bpy.types.Context) -> None:
    if 0 <= signing.chosen < len(signing.signs) and not is_recording():
        context.scene.frame_current = signing.signs[signing.chosen].start + signing.offset()


def _get_glosses(signing: "Signing") -> str:
    return signing.refused_glosses or write_typed(entry.spec() for entry in signing.signs)


def _set_glosses(signing: "Signing", text: str) -> None:
    """A property cannot report an error. So text that cannot be read stays in the field, and the panel says why."""
    signing.refused_glosses = signing.glosses_fault = ""
    endings = [(entry.number, entry.runs_on) for entry in signing.signs[:-1] if entry.ends_sentence]
    try:
        retype(signing, text, signing.signed_language())
        _join_sentences(signing, endings)
    except GlosError as error:
        signing.refused_glosses, signing.glosses_fault, signing.pending = text, str(error), True


def _join_sentences(signing: "Signing", former_endings: Sequence[tuple[int, bool]]) -> None:
    """Typed glosses do not show rests. So each full stop keeps what it had, and a new one runs on.

    `former_endings` has the number and `runs_on` of each sign that ended a sentence within the plan.
    """
    ending = [entry for entry in signing.signs[:-1] if entry.ends_sentence]
    by_number = {number: runs_on for number, runs_on in former_endings if number}
    for place, entry in enumerate(ending):
        in_its_place = former_endings[place][1] if len(ending) == len(former_endings) else True
        if entry.runs_on != (runs_on := by_number.get(entry.number, in_its_place)):
            entry.runs_on = runs_on


class Signing(bpy.types.PropertyGroup):
    """What an action signs. `signs` is the plan that the user edits, and `signed` is JSON of what was keyed."""

    version: IntProperty()
    text: StringProperty()
    signs: CollectionProperty(type=SignEntry)
    chosen: IntProperty(name="Sign", description="Click a sign to jump to it", default=-1, update=_jump_to_sign)
    glosses: StringProperty(
        name="Glosses",
        description="The whole plan. Type glosses outright, as in HELLO , MY NAME fs-ANA . YOU DEAF#2 ?",
        get=_get_glosses,
        set=_set_glosses,
    )
    refused_glosses: StringProperty()
    glosses_fault: StringProperty()
    pending: BoolProperty()
    signed: StringProperty()
    first_frame: IntProperty()
    language: StringProperty()
    signed_by: StringProperty()  # JSON of its Provenance. An action of version 0.1.0 has none

    def record(
        self, request: Request, motion: Motion, first_frame: int, correctives: bool, joints: Iterable[str] = ()
    ) -> None:
        """Keep what a new action signs, and what is needed to sign a part of it again. `joints` have bones."""
        self.text, self.language = request.script.text, motion.language
        self.signed_by = json.dumps(motion.provenance.to_json())
        state: dict[str, Any] = {
            "options": {name: getattr(request, name) for name in KEPT_OPTIONS},
            "correctives": correctives,
            "joints": list(joints),
            "cues": [cue.to_json() for cue in motion.cues],
            "due": [],  # when each rest must end, for the cue after it to be on time
            "cue_starts": [],  # each signed cue's index, and the frame at which its first sign is due
            "paced": True,  # the signs' speeds are beside the default pace, and not beside that of the model's takes
            **script_state(motion),
        }
        if motion.cues:
            after_rests = [motion.signs[0], *(sign for before, sign in pairwise(motion.signs) if before.rests)]
            state["due"] = [sign.start - sign.rise for sign in after_rests]
            state["cue_starts"] = list({sign.cue: sign.start for sign in reversed(motion.signs)}.items())
        frames = first_frame, first_frame + len(motion)
        self.store(state, [sign.moved(first_frame) for sign in motion.signs], frames)

    def store(self, state: dict[str, Any], signs: Sequence[Sign], frames: tuple[int, int]) -> None:
        """Make `signs` the plan, with no changes waiting. `frames` are the action's, with the end exclusive."""
        untouched = self._untouched() if len(signs) == len(self.signs) else [None] * len(signs)
        self.version, self.pending, self.first_frame = VERSION, False, frames[0]
        self.refused_glosses = self.glosses_fault = ""
        self.signed = _remembered(state | {"frames": frames}, signs)
        with recording():
            if not any(untouched):
                self.signs.clear()
            for index, (sign, shown) in enumerate(zip(signs, untouched, strict=True)):
                if not (shown and shown.tokens == sign.tokens and shown.moves_like(sign)):
                    if index < len(self.signs):
                        self.signs.remove(index)
                    self.signs.add().show(sign)
                    self.signs.move(len(self.signs) - 1, index)
            for name in ("start", "end", "ends_sentence", "runs_on"):
                self.signs.foreach_set(name, [getattr(sign, name) for sign in signs])
            self.signs.foreach_set("cue", [NO_CUE if sign.cue is None else sign.cue for sign in signs])
            self.signs.foreach_set("number", range(1, len(signs) + 1))
            self.chosen = min(self.chosen, len(signs) - 1)

    def stored(self) -> tuple[dict[str, Any], list[Sign]]:
        """What `store` was last given: the state, which `record` lays out, and the signs."""
        if self.version > VERSION:
            raise GlosError("This action's plan comes from a newer GLOS: upgrade the add-on to edit it.")
        return _recalled(self.signed)

    def planned(self) -> list[SignSpec]:
        """The plan with the user's changes. Cues keep their order, however their signs have been moved.

        A sign that the user has not touched comes as it was keyed, with its tokens.
        """
        if self.glosses_fault:
            raise GlosError(self.glosses_fault)
        specs = self.specs()
        cues = iter(sorted(spec.cue for spec in specs if spec.cue is not None))
        ordered = [None if spec.cue is None else next(cues) for spec in specs]
        return [spec if spec.cue == cue else replace(spec, cue=cue) for spec, cue in zip(specs, ordered, strict=True)]

    def script_sentences(self) -> list[ScriptSentence]:
        """The text of each sentence that the signs name."""
        state = self.stored()[0] if self.signed and self.version <= VERSION else {}
        return [ScriptSentence(sentence["text"]) for sentence in state.get("sentences", ())]

    def sentences(self) -> list[tuple[str, list[SignSpec]]]:
        """Each sentence's English, where it is known, with its signs as they are now planned."""
        sentences = self.script_sentences()
        return [(sentence.text, signs) for sentence, signs in signs_by_sentence(self.specs(), sentences)]

    def specs(self) -> list[SignSpec]:
        """Each entry of the list, as it now stands."""
        return [sign or self.signs[index].spec() for index, sign in enumerate(self._untouched())]

    def column(self, name: str) -> list[int]:
        """One whole-numbered or boolean property of every sign."""
        self.signs.foreach_get(name, values := [0] * len(self.signs))
        return values

    def _untouched(self) -> list[Sign | None]:
        """For each entry, the keyed sign that it shows, or None if it is new or may differ from that."""
        signed = self.stored()[1] if self.signed and self.version <= VERSION else []
        rows = zip(*map(self.column, ("number", "changed", "ends_sentence", "runs_on")), strict=True)
        shown = (
            (signed[number - 1] if 0 < number <= len(signed) and not changed else None, tuple(ending))
            for number, changed, *ending in rows
        )
        return [sign if sign and (sign.ends_sentence, sign.runs_on) == ending else None for sign, ending in shown]

    def provenance(self) -> Provenance:
        """The model that signed it, and any other whose motion has come into it."""
        return Provenance.from_json(json.loads(self.signed_by)) if self.signed_by else EARLIER

    def model_choice(self) -> str:
        """The panel's choice of model with which it is edited."""
        return FREE if is_free(self.provenance().credit) else RECORDED

    def add_credits(self, motions: Sequence[Motion]) -> list[str]:
        """Keep which models an edit's motions come from. Returns a note if another model than its own made them."""
        if not (motions and self.signed_by):
            return []
        provenance, editor = self.provenance(), motions[0].provenance.credit
        credits = (credit for motion in motions for credit in motion.provenance.credits)
        self.signed_by = json.dumps(provenance.with_credits(credits).to_json())
        return [] if editor == provenance.credit else [f"Another model than this take's signed the change: {editor}"]

    def keyed_timeline(self) -> Motion:
        """Its signs, cues and sentences as they are keyed, with no frames. They count from the action's first."""
        return keyed_timeline(*self.stored(), self.language, self.provenance())

    def signed_language(self) -> SignedLanguage:
        return signed_language(self.language)

    def offset(self) -> int:
        """By how many frames the user has moved its keys as a whole."""
        starts = [curve.range()[0] for curve in all_curves(self.id_data)[::CURVES_SAMPLED] if curve.keyframe_points]
        return round(median(starts)) - self.first_frame if starts and self.signed else 0

    def as_keyed(self) -> list[Sign]:
        """The signs where their keys now lie, without the changes that have not been applied."""
        if not self.signed:
            return []
        offset = self.offset()
        return [sign.moved(offset) for sign in self.stored()[1]]

    def insert(self, index: int, typed: str) -> SignEntry:
        """Add a sign, which gets the brows, the cue and the sentence of the one before it."""
        before = self.signs[max(index - 1, 0)] if self.signs else None
        frame, question, cue = (before.end, before.question, before.cue) if before else (0, NO_QUESTION, NO_CUE)
        sentence = before.sentence if before else NO_CUE
        entry = self.signs.add()
        entry.name, entry.start, entry.end, entry.question, entry.cue = typed, frame, frame, question, cue
        entry.sentence = sentence
        self.signs.move(len(self.signs) - 1, index)
        return self.signs[index]

    def implied_shakes(self) -> list[bool]:
        """For each sign, whether the glosses alone would shake the head."""
        return self._shakes(self.signs, [entry.name for entry in self.signs])

    def follow_negatives(self, implied_before: Sequence[bool | None], first: int = 0) -> None:
        """Set the head shake of each sign whose glosses imply another than they did. The user's own settings stay.

        `implied_before` is for whole phrases, from the sign of index `first` on.
        """
        entries = self.signs[first : first + len(implied_before)]
        implied = self._shakes(entries, [entry.name for entry in entries])
        for entry, before, now in zip(entries, implied_before, implied, strict=True):
            if before != now and entry.negation != now:
                entry.negation = now

    def follow_renaming(self, renamed: SignEntry, former_name: str) -> None:
        index, endings = self.signs[:].index(renamed), self.column("ends_sentence")
        first = next((before + 1 for before in reversed(range(index)) if endings[before]), 0)
        last = next((after for after in range(index, len(endings)) if endings[after]), len(endings))
        sentence = self.signs[first : last + 1]
        names = [former_name if entry == renamed else entry.name for entry in sentence]
        self.follow_negatives(self._shakes(sentence, names), first)

    def _shakes(self, entries: Iterable[SignEntry], names: Sequence[str]) -> list[bool]:
        language, phrase, shakes = self.signed_language(), [], []
        for entry, name in zip(entries, names, strict=True):
            phrase.append(name)
            shakes.append(is_under_negation(phrase, language))
            if entry.phrase_end or entry.ends_sentence:
                phrase = []
        return shakes

    def gloss_at(self, frame: float) -> str:
        frame -= self.offset()
        spans = enumerate(zip(self.column("start"), self.column("end"), strict=True))
        playing = (self.signs[index] for index, (start, end) in spans if start <= frame < end)
        return next((entry.keyed or entry.name for entry in playing), "")


def signing_of(rig: bpy.types.Object | None) -> Signing | None:
    action = rig and rig.animation_data and rig.animation_data.action
    return action.glos if action and action.glos.signs else None
