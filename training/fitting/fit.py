"""Fitting the SMPL-X skeleton to signs, by projected gradient descent on joint angles."""

from dataclasses import replace
from math import radians

import numpy as np
import torch

from glos_core.model.vocabulary import DIGIT_SIGNS, is_letter
from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import JOINT, SIDES

from ..landmarks.cutting import CutSign
from ..landmarks.take import RIGHT
from .anatomy import FREEDOM, FREEDOMS, per_freedom
from .hints import Contact, Hint
from .mouth import FACE_CHANNELS, fit_mouth
from .objective import IS_FINGER, Objective
from .targets import sign_targets

ITERATIONS = 300
STRAIGHT_REACH = {"index": 1.95, "middle": 2.0, "ring": 1.9, "pinky": 1.65}
STRAIGHT_ENOUGH = radians(14)


def fit_signs(signs: list[CutSign], glosses: list[str], hints: list[Hint]) -> list[Motion]:
    """They are fitted together for speed; none affects another. A sentence's gloss is ''."""
    letters = [is_letter(gloss) or gloss in DIGIT_SIGNS.values() for gloss in glosses]
    hints = [
        replace(own, contact=Contact.NOTHING) if letter else own for letter, own in zip(letters, hints, strict=True)
    ]
    objective = Objective(list(map(sign_targets, signs, letters, (hint.aim for hint in hints))), hints)
    rotations = objective.anatomy.smplx_rotations(_minimise(objective, *_limits(objective, hints)))
    motions = []
    for sign, gloss, own in zip(signs, glosses, np.split(rotations, np.cumsum(objective.lengths)[:-1]), strict=True):
        jaw, lips = fit_mouth(sign)
        mouthed = not is_letter(gloss)
        own[:, JOINT["jaw"], 0] = jaw * mouthed
        face = dict(zip(FACE_CHANNELS, (lips * mouthed).astype(np.float32).T, strict=True))
        motions.append(Motion(sign.take.fps, own, face))
    return motions


def _limits(objective: Objective, hints: list[Hint]) -> tuple[torch.Tensor, torch.Tensor]:
    """The lowest and highest angles (freedoms, frames): a human's, narrowed for idle arms and known handshapes."""
    idle = torch.zeros(len(FREEDOMS), len(objective.sign_of_frame), dtype=torch.bool)
    for side, active in zip(SIDES, objective.active, strict=True):
        idle[[freedom.name.startswith(side) for freedom in FREEDOMS]] = active == 0
    low, high = (per_freedom("rest").where(idle, per_freedom(limit)) for limit in ("low", "high"))
    by_sign = (own.split(objective.lengths, dim=1) for own in (low, high, objective.reach[RIGHT]))
    for hint, sign_low, sign_high, reach in zip(hints, *by_sign, strict=True):
        straight = torch.tensor([finger in hint.straight for finger in STRAIGHT_REACH])
        if hint.straight and _shows_shape(reach, straight):
            for finger in hint.straight:
                sign_high[[FREEDOM[f"right_{finger}{knuckle}.curl"] for knuckle in (2, 3)]] = STRAIGHT_ENOUGH
        for name, angle in hint.handshape.items():
            sign_low[FREEDOM[f"right_{name}"]] = sign_high[FREEDOM[f"right_{name}"]] = radians(angle)
    return low, high


def _shows_shape(reach: torch.Tensor, straight: torch.Tensor) -> bool:
    """Whether a take with these reaches (4, frames) has the lexicon's handshape, and so is the same variant."""
    share = reach / torch.tensor(list(STRAIGHT_REACH.values()))[:, None]
    return bool(((share[straight].amin(0) > 0.8) & (share[~straight].amax(0) < 0.7)).float().mean() > 0.25)


def _minimise(objective: Objective, low: torch.Tensor, high: torch.Tensor) -> torch.Tensor:
    """Angles (freedoms, frames), inside their limits."""
    angles = _first_guess(objective).clamp(low, high).requires_grad_()
    depth_shift = torch.zeros(2, len(objective.lengths), requires_grad=True)
    # Joints that carry more of the body take smaller steps.
    pace = torch.tensor([[0.15 if freedom.stiffness >= 10 else 1.0] for freedom in FREEDOMS])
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
            waiting = IS_FINGER & (step < 0.12 * ITERATIONS)  # fingers keep their guess until the palm has turned
            angles.copy_(before.lerp(angles, pace * ~waiting).clamp(low, high))
    return angles.detach()


def _first_guess(objective: Objective) -> torch.Tensor:
    """The usual signing pose, with each finger curled as far as its tip is from the wrist."""
    angles = per_freedom("usual").repeat(1, len(objective.sign_of_frame))
    for side, reaches in zip(SIDES, objective.reach, strict=True):
        for (finger, straight), reach in zip(STRAIGHT_REACH.items(), reaches, strict=True):
            curl = ((straight - reach) / (straight - 0.85)).clamp(0, 1) ** 0.7
            for knuckle, fist in enumerate((1.3, 1.65, 1.0), start=1):
                angles[FREEDOM[f"{side}_{finger}{knuckle}.curl"]] = curl * fist
    return angles
