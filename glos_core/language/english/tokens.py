"""A sentence of English to its tokens, with contractions opened and symbols in words."""

import re

from ...scripts.characters import ADDRESS, without_scheme
from .tables import (
    ADDRESS_SYMBOLS,
    CURRENCY_SYMBOL,
    HOSTS_OF_NOT,
    MONEY_SCALES,
    RUN_TOGETHER,
    SENTENCE_OPENERS,
    SHORT_FORMS,
    SYMBOL_WORDS,
    TITLES,
    UNIT_SYMBOLS,
    UNITS_BEFORE_PER,
)

_PUNCTUATION = str.maketrans(
    {"−": "-", "–": "-", "—": ", ", "―": ", ", "…": ", ", "。": ".", "、": ","} | dict.fromkeys("“”„«»", '"')
)
_TOKEN = re.compile(
    rf"""
      (?P<address>(?a:{ADDRESS.pattern})|(?-i:\b[A-Z]{{1,3}}&[A-Z]{{1,3}}\b))  # or AT&T
    | (?:[^\W\d_]\.){{2,}}                                   # U.S.A., p.m.
    | \b(?:{"|".join(sorted(TITLES | SHORT_FORMS))})\.(?=\s*\S)
    | (?-i:(?<=[a-z]\ )[A-HJ-Z]\.(?=\ [A-Z]))                # a middle initial
    | (?P<number>(?:(?<![\w.-])(?<!\d\ )-)?{CURRENCY_SYMBOL}?(?:(?<![\w.])\.)?\d+(?:[.,:/-]\d+)*
                 (?:(?:st|nd|rd|th|(?<=\d0)s)(?![^\W_]))?)
    | [^\W_]+(?:['-](?!\d+[.,]\d)[^\W_]+)*
    | \.(?=\w)
    | [.?!]+
    | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_RANGE = re.compile(
    rf"(?<![\w.:,-])(?!\d{{3}}-\d{{4}}\b(?<!00)(?! ?[a-z]{{1,3}}\b(?<=[glm])))(\d[\d:.,]*(?: ?[ap]m|[a-z]{{1,3}}|%)?)"
    rf"-(?={CURRENCY_SYMBOL}?\d[\d:.,]*+(?!-))",
    re.IGNORECASE,
)
_UNIT = rf"(?:{'|'.join(sorted(UNIT_SYMBOLS))})\b"
_SCALED_MONEY = re.compile(
    # After a space, a single letter may begin another word, as in '$20 T-bone'.
    rf"(?i)({CURRENCY_SYMBOL}\d[\d.,]*)(?: (?=\w\w|(?-i:[KMB])(?![\w/&-])))?({'|'.join(MONEY_SCALES)})\b"
)
_DECIMAL_COMMA = re.compile(
    rf"(?i)(?<![\d,.])(?:({CURRENCY_SYMBOL}\d{{1,3}}(?:\.\d{{3}})*|0),(?=\d\d?(?![\d,]\d?))"
    rf"|(\d{{1,3}}(?:\.\d{{3}})*),(?=\d\d? ?(?:{CURRENCY_SYMBOL}|[%°]|{_UNIT})|\d (?!and\b|or\b)[a-z]))"
)
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m)", re.IGNORECASE)
_NEGATIVE_WITHOUT_APOSTROPHE = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|ca|wo|could|should|would|must|need|ai)nt", re.IGNORECASE
)


class Spelled(str):
    """A token that is spelled although it may look like a word: a unit, or an address."""

    def parts(self) -> list[str]:
        """The words to spell. An address names its symbols, as in ANA, AT, EXAMPLE, DOT, COM."""
        pieces = re.findall(r"[^\W_]+|\S", without_scheme(self))
        return [word for piece in pieces for word in ADDRESS_SYMBOLS.get(piece, [piece] if piece.isalnum() else [])]


def split_sentences(text: str) -> list[list[str]]:
    """The tokens of each sentence in one line of text. The line is usually a single sentence."""
    text = text.translate(_PUNCTUATION)
    if re.search(r"\d", text):
        pieces = re.split(f"({ADDRESS.pattern})", text, flags=ADDRESS.flags)
        pieces[::2] = map(_with_plain_numbers, pieces[::2])
        text = "".join(pieces)
    sentences: list[list[str]] = [[]]
    matches = list(_TOKEN.finditer(text))
    for before, match, after in zip([None, *matches], matches, [*matches[1:], None], strict=False):
        token = match[0]
        if match["address"] or _is_unit(before, match):
            sentences[-1].append(Spelled(token))
        elif token == "." and re.match("[a-z]", text[match.end() : match.end() + 1]):
            sentences[-1].append("dot")  # notes.txt
        elif token == "/" and after and after[0].isalpha() and _ends_with_quantity(sentences[-1]):
            sentences[-1].append("per")
        elif token == '"' and before and before.end() == match.start() and not sentences[-1]:
            sentences[-2].append(token)  # it closes the sentence that has just ended
            if after and after[0][0].islower():  # '"Why?" she asked'
                sentences.pop()
        else:
            sentences[-1] += _opened(token)
            shares_its_stop = token.endswith(".") and after and after[0].split("'")[0] in SENTENCE_OPENERS
            if not token.strip(".?!") or shares_its_stop:
                sentences.append([])
    return [sentence for sentence in sentences if sentence]


def _is_unit(before: re.Match[str] | None, match: re.Match[str]) -> bool:
    """Whether the token is a unit after a number, or a letter or two joined to one, as in '5 mg', '5in' and '12A'."""
    token = match[0].lower()
    if not (before and before["number"] and token.isalpha()) or token in ("am", "pm"):
        return False
    return token in UNIT_SYMBOLS or (before.end() == match.start() and len(token) <= 2)


def _ends_with_quantity(tokens: list[str]) -> bool:
    """As '$5', '10 mg' and '10 mg per kg' do."""
    second_last, last = ["", "", *tokens[-2:]][-2:]
    return (
        last[-1:].isdigit() or second_last == "per" or (second_last[-1:].isdigit() and last.lower() in UNITS_BEFORE_PER)
    )


def _with_plain_numbers(text: str) -> str:
    """Each number stands apart from what would change its value, and ranges, sums and scales are in words.

    A date or a telephone number keeps its hyphens.
    """
    text = re.sub(r"\bNo\. ?(?=\d)", "number ", text)
    text = re.sub(r"\b(Rs|Fr|Kr|pp?|[Ff]ig|[Vv]ol|[Nn]o)\.(?=\d)", r"\1 ", text)
    text = re.sub(r"\bUS[D$] ?(?=\d)", "$", text)
    text = re.sub(r"(?<![\w.])([^\W\d_]+)(?=\d+[.,]\d)", r"\1 ", text)  # EUR1.50, v2.5
    text = re.sub(rf"({CURRENCY_SYMBOL})(?: ?(-)| )(?=\.?\d)", r"\2\1", text)
    text = _DECIMAL_COMMA.sub(lambda whole: (whole[1] or whole[2]).replace(".", "") + ".", text)
    text = re.sub(r"(?<![^\W\d])([ckm]?m|ft|in|yd|mi)\^([23])\b", _area_or_volume, text)
    text = re.sub(r"(?<=\d)-(?=[1-7]/[2-8]\b(?!/))", " ", text)  # 1-1/2
    text = re.sub(r"(?<=\d)[eE]\+?(-?\d{1,3})\b", r" multiply 10 power \1", text)
    operators = {
        "-": "minus" if re.search(r"\d ?- ?[\d.]+[\d ()+*/x-]*=", text) else "to",
        "*": "multiply",
        "x": "multiply",
        "/": "divide",
    }
    text = re.sub(r"(?i)\b((?:step|part|chapter|day|week|lesson|level|rule) \d+) - (?=\d+ [a-z])", r"\1, ", text)
    text = re.sub(
        rf"({CURRENCY_SYMBOL})(\d[\d.]*)-(\d[\d.]*)( [mb]illion| thousand|[KMB]\b)", r"\1\2\4 to \1\3\4", text
    )
    text = re.sub(rf"(?i)(\d ?{_UNIT}) ?/ ?(?=\d)", r"\1 per ", text)
    text = re.sub(r"(?<=\d) ([-*x/]) (?=\$?\d)", lambda match: f" {operators[match[1]]} ", text)
    text = re.sub(r"(?<=\d)[*x](?=\d)", " multiply ", text)
    text = _RANGE.sub(rf"\1 {operators['-']} ", text)
    return _SCALED_MONEY.sub(lambda money: f"{money[1]} {MONEY_SCALES[money[2].lower()][0]}", text)


def _area_or_volume(power: re.Match[str]) -> str:
    return f"{power[1]} {'square' if power[2] == '2' else 'cubed'}"


def _opened(token: str) -> list[str]:
    """The words that a symbol or a contraction stands for. Any other token stands for itself."""
    if words := SYMBOL_WORDS.get(token) or RUN_TOGETHER.get(token.lower()):
        return list(words)
    if bare := _NEGATIVE_WITHOUT_APOSTROPHE.fullmatch(token):
        token = f"{bare[1]}n't"
    if not (parts := _CLITIC.fullmatch(token)):
        return [token]
    host, clitic = parts[1], parts[2].lower()
    if clitic == "n't":
        return [HOSTS_OF_NOT.get(host.lower(), host), "not"]
    return [*_opened(host), clitic]
