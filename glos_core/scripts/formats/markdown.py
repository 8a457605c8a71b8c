"""Markdown, as its reader sees it: the text without its markup."""

import html
import re
from collections.abc import Iterable
from typing import Any

from ...motion.cues import LeftOut
from ..script import Line, Page
from .tags import with_meaning_in_text, without_tags

_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.*\n){0,50}?---(?=\n)")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1>", re.DOTALL | re.IGNORECASE)
_STRIKING_TAG = re.compile(r"<(/?)(?:s|del|strike)>", re.IGNORECASE)
_CHECKBOX = re.compile(r"^\[[ xX]\] ")


def read_markdown(text: str) -> Page:
    from markdown_it import MarkdownIt  # only now, as it takes as long to load as a sentence to sign

    page = Page()
    text = re.sub(r"(?m)^\[\^", r"\\[^", text)  # a footnote's text, which would pass for a link's definition
    if front_matter := _FRONT_MATTER.match(text):
        page.left_out.append(LeftOut(front_matter[0].strip("-\n"), "remark", 1))
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    text = re.sub(r"(?<=\d)\*(?=\d)", "×", with_meaning_in_text(text))  # 2*3*4 is no emphasis
    number, item_marker, in_table, definitions = 1, "", False, dict[str, Any]()
    next_numbers: list[int | None] = []  # of each list that is open, as a reader sees it numbered
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text, definitions):
        number = token.map[0] + 1 if token.map else number
        if token.type.endswith("_list_open"):
            next_numbers.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
        elif token.type.endswith("_list_close"):
            next_numbers.pop()
        elif token.type in ("table_open", "table_close"):
            in_table = token.type == "table_open"
        elif token.type == "list_item_open":
            item = next_numbers[-1]
            item_marker, next_numbers[-1] = ("- ", None) if item is None else (f"{item}. ", item + 1)
        elif token.type == "inline":
            shown = _CHECKBOX.sub("", _inline_text(token.children or (), number, page.left_out))
            _add_block(page, item_marker + shown, number, opens_passage=not (item_marker or in_table))
            item_marker = ""
        elif token.type == "fence" and token.info.strip() not in ("", "text"):
            page.left_out.append(LeftOut(token.content.strip(), "code", number))
        elif token.type in ("fence", "code_block"):
            _add_block(page, token.content, number)
        elif token.type == "html_block":
            page.left_out += [LeftOut(comment[0], "remark", number) for comment in _COMMENT.finditer(token.content)]
            _add_block(page, html.unescape(without_tags(_COMMENT.sub("", token.content).replace("><", "> <"))), number)
    for label, definition in definitions.get("references", {}).items():
        defined = f"[{label}]: {definition['href']} {definition['title']}".strip()
        page.left_out.append(LeftOut(defined, "address", definition["map"][0] + 1))
    return page


def _add_block(page: Page, text: str, first_number: int, opens_passage: bool = True) -> None:
    """A list's items and a table's cells go on with the passage before them."""
    page.lines += [
        Line(line, first_number + at, opens_block=not at, opens_passage=opens_passage and not at)
        for at, line in enumerate(text.splitlines())
    ]


def _inline_text(tokens: Iterable[Any], number: int, left_out: list[LeftOut]) -> str:
    """One block's text. Links' addresses, comments and what is struck out go to `left_out`."""
    shown, struck, strikes = "", "", 0
    for token in tokens:
        tag = _STRIKING_TAG.fullmatch(token.content) if token.type == "html_inline" else None
        piece = ""
        if token.type == "s_open" or (tag and not tag[1]):
            strikes += 1
        elif token.type == "s_close" or tag:
            strikes = max(strikes - 1, 0)
        elif token.type in ("softbreak", "hardbreak"):
            piece = "\n"
        elif token.type == "link_open" and token.markup != "autolink":
            left_out.append(LeftOut(token.attrs["href"], "address", number))
        elif token.type == "html_inline" and token.content.startswith("<!--"):
            left_out.append(LeftOut(token.content, "remark", number))
        elif token.type == "html_inline":
            piece = without_tags(token.content)
        else:
            piece = token.content
        if strikes:
            struck += piece
        else:
            shown += piece
        if struck and not strikes:
            left_out.append(LeftOut(struck, "struck text", number))
            struck = ""
    return shown + struck
