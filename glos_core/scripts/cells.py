"""Text in a spreadsheet's cell: keeping it from being run or rewritten, and knowing it again if it was."""

import calendar
import re
import unicodedata

GUARD = "'"
_FORMULA_START = r"[=+\-@＝＋－＠]"
# A spreadsheet that is set to another delimiter starts a new cell after a semicolon, a tab or a line break.
_INNER_FORMULA = rf"([;\t\n][\s\"]*)('*{_FORMULA_START})"
_MONTHS = [name.lower() for name in calendar.month_abbr]
_VALUE_WORDS = re.compile(r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m?|e|t")
_FORMULA_ERROR = re.compile(r"#(?:NAME\?|VALUE!|ERROR!|REF!)|Err:\d+")
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛′", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑–—−", "-") | {"\xad": ""}
)


def guarded(text: str) -> str:
    """The text with an apostrophe wherever a spreadsheet could see a formula, a number, a date or a truth value."""
    text = re.sub(_INNER_FORMULA, rf"\1{GUARD}\2", text.strip().replace("\r", "\n"))
    return GUARD + text if _needs_guard(text) else text


def unguarded(cell: str) -> str:
    """The inverse of `guarded`. A cell whose first apostrophe a spreadsheet has removed is left as it is."""
    text = cell[1:] if cell.startswith(GUARD) and _needs_guard(cell[1:]) else cell
    return re.sub(_INNER_FORMULA, lambda match: match[1] + match[2].removeprefix(GUARD), text)


def is_unchanged(text: str, original: str) -> bool:
    """Whether an unguarded cell holds `original`, or what a spreadsheet makes of that by itself."""
    narrowed = (original.encode(encoding, "replace").decode(encoding) for encoding in ("utf-8", "cp1252", "ascii"))
    if text == original or plain_text(text) in map(plain_text, narrowed):
        return True
    if not _needs_guard(original):
        return False
    if _FORMULA_ERROR.fullmatch(text) or text.lower() == original.lower():
        return True
    return _is_value(text) and _is_value(original) and _is_same_value(text.lower(), original.lower())


def _needs_guard(text: str) -> bool:
    bare = text.lstrip(GUARD + " \t\n")
    return bool(re.match(_FORMULA_START, bare)) or bare.lower() in ("true", "false") or _is_value(bare)


def _is_value(text: str) -> bool:
    """Whether it may be taken for a number, an amount, a time or a date."""
    words = re.findall(r"[^\W\d]+", text.lower())
    return any(map(str.isdigit, text)) and all(map(_VALUE_WORDS.fullmatch, words))


def _is_same_value(text: str, original: str) -> bool:
    """A number may gain or lose zeros and separators. A date or a time may gain a year or seconds, in any order."""
    if re.search(r"\d[-/: ]\d|[a-z]{3}", original) and re.search(r"\d[-/:.]\d+[-/:.]\d|[a-z]{2}", text):
        return _numbers(original) <= _numbers(text)
    try:
        return bool(_amounts(text) & _amounts(original))
    except ValueError:
        return False


def _numbers(text: str) -> set[int]:
    months = {_MONTHS.index(word) for word in re.findall(r"\b[a-z]{3}", text) if word in _MONTHS}
    return {int(digits) % 100 for digits in re.findall(r"\d{1,9}", text)} | months


def _amounts(text: str) -> set[float]:
    """Its value if a comma parts the thousands, and if it is the decimal mark."""
    bare = re.sub(r"[\s$€£%]", "", text)
    return {float(bare.replace(",", "")), float(bare.replace(",", "." if re.fullmatch(r"-?\d*,\d+", bare) else ""))}


def plain_text(text: str) -> str:
    """Without the typographic forms that a spreadsheet puts in as one types."""
    text = unicodedata.normalize("NFKC", text.translate(_PLAIN_PUNCTUATION)).replace("--", "-")
    return " ".join(text.split()).lstrip(GUARD)
