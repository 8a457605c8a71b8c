"""English to ASL glosses. docs/glossing.md states the rules."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from ..errors import GlosError
from ..model.vocabulary import is_letter
from ..motion.marks import PHRASE_END, WH, YES_NO
from ..motion.motion import SPELLING_PREFIX
from .clauses import asks, asks_wh, split_phrases
from .glossary import Glossary
from .glosses import Gloss, Sentence, marked, read_gloss, spelled
from .grammar import in_asl_order
from .lexicon import FORMS, PHRASES
from .numbers import BREAK, settle_numbers
from .phrases import PhraseMatcher, phrase_key
from .readings import readings
from .tagging import NAME, Word, tag_sentence, word_at
from .text import split_sentences

LONGEST_SENTENCE = 500  # tokens
_CLAUSE_OPENERS = ({"and", "but", "because"}, {"i", "we", "he", "she", "they"})  # the surest first


class Glosser:
    def __init__(self, signs: Collection[str]) -> None:
        self.signs = frozenset(signs)
        phrases = {tuple(words.split()): (glosses, _rewords(words, glosses)) for words, glosses in PHRASES.items()}
        phrases = {words: reading for words, reading in phrases.items() if self._knows(reading[0])}
        phrases |= {tuple(sign.lower().split("-")): ((sign,), False) for sign in self.signs if "-" in sign.strip("-")}
        self._phrases = PhraseMatcher(phrases)
        self._glossary: tuple[Mapping[str, str], PhraseMatcher] = {}, PhraseMatcher({})  # the last, as cues share one

    def gloss(self, text: str, glossary: Glossary | None = None) -> Iterator[Sentence]:
        """`glossary` maps a word or a phrase to typed glosses, and overrides the rules."""
        (last, own), given = self._glossary, glossary or Glossary({})
        if given is not last:
            own = own if given == last else self._glossary_matcher(given)
            self._glossary = given, own
        runs = (run for tokens in split_sentences(text) for run in _runs(tokens))
        return (sentence for run in runs if (sentence := self._sentence(run, own)))

    def _glossary_matcher(self, glossary: Mapping[str, str]) -> PhraseMatcher:
        entries = {}
        for words, glosses in glossary.items():
            try:
                phrase = tuple(filter(None, (phrase_key(token) for own in split_sentences(words) for token in own)))
                if not (phrase and [read_gloss(name, self.signs) for name in glosses.split()]):
                    raise GlosError("Give it words and glosses.")
            except GlosError as error:
                raise GlosError(f"The glossary's entry for '{words[:40]}' cannot be used. {error}") from error
            entries[phrase] = tuple(glosses.split()), False
        return PhraseMatcher(entries, of_user=True)

    def _sentence(self, tokens: list[str], glossary: PhraseMatcher) -> Sentence:
        words = glossary.settle(tag_sentence(tokens))
        phrases = split_phrases(settle_numbers(self._phrases.settle(self._without_hyphens(words)), self.signs))
        questions = [asks(phrase) and tokens[-1][0] not in ".!" for phrase in phrases]
        if "?" in tokens[-1] and not any(questions):
            questions = [True] * len(phrases)
        ordered = in_asl_order(phrases, questions)
        if all(word.glosses == () for phrase in ordered for word in phrase):
            ordered = phrases  # 'The.' has nothing else to say, so it is spelled
        marks = [(WH if asks_wh(own) else YES_NO) * question for own, question in zip(phrases, questions, strict=True)]
        return marked([self._phrase(phrase) for phrase in ordered], marks)

    def _without_hyphens(self, words: list[Word]) -> list[Word]:
        """'well-known' is two words, unless the whole is known. A prefix stays on, as it may negate."""
        result = []
        for word in words:
            parts = word.text.split("-")
            whole = word.glosses is not None or word.tag == NAME or not all(part.isalpha() for part in parts)
            if whole or len(parts) == 1 or len(parts[0]) < 3 or word.lower in FORMS or word.text.upper() in self.signs:
                result.append(word)
            else:
                parts = ["without", *parts[:-1]] if parts[-1].lower() == "free" else parts
                result += tag_sentence(["not" if part.lower() == "non" else part for part in parts])
        return result

    def _phrase(self, words: list[Word]) -> list[Gloss]:
        glosses: list[Gloss] = []
        for position, word in enumerate(words):
            if word.glosses is None:
                ways = readings(word, word_at(words, position + 1), self.signs)
                names, substituted = next(own for own in ways if self._knows(own[0]))
                names = names or (spelled(word.text),)
            else:
                names, substituted = word.glosses, word.substituted
            for name in names:
                if name != BREAK:
                    glosses.append(replace(read_gloss(name, self.signs), words=word.text, substituted=substituted))
                elif glosses:
                    glosses[-1] = replace(glosses[-1], marks=(PHRASE_END,))
        return glosses

    def _knows(self, names: tuple[str, ...]) -> bool:
        return all(name.startswith(SPELLING_PREFIX) or (name in self.signs and not is_letter(name)) for name in names)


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
