"""The glosser that follows ASL's rules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from ...errors import GlosError
from ...motion.spec import PHRASE_END, SPELLING_PREFIX, WH, YES_NO, Sentence, SignSpec
from ...scripts.characters import plain_characters
from ...scripts.script import Line
from ..glossary import Glossary
from ..glosses import marked
from ..lexicon import Lexicon
from .clauses import asks, asks_wh, split_phrases
from .grammar import in_asl_order
from .number_signs import BREAK, NumberSigns
from .numbers import settle_numbers
from .phrases import PhraseMatcher, phrase_key
from .readings import readings
from .tables import FORMS, PHRASES
from .tagging import NAME, Word, tag_sentence, word_at
from .tokens import Spelled, split_sentences

LONGEST_SENTENCE = 500  # tokens
_CLAUSE_OPENERS = ({"and", "but", "because"}, {"i", "we", "he", "she", "they"})  # the surest first


class AslGlosser:
    """It uses only the signs of the lexicon that it is made with, and invents none."""

    leaves_words_out = True

    def __init__(self, lexicon: Lexicon, notes: Sequence[str] = ()) -> None:
        self._lexicon, self._notes = lexicon, list(notes)
        self._signs = frozenset(lexicon.vocabulary.by_gloss)
        self._numbers = NumberSigns(self._signs)
        phrases = {
            tuple(words.split()): (glosses, _rewords(words, glosses))
            for words, glosses in PHRASES.items()
            if self._knows(glosses)
        }
        hyphenated = (sign for sign in self._signs - self._numbers.compounds if "-" in sign.strip("-"))
        phrases |= {tuple(sign.lower().split("-")): ((sign,), False) for sign in hyphenated}
        self._phrases = PhraseMatcher(phrases)
        self._last_glossary: tuple[Mapping[str, str], PhraseMatcher] = {}, PhraseMatcher({})  # clips share one

    def gloss(self, texts: Sequence[str], lexicon: Lexicon, glossary: Glossary) -> Iterable[list[Sentence]]:
        """`glossary` maps a word or a phrase to typed glosses, and overrides the rules."""
        last, matcher = self._last_glossary
        if glossary is not last:
            matcher = matcher if glossary == last else self._glossary_matcher(glossary)
            self._last_glossary = glossary, matcher
        return (
            [self._sentence(run, matcher) for tokens in split_sentences(text) for run in _runs(tokens)]
            for text in texts
        )

    def notes(self, texts: Sequence[str]) -> list[str]:
        return self._notes

    def _glossary_matcher(self, glossary: Mapping[str, str]) -> PhraseMatcher:
        entries = {}
        for words, glosses in glossary.items():
            tokens = chain.from_iterable(split_sentences(plain_characters(Line(words), [])))
            phrase = tuple(filter(None, map(phrase_key, tokens)))
            faults = [self._lexicon.fault(self._sign(typed)) for typed in glosses.split()]
            if fault := next(filter(None, faults), "") if phrase and faults else "Give it words and glosses.":
                raise GlosError(f"The glossary's entry for '{words[:40]}' cannot be used. {fault}")
            entries[phrase] = tuple(glosses.split()), False
        return PhraseMatcher(entries, of_user=True)

    def _sentence(self, tokens: list[str], glossary: PhraseMatcher) -> Sentence:
        words = self._phrases.settle(self._without_hyphens(glossary.settle(tag_sentence(tokens))))
        phrases = split_phrases(settle_numbers(words, self._numbers))
        questions = [asks(phrase) and tokens[-1][0] not in ".!" for phrase in phrases]
        if "?" in tokens[-1] and not isinstance(tokens[-1], Spelled) and not any(questions):
            questions = [True] * len(phrases)
        ordered = in_asl_order(phrases, questions)
        if all(word.glosses == () for phrase in ordered for word in phrase):
            ordered = phrases  # 'The.' has nothing else to say, so it is spelled
        marks = [
            (WH if asks_wh(phrase) else YES_NO) if is_question else None
            for phrase, is_question in zip(phrases, questions, strict=True)
        ]
        return marked([self._phrase(phrase) for phrase in ordered], marks, self._lexicon.language)

    def _without_hyphens(self, words: list[Word]) -> list[Word]:
        """'well-known' is two words, unless the whole is known. A prefix stays on, as it may negate."""
        result = []
        for word in words:
            parts = word.text.split("-")
            is_whole = word.glosses is not None or word.tag == NAME or not all(part.isalpha() for part in parts)
            is_known = word.lower in FORMS or word.text.upper() in self._signs
            if is_whole or is_known or len(parts) == 1 or len(parts[0]) < 3:
                result.append(word)
            else:
                parts = ["without", *parts[:-1]] if parts[-1].lower() == "free" else parts
                result += tag_sentence(["not" if part.lower() == "non" else part for part in parts])
        return result

    def _phrase(self, words: list[Word]) -> list[SignSpec]:
        signs: list[SignSpec] = []
        for position, word in enumerate(words):
            glosses, substituted = word.glosses, word.substituted
            if glosses is None:
                ways = readings(word, word_at(words, position + 1), self._signs)
                glosses, substituted = next(way for way in ways if self._knows(way[0]))
                parts = word.text.parts() if isinstance(word.text, Spelled) else [word.text]
                glosses = glosses or tuple(map(self._lexicon.spelled, parts))
            for gloss in glosses:
                if gloss != BREAK:
                    signs.append(replace(self._sign(gloss), words=str(word.text), substituted=substituted))
                elif signs:
                    signs[-1] = signs[-1].with_mark(PHRASE_END)
        return signs

    def _sign(self, typed: str) -> SignSpec:
        return SignSpec(typed) if typed in self._signs else self._lexicon.resolved(SignSpec.from_typed(typed))

    def _knows(self, glosses: tuple[str, ...]) -> bool:
        return all(gloss.startswith(SPELLING_PREFIX) or self._lexicon.has_word_sign(gloss) for gloss in glosses)


def _runs(tokens: list[str]) -> Iterator[list[str]]:
    """Text that runs on without a full stop is cut: after a comma, or else where a clause seems to begin."""
    start = 0
    while len(tokens) - start > LONGEST_SENTENCE:
        end = start + LONGEST_SENTENCE
        places = range(end, start, -1)
        commas = (at for at in places if tokens[at - 1] == ",")
        clauses = (at for openers in _CLAUSE_OPENERS for at in places if tokens[at].lower() in openers)
        end = next(chain(commas, clauses), end)
        yield tokens[start:end]
        start = end
    yield tokens[start:]


def _rewords(words: str, glosses: tuple[str, ...]) -> bool:
    """Whether a phrase's signs are other words than its own: 'find out' is DISCOVER, but 'sit down' is SIT."""
    return not any(word.upper() in gloss for word in words.split() for gloss in glosses if len(word) > 2)
