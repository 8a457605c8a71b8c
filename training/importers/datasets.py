"""PHOENIX-2014T and CSL-Daily, found by their files' names anywhere under the given folders."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from glos_core.errors import GlosError
from glos_core.files import read_text
from glos_core.tables import read_records

from ..corpus.store import SPLITS, TRAIN
from .entry import Entry, Spans, Unusable, gloss_fault, read_glosses, split_named
from .pickles import read_pickle
from .video import SUFFIXES as VIDEO_SUFFIXES

MOTION_SUFFIXES = ("", ".pkl", ".npz", ".pose", *VIDEO_SUFFIXES)  # best first; "" is a folder of frames
_FRAME = re.compile(r"(images)?\d+\.pkl|.+_\d+_3D\.pkl")
Timed = list[tuple[str, int, int]]


class Found:
    """files: by name, in lower case. motions: the best source of each clip's motion, by the clip's name."""

    def __init__(self, sources: Sequence[Path]) -> None:
        self.files: dict[str, Path] = {}
        ranked: dict[str, list[tuple[int, Path]]] = {}
        for path, suffix in (own for source in sources for own in _walk(source)):
            self.files.setdefault(path.name.lower(), path)
            if suffix in MOTION_SUFFIXES:
                ranked.setdefault(path.stem if suffix else path.name, []).append((MOTION_SUFFIXES.index(suffix), path))
        self.motions = {name: min(own, key=lambda pair: pair[0])[1] for name, own in ranked.items()}


def _walk(source: Path) -> Iterator[tuple[Path, str]]:
    """Files with their suffixes, and folders of frames with none."""
    if not source.exists():
        raise GlosError(f"There is no {source}: check the name.")
    if source.is_file():
        yield source, source.suffix.lower() or "."
    visited = set()
    for folder, folders, names in os.walk(source, followlinks=True):
        names = [name for name in sorted(names) if not name.startswith(".")]
        folders[:] = sorted(folders) if (real := Path(folder).resolve()) not in visited else []
        visited.add(real)
        if any(map(_FRAME.fullmatch, names)):
            yield Path(folder), ""
        paths = (
            Path(folder, name) for name in names if not (name.endswith((".png", ".jpg")) or _FRAME.fullmatch(name))
        )
        yield from ((path, path.suffix.lower() or ".") for path in paths)


def read_phoenix(sources: Sequence[Path]) -> list[Entry]:
    found, entries = Found(sources), []
    for split in SPLITS:
        if table := found.files.get(f"phoenix-2014-t.{split}.corpus.csv"):
            rows = read_records(table, ("name", "orth", "translation"))
            clips = [(row.get("name", ""), row.get("orth", ""), row.get("translation", "")) for _, row in rows]
        elif table := found.files.get(f"phoenix14t.{split}"):
            records = _records(table, _unpickled(table, gzipped=True), "name", "gloss", "text")
            clips = [(str(name).rpartition("/")[2], gloss, text.removesuffix(" .")) for name, gloss, text in records]
        else:
            continue
        entries += [_entry(found, table, *clip, split, "de", "gsg") for clip in clips]
    if not entries:
        raise GlosError("No source holds PHOENIX-2014-T.train.corpus.csv or phoenix14t.train: add their folder.")
    return _with_spans(entries, found, "phoenix")


def read_csl_daily(sources: Sequence[Path]) -> list[Entry]:
    found = Found(sources)
    table, splits_file = found.files.get("csl2020ct_v2.pkl"), found.files.get("split_1.txt")
    if not (table and splits_file):
        raise GlosError("The sources must hold CSL-Daily's csl2020ct_v2.pkl and split_1.txt: add their folder.")
    splits = {row.get("name", ""): row.get("split", "") for _, row in read_records(splits_file, ("name", "split"))}
    content, entries = _unpickled(table), []
    info = content.get("info") if isinstance(content, dict) else None
    for name, glosses, characters in _records(table, info, "name", "label_gloss", "label_char"):
        split = split_named(splits.pop(name, "") or "none")
        entry = _entry(found, table, name, " ".join(glosses), "".join(characters), split or TRAIN, "zh", "csl")
        entries.append(entry if split else replace(entry, fault=f"{splits_file.name} gives it no split"))
    unannotated = [Entry(own, f"{splits_file.name}, {own}", None, (), fault=f"{table.name} lacks it") for own in splits]
    return _with_spans(entries, found, "csl") + unannotated


def _entry(found: Found, table: Path, name: str, typed: str, text: str, split: str, spoken: str, signed: str) -> Entry:
    glosses, place = read_glosses(typed), f"{table.name}, {name}"
    entry = Entry(name, place, found.motions.get(name), glosses, True, " ".join(text.split()), split)
    return replace(entry, spoken_language=spoken, signed_language=signed, fault=gloss_fault(glosses))


def _unpickled(path: Path, gzipped: bool = False) -> Any:
    try:
        return read_pickle(path, gzipped)
    except Unusable as error:
        raise GlosError(f"Cannot use {path}: {error}.") from error


def _records(path: Path, dictionaries: Any, *keys: str) -> list[list[Any]]:
    try:
        return [[own[key] for key in keys] for own in dictionaries]
    except (LookupError, TypeError) as error:
        raise GlosError(f"{path} must list each clip's {', '.join(keys)}: give the file as published.") from error


def _with_spans(entries: list[Entry], found: Found, prefix: str) -> list[Entry]:
    """From Spoken2Sign's PREFIX_iso.SPLIT, or from timings.SPLIT.jsonl, where they name the clip's own glosses."""
    timed: dict[str, Timed] = {}
    for split in SPLITS:
        if path := found.files.get(f"{prefix}_iso.{split}"):
            for video, *span in _records(path, _unpickled(path), "video_file", "label", "start", "end"):
                timed.setdefault(str(video).rpartition("/")[2], []).append(tuple(span))
        elif path := found.files.get(f"timings.{split}.jsonl"):
            try:
                lines = [json.loads(line) for line in read_text(path).splitlines() if line.strip()]
            except ValueError as error:
                raise GlosError(f"{path} must have one JSON object a line: mend it, or remove it.") from error
            timed |= {name: spans or [] for name, spans in _records(path, lines, "name", "segments")}
    return [replace(entry, spans=_matching(timed.get(entry.name, []), entry.glosses)) for entry in entries]


def _matching(timed: Timed, glosses: tuple[str, ...]) -> Spans:
    signs = sorted((own for own in timed if own[0] != "<blank>"), key=lambda own: own[1])
    same = read_glosses(" ".join(str(own[0]) for own in signs)) == glosses
    spans = tuple((int(start), int(end)) for _, start, end in signs)
    in_order = all(start < end for start, end in spans) and all(a[1] <= b[0] for a, b in pairwise(spans))
    return spans if same and in_order else ()
