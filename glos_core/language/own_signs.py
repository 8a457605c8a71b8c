"""Putting a user's own signs in place of words that were spelled for want of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..motion.spec import SignSpec
from .lexicon import Lexicon
from .word_signs import signs_by_word


def with_own_signs(approved: Sequence[SignSpec], draft: Sequence[SignSpec], lexicon: Lexicon) -> list[SignSpec]:
    """A sentence's `approved` signs, with an own sign wherever they spell words for which today's `draft` has one.

    A spelling that a reviewer wanted stays: one that was typed, which stands for no words; one that was chosen over the
    sign; and one in a sentence that has the sign too, as an introduction does.
    """
    known = {gloss for sign in approved for gloss in (sign.gloss, *(sign.other_senses if sign.spelled else ()))}
    own_signs = {
        sign.words.lower(): sign
        for sign, *others in signs_by_word(draft)
        if sign.words and not others and sign.gloss not in known and lexicon.is_own(sign)
    }
    signs: list[SignSpec] = []
    words = signs_by_word(approved)
    while words:
        count, own_sign = _leading_match(words, own_signs)
        run = [sign for word in words[:count] for sign in word]
        signs += [_in_place_of(run, own_sign)] if own_sign else run
        del words[:count]
    return signs


def _leading_match(words: Sequence[list[SignSpec]], own_signs: Mapping[str, SignSpec]) -> tuple[int, SignSpec | None]:
    """The most of the first words that are spelled, at least in part, and have an own sign; or one word, and None."""
    longest = max((len(phrase.split()) for phrase in own_signs), default=0)
    for count in range(min(longest, len(words)), 0, -1):
        own_sign = own_signs.get(" ".join(word[0].words for word in words[:count]).lower())
        if own_sign and any(sign.spelled for word in words[:count] for sign in word):
            return count, own_sign
    return 1, None


def _in_place_of(run: Sequence[SignSpec], own_sign: SignSpec) -> SignSpec:
    """It keeps the run's marks, place and ending, but not a length that was set for letters."""
    return replace(
        run[-1],
        gloss=own_sign.gloss,
        variant=own_sign.variant,
        words=own_sign.words,
        substituted=False,
        other_senses=(),
        referent=next((sign.referent for sign in run if sign.referent), None),
        place=next((sign.place for sign in run if sign.place), None),
        length=1,
    )
