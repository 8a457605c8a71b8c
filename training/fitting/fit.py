"""Fitting the SMPL-X skeleton to signs, by projected gradient descent on joint angles."""

from dataclasses import replace
from math import radians
from typing import NamedTuple

import numpy as np
import torch

from glos_core.model.language import SignedLanguage
from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import JOINT, SIDES

from ..landmarks.cutting import CutSign
from ..landmarks.take import RIGHT
from .anatomy import FREEDOM, FREEDOMS, per_freedom
from .blending import blended
from .guides import Guide, nearest_guide
from .handshape_prior import with_handshape_prior
from .hints import Contact, Hint
from .mouth import FACE_CHANNELS, fit_mouth
from .objective import IS_FINGER, Objective
from .targets import sign_targets

ITERATIONS = 300
# From the wrist to each fingertip, in palm lengths.
STRAIGHT_REACH = {"index": 1.95, "middle": 2.0, "ring": 1.9, "pinky": 1.65}
FIST_REACH = 0.85
FIST_CURLS = (1.3, 1.65, 1.0)  # radians, at each knuckle
STRAIGHT_ENOUGH = radians(14)


class Fitted(NamedTuple):
    """mirrored: its signer is left-handed. guide: the description that the take agreed with, and is blended with."""

    motion: Motion
    mirrored: bool
    guide: Guide | None


def fit_signs(signs: list[CutSign], glosses: list[str], hints: list[Hint], language: SignedLanguage) -> list[Fitted]:
    """Return a motion for each sign. They are fitted together for speed, and none affects another.

    A whole sentence may stand for a sign, with the gloss ''.
    """
    if not signs:
        return []
    spelling = [language.is_letter(gloss) or gloss in language.digits for gloss in glosses]
    hints = [
        replace(hint, contact=Contact.NOTHING, descriptions=()) if spelled else hint
        for hint, spelled in zip(hints, spelling, strict=True)
    ]
    guides = [nearest_guide(sign, hint.descriptions) for sign, hint in zip(signs, hints, strict=True)]
    signs = [guide.sign if guide else sign for sign, guide in zip(signs, guides, strict=True)]
    fits = []
    for number, rotations in enumerate(_fitted_rotations(signs, spelling, hints)):
        sign, gloss, guide = signs[number], glosses[number], guides[number]
        motion = _with_mouth(rotations, sign, language.is_letter(gloss))
        if gloss and not spelling[number] and np.isfinite(rotations).all():
            named = hints[number].handshape
            motion = blended(motion, guide) if guide else with_handshape_prior(motion, sign.active, named)
        fits.append(Fitted(motion, sign.mirrored, guide))
    return fits


def _fitted_rotations(signs: list[CutSign], spelling: list[bool], hints: list[Hint]) -> list[np.ndarray]:
    """Return each sign's rotations (frames, 55, 3), as its landmarks and a lexicon alone have them."""
    objective = Objective(list(map(sign_targets, signs, spelling)), hints)
    angles = _minimise(objective, *_limits(objective, hints))
    return np.split(objective.anatomy.smplx_rotations(angles), np.cumsum(objective.lengths)[:-1])


def _with_mouth(rotations: np.ndarray, sign: CutSign, is_letter: bool) -> Motion:
    """Make a motion of fitted rotations (frames, 55, 3) and the sign's jaw and lips. A letter is not mouthed."""
    jaw, lips = fit_mouth(sign)
    if is_letter:
        jaw, lips = np.zeros_like(jaw), np.zeros_like(lips)
    rotations[:, JOINT["jaw"], 0] = jaw
    return Motion(sign.take.fps, rotations, dict(zip(FACE_CHANNELS, lips.astype(np.float32).T, strict=True)))


def _limits(objective: Objective, hints: list[Hint]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the lowest and highest angles (freedoms, frames): a human's, narrowed for idle arms and handshapes."""
    idle = torch.zeros(len(FREEDOMS), len(objective.sign_of_frame), dtype=torch.bool)
    for side, active in zip(SIDES, objective.active, strict=True):
        idle[[freedom.name.startswith(side) for freedom in FREEDOMS]] = active == 0
    low, high = (per_freedom("rest").where(idle, per_freedom(limit)) for limit in ("low", "high"))
    by_sign = (values.split(objective.lengths, dim=1) for values in (high, objective.reach[RIGHT]))
    for hint, sign_high, reach in zip(hints, *by_sign, strict=True):
        straight = torch.tensor([finger in hint.straight for finger in STRAIGHT_REACH])
        if hint.straight and _shows_shape(reach, straight):
            for finger in hint.straight:
                sign_high[[FREEDOM[f"right_{finger}{knuckle}.curl"] for knuckle in (2, 3)]] = STRAIGHT_ENOUGH
    return low, high


def _shows_shape(reach: torch.Tensor, straight: torch.Tensor) -> bool:
    """Tell whether the fingers' reaches (4, frames) often show the lexicon's straight fingers (4,), and no others."""
    share = reach / torch.tensor(list(STRAIGHT_REACH.values()))[:, None]
    return bool(((share[straight].amin(0) > 0.8) & (share[~straight].amax(0) < 0.7)).float().mean() > 0.25)


def _minimise(objective: Objective, low: torch.Tensor, high: torch.Tensor) -> torch.Tensor:
    """Return the angles (freedoms, frames) that cost least, among those from `low` to `high`."""
    angles = _first_guess(objective).clamp(low, high).requires_grad_()
    depth_shift = torch.zeros(2, len(objective.lengths), requires_grad=True)
    # Joints that carry more of the body take smaller steps.
    step_sizes = torch.tensor([[0.15 if freedom.stiffness >= 10 else 1.0] for freedom in FREEDOMS])
    groups = [{"params": [angles], "lr": 0.07}, {"params": [depth_shift], "lr": 0.012}]
    optimiser = torch.optim.Adam(groups, betas=(0.85, 0.97), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 0.02 + (1 - step / ITERATIONS) ** 1.5)
    for step in range(ITERATIONS):
        optimiser.zero_grad()
        objective(angles, depth_shift, step / ITERATIONS).backward()
        before = angles.detach().clone()
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            frozen = IS_FINGER & (step < 0.12 * ITERATIONS)  # fingers keep their guess until the palm has turned
            angles.copy_(before.lerp(angles, step_sizes * ~frozen).clamp(low, high))
    return angles.detach()


def _first_guess(objective: Objective) -> torch.Tensor:
    """Return the usual signing pose, with each finger curled as far as its tip is from the wrist."""
    angles = per_freedom("usual").repeat(1, len(objective.sign_of_frame))
    for side, reaches in zip(SIDES, objective.reach, strict=True):
        for (finger, straight), reach in zip(STRAIGHT_REACH.items(), reaches, strict=True):
            curl = ((straight - reach) / (straight - FIST_REACH)).clamp(0, 1) ** 0.7
            for knuckle, fist_curl in enumerate(FIST_CURLS, start=1):
                angles[FREEDOM[f"{side}_{finger}{knuckle}.curl"]] = curl * fist_curl
    return angles
