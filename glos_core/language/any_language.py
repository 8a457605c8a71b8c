"""Text in any language, in the one form that a trained glosser learns from and reads."""

import re
import unicodedata

from ..model.language import language_code
from ..scripts.characters import CJK

_MONTHS = "Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez"
_ORDINAL = rf"\.(?= (?:{_MONTHS}|[a-zäöü]))"  # as in '12. August'
_NUMBER = re.compile(
    rf"(?<![\w.,])([-–−]?)(\d{{1,3}}(?:[.,]\d{{3}}){{1,2}}|\d{{1,9}})(?:[.,](\d{{1,2}}))?({_ORDINAL})?(?!\d)"
)
_RANGE = re.compile(r"(?<=\d) ?[-–] ?(?=\d)")
_RANGE_WORDS = {"de": " bis ", "en": " to ", "zh": "到"}


def normalised(text: str, language: str) -> str:
    """Lower case, without punctuation, and with numbers in words (but for Chinese), as corpora write their text."""
    language = language_code(language)
    text = _RANGE.sub(lambda dash: _range_word(dash[0], language), unicodedata.normalize("NFKC", text))
    text = _NUMBER.sub(lambda match: _in_words(match, language), text)
    kept = "".join(" " if unicodedata.category(c)[0] in "PZC" else c for c in text.lower().replace("\xad", ""))
    return re.sub(f" (?=[{CJK}])|(?<=[{CJK}]) ", "", " ".join(kept.split()))


def words_of(text: str) -> list[str]:
    """The text's words. Chinese has no spaces, so each of its characters counts as a word."""
    return re.findall(rf"[{CJK}]|[^\s{CJK}]+", text)


def _range_word(dash: str, language: str) -> str:
    """The word for a dash between two numbers. In '3 -5' the dash is a minus."""
    return dash if dash[0] == " " != dash[-1] else _RANGE_WORDS.get(language, " ")


def _in_words(match: re.Match[str], language: str) -> str:
    from num2words import CONVERTER_CLASSES, num2words

    if language not in CONVERTER_CLASSES or language == "zh":
        return match[0]
    minus = "-" if match[1] else ""
    whole, fraction, ordinal = re.sub("[.,]", "", match[2]), match[3], match[4]
    number = float(f"{minus}{whole}.{fraction}") if fraction else int(minus + whole)
    kind = "ordinal" if ordinal and language == "de" and not (minus or fraction) else "cardinal"
    return f"{num2words(number, lang=language, to=kind)} "
