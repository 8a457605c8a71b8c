"""The signs that stand for one word: finding them in a plan, and putting another of its senses in their place."""

from collections.abc import Sequence
from dataclasses import replace

from ..motion.spec import PHRASE_END, SignSpec, Spec


def signs_by_word(signs: Sequence[Spec]) -> list[list[Spec]]:
    """The signs, in runs that each stand for one word or expression."""
    words: list[list[Spec]] = []
    for sign in signs:
        if words and _continues_word(words[-1][-1], sign):
            words[-1].append(sign)
        else:
            words.append([sign])
    return words


def word_around(signs: Sequence[SignSpec], index: int) -> slice:
    """Where all the signs lie that stand for the same word as the sign at `index`."""
    start, end = index, index + 1
    while start and _continues_word(signs[start - 1], signs[start]):
        start -= 1
    while end < len(signs) and _continues_word(signs[end - 1], signs[end]):
        end += 1
    return slice(start, end)


def in_sense(word: Sequence[SignSpec], sense: str) -> list[SignSpec]:
    """The signs of the typed glosses `sense`, as a reviewer's choice in place of those of `word`.

    They keep the word's marks, cue and comments, and its former signs become one of its other senses.
    """
    last, typed = word[-1], [SignSpec.from_typed(gloss) for gloss in sense.split()]
    former = " ".join(SignSpec(sign.gloss, variant=sign.variant).typed() for sign in word)
    ending = replace(
        last,
        other_senses=(former, *(other for other in last.other_senses if other != sense)),
        comment=joined_comments(word),
        chosen=True,
        doubtful=False,
    )
    leading = replace(
        ending,
        marks=tuple(mark for mark in last.marks if mark != PHRASE_END),
        cue=word[0].cue,
        place=None if last.target else last.place,  # only a paraphrase's last sign inflects or agrees
        target=None,
        inflection=None,
        pause=0,
        ends_sentence=False,
        runs_on=False,
        comment=None,
    )
    models = [*[leading] * (len(typed) - 1), ending]
    return [
        replace(model, gloss=sign.gloss, variant=sign.variant, substituted=_is_synonym(sign, last.words))
        for model, sign in zip(models, typed, strict=True)
    ]


def joined_comments(signs: Sequence[SignSpec]) -> str | None:
    """The signs' comments, one a line, for a sign that takes their place."""
    return "\n".join(sign.comment for sign in signs if sign.comment) or None


def _continues_word(before: SignSpec, sign: SignSpec) -> bool:
    is_typed_twice = sign.gloss == before.gloss == SignSpec.from_typed(sign.words).gloss
    is_same_word = bool(sign.words) and (sign.words, sign.other_senses) == (before.words, before.other_senses)
    return is_same_word and not (is_typed_twice or before.ends_sentence or PHRASE_END in before.marks)


def _is_synonym(sign: SignSpec, words: str) -> bool:
    """Whether the sign bears the name of another word than these, as MANAGE does for 'runs' and RUN-FLOW does not."""
    return not sign.spelled and not any(words.upper().startswith(part) for part in sign.gloss.split("-"))
