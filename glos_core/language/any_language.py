"""Text in any language, in the one form that a trained glosser learns from and reads."""

import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
_LANGUAGE_CODES = {"eng": "en", "english": "en", "deu": "de", "ger": "de", "german": "de"}
_LANGUAGE_CODES |= {"zho": "zh", "chi": "zh", "cmn": "zh", "chinese": "zh"}
_MONTHS = "Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez"
_ORDINAL = rf"\.(?= (?:{_MONTHS}|[a-zäöü]))"  # as in '12. August'
_SHORT_FORMS = "".join(
    rf"(?<!\b{own}\.)" for own in (r"[^\W\d]", "ca", "bzw", "evtl", "ggf", "Dr", "St", "Nr", "Mr", "Mrs")
)
_SENTENCE_END = re.compile(rf"(?<=[。!?])(?![。!?])|(?<=\D\.){_SHORT_FORMS}\s|(?<=\d)(?!{_ORDINAL})\.\s|\n\s*\n")
_NUMBER = re.compile(
    rf"(?<![\w.,])([-–−]?)(\d{{1,3}}(?:[.,]\d{{3}}){{1,2}}|\d{{1,9}})(?:[.,](\d{{1,2}}))?({_ORDINAL})?(?!\d)"
)
_RANGE = re.compile(r"(?<=\d) ?[-–] ?(?=\d)")
_RANGE_WORDS = {"de": " bis ", "en": " to ", "zh": "到"}


def language_code(language: str) -> str:
    """'de' for 'de_DE', 'deu' or 'German'."""
    code = language.lower().replace("_", "-").partition("-")[0]
    return _LANGUAGE_CODES.get(code, code)


def sentences_of(text: str) -> list[str]:
    pieces = (" ".join(own.split()) for own in _SENTENCE_END.split(unicodedata.normalize("NFKC", text)))
    return [piece for piece in pieces if any(character.isalnum() for character in piece)]


def normalised(text: str, language: str) -> str:
    """Lower case, without punctuation, and with numbers in words (but for Chinese), as corpora write their text."""
    language = language_code(language)
    text = _RANGE.sub(lambda dash: _range_word(dash[0], language), unicodedata.normalize("NFKC", text))
    text = _NUMBER.sub(lambda match: _in_words(match, language), text)
    kept = "".join(" " if unicodedata.category(c)[0] in "PZC" else c for c in text.lower().replace("\xad", ""))
    return re.sub(f" (?=[{CJK}])|(?<=[{CJK}]) ", "", " ".join(kept.split()))


def words_of(text: str) -> list[str]:
    """Chinese has no spaces, so each of its characters counts as a word."""
    return re.findall(rf"[{CJK}]|[^\s{CJK}]+", text)


def _range_word(dash: str, language: str) -> str:
    """In '3 -5' the dash is a minus."""
    return dash if dash[0] == " " != dash[-1] else _RANGE_WORDS.get(language, " ")


def _in_words(match: re.Match[str], language: str) -> str:
    from num2words import CONVERTER_CLASSES, num2words

    if language not in CONVERTER_CLASSES or language == "zh":
        return match[0]
    minus, whole, fraction, ordinal = "-" * len(match[1]), re.sub("[.,]", "", match[2]), match[3], match[4]
    number = float(f"{minus}{whole}.{fraction}") if fraction else int(minus + whole)
    kind = "ordinal" if ordinal and language == "de" and not (minus or fraction) else "cardinal"
    return f"{num2words(number, lang=language, to=kind)} "
