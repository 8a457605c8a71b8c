"""Finding the runs of words that are signed as one: the user's glossary, multi-word signs and phrasal verbs."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from ...word_tables import word_table
from ..letters import folded
from .readings import Reading
from .senses import alternatives, with_senses
from .tables import FOLLOWED_BY, PARTICLES, QUESTION_WORDS
from .tagging import NAME, Word, word_at

SIGN_PHRASES = {sign: alternatives(words) for sign, words in word_table("languages/ase/sign-phrases.txt").items()}


def phrase_key(token: str) -> str:
    """'Dr.' and 'dr' are the same word."""
    return folded(token).rstrip(".")


class PhraseMatcher:
    """The built-in phrases match only where their words are not meant literally. A user's always match."""

    def __init__(self, phrases: Mapping[tuple[str, ...], Reading], of_user: bool = False) -> None:
        self._phrases, self._of_user = phrases if of_user else _as_worded_in_english(phrases), of_user
        self._by_first_word: dict[str, list[tuple[str, ...]]] = {}
        for phrase in sorted(self._phrases):
            self._by_first_word.setdefault(phrase[0], []).append(phrase)

    def settle(self, words: list[Word]) -> list[Word]:
        """Each longest match becomes one word, with its glosses. The built-in matcher also reads the cues to senses."""
        words, settled = list(words), []
        joined: set[int] = set()
        position = 0
        while position < len(words):
            self._join_particle(words, position)
            word = words[position]
            keys = phrase_key(word.text), word.lemma
            candidates = [candidate for key in keys for candidate in self._by_first_word.get(key, ())]
            matches = (candidate for candidate in candidates if self._matches(candidate, words, position))
            phrase = max(matches, key=len, default=())
            if len(phrase) == 2 and phrase[0] in QUESTION_WORDS and not self._of_user:
                # 'how many' stays two words, so that it is still found and moved as a question's phrase.
                settled.append(Word(word.text, word.lemma, word.tag, *self._phrases[phrase]))
                word = replace(words[position + 1], glosses=())
            elif phrase:
                parts = words[position : position + len(phrase)]
                text = " ".join(part.text for part in parts)
                word = Word(text, " ".join(phrase), _phrase_tag(parts), *self._phrases[phrase])
                joined.add(len(settled))
            settled.append(word)
            position += len(phrase) or 1
        return settled if self._of_user else with_senses(settled, joined)

    def _matches(self, phrase: tuple[str, ...], sentence: list[Word], start: int) -> bool:
        words = sentence[start : start + len(phrase)]
        if len(words) < len(phrase) or any(word.glosses is not None for word in words):
            return False
        if not all(key in (phrase_key(word.text), word.lemma) for key, word in zip(phrase, words, strict=True)):
            return False
        if self._of_user:
            return True
        if phrase[0] == "not" and not _negates_verb(sentence, start):
            return False
        if words[0].is_a("CRD", "PNI") and word_at(sentence, start - 1).is_a("CRD"):  # 'twenty one more'
            return False
        noun_and_preposition = words[0].is_a("NN") and phrase[-1] in PARTICLES | {"at", "for", "to"}
        name = words[0].tag == NAME and not words[-1].text.istitle()
        fits = word_at(sentence, start + len(phrase)).is_a(*FOLLOWED_BY.get(" ".join(phrase), ("",)))
        return fits and not noun_and_preposition and not name

    def _join_particle(self, words: list[Word], position: int) -> None:
        """'wake me up' -> 'wake up me'."""
        verb = words[position]
        for distance in (2, 3) if verb.is_a("VV") else ():
            particle, between = word_at(words, position + distance), words[position + 1 : position + distance]
            stranded = particle.tag == "AVP" or not word_at(words, position + distance + 1).text[:1].isalnum()
            around_object = all(word.is_a("PN", "AT0", "DPS", "DT0", "NN", NAME) for word in between)
            if stranded and around_object and particle.lower in PARTICLES:
                joined = [verb, particle, *between]
                if (phrase := (verb.lemma, particle.lower)) in self._phrases and self._matches(phrase, joined, 0):
                    words[position : position + distance + 1] = joined
                    return


def _phrase_tag(parts: list[Word]) -> str:
    """The first word's tag, except that 'have to' is a modal and 'at noon' an adverb."""
    if parts[0].is_a("VH") and parts[-1].lower == "to":
        return "VM0"
    return "AV0" if parts[0].is_a("PRP") and parts[-1].is_a("NN") else parts[0].tag


def _as_worded_in_english(phrases: Mapping[tuple[str, ...], Reading]) -> dict[tuple[str, ...], Reading]:
    """DON'T-KNOW is found as 'not know', and CALL-NAME is not found as 'call name'."""
    listed = {phrase: reading for phrase, reading in phrases.items() if "-".join(phrase).upper() in SIGN_PHRASES}
    kept = {phrase: reading for phrase, reading in phrases.items() if phrase not in listed}
    return kept | {
        wording: reading for phrase, reading in listed.items() for wording in SIGN_PHRASES.get(reading[0][0], (phrase,))
    }


def _negates_verb(sentence: list[Word], start: int) -> bool:
    """Whether this 'not' may join the next word. It may not in 'is not like', 'is not liked' or 'do not know yet'."""
    before, after = word_at(sentence, start - 1), word_at(sentence, start + 1)
    clause = takewhile(lambda word: not word.is_a("PUN", "CJ"), sentence[start:])
    if after.lower == "able":
        return True
    is_active = before.is_a("VD") or (after.is_a("V") and not after.is_a("VVN", "VVD"))
    return is_active and not any(word.lower == "yet" for word in clause)
