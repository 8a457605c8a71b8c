"""The index.csv that lists a folder's clips, and takes that are named after their glosses."""

import re
from dataclasses import replace
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.tables import read_records

from ..corpus.store import TRAIN
from .entry import Entry, gloss_fault, read_glosses, split_named
from .mocap import MOCAP_SUFFIXES
from .video import is_video
from .written import is_written, read_written

INDEX = "index.csv"
TAKE_SUFFIXES = (".pose", ".npz", *MOCAP_SUFFIXES)
TEXT_COLUMNS = ("text", "translation", "sentence", "words")


def read_index(folder: Path) -> list[Entry]:
    """Read `folder`/index.csv, as a program or a spreadsheet saves it. `folder` may also be the CSV file itself."""
    index = folder if folder.suffix.lower() == ".csv" and folder.is_file() else folder / INDEX
    if not index.is_file():
        raise GlosError(f"There is no {index}: give a folder of clips with an {INDEX}.")
    entries = [_row_entry(index, line, row) for line, row in read_records(index, ("path", "glosses"))]
    # Among sentences, a row of one gloss is a short sentence, and not a dictionary's take.
    mostly_sentences = 2 * sum(entry.sentence for entry in entries) > len(entries)
    return [replace(entry, sentence=entry.sentence or mostly_sentences) for entry in entries]


def read_named_takes(source: Path) -> list[Entry]:
    """Read a file named after its gloss, GLOSS=FILE, a folder of those or with an index, or written signs."""
    if is_written(source):
        return read_written([source])
    if source.suffix.lower() == ".csv" or (source / INDEX).is_file():
        return read_index(source)
    if source.is_dir():
        takes = [_named_take(file.stem, file) for file in sorted(source.iterdir()) if _is_take(file)]
        if not takes:
            raise GlosError(f"{source} holds no .pose file, video, .npz or motion capture: check the folder.")
        return takes
    gloss, equals, path = str(source).partition("=")
    if source.is_file():
        return [_named_take(source.stem, source)]
    if equals and (file := Path(path).expanduser()).is_file():
        return [_named_take(gloss, file)]
    raise GlosError(f"There is no {path or source}: check the name.")


def _is_take(file: Path) -> bool:
    return not file.name.startswith(".") and (is_video(file) or file.suffix.lower() in TAKE_SUFFIXES)


def _named_take(name: str, file: Path) -> Entry:
    """The files 'Thank you', 'thank_you_2' and 'thank-you (2)' are all takes of THANK-YOU."""
    if name == file.stem:
        name = re.sub(r"(?<=.)(_\d{1,2}| ?\(\d+\))$", "", name)
    glosses = read_glosses("-".join(name.replace("_", " ").split()))
    return Entry(f"{file.resolve().parent.name}/{file.name}", str(file), file, glosses, fault=gloss_fault(glosses))


def _row_entry(index: Path, line: int, row: dict[str, str]) -> Entry:
    path = row.get("path", "").replace("\\", "/")
    glosses = read_glosses(row.get("glosses", ""))
    text = next((row[column] for column in TEXT_COLUMNS if row.get(column)), "")
    split = split_named(row.get("split") or TRAIN)
    span_matches = [re.fullmatch(r"(\d{1,9})[-–:](\d{1,9})", span) for span in row.get("spans", "").split()]
    start = row.get("start", "")
    name = f"{index.resolve().parent.name}/{path}"
    if start.strip("0."):
        name += f"@{start}"

    if not path:
        fault = "its row has no path"
    elif not split:
        fault = f"its split, '{row['split']}', is not train, dev or test"
    elif span_matches and not (all(span_matches) and len(span_matches) == len(glosses)):
        fault = "its spans must be one for each gloss, in frames, as in 0-12 14-30"
    else:
        fault = gloss_fault(glosses)
    return Entry(
        name=name,
        place=f"{index} line {line}, {path}",
        file=index.parent / path,
        glosses=glosses,
        sentence=len(glosses) > 1 or bool(span_matches),
        text=" ".join(text.split()),
        split=split or TRAIN,
        spans=tuple((int(match[1]), int(match[2])) for match in span_matches if match),
        start=start,
        end=row.get("end", ""),
        spoken_language=row.get("spoken_language", ""),
        signed_language=row.get("signed_language", ""),
        fault=fault,
    )
