"""Finding the runs of words that are signed as one: the user's glossary, multi-word signs and phrasal verbs."""

from collections.abc import Mapping

from ..letters import folded
from .readings import Reading
from .tables import FOLLOWED_BY, PARTICLES
from .tagging import NAME, Word, word_at


def phrase_key(token: str) -> str:
    """'Dr.' and 'dr' are the same word."""
    return folded(token).rstrip(".")


class PhraseMatcher:
    """The built-in phrases match only where their words are not meant literally. A user's always match."""

    def __init__(self, phrases: Mapping[tuple[str, ...], Reading], of_user: bool = False) -> None:
        self._phrases, self._of_user = phrases, of_user
        self._by_first_word: dict[str, list[tuple[str, ...]]] = {}
        for phrase in sorted(phrases):
            self._by_first_word.setdefault(phrase[0], []).append(phrase)

    def settle(self, words: list[Word]) -> list[Word]:
        """Each longest match becomes one word, with its glosses."""
        words, settled = list(words), []
        position = 0
        while position < len(words):
            self._join_particle(words, position)
            word = words[position]
            keys = phrase_key(word.text), word.lemma
            candidates = [candidate for key in keys for candidate in self._by_first_word.get(key, ())]
            matches = (candidate for candidate in candidates if self._matches(candidate, words, position))
            phrase = max(matches, key=len, default=())
            if phrase:
                text = " ".join(part.text for part in words[position : position + len(phrase)])
                tag = "VM0" if word.is_a("VH") and phrase[-1] == "to" else word.tag  # 'have to' is a modal
                word = Word(text, " ".join(phrase), tag, *self._phrases[phrase])
            settled.append(word)
            position += len(phrase) or 1
        return settled

    def _matches(self, phrase: tuple[str, ...], sentence: list[Word], start: int) -> bool:
        words = sentence[start : start + len(phrase)]
        if len(words) < len(phrase) or any(word.glosses is not None for word in words):
            return False
        if not all(key in (phrase_key(word.text), word.lemma) for key, word in zip(phrase, words, strict=True)):
            return False
        if self._of_user:
            return True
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
