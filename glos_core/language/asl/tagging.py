"""Parts of speech, lemmas and names. Tags are the British National Corpus's C5 set, as HanTa gives them."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from ..letters import folded, without_accents
from .tables import (
    ACRONYMS,
    COMMON_SUBJECTS,
    IRREGULAR,
    NAME_WORDS,
    PROPER_SIGNS,
    STATIVE_PARTICIPLES,
    SUBJECTS,
    TITLES,
)
from .tokens import Spelled

LONGEST_RUN = 80  # tokens tagged at once
LONGEST_ANALYSED = 17  # letters. The tagger's time grows with their square, and no sign's word is longer
REMEMBERED = 8192  # words
NAME = "NAME"  # our own tag, for a word that must be spelled
NUMBER = "NUMBER"  # and for a number whose signs are settled
FINITE_VERBS = ("VVD", "VVZ", "VBZ", "VBD", "VHZ", "VHD", "VDZ", "VDD", "VM0")
CONJUGATED = {"ing": "VVG", "ed": "VVD", "s": "VVZ"}


@dataclass(frozen=True)
class Word:
    """`glosses`, once a rule has settled them, stand for the word as they are; () leaves it out."""

    text: str
    lemma: str
    tag: str
    glosses: tuple[str, ...] | None = None
    substituted: bool = False

    @property
    def lower(self) -> str:
        return folded(self.text)

    def is_a(self, *tags: str) -> bool:
        """Whether the word has one of `tags`. Each is a tag or its beginning: 'NN' is any noun."""
        return self.tag.startswith(tags)


EDGE = Word("", "", "EDGE")


def word_at(words: list[Word], position: int) -> Word:
    return words[position] if 0 <= position < len(words) else EDGE


@cache
def tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # By its full path, or HanTa would unpickle a file of that name in the current folder.
    loaded = HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
    loaded.analyze_forward = lru_cache(maxsize=REMEMBERED)(loaded.analyze_forward)  # of words that it has no table for
    return loaded


def tag_sentence(tokens: list[str]) -> list[Word]:
    letters = [token for token in tokens if token.isalpha() and len(token) > 1]
    # Capitals say nothing in a sentence that is shouted, or written as a title.
    shouted = bool(letters) and all(token.isupper() for token in letters)
    titled = len(letters) > 2 and all(token[0].isupper() for token in letters)
    plain = [_as_prose(token, shouted or titled or position == 0) for position, token in enumerate(tokens)]
    short = [form if len(form) <= LONGEST_ANALYSED else form[0] + form[-5:] for form in plain]
    runs = (short[start : start + LONGEST_RUN] for start in range(0, len(short), LONGEST_RUN))
    tags = [tag for run in runs for tag in tagger().tag_sent(run, taglevel=0)]
    words = [
        Word(token, IRREGULAR.get(token.lower()) or _lemma(form.lower(), tag), tag)
        for token, form, tag in zip(tokens, plain, tags, strict=True)
    ]
    for position, word in enumerate(words):
        word = words[position] = _as_auxiliary(words, position)
        if isinstance(word.text, Spelled):
            words[position] = Word(word.text, word.lower, NAME)
        elif word.text == "US" and not shouted and not word_at(words, position - 1).is_a("V"):
            words[position] = Word(word.text, "usa", "NP0", ("UNITED-STATES",))
        elif (word.text in ACRONYMS and not shouted) or _is_name(words, position, capitals_count=not shouted):
            words[position] = Word(word.text, word.lower, NAME)
        elif word.tag != (tag := _corrected_tag(words, position)):
            words[position] = Word(word.text, _lemma(word.lower, tag), tag)
    return words


@lru_cache(maxsize=REMEMBERED)
def _lemma(word: str, tag: str) -> str:
    return word if len(word) > LONGEST_ANALYSED else str(tagger().analyze(word, pos=tag)[0].lower())


def _as_auxiliary(words: list[Word], position: int) -> Word:
    """Before a participle, 'got' is 'was', and "'s" is 'has' unless an agent or a state follows."""
    word, after = words[position], word_at(words, position + 1)
    if not after.is_a("VVN", "VVD"):
        return word
    if word.lemma == "get" and after.lower not in ("rid", "started", "done", "used"):
        return Word(word.text, "be", word.tag.replace("VV", "VB"))
    agent = any(later.lower == "by" for later in words[position : position + 8])
    if word.lower == "'s" and word.tag == "VBZ" and not agent and after.lower not in STATIVE_PARTICIPLES - {"left"}:
        return Word(word.text, "have", "VHZ")
    return word


def _as_prose(token: str, capital_is_forced: bool) -> str:
    if isinstance(token, Spelled):
        return "Smith"  # any name, so that its neighbours are tagged as around a noun
    if token.lower() == "i":
        return "I"
    return (folded(token) if capital_is_forced or token.isupper() else without_accents(token)) or token


def _is_name(words: list[Word], position: int, capitals_count: bool) -> bool:
    word, before, after = words[position], word_at(words, position - 1), word_at(words, position + 1)
    if not word.text[0].isalpha() or word.lower.rstrip(".") in TITLES or word.lower == "i":
        return False
    capital = word.text.istitle() and capitals_count
    introduced = before.lemma == "be" and word_at(words, position - 2).lower == "name"
    if before.lower.rstrip(".") in TITLES or introduced or before.lower in ("named", "called"):
        if capital or (introduced and word.lower in NAME_WORDS):
            return True
    if not capital:
        return False
    if word.lower in PROPER_SIGNS:  # April and June are months, unless they act or own
        acts = after.is_a("VVD", "VVZ", "POS") and not before.is_a("PRP", "DT0", "ORD")
        return word.lower in NAME_WORDS and acts
    if position == 0 or before.is_a("PUQ") or before.text in ('"', ":"):
        after_is_name = after.text.istitle() and after.is_a("NP0") and after.lower not in PROPER_SIGNS
        acts = after.is_a(*FINITE_VERBS, "POS", "CJC") or after.text == ","
        if (
            word.lower in COMMON_SUBJECTS
            and after.lemma == "be"
            and word_at(words, position + 2).is_a("AJ", "NN", "AV0")
        ):
            return False  # 'Summer is hot'
        return word.lower in NAME_WORDS and (acts or (after_is_name and word.lower not in ("will", "may")))
    return word.lower in NAME_WORDS or before.tag == NAME or word.tag == "NP0"


def _corrected_tag(words: list[Word], position: int) -> str:
    """The tagger learnt from prose, and misses the verb of a command or a question."""
    word, before, after = words[position], word_at(words, position - 1), word_at(words, position + 1)
    if word.lower == "left" and before.lemma in ("turn", "look", "move", "keep", "go"):
        return "AJ0"
    if word.lower == "turn" and after.lower in ("left", "right"):
        return "VVB" if word.is_a("NN") else word.tag
    if not word.is_a("NN", "AJ0", "AV0", "PRP", "NP0") or not word.text.isalpha() or len(word.text) > LONGEST_ANALYSED:
        return word.tag
    if before.is_a("AT0") and word.lower in ("well", "fine") and not after.is_a("NN", "AJ", "VVN"):
        return "NN1"
    opens = (before is EDGE or before.lower == "please") and after.is_a("AT0", "DPS", "PNP") and word.tag != "PRP"
    asked = before.lower in SUBJECTS and word_at(words, position - 2).is_a("VM0", "VD")
    stated = before.lower in SUBJECTS - {"it", "you"} and not word_at(words, position - 2).is_a("VB")
    # 'Did John call?': a question's auxiliary and subject are followed by its verb.
    auxiliary = next((at for at, first in enumerate(words[: min(position, 4)]) if first.is_a("VD", "VM0")), None)
    if (
        auxiliary is not None
        and before.is_a("NN", "NP0", NAME)
        and not any(later.is_a("V") for later in words[auxiliary + 1 :])
    ):
        asked = not after.is_a("NN") and not any(subject.is_a("PNP", "NN", NAME) for subject in words[:auxiliary][-1:])
    asked |= before.lower == "to" and word_at(words, position - 2).lemma in ("need", "want", "try", "have", "like")
    if (opens and after.lower not in SUBJECTS - {"it"}) or ((asked or stated) and word.tag != "AV0"):
        if any(tag.startswith("VV") for tag, _ in tagger().tag_word(word.lower, cutoff=8)):
            return next((tag for ending, tag in CONJUGATED.items() if word.lower.endswith(ending)), "VVB")
    return word.tag
