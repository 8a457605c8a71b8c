"""The tags that subtitles, Markdown and plain text borrow from HTML."""

import re

from ...word_tables import word_set

_NAMES = "|".join(sorted(word_set("markup-tags.txt")))
_ATTRIBUTES = r"(?:\s+[\w:-]{1,30}\s*=[^<>]{0,500})?"
_LINE_BREAK = re.compile(r"<\s*/?br\s*/?>", re.IGNORECASE)
# Only these are markup. In 'if x <y and z> 3', the brackets are part of what is said.
_TAG = re.compile(
    rf"<rt>[^<]{{0,200}}</rt>|<\s?/?\s?(?:{_NAMES})(?:\.[\w.-]{{1,80}})?{_ATTRIBUTES}\s?/?>"
    r"|<(?:v|lang)(?:\.[\w.-]{1,80})?\s[^<>]{0,200}>|</\w{1,20}>|<[\d:]{4,9}\.\d{3}>",
    re.IGNORECASE,
)
_RAISED = re.compile(r"<sup>([^<>]{1,20})</sup>", re.IGNORECASE)
_RAISED_DIGITS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_STRUCK = re.compile(r"<(s|del|strike)>([^<\n]{1,500})</\1>", re.IGNORECASE)


def with_meaning_in_text(text: str) -> str:
    """The tags that change what is said, written as characters: 10<sup>3</sup> as 10³, and struck text as ~~this~~."""
    return _STRUCK.sub(r"~~\2~~", _RAISED.sub(lambda raised: raised[1].translate(_RAISED_DIGITS), text))


def without_tags(text: str) -> str:
    """A capital in brackets that nothing closes is kept, as in 'Press <A>'."""
    closed = {name.upper() for name in re.findall(r"</([a-zA-Z])>", text)} | {"I"}

    def unless_a_button(tag: re.Match[str]) -> str:
        return tag[0] if re.fullmatch("<[A-Z]>", tag[0]) and tag[0][1] not in closed else ""

    return _TAG.sub(unless_a_button, _LINE_BREAK.sub("\n", with_meaning_in_text(text)))
