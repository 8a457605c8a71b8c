"""`glos prepare`: any format's entries to a corpus."""

import math
import multiprocessing
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from glos_core.errors import GlosError
from glos_core.model.language import SignedLanguage, signed_language
from glos_core.motion.skeleton import signer_skeleton
from glos_core.motion.spec import Sign

from ..corpus.folder import DESCRIPTION, FRAMES, drafting_corpus
from ..corpus.store import Clip, Corpus, FrameWriter, Translation
from ..fitting.anatomy import Anatomy
from ..fitting.descriptions import Description, describe
from ..fitting.hints import Hint
from ..importers.entry import Entry, Unusable
from ..importers.languages import ASL, signed_language_code
from ..importers.mocap import retargeting_mocap
from ..importers.smplx_model import WHERE_TO_GET_IT, SmplxModel
from ..importers.smplx_motion import Conventions, is_smplx_motion
from ..importers.video import check_tracker, is_video
from ..reading.alignment import with_spans
from .clips import Converted, convert, face_channels

GLOSSES_A_BATCH = 64
GLOSSES_A_SENTENCE = 10  # what one without glosses counts as
MOST_WORKERS = 6  # each holds PyTorch, at about 0.4 GB
NO_MOTION = "no motion was found under its name"


@dataclass(frozen=True)
class Options:
    """The options of `glos prepare`.

    hints: what is known of each sign, by its gloss.
    language, signed_language: the spoken and the signed language, which override the annotations'.
    replace: whether a corpus that is already in the folder may be replaced.
    described_language: a model's own language.toml, whose letters and digits then stand for the signed language's.
    mapping: a file that says which bone is which in motion capture.
    """

    fps: float = 30
    hints: Mapping[str, Hint] = field(default_factory=dict)
    smplx: SmplxModel | None = None
    hands: str | None = None
    language: str = ""
    device: str = "auto"
    signed_language: str = ""
    replace: bool = False
    described_language: SignedLanguage | None = None
    mapping: Path | None = None


def prepare(entries: Sequence[Entry], folder: Path, options: Options | None = None) -> Corpus:
    """Write a corpus in `folder`, with its clips in the entries' order. An unusable entry is listed in `skipped`."""
    options = options or Options()
    conventions = Conventions(options.fps, options.smplx.mean_hands if options.smplx else None, options.hands)
    skipped = {entry.place: fault for entry in entries if (fault := _annotation_fault(entry))}
    usable = [entry for entry in entries if entry.place not in skipped]
    _check_splits_share_no_frames(usable)
    _check_needs(usable, conventions)
    language_code = signed_language_code(options.signed_language) or _commonest(
        signed_language_code(entry.signed_language) for entry in entries
    )
    language = options.described_language or signed_language(language_code or ASL)
    with drafting_corpus(folder, options.replace) as draft, retargeting_mocap(usable, options.mapping) as usable:
        clips = []
        with (draft / FRAMES).open("wb") as stream:
            writer = FrameWriter(stream, options.fps, face_channels(usable))
            for entry, outcome in zip(usable, _convert_all(usable, options.hints, conventions, language), strict=True):
                if isinstance(outcome, str):
                    skipped[entry.place] = outcome
                else:
                    clips.append(_write_clip(entry, outcome, writer))
            writer.finish()
        if not clips:
            example = next((f"{place}: {reason}" for place, reason in skipped.items()), "none is listed")
            raise GlosError(f"No clip can be used ({example}). Check the annotations and the files that they name.")
        Corpus(
            file=writer.file,
            clips=with_spans(clips, options.device),
            skeleton=options.smplx.skeleton if options.smplx else signer_skeleton(),
            rest=Anatomy(signer_skeleton()).rest_rotations(),
            spoken_language=options.language or _commonest(entry.spoken_language.lower() for entry in entries),
            signed_language=language_code,
            unfilmed=_translations(entry for entry in entries if entry.place in skipped),
            skipped=skipped,
        ).describe_in(draft / DESCRIPTION)
    return Corpus.load(folder)


def _annotation_fault(entry: Entry) -> str:
    """Return why the entry cannot be used, as far as that shows without reading its motion, or ''."""
    if entry.fault or not (entry.file or entry.form):
        return entry.fault or NO_MOTION
    try:
        entry.frame_range(1000)
    except Unusable as reason:
        return str(reason)
    return ""


