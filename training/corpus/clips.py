"""Entries to Motions at the corpus's frame rate: landmarks are fitted, and SMPL-X parameters are converted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.motion.motion import Motion, Sign
from glos_core.motion.skeleton import signer_skeleton

from ..evaluation.front_view import hands_from_front
from ..fitting.fit import fit_signs
from ..fitting.hints import Hint
from ..importers.entry import Entry, Unusable
from ..importers.smplx_motion import Conventions, read_smplx_motion
from ..importers.video import is_video
from ..landmarks.cutting import CutSign, cut_sign
from ..landmarks.sentences import whole_sentence
from ..landmarks.take import LONGEST_TAKE_SECONDS, read_take

SPARE_FRAMES = 3  # by which spans may outrun a clip whose last fits are missing


@dataclass(frozen=True)
class Converted:
    """A sentence's motion has no signs where its spans are still to be found."""

    entry: Entry
    motion: Motion
    mirrored: bool = False


def has_landmarks(entry: Entry) -> bool:
    return bool(entry.file and (entry.file.suffix.lower() == ".pose" or is_video(entry.file)))


def convert(jobs: list[tuple[Entry, Hint]], conventions: Conventions) -> list[Converted | str]:
    """For each entry, its motion or the reason that it has none."""
    outcomes: dict[int, Converted | str] = {}
    filmed: dict[int, tuple[CutSign, float]] = {}
    for number, (entry, _) in enumerate(jobs):
        try:
            if has_landmarks(entry):
                take = read_take(entry)
                cut = whole_sentence(take, conventions.fps) if entry.sentence else cut_sign(take, entry.glosses[0])
                filmed[number] = cut, take.fps
            else:
                outcomes[number] = _from_parameters(entry, conventions)
        except Unusable as reason:
            outcomes[number] = str(reason)
    names = ["" if jobs[number][0].sentence else jobs[number][0].glosses[0] for number in filmed]
    fitted = fit_signs([cut for cut, _ in filmed.values()], names, [jobs[own][1] for own in filmed]) if filmed else []
    for (number, (cut, source_fps)), motion in zip(filmed.items(), fitted, strict=True):
        entry = jobs[number][0]
        try:
            if not np.isfinite(motion.features()).all():
                raise Unusable("no pose fits its landmarks")
            outcomes[number] = Converted(entry, _timed(entry, motion, source_fps, conventions.fps), cut.mirrored)
        except Unusable as reason:
            outcomes[number] = str(reason)
    return [outcomes[number] for number in range(len(jobs))]


def _from_parameters(entry: Entry, conventions: Conventions) -> Converted:
    assert entry.file
    if not entry.file.is_dir() and entry.file.suffix.lower() not in (".npz", ".pkl"):
        known = "it is not a .pose file, a video, an .npz, a .pkl or a folder of .pkl frames"
        raise Unusable(known if entry.file.exists() else "cannot read the file (No such file or directory)")
    motion = read_smplx_motion(entry.file, conventions)
    features = motion.features()[entry.frame_range(motion.fps)]
    if not 2 <= len(features) <= LONGEST_TAKE_SECONDS * motion.fps:
        raise Unusable(f"it must last from 2 frames to {LONGEST_TAKE_SECONDS} s: give its start and end in the index")
    if motion.fps > 1.5 * conventions.fps:  # or dropping frames would turn tremor into jolts
        features = gaussian_filter1d(features, 0.3 * motion.fps / conventions.fps, axis=0, mode="nearest")
    motion = Motion.from_features(motion.fps, features, list(motion.face))
    return Converted(entry, _timed(entry, motion if entry.sentence else _raised(motion), motion.fps, conventions.fps))


def _raised(motion: Motion) -> Motion:
    """Without the frames at either end in which both hands hang at rest."""
    frames = np.flatnonzero(np.isfinite(hands_from_front(motion, signer_skeleton())[:, :, 0, 0]).any(1))
    if len(frames) < 2:
        raise Unusable("no hand is ever raised")
    return motion.cut(frames[0], frames[-1] + 1)


def _timed(entry: Entry, motion: Motion, source_fps: float, fps: float) -> Motion:
    """At `fps`, with the signs that the entry gives."""
    motion = motion if motion.fps == fps else motion.retimed(fps)
    if not entry.sentence:
        return replace(motion, signs=(Sign(entry.glosses[0], 0, len(motion)),))
    if len(motion) < 2 * len(entry.glosses):
        raise Unusable("it has fewer than 2 frames for each gloss")
    borders = np.round(np.ravel(entry.spans) * fps / source_fps).astype(int)
    if len(borders) and borders[-1] > len(motion) + SPARE_FRAMES:
        raise Unusable("its spans end after its last frame")
    if (np.diff(borders) < -1).any() or any(end <= start for start, end in entry.spans):
        raise Unusable("its spans overlap, are empty or are out of order")
    spans = np.maximum.accumulate(borders).clip(max=len(motion)).reshape(-1, 2).tolist()
    return replace(motion, signs=tuple(Sign(gloss, *span) for gloss, span in zip(entry.glosses, spans, strict=False)))
