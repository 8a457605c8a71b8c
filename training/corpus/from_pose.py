"""`glos prepare pose`: folders of .pose takes to a corpus."""

import multiprocessing
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from glos_core.errors import GlosError
from glos_core.motion.skeleton import signer_skeleton

from ..fitting.anatomy import Anatomy
from ..fitting.fit import fit_signs
from ..fitting.hints import Hint
from ..landmarks.cutting import CutSign, cut_sign
from ..landmarks.index import Entry, read_index
from ..landmarks.take import UnusableTake, read_take
from .store import Clip, Corpus

TAKES_A_BATCH = 64
MOST_WORKERS = 16


def prepare_pose(folders: Sequence[Path], hints: dict[str, Hint] | None = None) -> Corpus:
    """Clips keep the order of the folders and of their rows. An unusable take is listed in `skipped`."""
    entries = [entry for folder in folders for entry in read_index(folder)]
    jobs = [(entry, (hints or {}).get(" ".join(entry.glosses), Hint())) for entry in entries]
    batches = [jobs[start : start + TAKES_A_BATCH] for start in range(0, len(jobs), TAKES_A_BATCH)]
    workers = min(len(batches), os.cpu_count() or 1, MOST_WORKERS)
    if workers > 1:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), torch.set_num_threads, (1,)) as pool:
            results = list(tqdm(pool.map(_fit_batch, batches), "fitting", len(batches), unit="batch"))
    else:
        results = [_fit_batch(batch) for batch in batches]
    clips = [clip for fitted, _ in results for clip in fitted]
    skipped = {name: reason for _, failed in results for name, reason in failed.items()}
    if not clips:
        first = next((f"{name}: {reason}" for name, reason in skipped.items()), "the index lists none")
        raise GlosError(f"No take can be used ({first}). Check the index and its .pose files.")
    return Corpus(
        clips,
        signer_skeleton(),
        Anatomy(signer_skeleton()).rest_rotations(),
        _commonest(entry.spoken_language for entry in entries),
        _commonest(entry.signed_language for entry in entries),
        skipped,
    )


def _commonest(languages: Iterable[str]) -> str:
    counts = Counter(language.lower() for language in languages if language)
    return counts.most_common(1)[0][0] if counts else ""


def _cut(entry: Entry) -> CutSign:
    if not entry.glosses:
        raise UnusableTake("it has no gloss")
    if len(entry.glosses) > 1:
        raise UnusableTake("it has several glosses; a take is one sign, written as in THANK-YOU")
    if re.search(r"^FS-|[.,?!]", entry.glosses[0]):
        raise UnusableTake("a gloss cannot begin with 'fs-', or hold a full stop, a comma, '?' or '!'")
    return cut_sign(read_take(entry), entry.glosses[0])


def _fit_batch(jobs: list[tuple[Entry, Hint]]) -> tuple[list[Clip], dict[str, str]]:
    usable, skipped = [], {}
    for entry, hint in jobs:
        try:
            usable.append((entry, hint, _cut(entry)))
        except UnusableTake as reason:
            skipped[entry.place] = str(reason)
    if not usable:
        return [], skipped
    entries, hints, signs = map(list, zip(*usable, strict=True))
    clips = []
    motions = fit_signs(signs, [entry.glosses[0] for entry in entries], hints)
    for entry, sign, motion in zip(entries, signs, motions, strict=True):
        if np.isfinite(motion.features()).all():
            clips.append(Clip(entry.name, motion, sign.mirrored))
        else:
            skipped[entry.place] = "no pose fits its landmarks"
    return clips, skipped
