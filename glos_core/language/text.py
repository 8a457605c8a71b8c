"""Typed text to plain characters, sentences and tokens."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

from ..errors import GlosError
from ..limits import LONGEST_WORD

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‛ʼ´`′", "'") | dict.fromkeys("‐‑−–", "-") | {"—": ", ", "…": ", ", "⁄": "/", "。": ".", "™": ""}
)
SYMBOL_WORDS = {"&": "and", "+": "plus", "=": "equal", "%": "percent", "#": "number", "°": "degree", "×": "multiply"}
SYMBOL_WORDS |= {"÷": "divide", "<": "less than", ">": "more than", "~": "about", "≠": "not equal"}
SYMBOL_WORDS |= {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "¢": "cent"}
TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "mt"})
_SHORT_FORMS = "|".join([*TITLES, "vs", "approx", "dept", "ave", "jan", "feb", "aug", "sept?", "oct", "nov", "dec"])
_TOKEN = re.compile(
    rf"""
      (?:[^\W\d_]\.){{2,}}                                   # U.S.A., p.m.
    | \b(?:{_SHORT_FORMS})\.(?=\s*\S)
    | (?-i:(?<=[a-z]\ )[A-HJ-Z]\.(?=\ [A-Z]))                # a middle initial
    | (?<![\w.])(?:(?<!\d\ )-)?[$€£¥]?\.?\d+(?:[.,:/-]\d+)*(?:st|nd|rd|th|s)?(?:(?![^\W_])|(?=[ap]\.?m\b))
    | [^\W_]+(?:['-][^\W_]+)*
    | \.(?=\w)
    | [.?!]+
    | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_RANGE = re.compile(
    r"(?<![\w.:,-])(?!\d{3}-\d{4}\b)(\d[\d:.,]*(?: ?[ap]m)?)-(?=[$€£]?\d[\d:.,]*(?![\d-]))", re.IGNORECASE
)
_OPENERS = frozenset("I You He She It We They The This That There My Our Please What Do".split())
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m)", re.IGNORECASE)
_NEGATIVE_WITHOUT_APOSTROPHE = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|ca|wo|could|should|would|must|need|ai)nt", re.IGNORECASE
)
_HOSTS_OF_NOT = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_RUN_TOGETHER = {"cannot": "can not", "gonna": "going to", "wanna": "want to", "gotta": "have to", "let's": "we"}
_RUN_TOGETHER |= {"im": "I am", "ive": "I have", "youre": "you are", "thats": "that is", "whats": "what is"}
_RUN_TOGETHER |= {"y'all": "you all", "dunno": "do not know", "gimme": "give me", "lemme": "let me", "u.s.": "USA"}


def clean_text(text: str) -> str:
    """Straight quotes, plain spaces and nothing invisible. Refuses a word past the limit."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text.translate(_PLAIN))
    lines = unicodedata.normalize("NFKC", text).translate(_PLAIN).splitlines()
    visible = [
        "".join(c for c in " ".join(line.split()) if unicodedata.category(c) not in ("Cc", "Cf")) for line in lines
    ]
    text = "\n".join(visible)
    if long := next((word for word in text.split() if len(word) > LONGEST_WORD), None):
        raise GlosError(f"'{long[:20]}...' is longer than {LONGEST_WORD} characters: shorten it, or add spaces.")
    return text


def without_accents(text: str) -> str:
    """Latin letters as A to Z. Other scripts stay, as a transliteration would be another word."""
    return "".join(anyascii(c) if unicodedata.name(c, "").startswith(("LATIN", "COMBINING")) else c for c in text)


@lru_cache(maxsize=4096)
def folded(token: str) -> str:
    return without_accents(token).lower()


def spellable(word: str) -> str:
    """A word's letters and digits, in capitals."""
    kept = "".join(c for c in without_accents(word) if not unicodedata.category(c).startswith("P")).upper()
    if not kept:
        raise GlosError(f"There is nothing to spell in '{word}': remove it.")
    return kept


def split_sentences(text: str) -> list[list[str]]:
    """Each sentence's tokens, with contractions opened. A line's end closes a sentence, unless the next one runs on."""
    sentences: list[list[str]] = []
    for line in re.split(r"\n(?![a-z])", clean_text(text)):
        sentences.append([])
        line = _with_signs_between_numbers(line)
        matches = list(_TOKEN.finditer(line))
        for match, following in zip(matches, [*matches[1:], None], strict=False):
            token = match[0]
            if token == "." and line[match.end() : match.end() + 1].islower():
                token = "dot"  # example.com
            sentences[-1] += _opened(token)
            shares_its_stop = token.endswith(".") and following and following[0].split("'")[0] in _OPENERS
            if token[0] in "?!" or not token.strip(".?!") or shares_its_stop:
                sentences.append([])
    return [sentence for sentence in sentences if sentence]


def _with_signs_between_numbers(line: str) -> str:
    """Ranges and sums in words. A date or a telephone number keeps its hyphens."""
    line = re.sub(r"\bNo\. ?(?=\d)", "number ", line)
    operators = {"-": "minus" if "=" in line else "to", "*": "multiply", "x": "multiply", "/": "divide"}
    line = re.sub(r"(?<=\d) ([-*x/]) (?=\$?\d)", lambda match: f" {operators[match[1]]} ", line)
    line = re.sub(r"(?<=\d)\*(?=\d)", " multiply ", line)
    return _RANGE.sub(rf"\1 {operators['-']} ", line)


def _opened(token: str) -> list[str]:
    if words := SYMBOL_WORDS.get(token) or _RUN_TOGETHER.get(token.lower()):
        return words.split()
    if bare := _NEGATIVE_WITHOUT_APOSTROPHE.fullmatch(token):
        token = f"{bare[1]}n't"
    if not (parts := _CLITIC.fullmatch(token)):
        return [token]
    host, clitic = parts[1], parts[2].lower()
    if clitic == "n't":
        return [_HOSTS_OF_NOT.get(host.lower(), host), "not"]
    return [*_opened(host), clitic]
