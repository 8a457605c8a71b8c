"""Telling a described sound, such as '(door opens)', from words in brackets that are said. In doubt they are said."""

import re

from ..motion.cues import LeftOut
from ..word_tables import word_set
from .script import Line

MOST_WORDS = 8
_BRACKETED = re.compile(r"\[([^][]{1,200})\]|\(([^()]{1,200})\)|(?<![\w*])\*([^*]{1,60})\*(?![\w*])")
_LINKS = frozenset({"a", "the", "and", "in", "on", "over", "of", "his", "her"})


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
    is_sentence = len(words) > 1 and inside.endswith((".", "?", "!")) and not inside.endswith("...")
    if not 0 < len(words) <= MOST_WORDS or is_sentence or re.search(r"\d", inside):
        return False
    if not word_set("english/instruction-words.txt").isdisjoint(words):
        return False
    sources, actions, manners = (word_set(f"english/sound-{kind}.txt") for kind in ("sources", "actions", "manners"))
    names_a_sound = any(map(_names_a_sound, words)) or not (sources.isdisjoint(words) or actions.isdisjoint(words))
    sounds = word_set("english/sounds.txt")
    if len(words) > 1 and words[0] in sounds:  # 'ring the bell' is a command
        names_a_sound = words[1] in actions or _names_a_sound(words[1]) or words[1].endswith("ing")
    says_nothing_else = all(_names_a_sound(word) or word in sources | actions | manners | _LINKS for word in words)
    if stands_alone and (in_subtitles or bracketed[0] == "["):
        only_describes = all(word in sounds or not _names_a_sound(word) for word in words) and actions.isdisjoint(words)
        is_compound = only_describes and words[-1] not in sounds and not says_nothing_else  # 'fire alarm test'
        return (names_a_sound and not is_compound) or (words[-1] in manners and (manners | _LINKS).issuperset(words))
    if stands_alone or bracketed[0] == "[":
        return names_a_sound and says_nothing_else
    # Within a sentence, '(coughing, sneezing)' may be a list of symptoms, and '*breathe*' is emphasis.
    may_be_said = "," in inside or (not in_subtitles and "ing" in inside) or (bracketed[0] == "*" and inside[-1] != "s")
    return names_a_sound and says_nothing_else and not may_be_said


def _names_a_sound(word: str) -> bool:
    stem = re.sub(r"(?:ing|ed|es|s|ly)$", "", word)
    return not word_set("english/sounds.txt").isdisjoint((word, stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)))
