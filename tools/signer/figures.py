"""Other figures on the reference body's skeleton, with its hands, and with the places of its face."""

import copy

import numpy as np
from scipy.interpolate import RBFInterpolator

from glos_core.motion.skeleton import JOINT

from .makehuman import BODY_TARGETS, MakeHuman


def _both(target: str, amount: float) -> dict[str, float]:
    """Name a target that has a left and a right half, such as 'eyes/{}-eye-scale-incr'."""
    return {target.format(side): amount for side in "lr"}


WOMAN = {
    "macrodetails/african-female-young": 0.2,
    "macrodetails/asian-female-young": 0.2,
    "macrodetails/caucasian-female-young": 0.6,
    **{name: amount for name, amount in BODY_TARGETS.items() if name.startswith("hands")},
}
PINNED_JOINTS = ("pelvis", "spine-1", "spine-2", "spine-3", "spine-4", "neck", "head", "head-2", "mouth", "jaw")
PINNED_SIDED_JOINTS = ("eye", "shoulder", "elbow", "hand", "upper-leg", "knee", "ankle", "foot-1", "finger-3-1")


def fitted_figure(reference: MakeHuman, targets: dict[str, float]) -> MakeHuman:
    """Return the figure of these targets, warped smoothly so that its joints and its face lie on the reference's."""
    figure = copy.copy(reference)
    figure.vertices = MakeHuman(targets).vertices
    joints = [*PINNED_JOINTS, *(f"{side}-{name}" for side in "lr" for name in PINNED_SIDED_JOINTS)]
    pins, goals = (np.array([human.joint(name) for name in joints]) for human in (figure, reference))
    warped = figure.vertices + RBFInterpolator(pins, goals - pins, kernel="linear", degree=1)(figure.vertices)
    on_hand = reference.weights[:, [JOINT["left_wrist"], JOINT["right_wrist"]]].sum(1)
    on_hand += reference.weights[:, JOINT["left_index1"] :].sum(1)
    figure.vertices = warped + on_hand[:, None] * (reference.vertices - warped)
    return figure
