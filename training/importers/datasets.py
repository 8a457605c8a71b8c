"""The annotations of PHOENIX-2014T and CSL-Daily, as their authors publish them and as SOKE does."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from glos_core.errors import GlosError
from glos_core.files import read_text
from glos_core.tables import read_records

from ..corpus.store import SPLITS, TRAIN
from .dataset_files import DatasetFiles
from .entry import Entry, Spans, Unusable, gloss_fault, read_glosses, split_named
from .pickles import read_pickle


@dataclass(frozen=True)
class Dataset:
    """soke_table and spans_table are file names, with {} for the split."""

    spoken_language: str
    signed_language: str
    soke_table: str
    spans_table: str


PHOENIX = Dataset("de", "gsg", soke_table="phoenix14t.{}", spans_table="phoenix_iso.{}")
CSL_DAILY = Dataset("zh", "csl", soke_table="csl_clean.{}", spans_table="csl_iso.{}")


class Sentence(NamedTuple):
    name: str
    typed_glosses: str
    text: str


class TimedGloss(NamedTuple):
    gloss: str
    start: int
    end: int


def read_phoenix(sources: Sequence[Path]) -> list[Entry]:
    files = DatasetFiles(sources)
    entries = []
    for split in SPLITS:
        if table := files.of_split("phoenix-2014-t.{}.corpus.csv", split):
            columns = ("name", "orth", "translation")
            sentences = [Sentence(*(row.get(name, "") for name in columns)) for _, row in read_records(table, columns)]
        elif table := files.of_split(PHOENIX.soke_table, split):
            sentences = [row._replace(text=row.text.removesuffix(" .")) for row in _read_soke_table(table)]
        else:
            continue
        entries += [_entry(PHOENIX, files, table, sentence, split) for sentence in sentences]
    if not entries:
        raise GlosError("No source holds PHOENIX-2014-T.train.corpus.csv or phoenix14t.train: add their folder.")
    return _with_spans(entries, PHOENIX, files)


def read_csl_daily(sources: Sequence[Path]) -> list[Entry]:
    files = DatasetFiles(sources)
    table, splits_table = files.by_name.get("csl2020ct_v2.pkl"), files.by_name.get("split_1.txt")
    if table and splits_table:
        entries = _read_original_csl_daily(files, table, splits_table)
    else:
        entries = _read_sokes_csl_daily(files)
    if not entries:
        raise GlosError("No source holds csl2020ct_v2.pkl with split_1.txt, or csl_clean.train: add their folder.")
    return _with_spans(entries, CSL_DAILY, files)


def _read_original_csl_daily(files: DatasetFiles, table: Path, splits_table: Path) -> list[Entry]:
    """Either of the two files may name a clip that the other lacks."""
    split_names = {
        row.get("name", ""): row.get("split", "") for _, row in read_records(splits_table, ("name", "split"))
    }
    content = _unpickle(table)
    records = content.get("info") if isinstance(content, dict) else None
    entries = []
    for name, glosses, characters in _columns(table, records, "name", "label_gloss", "label_char"):
        split = split_named(split_names.pop(name, ""))
        entry = _entry(CSL_DAILY, files, table, Sentence(name, " ".join(glosses), "".join(characters)), split or TRAIN)
        entries.append(entry if split else replace(entry, fault=f"{splits_table.name} gives it no split"))
    for name in split_names:
        entries.append(Entry(name, f"{splits_table.name}, {name}", None, (), fault=f"{table.name} lacks it"))
    return entries


def _read_sokes_csl_daily(files: DatasetFiles) -> list[Entry]:
    entries = []
    for split in SPLITS:
        if table := files.of_split(CSL_DAILY.soke_table, split):
            # Chinese is written without spaces, as the original annotations have it.
            sentences = [row._replace(text="".join(row.text.split())) for row in _read_soke_table(table)]
            entries += [_entry(CSL_DAILY, files, table, sentence, split) for sentence in sentences]
    return entries


def _read_soke_table(table: Path) -> list[Sentence]:
    """Read a gzipped pickle that lists each clip's name, which may begin with its split, its glosses and its text."""
    rows = _columns(table, _unpickle(table, gzipped=True), "name", "gloss", "text")
    return [Sentence(_clip_name(name), _spaced(glosses), _spaced(text)) for name, glosses, text in rows]


def _clip_name(path: object) -> str:
    return str(path).rpartition("/")[2]


def _spaced(tokens: object) -> str:
    """Join a list of tokens with spaces. Text that is already joined stays as it is."""
    return " ".join(map(str, tokens)) if isinstance(tokens, list | tuple) else str(tokens or "")


def _entry(dataset: Dataset, files: DatasetFiles, table: Path, sentence: Sentence, split: str) -> Entry:
    glosses = read_glosses(sentence.typed_glosses)
    return Entry(
        name=sentence.name,
        place=f"{table.name}, {sentence.name}",
        file=files.motions.get(sentence.name),
        glosses=glosses,
        sentence=True,
        text=" ".join(sentence.text.split()),
        split=split,
        spoken_language=dataset.spoken_language,
        signed_language=dataset.signed_language,
        fault=gloss_fault(glosses),
    )


def _unpickle(path: Path, gzipped: bool = False) -> Any:
    try:
        return read_pickle(path, gzipped)
    except Unusable as error:
        raise GlosError(f"Cannot use {path}: {error}.") from error


def _columns(path: Path, records: Any, *keys: str) -> list[list[Any]]:
    """Return those keys' values for each of the dictionaries that were read from `path`."""
    try:
        return [[record[key] for key in keys] for record in records]
    except (LookupError, TypeError) as error:
        raise GlosError(f"{path} must list each clip's {', '.join(keys)}: give the file as published.") from error


def _with_spans(entries: list[Entry], dataset: Dataset, files: DatasetFiles) -> list[Entry]:
    """Add the spans that Spoken2Sign's table or timings.SPLIT.jsonl gives."""
    timings: dict[str, list[TimedGloss]] = {}
    for split in SPLITS:
        if path := files.of_split(dataset.spans_table, split):
            for video, gloss, start, end in _columns(path, _unpickle(path), "video_file", "label", "start", "end"):
                timings.setdefault(_clip_name(video), []).append(TimedGloss(gloss, start, end))
        elif path := files.of_split("timings.{}.jsonl", split):
            timings |= _read_timings(path)
    return [replace(entry, spans=_matching_spans(timings.get(entry.name, []), entry.glosses)) for entry in entries]


def _read_timings(path: Path) -> dict[str, list[TimedGloss]]:
    try:
        records = [json.loads(line) for line in read_text(path).splitlines() if line.strip()]
        clips = _columns(path, records, "name", "segments")
        return {name: [TimedGloss(*segment) for segment in segments or []] for name, segments in clips}
    except (ValueError, TypeError) as error:
        raise GlosError(f"{path} must have one clip's JSON object a line: mend it, or remove it.") from error


def _matching_spans(timings: list[TimedGloss], glosses: tuple[str, ...]) -> Spans:
    """Return the timings' spans if they name exactly these glosses and do not overlap. Otherwise return none."""
    signs = sorted((timed for timed in timings if timed.gloss != "<blank>"), key=lambda timed: timed.start)
    same_glosses = read_glosses(" ".join(str(sign.gloss) for sign in signs)) == glosses
    spans = tuple((int(sign.start), int(sign.end)) for sign in signs)
    any_empty = any(end <= start for start, end in spans)
    any_overlap = any(next_start < end for (_, end), (next_start, _) in pairwise(spans))
    return spans if same_glosses and not any_empty and not any_overlap else ()
