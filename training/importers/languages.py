"""The codes of signed languages, by the names that annotations and users give them."""

import unicodedata

from glos_core.model.language import signed_language

ASL = "ase"


def signed_language_code(name: str) -> str:
    """Return 'ase' for 'ASL', 'gsg' for 'DGS' and so on. An unknown name is taken to be a code, and '' stays ''."""
    name = " ".join(unicodedata.normalize("NFKC", name).lower().replace(".", "").split())
    return signed_language(name).code if name else ""
