"""A signed language as data: its marks, its alphabet and digits, and which glosser knows its grammar."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import GlosError
from ..word_tables import DATA, word_table

LANGUAGES = DATA / "languages"
LANGUAGE_FILE = "language.toml"  # in a folder of LANGUAGES, or in a model's own folder
_SPOKEN_CODES = {"eng": "en", "english": "en", "deu": "de", "ger": "de", "german": "de"}
_SPOKEN_CODES |= {"zho": "zh", "chi": "zh", "cmn": "zh", "chinese": "zh"}


@dataclass(frozen=True)
class Mark:
    """What one mark does over its signs. data/languages/default.toml explains each field."""

    shapes: Mapping[str, float] = field(default_factory=dict)
    shakes_head: bool = False
    blinks_after: bool = False
    rise: float = 0.16
    lead: float = 0
    fall: float = 0.16
    head_lift: float = 0
    head_tilt: float = 0
    head_thrust: float = 0
    last_sign_thrust: float = 0

    def __post_init__(self) -> None:
        if not all(0 <= weight <= 1 for weight in self.shapes.values()):
            raise ValueError("a shape's weight must lie from 0 to 1")
        if not all(0 <= seconds <= 1 for seconds in (self.rise, self.lead, self.fall)):
            raise ValueError("a mark's rise, lead and fall must lie from 0 to 1")
        if not all(
            abs(angle) <= 0.5 for angle in (self.head_lift, self.head_tilt, self.head_thrust, self.last_sign_thrust)
        ):
            raise ValueError("the head's angles must lie from -0.5 to 0.5")


@dataclass(frozen=True)
class SignedLanguage:
    """The contents of a language.toml. data/languages/default.toml explains each field.

    is_assumed: the model names no signed language, and this is the one that goes with its spoken language.
    """

    code: str
    names: Sequence[str]
    spoken_language: str
    grammar: str
    alphabet: Sequence[str]
    moving_letters: Sequence[str]
    digits: Sequence[str]
    question_signs: Sequence[str]
    negative_signs: Sequence[str]
    negative_prefixes: Sequence[str]
    pointing_signs: Sequence[str]
    marks: Mapping[str, Mark]
    is_assumed: bool = False

    def is_letter(self, gloss: str) -> bool:
        """Whether the gloss names a letter of the manual alphabet."""
        return gloss in self.alphabet if self.alphabet else len(gloss) == 1 and gloss.isupper()

    def is_negative(self, gloss: str) -> bool:
        return gloss in self.negative_signs or gloss.startswith(tuple(self.negative_prefixes))

    def gloss_of_character(self, character: str) -> str | None:
        """The gloss that spells one letter or digit, if the language has one."""
        if character in "0123456789":
            return self.digits[int(character)]
        return character if self.is_letter(character) else None


def language_code(spoken_language: str) -> str:
    """'de' for 'de_DE', 'deu' or 'German'."""
    code = spoken_language.lower().replace("_", "-").partition("-")[0]
    return _SPOKEN_CODES.get(code, code)


@cache
def signed_language(name: str = "", spoken_language: str = "") -> SignedLanguage:
    """The language of that code or name. One that GLOS has no file for gets the defaults, and so no grammar.

    Without a name, it is the language that goes with `spoken_language`, which in turn is English if it is not given.
    """
    wanted, spoken = name.strip().lower(), language_code(spoken_language) or "en"
    for path in sorted(LANGUAGES.glob(f"*/{LANGUAGE_FILE}")):
        language = _language(_built_in(path))
        names = [language.code, *(other.lower() for other in language.names)]
        if wanted in names or (not wanted and language.spoken_language == spoken):
            return replace(language, is_assumed=not wanted)
    return _language({"code": name})


@cache
def language_table(code: str, name: str) -> dict[str, tuple[str, ...]]:
    """A word table in the folder of a language that GLOS has. It is empty if there is no such table."""
    is_there = any(path.parent.name == code for path in LANGUAGES.glob(f"*/{name}"))
    return word_table(f"{LANGUAGES.name}/{code}/{name}") if is_there else {}


def read_language(folder: Path, code: str) -> SignedLanguage | None:
    """The language that a language.toml in a model's folder describes, if it has one."""
    path = folder / LANGUAGE_FILE
    if not path.is_file():
        return None
    try:
        return _language({"code": code} | _read(path))
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise GlosError(f"{path} does not describe a language ({error}): mend it.") from error


@cache
def _built_in(path: Path) -> dict[str, Any]:
    return _read(path)


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def _language(content: dict[str, Any]) -> SignedLanguage:
    """A language from a file's contents, with the defaults for what it leaves out."""
    defaults = _built_in(LANGUAGES / "default.toml")
    if wrong := [key for key, value in content.items() if not isinstance(value, type(defaults.get(key)))]:
        raise ValueError(f"'{wrong[0]}' is unknown, or has the wrong kind of value")
    settings = defaults | content
    if len(settings["digits"]) != 10:
        raise ValueError("'digits' must list ten glosses")
    marks = {name: Mark(**mark) for name, mark in (defaults["marks"] | settings["marks"]).items()}
    settings["marks"] = marks
    return SignedLanguage(**settings)
