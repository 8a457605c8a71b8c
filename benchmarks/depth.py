"""How well the fit finds depth: motion capture is seen from the front, fitted, and compared with itself.

python -m benchmarks.depth MOCAP_FOLDER

The landmarks say nothing of the arms' depth. As a tracker's do, they give each hand's shape around its own wrist.
Letters and digits are left out, as the fit moves them to one place.

A signer may hold a whole sign nearer or further. So the error is also given for the movement alone, about its mean.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from glos_core.model.language import SignedLanguage, signed_language
from glos_core.motion.motion import Motion, sample
from glos_core.motion.skeleton import SIDES, signer_skeleton
from glos_core.notation.parser import written_forms
from glos_training.fitting.descriptions import describe
from glos_training.fitting.fit import Fitted, fit_signs
from glos_training.fitting.hints import Hint
from glos_training.fitting.targets import FACE_MARKERS, HAND_DEPTH_GAIN, PICTURE_TO_BODY
from glos_training.importers.entry import Unusable
from glos_training.importers.index import read_index
from glos_training.importers.languages import ASL
from glos_training.importers.mocap import retargeting_mocap
from glos_training.importers.smplx_motion import Conventions
from glos_training.landmarks.cutting import FPS, CutSign, cut_sign, find_sign
from glos_training.landmarks.front_view import places, take_from_front
from glos_training.landmarks.take import Take
from glos_training.preparing.clips import whole_motion


@dataclass(frozen=True)
class Case:
    """A take's landmarks, cut to the sign, and its wrists' true depths, (frames, 2), which are NaN for an idle hand."""

    gloss: str
    sign: CutSign
    depths: np.ndarray


def wrist_depths(motion: Motion) -> np.ndarray:
    """Return how far each wrist is in front of the pelvis, (frames, 2), in metres."""
    return places(motion, signer_skeleton(), [f"{side}_wrist" for side in SIDES])[..., 2]


def filmed(motion: Motion) -> Take:
    """Return the landmarks of a front view, with the arms and the face flat, and the hands as flat as MediaPipe's."""
    take, flat = take_from_front(motion, signer_skeleton()), np.array([1, 1, 0])
    face = take.face.copy()
    face[:, : len(FACE_MARKERS)] = places(motion, signer_skeleton(), FACE_MARKERS) * PICTURE_TO_BODY * flat
    return replace(take, arms=take.arms * flat, hands=take.hands / [1, 1, HAND_DEPTH_GAIN], face=face)


def read_cases(folder: Path, language: SignedLanguage) -> list[Case]:
    entries = [entry for entry in read_index(folder) if not (entry.fault or entry.sentence)]
    words = [
        entry for entry in entries if not (language.is_letter(entry.glosses[0]) or entry.glosses[0] in language.digits)
    ]
    cases = []
    with retargeting_mocap(words) as words:
        for entry in words:
            try:
                motion, (gloss,) = whole_motion(entry, Conventions(FPS)), entry.glosses
                take = filmed(motion)
                found = find_sign(take, gloss, language)
            except Unusable as reason:
                print(f"Skipped {entry.place}: {reason}")
                continue
            depths = np.where(found.active, found.resample(wrist_depths(motion)), np.nan)
            cases.append(Case(gloss, cut_sign(take, gloss, language), depths[:, ::-1] if found.left_handed else depths))
    return cases


def depth_errors(case: Case, fit: Fitted) -> tuple[float, float]:
    """Return the mean error of the wrists' depth, and of their movement in depth, in cm.

    A guided fit is compared over the frames that it keeps.
    """
    depths = case.depths
    if fit.mirrored != case.sign.mirrored:
        depths = depths[:, ::-1]
    if fit.guide:
        kept = fit.guide.frames
        depths = sample(depths, np.linspace(kept.start, kept.stop - 1, len(fit.motion)))
    errors = 100 * (wrist_depths(fit.motion) - depths)
    return float(np.nanmean(np.abs(errors))), float(np.nanmean(np.abs(errors - errors.mean(0))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="MOCAP_FOLDER", help="takes of ASL signs, with an index.csv")
    language = signed_language(ASL)
    cases = read_cases(parser.parse_args().folder, language)
    signs, glosses = [case.sign for case in cases], [case.gloss for case in cases]
    alone = fit_signs(signs, glosses, [Hint()] * len(cases), language)
    variants = [[form for form in written_forms().values() if form.gloss == gloss] for gloss in glosses]
    hints = [Hint(descriptions=tuple(map(describe, forms))) for forms in variants]
    described = fit_signs(signs, glosses, hints, language)
    errors = np.stack([list(map(depth_errors, cases, fits)) for fits in (alone, described)], -1)
    groups = {
        "All": np.ones(len(cases), bool),
        "Whose gloss has a description": np.isin(glosses, list(written_forms())),
        "That agree with it, and are guided": np.array([fit.guide is not None for fit in described], bool),
    }
    print("| Takes | Count | Depth, fitted alone | With descriptions | Movement, fitted alone | With descriptions |")
    print("|---|---|---|---|---|---|")
    for title, chosen in groups.items():
        if chosen.any():
            means = (f"{error:.1f} cm" for error in errors[chosen].mean(0).ravel())
            print(f"| {title} | {chosen.sum()} | {' | '.join(means)} |")


if __name__ == "__main__":
    main()
