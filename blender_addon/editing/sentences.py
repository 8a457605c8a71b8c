"""The script's sentences in an action's plan: what is stored of them, and what they are once it has been edited."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glos_core.language.glosses import write_typed
from glos_core.motion.cues import Cue, LeftOut
from glos_core.motion.motion import Motion
from glos_core.motion.provenance import Provenance
from glos_core.motion.sentences import APPROVED, ScriptSentence, signs_by_sentence
from glos_core.motion.skeleton import JOINTS
from glos_core.motion.spec import Sign, Spec


def script_state(motion: Motion) -> dict[str, Any]:
    """What an action's state keeps of its script. `approved` has the typed glosses of each approved sentence."""
    runs = signs_by_sentence(motion.signs, motion.sentences)
    return {
        "sentences": [sentence.to_json() for sentence in motion.sentences],
        "left_out": [vars(piece) for piece in motion.left_out],
        "approved": [write_typed(signs) for sentence, signs in runs if sentence.status == APPROVED],
    }


def with_sentences(state: dict[str, Any], signs: Sequence[Spec]) -> tuple[list[Spec], list[ScriptSentence]]:
    """The signs, each naming its sentence, and those sentences. One that was approved is no longer, if it has changed.

    A sign that was edited names none. If none in a sentence does, that is the one that no other sign names.
    """
    stored = list(map(ScriptSentence.from_json, state.get("sentences", ())))
    named, approved = {sign.sentence for sign in signs}, set(state.get("approved", ()))
    numbered: list[Spec] = []
    sentences: list[ScriptSentence] = []
    index = -1
    for sentence, run in signs_by_sentence(signs, stored):
        if indices := [sign.sentence for sign in run if sign.sentence is not None]:
            index = indices[0]
        elif index + 1 < len(stored) and index + 1 not in named:
            sentence = stored[index := index + 1]
        if sentence.status == APPROVED and write_typed(run) not in approved:
            sentence = replace(sentence, status="")
        numbered += [
            sign if sign.sentence == len(sentences) else replace(sign, sentence=len(sentences)) for sign in run
        ]
        sentences.append(sentence)
    return numbered, sentences


def keyed_timeline(state: dict[str, Any], signs: Sequence[Sign], language: str, provenance: Provenance) -> Motion:
    """An action's signs, cues and sentences, with no frames. They count from the action's first."""
    numbered, sentences = with_sentences(state, [sign.moved(-state["frames"][0]) for sign in signs])
    return Motion(
        fps=state["options"]["fps"],
        rotations=np.zeros((0, len(JOINTS), 3), np.float32),
        signs=tuple(numbered),
        cues=tuple(map(Cue.from_json, state.get("cues", ()))),
        left_out=tuple(map(LeftOut.from_json, state.get("left_out", ()))),
        language=language,
        provenance=replace(provenance, left_handed=state["options"]["left_handed"]),
        sentences=tuple(sentences),
    )