def _check_splits_share_no_frames(entries: Sequence[Entry]) -> None:
    """Frames that stood in two splits would be both trained and judged on."""
    cuts_by_file: dict[Path, list[tuple[float, float, str]]] = {}
    for entry in entries:
        if not entry.file:
            continue
        milliseconds = entry.frame_range(1000)
        start, end = milliseconds.start, milliseconds.stop or math.inf
        earlier_cuts = cuts_by_file.setdefault(entry.file.resolve(), [])
        for earlier_start, earlier_end, split in earlier_cuts:
            if split != entry.split and start < earlier_end and earlier_start < end:
                raise GlosError(f"{entry.place} is in both the {split} and the {entry.split} split: keep it in one.")
        earlier_cuts.append((start, end, entry.split))


def _check_needs(entries: Sequence[Entry], conventions: Conventions) -> None:
    """Refuse at once if the entries need MediaPipe or the SMPL-X model, and that is missing."""
    files = [entry.file for entry in entries if entry.file]
    if any(map(is_video, files)):
        check_tracker()
    relaxed_files = (file for file in files if is_smplx_motion(file) and conventions.is_relaxed(file))
    if conventions.mean_hands is None and (file := next(relaxed_files, None)):
        raise GlosError(
            f"The hands in {file.name} are offsets from SMPL-X's relaxed hands, which only its licensed model holds: "
            f"{WHERE_TO_GET_IT}. If your files' hands are flat at zero, give --hands flat."
        )


def _convert_all(
    entries: Sequence[Entry], hints: Mapping[str, Hint], conventions: Conventions, language: SignedLanguage
) -> Iterator[Converted | str]:
    """Yield what `convert` makes of each entry, in order. Many entries are shared among several processes.

    The written signs are played first, as each also guides its gloss's takes.
    """
    batches = _batches(entries)
    forms = [entry.form for entry in entries if entry.form]
    convert_batch = partial(convert, conventions=conventions, language=language)
    workers = min(len(batches) // 2, os.cpu_count() or 1, MOST_WORKERS)  # each takes seconds to start
    with ProcessPoolExecutor(
        max(workers, 1), multiprocessing.get_context("spawn"), initializer=torch.set_num_threads, initargs=(1,)
    ) as pool:
        try:
            mapped: Callable[..., Iterator[Any]] = pool.map if workers > 1 else map
            played = tqdm(mapped(describe, forms), "playing", len(forms), mininterval=2, disable=not forms)
            hints = _with_descriptions(hints, played)
            batch_hints = [_hints_for(batch, hints) for batch in batches]
            results = mapped(convert_batch, batches, batch_hints)
            for outcomes in tqdm(results, "reading", len(batches), unit="batch", mininterval=2):
                yield from outcomes
        finally:
            pool.shutdown(cancel_futures=True)


def _with_descriptions(hints: Mapping[str, Hint], descriptions: Iterable[Description]) -> dict[str, Hint]:
    described = dict(hints)
    for description in descriptions:
        hint = described.get(description.form.gloss, Hint())
        described[description.form.gloss] = replace(hint, descriptions=(*hint.descriptions, description))
    return described


def _hints_for(batch: Sequence[Entry], hints: Mapping[str, Hint]) -> dict[str, Hint]:
    return {gloss: hints[gloss] for entry in batch for gloss in entry.glosses if gloss in hints}


def _batches(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Group the entries, in order, into batches of about GLOSSES_A_BATCH glosses."""
    batches: list[list[Entry]] = []
    room = 0
    for entry in entries:
        if room <= 0:
            batches.append([])
            room = GLOSSES_A_BATCH
        batches[-1].append(entry)
        room -= len(entry.glosses) or GLOSSES_A_SENTENCE
    return batches


def _write_clip(entry: Entry, converted: Converted, writer: FrameWriter) -> Clip:
    """Append the motion's frames, and describe them. Signs whose spans are still to be found lie at frame 0."""
    return Clip(
        source=entry.name,
        signs=converted.motion.signs or tuple(Sign(gloss, 0, 0) for gloss in entry.glosses),
        frames=len(converted.motion),
        first=writer.add(converted.motion),
        file=writer.file,
        mirrored=converted.mirrored,
        sentence=entry.sentence,
        text=entry.text if entry.sentence else "",
        split=entry.split,
        origin=converted.origin,
    )


def _translations(entries: Iterable[Entry]) -> list[Translation]:
    """Return the text and glosses of the sentences that have both, which a glosser can learn without their motion."""
    return [
        Translation(entry.name, entry.text, entry.glosses, entry.split)
        for entry in entries
        if entry.sentence and entry.text and entry.glosses and not entry.fault
    ]


def _commonest(languages: Iterable[str]) -> str:
    counts = Counter(language for language in languages if language)
    return counts.most_common(1)[0][0] if counts else ""
