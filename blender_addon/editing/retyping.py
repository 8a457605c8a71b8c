"""Bringing a plan into line with glosses that the user has typed over it."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from glos_core.language.retyping import as_read_back, typed_signs
from glos_core.language.word_signs import joined_comments
from glos_core.model.language import SignedLanguage
from glos_core.motion.spec import SignSpec

from .entry import NO_CUE, choice_controls, mark_controls


def retype(signing: Any, text: str, language: SignedLanguage) -> None:
    """Change only what the typing changed. A sign that stays keeps its keys, and the settings that text cannot show.

    So the text that stood there is read too, and a control is set only where the two readings differ. A comment passes
    to the sign that replaces its own.
    """
    if not (typed := typed_signs(text, language)):
        return
    before = [entry.spec() for entry in signing.signs]
    shown = _shown_controls(before, language)
    matcher = SequenceMatcher(None, [spec.gloss for spec in before], [spec.gloss for spec in typed], autojunk=False)
    for kind, old_start, old_end, new_start, new_end in reversed(matcher.get_opcodes()):
        if kind == "equal":
            for index, spec in zip(range(old_start, old_end), typed[new_start:new_end], strict=True):
                _set_differences(signing.signs[index], shown[index], _controls(spec))
            continue
        for _ in range(old_start, old_end):
            signing.signs.remove(old_start)
        for position, spec in reversed(list(enumerate(typed[new_start:new_end]))):
            entry = signing.insert(old_start, spec.typed())
            # It takes the cue of the sign that it replaces. An added one goes with its sentence.
            replaced = (
                before[old_start + position * (old_end - old_start) // (new_end - new_start)]
                if kind == "replace"
                else spec
            )
            _set_differences(entry, {}, _controls(spec))
            entry.cue = NO_CUE if replaced.cue is None else replaced.cue
            entry.sentence = NO_CUE if replaced.sentence is None else replaced.sentence
        if kind == "replace":
            signing.signs[old_start].comment = joined_comments(before[old_start:old_end]) or ""
    signing.pending = True


def _shown_controls(specs: Sequence[SignSpec], language: SignedLanguage) -> list[dict[str, Any]]:
    """For each sign, the controls that its plan's typed form implies."""
    implied = as_read_back(specs, language)
    return [_controls(read) | {"ends_sentence": spec.ends_sentence} for read, spec in zip(implied, specs, strict=True)]


def _controls(spec: SignSpec) -> dict[str, Any]:
    others = {"variant": spec.variant, "mood_strength": spec.mood_strength, "ends_sentence": spec.ends_sentence}
    return mark_controls(spec) | choice_controls(spec) | others


def _set_differences(entry: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for name, value in new.items():
        if value != old.get(name) and value != getattr(entry, name):
            setattr(entry, name, value)
