"""Entries to Motions at the corpus's frame rate: landmarks are fitted, SMPL-X is converted, and forms are played.

Motion capture comes here as SMPL-X. A recorded take of any kind is cut and mirrored by the same rules.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.model.language import SignedLanguage
from glos_core.model.vocabulary import GUIDED, RECORDED, WRITTEN
from glos_core.motion.motion import EXPRESSIONS, Motion
from glos_core.motion.skeleton import signer_skeleton
from glos_core.motion.spec import Sign
from glos_core.retargeting.retarget import left_handed

from ..fitting.fit import fit_signs
from ..fitting.guides import nearest_guide
from ..fitting.hints import Hint
from ..fitting.mouth import FACE_CHANNELS as LIP_CHANNELS
from ..importers.entry import Entry, Unusable
from ..importers.smplx_motion import Conventions, is_smplx_motion, moving_face_channels, read_smplx_motion
from ..landmarks.cutting import FPS as SIGN_FPS
from ..landmarks.cutting import CutSign, cut_sign, find_sign
from ..landmarks.front_view import take_from_front
from ..landmarks.sentences import whole_sentence
from ..landmarks.take import LONGEST_TAKE_SECONDS, has_landmarks, read_take
from .forearms import with_shared_twist
from .playing import played_take

SPARE_FRAMES = 3  # by which spans may outrun a clip whose last fits are missing


@dataclass(frozen=True)
class Converted:
    """An entry's motion. A sentence whose spans are still to be found has no signs yet."""

    motion: Motion
    mirrored: bool
    origin: str = RECORDED


def convert(
    entries: Sequence[Entry], hints: Mapping[str, Hint], conventions: Conventions, language: SignedLanguage
) -> list[Converted | str]:
    """Return each entry's motion, or the reason that it has none. `hints` is by gloss, and has every written sign."""
    outcomes: dict[int, Converted | str] = {}
    to_fit: dict[int, CutSign] = {}
    for number, entry in enumerate(entries):
        try:
            if entry.form:
                outcomes[number] = _from_form(entry, hints[entry.glosses[0]], conventions, language)
            elif not (entry.file and has_landmarks(entry.file)):
                hint = Hint() if entry.sentence else hints.get(entry.glosses[0], Hint())
                outcomes[number] = _from_smplx(entry, hint, conventions, language)
            elif entry.sentence:
                to_fit[number] = whole_sentence(read_take(entry), conventions.fps)
            else:
                to_fit[number] = cut_sign(read_take(entry), entry.glosses[0], language)
        except Unusable as reason:
            outcomes[number] = str(reason)

    glosses = ["" if entries[number].sentence else entries[number].glosses[0] for number in to_fit]
    fits = fit_signs(list(to_fit.values()), glosses, [hints.get(gloss, Hint()) for gloss in glosses], language)
    for (number, cut), (motion, mirrored, guide) in zip(to_fit.items(), fits, strict=True):
        try:
            if not np.isfinite(motion.features()).all():
                raise Unusable("no pose fits its landmarks")
            timed = _with_signs(entries[number], motion, cut.whole.fps, conventions.fps)
            outcomes[number] = Converted(timed, mirrored, GUIDED if guide else RECORDED)
        except Unusable as reason:
            outcomes[number] = str(reason)
    return [outcomes[number] for number in range(len(entries))]


def face_channels(entries: Sequence[Entry]) -> tuple[str, ...]:
    """Name the face channels that a corpus of these entries needs."""
    files = [entry.file for entry in entries if entry.file]
    names: list[str] = []
    if not files or any(has_landmarks(file) or file.suffix.lower() == ".npz" for file in files):
        names += LIP_CHANNELS
    if not all(map(has_landmarks, files)):
        names += EXPRESSIONS
    return _with_twins([*names, *_recorded_face_channels(entries)])


def _recorded_face_channels(entries: Sequence[Entry]) -> list[str]:
    """Name the face channels that move in the entries' SMPL-X files and motion capture."""
    files = {entry.retargeted or entry.file for entry in entries}
    return sorted({name for file in files if file and is_smplx_motion(file) for name in moving_face_channels(file)})


def _with_twins(names: Iterable[str]) -> tuple[str, ...]:
    """Add the other side of each one-sided face channel, which takes its weights in a mirror image."""
    both_sides = []
    for name in names:
        if name.endswith(("Left", "Right")):
            stem = name.removesuffix("Left").removesuffix("Right")
            both_sides += [f"{stem}Left", f"{stem}Right"]
        else:
            both_sides.append(name)
    return tuple(dict.fromkeys(both_sides))


def _from_form(entry: Entry, hint: Hint, conventions: Conventions, language: SignedLanguage) -> Converted:
    description = next(description for description in hint.descriptions if description.form == entry.form)
    motion = played_take(description, language)
    return Converted(_with_signs(entry, motion, SIGN_FPS, conventions.fps), False, WRITTEN)


def whole_motion(entry: Entry, conventions: Conventions) -> Motion:
    """Return all of an entry's SMPL-X motion or motion capture, at its own frame rate."""
    assert entry.file
    if entry.mocap_fault:
        raise Unusable(entry.mocap_fault)
    if entry.retargeted:
        return with_shared_twist(read_smplx_motion(entry.retargeted, replace(conventions, hands="flat")))
    if not is_smplx_motion(entry.file):
        if not entry.file.exists():
            raise Unusable("cannot read the file (No such file or directory)")
        raise Unusable("it is not a .pose file, a video, an .fbx, .bvh, .glb, .npz or .pkl, or a folder of .pkl frames")
    return read_smplx_motion(entry.file, conventions)


def _from_smplx(entry: Entry, hint: Hint, conventions: Conventions, language: SignedLanguage) -> Converted:
    whole = whole_motion(entry, conventions)
    source_fps, channels = whole.fps, list(whole.face)
    features = whole.features()[entry.frame_range(source_fps)]
    if not 2 <= len(features) <= LONGEST_TAKE_SECONDS * source_fps:
        raise Unusable(f"it must last from 2 frames to {LONGEST_TAKE_SECONDS} s: give its start and end in the index")

    if entry.sentence:
        if source_fps > 1.5 * conventions.fps:  # or dropping frames would turn tremor into jolts
            features = gaussian_filter1d(features, 0.3 * source_fps / conventions.fps, axis=0, mode="nearest")
        motion = Motion.from_features(source_fps, features, channels)
        mirrored = False  # a dataset's sentences stay as they were published
    else:
        take = take_from_front(Motion.from_features(source_fps, features, channels), signer_skeleton())
        found = find_sign(take, entry.glosses[0], language)
        motion = Motion.from_features(SIGN_FPS, found.resample(features), channels)
        guide = hint.descriptions and nearest_guide(cut_sign(take, entry.glosses[0], language), hint.descriptions)
        mirrored = guide.sign.mirrored if guide else found.left_handed
    motion = _with_signs(entry, motion, source_fps, conventions.fps)
    if mirrored:
        motion = left_handed(motion.with_channels(_with_twins(channels)))
    return Converted(motion, mirrored)


def _with_signs(entry: Entry, motion: Motion, source_fps: float, fps: float) -> Motion:
    """Return the motion at `fps`, with the entry's signs. The entry's spans count frames at `source_fps`."""
    if motion.fps != fps:
        motion = motion.retimed(fps)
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
