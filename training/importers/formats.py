"""The formats that `glos prepare` takes, each with the reader of its annotations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .datasets import CSL_DAILY, PHOENIX, read_csl_daily, read_phoenix
from .entry import Entry
from .index import INDEX, read_index
from .written import read_written


@dataclass(frozen=True)
class Format:
    """fps: the frame rate of its corpus and of its .pkl fits, unless the user gives another."""

    read: Callable[[Sequence[Path]], list[Entry]]
    fps: float


def _read_indexes(sources: Sequence[Path]) -> list[Entry]:
    return [entry for source in sources for entry in read_index(source)]


INDEXED = Format(_read_indexes, 30)
DATASETS = {"phoenix": Format(read_phoenix, 25), "csl-daily": Format(read_csl_daily, 30)}
WRITTEN = Format(read_written, 30)


def format_named(name: str, sources: Sequence[Path]) -> Format:
    """SOKE's downloads come with a dataset's annotations and no index, so 'soke' may stand for that dataset."""
    if name == "soke" and not any((source / INDEX).is_file() for source in sources):
        for dataset_name, dataset in (("phoenix", PHOENIX), ("csl-daily", CSL_DAILY)):
            if any(any(source.glob(dataset.soke_table.format("*"))) for source in sources):
                return DATASETS[dataset_name]
    return WRITTEN if name == "written" else DATASETS.get(name, INDEXED)
