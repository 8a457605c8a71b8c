"""Finding the runs of words that are signed as one: the user's glossary, multi-word signs and phrasal verbs."""

from collections.abc import Mapping

from .tagging import NAME, Word, word_at

Phrases = Mapping[tuple[str, ...], tuple[tuple[str, ...], bool]]  # words -> glosses, and whether they substitute
PARTICLES = frozenset({"up", "down", "off", "on", "out"})


class PhraseMatcher:
    def __init__(self, phrases: Phrases, of_user: bool = False) -> None:
        self._phrases, self._of_user = phrases, of_user
        self._by_first_word: dict[str, list[tuple[str, ...]]] = {}
        for phrase in sorted(phrases, key=len, reverse=True):
            self._by_first_word.setdefault(phrase[0], []).append(phrase)

    def settle(self, words: list[Word]) -> list[Word]:
        """Each longest match becomes one word, with its glosses."""
        words, settled = list(words), []
        position = 0
        while position < len(words):
            self._join_particle(words, position)
            word = words[position]
            candidates = sorted({*self._by_first_word.get(word.lower, ()), *self._by_first_word.get(word.lemma, ())})
            matches = [own for own in candidates if self._matches(own, words[position : position + len(own)])]
            phrase = max(matches, key=lambda own: (len(own), own[0] == word.lower), default=())
            if phrase:
                text = " ".join(own.text for own in words[position : position + len(phrase)])
                tag = "XX0" if "not" in phrase else word.tag.replace("VH", "VM")  # 'have to' is a modal
                word = Word(text, " ".join(phrase), tag, *self._phrases[phrase])
            settled.append(word)
            position += len(phrase) or 1
        return settled

    def _matches(self, phrase: tuple[str, ...], words: list[Word]) -> bool:
        if len(words) < len(phrase) or any(word.glosses is not None for word in words):
            return False
        if not self._of_user:
            noun_and_preposition = words[0].is_a("NN") and phrase[-1] in PARTICLES | {"at", "for", "to"}
            if noun_and_preposition or (words[0].tag == NAME and not words[-1].text.istitle()):
                return False
            if (
                phrase[-1] in ("on", "in")
                and words[0].lemma not in ("turn", "switch", "put")
                and words[-1].tag != "AVP"
            ):
                return False  # 'go on Monday'
        return all(own in (word.lower, word.lemma) for own, word in zip(phrase, words, strict=True))

    def _join_particle(self, words: list[Word], position: int) -> None:
        """'wake me up' -> 'wake up me'."""
        verb = words[position]
        for distance in (2, 3):
            particle, between = word_at(words, position + distance), words[position + 1 : position + distance]
            stranded = particle.tag == "AVP" or not word_at(words, position + distance + 1).text[:1].isalnum()
            if (
                verb.is_a("VV")
                and stranded
                and particle.lower in PARTICLES
                and (verb.lemma, particle.lower) in self._phrases
            ):
                if all(word.is_a("PN", "AT0", "DPS", "DT0", "NN", NAME) for word in between):
                    words.insert(position + 1, words.pop(position + distance))
                    return
