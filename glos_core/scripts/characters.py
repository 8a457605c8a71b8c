"""A line's characters as people type and paste them, to plain ones. What cannot be said is taken out and reported."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

from ..limits import LONGEST_ADDRESS, LONGEST_WORD
from ..motion.cues import LeftOut
from ..motion.spec import STRAIGHT_QUOTES
from ..word_tables import word_set, word_table
from .script import Line

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
SOFT_HYPHEN = "\xad"
_DOMAINS = "|".join(sorted(word_set("domains.txt")))
_HOST = r"[a-z0-9][a-z0-9-]{0,62}(?:\.[a-z0-9-]{1,63}){0,6}"
_PATH = r"""[^\s<>"]*[^\s<>"'.,;:!?)\]]"""
# A web or e-mail address, a handle or a hashtag.
ADDRESS = re.compile(
    rf"""(?<![\w@#.+%-])(?:
          (?:(?:https?|ftp)://|www\.){_PATH}
        | (?:mailto:)?[a-z0-9][\w.+%-]{{0,63}}@{_HOST}\.[a-z]{{2,24}}\b
        | {_HOST}\.(?-i:{_DOMAINS}|{_DOMAINS.upper()})\b(?![.'-]\w)(?:/{_PATH})?
        | [@\#][a-z]\w{{0,99}}
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

_TYPOGRAPHY = STRAIGHT_QUOTES | str.maketrans(
    dict.fromkeys("‐‑‒", "-")
    | dict.fromkeys("µ", "u")  # as in ug
    | {"⁄": "/", "″": '"', "º": "°", "˚": "°", "℃": " °C", "℉": " °F", "№": "No. "}
)
_KEPT_FROM_NFKC = re.compile("([…™℠])")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# Only 10, a digit, a letter or a unit of length is raised to a power. Any other raised number marks a footnote.
_POWER = re.compile(
    rf"(?:(?<![\w$€£¥.,])(?:10|\d|[b-zB-HJ-Z])|(?<![^\W\d])(?:[ckm]?m|ft|in|yd|mi|s))(?!¹(?![{_RAISED}]))(⁻?[{_RAISED}]+)"
)
_FOOTNOTE = re.compile(
    rf"[{_RAISED}]++(?:[,˒][{_RAISED}]+)*(?!⁄)|\[\^\w{{1,20}}\]:?"
    rf"|(?<=\S)\[\d{{1,3}}(?:[,–-] ?\d{{1,3}})*\]"
)
_GROUPED_NUMBER = re.compile(r"(?<![\d.,+-])(?<!\d )[1-9]\d{0,2}(?:[ \xa0\u2007\u2009\u202f'’]\d{3})+(?![\d-]| \d)")
_STANDS_APART = re.compile(r"[①-⒛⓪-⓿❶-➓]|(?<=\d)[¼-¾⅐-⅞]|(?<=\d)[⁰¹²³⁴-⁹]+⁄[₀-₉]+")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")  # as Python reads a stray byte in an argument
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_STRUCK = re.compile(r"~~([^~\s][^~]{0,500})~~")
_WORDS_BULLET = re.compile(r"^\s*o\t")  # as Word pastes a list's second level
_TOO_LONG = re.compile(rf"(?<![\w'-])(?:(?![{CJK}])[\w'-]){{{LONGEST_WORD + 1},}}")
# UTF-8 that was read as Windows-1252 or Latin-1, as when one stray byte spoils a file: 'donâ€™t'.
_BYTE_OF = {bytes([byte]).decode(code, "ignore"): byte for byte in range(0x80, 0x100) for code in ("cp1252", "latin-1")}
_TRAILING = "[" + "".join(character for character, byte in _BYTE_OF.items() if byte < 0xC0) + "]"
_MISREAD = re.compile(rf"[ÂÃ]{_TRAILING}|[âï]{_TRAILING}{{2}}|ð{_TRAILING}{{3}}")


def plain_characters(line: Line, left_out: list[LeftOut]) -> str:
    """The line with straight quotes, and without footnote marks, struck text or invisible characters."""

    def leave_out(text: str, kind: str) -> str:
        left_out.append(line.left_out(text, kind))
        return " "

    text = _LONE_SURROGATE.sub("\ufffd", _TERMINAL_COLOUR.sub("", line.text))
    text = _STRUCK.sub(lambda struck: leave_out(struck[1], "struck text"), text)
    text = _WORDS_BULLET.sub("- ", text)
    text = _GROUPED_NUMBER.sub(_as_one_number, _MISREAD.sub(_as_utf8, text))
    text = _POWER.sub(
        lambda power: f"{power[0].removesuffix(power[1])}^{unicodedata.normalize('NFKC', power[1])}", text
    )
    text = _FOOTNOTE.sub(lambda mark: leave_out(mark[0], "footnote"), _STANDS_APART.sub(r" \g<0> ", text))
    if not text.isascii():
        pieces = _KEPT_FROM_NFKC.split(re.sub(r"μ(?=[glm]\b)", "u", text).translate(_TYPOGRAPHY))
        pieces[::2] = [unicodedata.normalize("NFKC", piece) for piece in pieces[::2]]
        text = "".join(pieces).translate(_TYPOGRAPHY)
    text = " ".join(text.replace("\u200b", "").split())
    if text.isprintable():
        return text
    visible = "".join(c for c in text if c == "\u200d" or unicodedata.category(c) not in ("Cc", "Cf"))
    return visible.strip() + SOFT_HYPHEN if text.endswith(SOFT_HYPHEN) else visible.strip()


def without_unspoken(line: Line, left_out: list[LeftOut]) -> str:
    """The line without its emoji, the symbols that have no word, and whatever is too long to spell."""

    def leave_out(text: str, kind: str) -> str:
        left_out.append(line.left_out(text, kind))
        return " "

    def leave_symbols_out(run: re.Match[str]) -> str:
        if not (symbols := run[0].strip("\u200d\ufe0e\ufe0f\u20e3")):
            return ""  # these only shape their neighbours
        is_emoji = "\ufe0f" in run[0] or any(map(_is_emoji, symbols))
        return leave_out(run[0], "emoji" if is_emoji else "symbol")

    text = ADDRESS.sub(lambda found: leave_out(found[0], "address") if _is_long(found[0]) else found[0], line.text)
    text = _TOO_LONG.sub(lambda word: leave_out(word[0], "word"), text)
    if unspoken := "".join(filter(_is_unspoken, set(text))):
        text = re.sub(f"[{re.escape(unspoken)}]+", leave_symbols_out, text)
    return " ".join(text.split())


def without_scheme(address: str) -> str:
    """An address as it is said: 'https://' is not."""
    return re.sub(r"^(?:\w+://|mailto:)", "", address).rstrip("/")


def _is_emoji(symbol: str) -> bool:
    return "\U0001f000" <= symbol < "\U0001fb00" or unicodedata.east_asian_width(symbol) == "W"


def _is_long(address: str) -> bool:
    return len(without_scheme(address)) > LONGEST_ADDRESS


@lru_cache(maxsize=1024)
def _is_unspoken(character: str) -> bool:
    if character.isascii() or character in word_table("english/symbols.txt") | word_table("english/currencies.txt"):
        return False
    is_ornament = character in "•‣⁃◦†‡§¶※⁂\u200d\ufe0e\ufe0f\u20e3"
    return is_ornament or unicodedata.category(character) in ("So", "Sm", "Sk", "Sc", "Co", "Cn")


def _as_one_number(groups: re.Match[str]) -> str:
    """'10 000' and '1 250 500' are each one number. With a plain space, '2 500' may be two, and is left as it is."""
    first, *others = re.split(r"\D", groups[0])
    has_padded_group = any(group.startswith("0") for group in others)
    is_one_number = " " not in groups[0] or has_padded_group or (len(others) > 1 and len(first) < 3)
    return first + "".join(others) if is_one_number else groups[0]


def _as_utf8(misread: re.Match[str]) -> str:
    with suppress(UnicodeDecodeError):
        return bytes(_BYTE_OF[character] for character in misread[0]).decode()
    return misread[0]
