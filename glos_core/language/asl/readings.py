"""The ways to sign one English word, best first."""

import re
from collections.abc import Container, Iterator

from .senses import CuedWord
from .tables import FORMS, OTHER_SENSES, SENSE_TAGS, SYNONYMS, UNRELATED_DERIVATIONS
from .tagging import NAME, NUMBER, Word

Reading = tuple[tuple[str, ...], bool]  # glosses, and whether they substitute for the word's own
SPELL: Reading = ((), False)
DEGREES = {"AJC": ("MORE",), "AJS": ("MOST",)}


def readings(word: Word, after: Word, signs: Container[str]) -> Iterator[Reading]:
    """The word's readings, best first. The glosser uses the first whose signs the model has."""
    lower, lemma, degree = word.lower.replace(".", ""), word.lemma, DEGREES.get(word.tag, ())
    if isinstance(word, CuedWord):
        for choice in word.sense.choices:
            is_named_for_word = any(word.sense.word.split()[0].upper() in gloss for gloss in choice)
            yield (degree if word.sense.word != lower else ()) + choice, not is_named_for_word
        yield SPELL
    yield from _by_context(word, after)
    if word.is_a("VV") or lower == lemma or lower.upper() not in signs:
        for tag in filter(word.is_a, SENSE_TAGS):
            if (glosses := OTHER_SENSES.get(f"{tag} {lemma}")) is not None:
                if glosses:
                    yield degree + glosses, True
                yield SPELL  # the word's own sign would be the wrong sense

    # A verb's form may spell another word ('saw', 'left'), but a noun's may have its own sign ('glasses').
    if word.is_a("VM"):
        forms = [lower]
    elif word.is_a("V") and not (word.tag == "VVN" and lower.endswith("ed")):
        forms = [lemma, lower] if lower.endswith(("ing", "ed")) else [lemma]
    else:
        forms = [lower, lemma, *([f"{lemma}s"] if word.is_a("NN") else [])]
    for form in forms:
        yield (degree if form != lower else ()) + FORMS.get(form, (form.upper(),)), False
    for form in filter(SYNONYMS.__contains__, forms):
        yield (degree if form != lower else ()) + SYNONYMS[form], True
    if lower not in UNRELATED_DERIVATIONS:
        yield from (((*negation, stem.upper()), True) for negation, stem in _stems(word))
    yield SPELL


def _by_context(word: Word, after: Word) -> Iterator[Reading]:
    if word.tag == NAME:
        yield SPELL
    if word.tag == "EX0":
        yield ("HAVE",), False
    if word.lower == "no" and after.is_a("NN", "AJ") and not after.lower.endswith(("ing", "thanks")):
        yield ("NONE",), False
    if word.lower == "her" and word.tag == "PNP":
        yield FORMS["she"], False
    if word.lower in ("too", "so") and after.is_a("AJ", "AV0", "DT0"):
        yield (("VERY",), True) if word.lower == "so" else SPELL  # 'too young to drive' says more than VERY
    if word.lower == "past" and word.is_a("PRP", "AVP"):
        yield ("AFTER",) if after.tag == NUMBER else ("PASS",), True


def _stems(word: Word) -> Iterator[tuple[tuple[str, ...], str]]:
    """Guesses at the word without an affix, each with the negative sign that the affix stands for."""
    lower = word.lower
    if (word.is_a("AV0") and lower.endswith("ly")) or (word.is_a("NN") and lower.endswith("ness")):
        stem = lower.removesuffix("ly").removesuffix("ness")
        yield from (((), guess) for guess in (stem, f"{stem[:-1]}y", f"{stem}le"))
    if word.is_a("AJ0", "VVN") and lower.startswith(("un", "non")):
        yield ("NOT",), lower.removeprefix("un").removeprefix("non")
    if word.is_a("AJ0") and lower.endswith("less"):
        yield ("WITHOUT",), lower.removesuffix("less")
    if word.is_a("AJ0", "NN") and lower.endswith(("ed", "ing")) and len(lower) > 5:
        stem = re.sub("(ed|ing)$", "", lower)
        yield from (
            ((), guess) for guess in (f"{stem}e", stem, re.sub(r"(.)\1$", r"\1", stem), re.sub("i$", "y", stem))
        )
