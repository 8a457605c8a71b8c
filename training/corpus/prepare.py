"""`glos prepare`: any format's entries to a corpus."""

import math
import multiprocessing
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch
from tqdm import tqdm

from glos_core.errors import GlosError
from glos_core.files import claiming_folder, replacing
from glos_core.motion.motion import EXPRESSIONS, Sign
from glos_core.motion.skeleton import signer_skeleton

from ..fitting.anatomy import Anatomy
from ..fitting.hints import Hint
from ..fitting.mouth import FACE_CHANNELS
from ..importers.entry import Entry, Unusable
from ..importers.smplx_model import WHERE_TO_GET_IT, SmplxModel
from ..importers.smplx_motion import Conventions
from ..importers.video import check_tracker, is_video
from ..reading.alignment import with_spans
from .clips import Converted, convert, has_landmarks
from .store import DESCRIPTION, FILES, FRAMES, Clip, Corpus, FrameWriter, Translation

GLOSSES_A_BATCH = 64
MOST_WORKERS = 6  # each holds PyTorch, at about 0.4 GB
NO_MOTION = "no motion was found under its name"


@dataclass(frozen=True)
class Options:
    """As the command's. `hints` is by gloss."""

    fps: float = 30
    hints: Mapping[str, Hint] = field(default_factory=dict)
    smplx: SmplxModel | None = None
    hands: str | None = None
    language: str = ""
    device: str = "auto"


def prepare(entries: Sequence[Entry], folder: Path, options: Options | None = None) -> Corpus:
    """Clips keep the order of their entries. An unusable one is listed in `skipped`, with the reason."""
    options = options or Options()
    conventions = Conventions(options.fps, options.smplx.mean_hands if options.smplx else None, options.hands)
    skipped = _faults(entries)
    usable = [entry for entry in entries if entry.place not in skipped]
    _check_needs(usable, conventions)
    skeleton = options.smplx.skeleton if options.smplx else signer_skeleton()
    with claiming_folder(folder, FILES, "corpus"), replacing(folder / DESCRIPTION) as description:
        with replacing(folder / FRAMES) as draft, draft.open("wb") as stream:
            writer, clips = FrameWriter(stream, options.fps, _face_channels(usable)), []
            for entry, outcome in zip(usable, _converted(usable, options.hints, conventions), strict=True):
                if isinstance(outcome, str):
                    skipped[entry.place] = outcome
                else:
                    clips.append(_stored(outcome, writer))
            writer.finish()
            if not clips:
                first = next((f"{name}: {reason}" for name, reason in skipped.items()), "none is listed")
                raise GlosError(f"No clip can be used ({first}). Check the annotations and the files that they name.")
            unfilmed = [own for own in entries if own.place in skipped and own.sentence and own.text and not own.fault]
            Corpus(
                writer.file,
                with_spans(clips, options.device),
                skeleton,
                Anatomy(signer_skeleton()).rest_rotations(),
                options.language or _commonest(entry.spoken_language for entry in entries),
                _commonest(entry.signed_language for entry in entries),
                [Translation(own.name, own.text, own.glosses, own.split) for own in unfilmed],
                skipped,
            ).describe_in(description)
    return Corpus.load(folder)


def _faults(entries: Sequence[Entry]) -> dict[str, str]:
    """Frames that stood in two splits would be both trained and judged on."""
    cuts: dict[Path, list[tuple[slice, str]]] = {}
    faults = {}
    for entry in entries:
        try:
            if entry.fault or not entry.file:
                raise Unusable(entry.fault or NO_MOTION)
            own, others = entry.frame_range(1000), cuts.setdefault(entry.file.resolve(), [])
        except Unusable as reason:
            faults[entry.place] = str(reason)
            continue
        for other, split in others:
            if split != entry.split and own.start < (other.stop or math.inf) and other.start < (own.stop or math.inf):
                raise GlosError(f"{entry.place} is in both the {split} and the {entry.split} split: keep it in one.")
        others.append((own, entry.split))
    return faults


def _check_needs(entries: Sequence[Entry], conventions: Conventions) -> None:
    files = [entry.file for entry in entries if entry.file]
    if any(map(is_video, files)):
        check_tracker()
    fits = (file for file in files if file.suffix.lower() in (".npz", ".pkl") or file.is_dir())
    if conventions.mean_hands is None and (file := next(filter(conventions.is_relaxed, fits), None)):
        raise GlosError(
            f"The hands in {file.name} are offsets from SMPL-X's relaxed hands, which only its licensed model holds: "
            f"{WHERE_TO_GET_IT}. If your files' hands are flat at zero, give --hands flat."
        )


def _face_channels(entries: Sequence[Entry]) -> tuple[str, ...]:
    lips = any(has_landmarks(own) or (own.file and own.file.suffix.lower() == ".npz") for own in entries)
    return FACE_CHANNELS * lips + EXPRESSIONS * (not all(map(has_landmarks, entries)))


def _converted(
    entries: Sequence[Entry], hints: Mapping[str, Hint], conventions: Conventions
) -> Iterator[Converted | str]:
    batches: list[list[tuple[Entry, Hint]]] = []
    glosses = GLOSSES_A_BATCH
    for entry in entries:
        if glosses >= GLOSSES_A_BATCH:
            batches.append([])
            glosses = 0
        batches[-1].append((entry, Hint() if entry.sentence else hints.get(entry.glosses[0], Hint())))
        glosses += len(entry.glosses)
    work = partial(convert, conventions=conventions)
    workers = min(len(batches) // 2, os.cpu_count() or 1, MOST_WORKERS)  # one takes seconds to start
    with ProcessPoolExecutor(
        max(workers, 1), multiprocessing.get_context("spawn"), torch.set_num_threads, (1,)
    ) as pool:
        try:
            results = pool.map(work, batches) if workers > 1 else map(work, batches)
            for outcomes in tqdm(results, "reading", len(batches), unit="batch", mininterval=2):
                yield from outcomes
        finally:
            pool.shutdown(cancel_futures=True)


def _stored(converted: Converted, writer: FrameWriter) -> Clip:
    """Signs whose spans are still to be found lie at frame 0."""
    entry, motion = converted.entry, converted.motion
    signs = motion.signs or tuple(Sign(gloss, 0, 0) for gloss in entry.glosses)
    text = entry.text if entry.sentence else ""
    first = writer.add(motion)
    return Clip(
        entry.name, signs, len(motion), first, writer.file, converted.mirrored, entry.sentence, text, entry.split
    )


def _commonest(languages: Iterable[str]) -> str:
    counts = Counter(language.lower() for language in languages if language)
    return counts.most_common(1)[0][0] if counts else ""
