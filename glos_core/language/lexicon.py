"""What a model can sign and spell: its vocabulary, read through its language."""

import unicodedata
from dataclasses import dataclass, replace

from ..limits import LONGEST_WORD
from ..model.language import SignedLanguage
from ..model.vocabulary import LIBRARY, Vocabulary
from ..motion.spec import SPELLING_PREFIX, SignSpec, number_fault
from .letters import without_accents


@dataclass(frozen=True)
class Lexicon:
    """invents: a gloss without a sign is left for the model to invent, and is not spelled."""

    vocabulary: Vocabulary
    language: SignedLanguage
    invents: bool = False

    def has_word_sign(self, gloss: str) -> bool:
        """Whether the gloss has a sign that is not a letter."""
        return gloss in self.vocabulary and not self.language.is_letter(gloss)

    def is_in_library(self, gloss: str) -> bool:
        """Whether one of the gloss's variants is a user's own."""
        vocabulary = self.vocabulary
        return any(vocabulary.variants[number].source == LIBRARY for number in vocabulary.by_gloss.get(gloss, ()))

    def is_own(self, spec: SignSpec) -> bool:
        """Whether a resolved spec is signed with a variant that is a user's own."""
        numbers = self.vocabulary.by_gloss.get(spec.gloss, [])[spec.variant - 1 : spec.variant]
        return any(self.vocabulary.variants[number].source == LIBRARY for number in numbers)

    def spelled(self, word: str) -> str:
        """The gloss that spells a word: its letters and digits, without any accent that the alphabet lacks."""
        letters = (c if c in self.language.alphabet else without_accents(c).upper() for c in word.upper())
        return SPELLING_PREFIX + "".join(c for c in "".join(letters) if not unicodedata.category(c).startswith("P"))

    def resolved(self, spec: SignSpec) -> SignSpec:
        """A typed or planned sign as this model will sign it. A gloss without a sign is spelled."""
        if spec.variant > 1 and (whole := f"{spec.gloss}#{spec.variant}") in self.vocabulary:  # as a corpus may have it
            return replace(spec, gloss=whole, variant=1)
        if spec.gloss in self.vocabulary or self._is_invented(spec) or number_fault(spec.gloss):
            return spec
        return replace(spec, gloss=self.spelled(spec.gloss.removeprefix(SPELLING_PREFIX)), variant=1)

    def variants(self, spec: SignSpec) -> list[int]:
        """The vocabulary's variants that sign a faultless spec: one for a sign, or one a letter for a spelled word."""
        if known := self.vocabulary.by_gloss.get(spec.gloss):
            return [known[spec.variant - 1]]
        letters = map(self.language.gloss_of_character, spec.gloss.removeprefix(SPELLING_PREFIX))
        return [self.vocabulary.by_gloss[letter or ""][0] for letter in letters]

    def fault(self, spec: SignSpec) -> str:
        """Why a resolved spec cannot be signed, as a message for the user; or '' if it can."""
        if not all(mark in self.language.marks for mark in spec.marks):
            return f"The marks of {spec.gloss[:40]} must be among {', '.join(self.language.marks)}."
        if spec.gloss not in self.vocabulary and (fault := number_fault(spec.gloss)):
            return fault
        if spec.spelled:
            return self._spelling_fault(spec)
        count = len(self.vocabulary.by_gloss.get(spec.gloss, [0]))
        return (
            f"{spec.gloss} has no variant {spec.variant}: use a number up to {count}." if spec.variant > count else ""
        )

    def _is_invented(self, spec: SignSpec) -> bool:
        return self.invents and not spec.spelled and "#" not in spec.gloss

    def _spelling_fault(self, spec: SignSpec) -> str:
        characters, word = spec.gloss.removeprefix(SPELLING_PREFIX), (spec.words or spec.gloss)[:40]
        if not characters:
            return f"There is nothing to spell in '{word}': remove it."
        if len(characters) > LONGEST_WORD:
            return f"'{word[:20]}...' is longer than {LONGEST_WORD} characters: shorten it, or add spaces."
        missing = next((c for c in characters if self.language.gloss_of_character(c) not in self.vocabulary), None)
        if not missing:
            return ""
        if not any(map(self.language.is_letter, self.vocabulary.by_gloss)):
            return f"This model has no sign for '{word}' and no alphabet to spell it with: use another word."
        return f"This model cannot sign or spell '{word}' (it has no '{missing}'): reword it in its alphabet."
