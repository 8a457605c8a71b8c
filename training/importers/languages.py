"""The ISO 639-3 codes of signed languages, by the names that people give them."""

import json
import unicodedata
from functools import cache

from glos_core.motion.skeleton import DATA

ASL = "ase"


def signed_language_code(name: str) -> str:
    """Return 'ase' for 'ASL', 'gsg' for 'DGS' and so on. Any other name is taken to be a code, in lower case."""
    name = " ".join(unicodedata.normalize("NFKC", name).lower().replace(".", "").split())
    return _codes_by_name().get(name, name)


@cache
def _codes_by_name() -> dict[str, str]:
    names_by_code = json.loads((DATA / "signed_languages.json").read_text(encoding="utf-8"))
    return {name.lower(): code for code, names in names_by_code.items() for name in names}
