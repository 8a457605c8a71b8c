"""Signs that are written in the notation, as entries."""

from collections.abc import Sequence
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.notation.parser import SUFFIX, read_forms

from .entry import Entry, gloss_fault


def is_written(source: Path) -> bool:
    return source.suffix.lower() == SUFFIX


def read_written(sources: Sequence[Path]) -> list[Entry]:
    """An entry for each sign in these .signs files, or folders of them. A gloss's variants come in their order."""
    files = [
        file for source in sources for file in (sorted(source.glob(f"*{SUFFIX}")) if source.is_dir() else [source])
    ]
    if not (forms := read_forms(files)):
        raise GlosError(f"There is no written sign in {sources[0]}: give a {SUFFIX} file, or a folder of them.")
    return [
        Entry(f"written/{form.name}", form.origin, None, (form.gloss,), form=form, fault=gloss_fault((form.gloss,)))
        for form in sorted(forms.values(), key=lambda form: (form.gloss, form.variant))
    ]
