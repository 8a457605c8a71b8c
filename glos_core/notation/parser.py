"""Reading files of signs. docs/notation.md describes the notation."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

from ..errors import GlosError
from ..motion.skeleton import DATA
from .form import Citation, Form, Key, Phrase, Symmetry
from .poses import MOST_REPEATS, parse_poses, unchanged
from .tables import known_word, read_lines, whole_number_within
from .words import Mistake, Words

FORMS = DATA / "forms"
SUFFIX = ".signs"
SOURCES = ("asl-lex", "signpuddle", "recording")
SYMMETRIES = ("both", "alternating", "parallel")
HEADING = re.compile(r"([^\s:/]+)(?:/([1-9][0-9]?))?\s*:(.*)")
COMMENT = re.compile(r"(^|\s)#(\s.*|$)")  # a # that starts a word does not count, as loan signs are glossed #BANK


@cache
def written_forms(language: str = "asl") -> dict[str, Form]:
    """The forms that come with GLOS, by name."""
    return read_forms(sorted((FORMS / language).glob(f"*{SUFFIX}")))


def read_forms(paths: Iterable[Path]) -> dict[str, Form]:
    """The forms in these files, by name. A name may be used only once in all of them."""
    forms: dict[str, Form] = {}
    for path in paths:
        for form in parse_forms("\n".join(read_lines(path)), str(path)):
            if form.name in forms:
                raise Mistake(
                    f"{form.origin}: {form.name} is already at {forms[form.name].origin}: "
                    f"remove one, or number this variant, as in {form.gloss}/{form.variant + 1}."
                )
            forms[form.name] = form
    return forms


def parse_forms(text: str, source: str = "text") -> list[Form]:
    """Each sign starts a line, and may go on over indented lines. source: what messages call the text."""
    blocks: list[list[tuple[int, str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = COMMENT.sub("", line).rstrip()
        if line and blocks and line[0].isspace():
            blocks[-1].append((number, line))
        elif line:
            blocks.append([(number, line.lstrip())])
    return [_parse_form(block, source) for block in blocks]


def _parse_form(block: list[tuple[int, str]], source: str) -> Form:
    number, first_line = block[0]
    heading = HEADING.fullmatch(first_line)
    if not heading:
        raise Mistake(
            f"{source} line {number}: start a sign with its gloss and a colon, as in 'THANK-YOU:', "
            "or indent a line that goes on."
        )
    gloss, variant, rest = heading.groups()
    body, *brackets = Words.of_lines([(number, rest), *block[1:]], source).split("[")
    citations = tuple(citation for words in brackets for citation in _parse_citations(words))
    phrases = tuple(_parse_phrase(words) for words in body.split("then"))
    return Form(gloss, phrases, citations, int(variant or 1), f"{source} line {number}")


def _parse_citations(words: Words) -> list[Citation]:
    with words.blamed():
        entries = [entry.words for entry in words.cut(0, -1).split(",")]
        if words.words[-1:] != ("]",) or any(len(entry) < 2 or "]" in entry for entry in entries):
            raise GlosError("end the sign with its citations, as in [asl-lex give, signpuddle 123].")
        return [Citation(known_word(source, SOURCES, "source"), " ".join(entry)) for source, *entry in entries]


def _parse_phrase(words: Words) -> Phrase:
    first, *sections = words.split(";")
    symmetry = cast(Symmetry, first.words[0] if first.words[:1] and first.words[0] in SYMMETRIES else "none")
    strong_words = first if symmetry == "none" else first.cut(2 if first.words[1:2] == (",",) else 1)
    has_weak = any(section.words[:1] == ("weak",) for section in sections)
    strong = parse_poses(strong_words, symmetry if symmetry != "none" else "strong" if has_weak else "alone")
    weak = [] if symmetry == "none" else parse_poses(strong_words, symmetry, same_way=symmetry == "parallel")
    repeats = None
    for section in sections:
        with section.blamed():
            match section.words:
                case ("weak", *_) if weak:
                    raise GlosError("the weak hand is already described: remove one description.")
                case ("weak", *_):
                    weak = parse_poses(section.cut(1), "weak")
                case ("twice",) | (_, "times") if repeats:
                    raise GlosError("the repeats are already given: remove one count.")
                case ("twice",):
                    repeats = 2
                case (count, "times"):
                    repeats = whole_number_within(count, 1, MOST_REPEATS)
                case _:
                    raise GlosError("after a semicolon, write 'weak' and that hand's poses, 'twice' or '3 times'.")
    with words.blamed():
        strong, weak = _in_step(strong, weak)
        if symmetry == "alternating" and len(strong) != 2:
            raise GlosError("alternating hands need two poses, or one pose with a movement such as a circle.")
        if repeats and repeats > 1 and len(strong) == 1:
            raise GlosError("there is nothing to repeat: add a second pose after >, or use 'tap x2'.")
    return Phrase(tuple(strong), tuple(weak), symmetry, repeats or 1)


def _in_step(strong: list[Key], weak: list[Key]) -> tuple[list[Key], list[Key]]:
    """As many keys for each hand. A movement in a first pose is made on the spot, so it gets a key to start from."""
    count = max(len(strong), len(weak))
    if any(1 < len(keys) < count for keys in (strong, weak)):
        raise GlosError(f"the hands have {len(strong)} and {len(weak)} poses: write 'same' where one of them waits.")
    on_the_spot = any(keys[0].movements for keys in (strong, weak) if keys)

    def filled(keys: list[Key]) -> list[Key]:
        if not keys:
            return []
        first, later = keys[0], keys[1:] or [unchanged(keys[0])] * (count - 1)
        if not on_the_spot:
            return [first, *later]
        moving = replace(unchanged(first), movements=first.movements, pace=first.pace, hold=first.hold)
        return [replace(first, movements=(), hold=0), moving, *later]

    return filled(strong), filled(weak)
