"""The order in which the layers go on: the mouth, the moods, and over them the grammar."""

from dataclasses import replace

import numpy as np

from ...model.language import SignedLanguage
from ...motion.motion import Motion
from ...motion.skeleton import JOINT, OPEN_JAW
from ..request import Request
from .cues import with_cues_roles_and_moods
from .feelings import expression
from .hands import knuckles_from_head, nearness_to_head
from .marks import BLINKS, grammar_of
from .mouthing import mouthing
from .posture import aim_eyes, attention, move_head, sway, turn_trunk
from .shapes import EXPRESSION_TABLE, JAW, MOUTH_TABLE, SMILES, Face, damp, shape_table, show

MOUTH, UPPER_FACE = ("mouth", JAW), ("brow", "eye")
MOOD_YIELDS_TO_MOUTHING = 0.45
JAW_YIELDS_TO_HAND = 0.6


def with_face(motion: Motion, language: SignedLanguage, request: Request) -> Motion:
    """The motion with its face and its posture. If the request wants no face, only the mouth and the trunk's turns."""
    motion = with_cues_roles_and_moods(motion, language, request.left_handed)
    rotations, face = motion.rotations.copy(), _neutral_face(motion, language) | motion.face
    knuckles = knuckles_from_head(motion)
    nearness = nearness_to_head(knuckles, motion.fps)
    jaw = rotations[:, JOINT["jaw"], 0]

    def add(shapes: Face) -> None:
        if JAW in shapes:
            opening = OPEN_JAW * shapes.pop(JAW) * (1 - JAW_YIELDS_TO_HAND * nearness)
            np.maximum(jaw, opening, out=jaw, where=opening > 0)
        show(face, shapes)

    mouth, mouthed = mouthing(motion, language)
    damp(face, MOUTH, mouthed)
    jaw *= 1 - mouthed
    add(mouth)
    turns = attention(motion, language, request.viewer, request.left_handed)
    turn_trunk(rotations, turns.trunk)
    if request.face:
        grammar = grammar_of(motion, language)
        mood, smileless = expression(motion, language, (request.mood, request.mood_strength) if request.mood else None)
        damp(mood, MOUTH, MOOD_YIELDS_TO_MOUTHING * mouthed)
        damp(mood, (JAW,), mouthed)
        damp(face, SMILES, smileless)
        add(mood)
        damp(face, UPPER_FACE, grammar.brows)
        damp(face, SMILES, grammar.mouth)
        damp(face, ("eyeWide", "eyeSquint"), grammar.face.get(BLINKS[0], np.zeros(len(motion))))
        show(face, grammar.face)
        move_head(rotations, grammar, turns.head, sway(rotations, motion, knuckles), nearness)
        aim_eyes(rotations, turns.gaze)
    return replace(motion, rotations=rotations, face=face)


def _neutral_face(motion: Motion, language: SignedLanguage) -> Face:
    """Every shape that signing can move, at 0, so that no rig keeps one from an earlier sentence."""
    tables = (*shape_table(EXPRESSION_TABLE).values(), *shape_table(MOUTH_TABLE).values())
    names = [name for mark in language.marks.values() for name in mark.shapes]
    names += [*BLINKS, *(name for shapes in tables for name in shapes if name != JAW)]
    return {name: np.zeros(len(motion), np.float32) for name in dict.fromkeys(names)}
