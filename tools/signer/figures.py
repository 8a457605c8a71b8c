"""The shown signers: a man and a woman on the reference body's skeleton, with its hands and its face's places."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import RBFInterpolator

from glos_core.motion.rotations import unit
from glos_core.motion.skeleton import JOINT, SIDES

from . import face, features, hair
from .clothes import clothes
from .hands import with_clear_fingers
from .makehuman import BODY_TARGETS, MakeHuman, read_targets
from .pieces import Piece, join
from .sweater import COLLAR_WIDTH, CUFF_START, Neckline, sweater, up_the_arm

TRUNK_SHARE = 0.4  # how far a trunk is drawn towards the reference's, on which signs are placed
PINNED_JOINTS = ("pelvis", "spine-1", "spine-2", "spine-3", "spine-4", "neck", "head", "head-2", "mouth", "jaw")
PINNED_SIDED_JOINTS = ("eye", "shoulder", "elbow", "hand", "upper-leg", "knee", "ankle", "foot-1", "finger-3-1")


@dataclass(frozen=True)
class Figure:
    """What sets a signer apart. Its MakeHuman targets are in figures.toml.

    lash_length: as a share of MakeHuman's. neckline: as `Neckline` takes it. shoulder_slimming: in metres.
    """

    hairline: dict[int, float]
    hair: Callable[[hair.Scalp], Piece]
    brow: face.Brow
    lash_length: float
    neckline: tuple[float, float]
    shoulder_slimming: float
    has_earrings: bool


FIGURES = {
    "man": Figure(
        hairline=hair.SHORT_HAIRLINE,
        hair=hair.short_hair,
        brow=face.Brow(heights=(17.5, 18, 19.6, 21, 19, 15.5), thicknesses=(3.5, 7, 7.8, 7, 4.5, 0.8)),
        lash_length=0.45,
        neckline=(23.5, 40),
        shoulder_slimming=0.012,
        has_earrings=False,
    ),
    "woman": Figure(
        hairline=hair.LONG_HAIRLINE,
        hair=hair.hair_in_a_bun,
        brow=face.Brow(heights=(19, 19.4, 21.3, 22.6, 20, 16), thicknesses=(3, 5.8, 6.4, 5.6, 3.6, 0.7)),
        lash_length=0.8,
        neckline=(22.5, 40),
        shoulder_slimming=0.019,
        has_earrings=True,
    ),
}


def shown_signer(reference: MakeHuman, name: str) -> Piece:
    """Return the whole of one of FIGURES, in MakeHuman's pose."""
    figure, human = FIGURES[name], _fitted(reference, BODY_TARGETS | read_targets(name))
    scalp, neckline = hair.Scalp(human, figure.hairline), Neckline(human, *figure.neckline)
    top, trousers, shoes = clothes(human)
    pieces = [
        _skin(human, scalp, neckline),
        sweater(human, top, neckline, figure.shoulder_slimming),
        trousers,
        shoes,
        *face.teeth_and_tongue(human),
        features.lashes(human, figure.lash_length).made_of("lashes"),
        figure.hair(scalp),
        *(face.eye(human, side) for side in SIDES),
        *(face.brow(human, side, figure.brow) for side in SIDES),
    ]
    return join([*pieces, face.earrings(human)] if figure.has_earrings else pieces)


def _fitted(reference: MakeHuman, targets: dict[str, float]) -> MakeHuman:
    """Return the body of these targets, warped smoothly so that its joints and its face lie on the reference's."""
    human = copy.copy(reference)
    human.vertices = MakeHuman(targets).vertices
    joints = [*PINNED_JOINTS, *(f"{side}-{name}" for side in "lr" for name in PINNED_SIDED_JOINTS)]
    touched = _touched_on_face(reference)
    pins, goals = (np.r_[[body.joint(name) for name in joints], body.vertices[touched]] for body in (human, reference))
    warped = human.vertices + RBFInterpolator(pins, goals - pins, kernel="linear", degree=1)(human.vertices)
    hand_joints = [JOINT["left_wrist"], JOINT["right_wrist"], *range(JOINT["left_index1"], len(JOINT))]
    shares = reference.weights[:, hand_joints].sum(1) + TRUNK_SHARE * reference.weights[:, : JOINT["neck"]].sum(1)
    human.vertices = warped + shares[:, None] * (reference.vertices - warped)
    return human


def _touched_on_face(human: MakeHuman) -> np.ndarray:
    """Return the vertex numbers where signs touch: the forehead, the chin, the lips, the temples and the cheeks."""
    body, between_eyes = human.group("body"), human.joint("l-eye") * [0, 1, 1]
    places = [(0.0, 0.05, 0.03), (0.0, -0.1, 0.03), (0.0, -0.068, 0.04)]
    places += [(side * x, y, z) for side in (1, -1) for x, y, z in ((0.065, 0.035, -0.02), (0.055, -0.035, 0))]
    distances = np.linalg.norm(human.vertices[body] - between_eyes - np.array(places)[:, None], axis=2)
    return np.asarray(body[distances.argmin(1)])


def _skin(human: MakeHuman, scalp: hair.Scalp, neckline: Neckline) -> Piece:
    """Return the head, the neck and the hands, each reaching a little way under the hair or the sweater."""
    body = with_clear_fingers(human, features.painted_body(human).only(human.in_group("body")))
    on_head = (neckline.below(body.vertices) < 0.7 * COLLAR_WIDTH) & (np.abs(body.vertices[:, 0]) < 0.15)
    on_head |= body.weights[:, [JOINT["head"], JOINT["jaw"]]].sum(1) > 0.5
    on_head &= scalp.inside(unit(body.vertices - scalp.centre)) < 10
    on_hand = up_the_arm(human, body.vertices) < CUFF_START + 0.015
    return body.only((on_head | on_hand)[body.quads].any(1))
