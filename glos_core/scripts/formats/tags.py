"""The tags that subtitles and Markdown borrow from HTML."""

import re

_NAMES = "i|b|u|s|a|c|p|em|strong|font|span|div|ruby|mark|small|big|sub|sup|code|kbd|img|center|v|lang"
_ATTRIBUTES = r"(?:\s+[\w:-]{1,30}\s*=[^<>]{0,500})?"
_LINE_BREAK = re.compile(r"<\s*/?br\s*/?>", re.IGNORECASE)
# Only these are markup. In 'if x <y and z> 3', the brackets are part of what is said.
_TAG = re.compile(
    rf"<rt>[^<]{{0,200}}</rt>|<\s?/?\s?(?:{_NAMES})(?:\.[\w.-]{{1,80}})?{_ATTRIBUTES}\s?/?>"
    r"|<(?:v|lang)(?:\.[\w.-]{1,80})?\s[^<>]{0,200}>|</\w{1,20}>|<[\d:]{4,9}\.\d{3}>",
    re.IGNORECASE,
)


def without_tags(text: str) -> str:
    return _TAG.sub("", _LINE_BREAK.sub("\n", text))
