"""Words reduced to the letters in which they are looked up and spelled."""

import unicodedata
from functools import lru_cache


def without_accents(text: str) -> str:
    """Latin letters as A to Z. Other scripts stay, as a transliteration would be another word."""
    if text.isascii():
        return text
    from anyascii import anyascii

    return "".join(anyascii(c) if unicodedata.name(c, "").startswith(("LATIN", "COMBINING")) else c for c in text)


@lru_cache(maxsize=4096)
def folded(token: str) -> str:
    """In lower case and without accents."""
    return without_accents(token).lower()
