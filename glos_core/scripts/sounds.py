"""Telling a described sound, such as '(door opens)', from words in brackets that are said. In doubt they are said."""

import re

from ..motion.cues import LeftOut
from ..word_tables import word_set
from .script import Line

MOST_WORDS = 8
_BRACKETED = re.compile(r"\[([^][]{1,200})\]|\(([^()]{1,200})\)|(?<![\w*])\*([^*]{1,60})\*(?![\w*])")
_DESCRIBING_TABLES = ("sound-sources", "sound-actions", "sound-manners", "sound-links")


def without_sounds(line: Line, left_out: list[LeftOut]) -> str:
    def replaced(bracketed: re.Match[str]) -> str:
        before = line.text[max(bracketed.start() - 4, 0) : bracketed.start()].rstrip(" \"'")
        stands_alone = not before or before[-1] in ".?!])*:>-♪♫"
        if not _is_sound(bracketed[0], stands_alone, in_subtitles=line.caption is not None):
            return bracketed[0]
        left_out.append(line.left_out(bracketed[0], "sound"))
        return " "

    return " ".join(_BRACKETED.sub(replaced, line.text).split())


def _is_sound(bracketed: str, stands_alone: bool, in_subtitles: bool) -> bool:
    """`stands_alone`: it is not part of a sentence. The less it looks like a caption, the more must speak for it."""
    inside = bracketed[1:-1].strip(" ♪♫").lower()
    words = re.findall(r"[a-z]+(?:[_'.-][a-z]+)*", inside)
    if not 0 < len(words) <= MOST_WORDS or _may_be_an_instruction(inside, words):
        return False
    has_only_sound_words = all(_names_a_sound(word) or _is_listed(word, *_DESCRIBING_TABLES) for word in words)
    if stands_alone and (in_subtitles or bracketed[0] == "["):
        is_heard = has_only_sound_words or not _sound_only_qualifies(words)
        return (_describes_a_sound(words) and is_heard) or _is_a_manner_of_speaking(words)
    if not (_describes_a_sound(words) and has_only_sound_words):
        return False
    if stands_alone or bracketed[0] == "[":
        return True
    # Within a sentence, '(coughing, sneezing)' may be a list of symptoms, and '*breathe*' is emphasis.
    is_emphasis = bracketed[0] == "*" and not inside.endswith("s")
    return not ("," in inside or is_emphasis or (not in_subtitles and "ing" in inside))


def _may_be_an_instruction(inside: str, words: list[str]) -> bool:
    """Whether it has a number, a negation, a command or a sentence's end."""
    is_sentence = len(words) > 1 and inside.endswith((".", "?", "!")) and not inside.endswith("...")
    has_instruction = any(_is_listed(word, "instruction-words") for word in words)
    return is_sentence or has_instruction or bool(re.search(r"\d", inside))


def _describes_a_sound(words: list[str]) -> bool:
    """As 'laughs', 'bell rings' and 'door opens' do. 'Ring the bell' is a command."""
    if len(words) > 1 and _is_listed(words[0], "sounds"):
        return _is_listed(words[1], "sound-actions") or _names_a_sound(words[1]) or words[1].endswith("ing")
    has_source, has_action = (
        any(_is_listed(word, kind) for word in words) for kind in ("sound-sources", "sound-actions")
    )
    return any(map(_names_a_sound, words)) or (has_source and has_action)


def _sound_only_qualifies(words: list[str]) -> bool:
    """As in 'fire alarm test', where nothing is said to sound."""
    verbs = (word for word in words if _names_a_sound(word) and not _is_listed(word, "sounds"))
    return not (
        any(verbs) or any(_is_listed(word, "sound-actions") for word in words) or _is_listed(words[-1], "sounds")
    )


def _is_a_manner_of_speaking(words: list[str]) -> bool:
    """As 'softly' and 'in Spanish' are."""
    return _is_listed(words[-1], "sound-manners") and all(
        _is_listed(word, "sound-manners", "sound-links") for word in words
    )


def _is_listed(word: str, *tables: str) -> bool:
    return any(word in word_set(f"english/{table}.txt") for table in tables)


def _names_a_sound(word: str) -> bool:
    stem = re.sub(r"(?:ing|ed|es|s|ly)$", "", word)
    return not word_set("english/sounds.txt").isdisjoint((word, stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)))
