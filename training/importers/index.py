"""The index.csv that lists a folder's clips."""

import re
from dataclasses import replace
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.tables import read_records

from ..corpus.store import TRAIN
from .entry import Entry, gloss_fault, read_glosses, split_named
from .video import is_video

TAKE_SUFFIXES = (".pose", ".npz")
TEXT_COLUMNS = ("text", "translation", "sentence", "words")


def read_index(folder: Path) -> list[Entry]:
    """The rows of `folder`/index.csv, as a program or a spreadsheet saves it."""
    index = folder if folder.suffix.lower() == ".csv" and folder.is_file() else folder / "index.csv"
    if not index.is_file():
        raise GlosError(f"There is no {index}: give a folder of clips with an index.csv.")
    entries = [_entry(index, line, row) for line, row in read_records(index, ("path", "glosses"))]
    # Among sentences, a row of one gloss is a short one, and not a dictionary's take.
    of_sentences = 2 * sum(entry.sentence for entry in entries) > len(entries)
    return [replace(entry, sentence=entry.sentence or of_sentences) for entry in entries]


def read_named_takes(source: Path) -> list[Entry]:
    """A file that is named after its gloss, GLOSS=FILE, or a folder: of such files, or with an index."""
    if source.suffix.lower() == ".csv" or (source / "index.csv").is_file():
        return read_index(source)
    if source.is_dir():
        files = [own for own in sorted(source.iterdir()) if not own.name.startswith(".")]
        takes = [_named_take(own.stem, own) for own in files if is_video(own) or own.suffix.lower() in TAKE_SUFFIXES]
        if not takes:
            raise GlosError(f"{source} holds no .pose file, video or .npz: check the folder.")
        return takes
    gloss, equals, path = str(source).partition("=")
    if source.is_file():
        return [_named_take(source.stem, source)]
    if equals and (file := Path(path).expanduser()).is_file():
        return [_named_take(gloss, file)]
    raise GlosError(f"There is no {path or source}: check the name.")


def _named_take(name: str, file: Path) -> Entry:
    """'Thank you', 'thank_you_2' and 'thank-you (2)' are all THANK-YOU."""
    name = re.sub(r"(?<=.)(_\d{1,2}| ?\(\d+\))$", "", name) if name == file.stem else name
    glosses = read_glosses("-".join(name.replace("_", " ").split()))
    return Entry(f"{file.resolve().parent.name}/{file.name}", str(file), file, glosses, fault=gloss_fault(glosses))


def _entry(index: Path, line: int, row: dict[str, str]) -> Entry:
    cuts = {key: row.get(key, "") for key in ("start", "end")}
    path, glosses = row.get("path", "").replace("\\", "/"), read_glosses(row.get("glosses", ""))
    text = " ".join(next((row[name] for name in TEXT_COLUMNS if row.get(name)), "").split())
    split, typed_spans = split_named(row.get("split", "")), row.get("spans", "")
    spans = [re.fullmatch(r"(\d{1,9})[-–:](\d{1,9})", own) for own in typed_spans.split()]
    faults = {
        "its row has no path": not path,
        f"its split, '{row.get('split')}', is not train, dev or test": not split,
        "its spans must be one for each gloss, in frames, as in 0-12 14-30": typed_spans
        and not (all(spans) and len(spans) == len(glosses)),
    }
    return Entry(
        f"{index.resolve().parent.name}/{path}" + (f"@{cuts['start']}" if cuts["start"].strip("0.") else ""),
        f"{index} line {line}, {path}",
        index.parent / path,
        glosses,
        sentence=len(glosses) > 1 or bool(typed_spans),
        text=text,
        split=split or TRAIN,
        spans=tuple((int(own[1]), int(own[2])) for own in spans if own),
        spoken_language=row.get("spoken_language", ""),
        signed_language=row.get("signed_language", ""),
        fault=next((fault for fault, found in faults.items() if found), gloss_fault(glosses)),
        **cuts,
    )
