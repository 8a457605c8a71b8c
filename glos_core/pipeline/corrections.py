"""A reviewer's corrections: keeping them in a glossary, and signing as they say."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..checks import located
from ..errors import GlosError
from ..language.choices import chosen_words, sense_entry, sentence_entry, variant_entry
from ..language.glossary import Glossary, read_glossary, sentence_key, split_entry
from ..language.glosser import Glosser
from ..language.lexicon import Lexicon
from ..language.own_signs import with_own_signs
from ..language.retyping import retyped
from ..language.word_signs import signs_by_word
from ..model.language import SignedLanguage
from ..motion.cues import Cue
from ..motion.plan_code import code_to_signs
from ..motion.sentences import APPROVED, ScriptSentence, signs_by_sentence
from ..motion.spec import Sentence, SignSpec
from ..scripts.files import read_script_file
from ..scripts.formats.registry import PLAIN
from ..scripts.reading import read_script
from ..scripts.script import Script
from .glossing import Glossed, as_retyped, gloss_script, missing_from_library
from .sheets import sheet_plan


def gloss_corrected(
    script: Script, glosser: Glosser, lexicon: Lexicon, words: Glossary, corrections: Glossary, may_be_empty: bool
) -> Glossed:
    """As `gloss_script` with the glossary `words`, but for the variants and the sentences that `corrections` keeps."""
    if not (corrections.variants or corrections.sentences):
        return gloss_script(script, glosser, lexicon, words, may_be_empty)
    corrected = _CorrectedGlosser(glosser, corrections, is_timed=bool(script.cues))
    glossed = gloss_script(script, corrected, lexicon, words, may_be_empty)
    sentences = (
        replace(sentence, status=APPROVED) if sentence_key(sentence.text) in corrections.sentences else sentence
        for sentence in glossed.script_sentences
    )
    return replace(glossed, script_sentences=tuple(sentences))


@dataclass
class _CorrectedGlosser:
    """The other glosser still reads an approved sentence, so that later pronouns know whom it spoke of."""

    glosser: Glosser
    corrections: Glossary
    is_timed: bool
    leaves_words_out: bool = True
    warnings: list[str] = field(default_factory=list)

    def gloss(
        self, texts: Sequence[str], lexicon: Lexicon, glossary: Glossary, passage_starts: Container[int] = ()
    ) -> Iterable[list[Sentence]]:
        for text, sentences in zip(texts, self.glosser.gloss(texts, lexicon, glossary, passage_starts), strict=True):
            if entry := self.corrections.sentences.get(sentence_key(text)):
                with located(f"the glossary's entry for '{text[:40]}'"):
                    approved = self._approved(entry, lexicon)
                yield [self._with_own_signs(approved, sentences, lexicon)]
            else:
                yield [[self._with_variant(sign, lexicon) for sign in sentence] for sentence in sentences]

    def notes(self, texts: Sequence[str]) -> list[str]:
        return [*self.glosser.notes(texts), *dict.fromkeys(self.warnings)]

    def _approved(self, entry: str, lexicon: Lexicon) -> Sentence:
        """Its glosses may have been retyped in the glossary. None of its signs is left out when subtitles press."""
        glosses, code = split_entry(entry)
        if not (signs := code_to_signs(code)[0]):
            raise GlosError("It has no signs: remove it.")
        signs = retyped(signs, glosses, lexicon.language)
        self.warnings += missing_from_library(signs, lexicon)
        signs = [lexicon.resolved(replace(sign, optional=sign.optional and not self.is_timed)) for sign in signs]
        if fault := next(filter(None, map(lexicon.fault, signs)), ""):
            raise GlosError(fault)
        return signs

    def _with_own_signs(self, approved: Sentence, draft: Sequence[Sentence], lexicon: Lexicon) -> Sentence:
        """The reviewer has not seen a sign that was saved since, so the user is told of it."""
        signs = with_own_signs(approved, [sign for sentence in draft for sign in sentence], lexicon)
        seen = {sign.gloss for sign in approved}
        self.warnings += [
            f"An approved sentence spelled '{sign.words[:40]}', and now has your own {sign.gloss}: "
            "to spell it there, retype the sign and approve the sentence again."
            for sign in signs
            if sign.gloss not in seen
        ]
        return signs

    def _with_variant(self, sign: SignSpec, lexicon: Lexicon) -> SignSpec:
        if not (variant := self.corrections.variants.get((sign.gloss, sign.variant))):
            return sign
        if variant != sign.variant and lexicon.is_own(sign):
            hidden = f"{sign.gloss}#{variant} in place of your own {sign.gloss}"
            self.warnings.append(f"The glossary puts {hidden}: to use yours, remove that row.")
        if fault := lexicon.fault(sign := replace(sign, variant=variant)):
            raise GlosError(f"The glossary's entry for '{sign.gloss}' cannot be used. {fault}")
        return sign


@dataclass
class Corrections:
    """The entries for a glossary. `passed_over` has a line for each thing that cannot be kept."""

    entries: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)

    def keep(self, path: Path) -> list[str]:
        """Write the entries to the glossary at `path`, and return what the user should be told."""
        from ..language.glossary_file import add_entries

        before = read_glossary(path) if path.exists() else {}
        spellings = {sentence_key(words): words for words, entry in before.items() if split_entry(entry)[1]}
        new = {}
        for words, entry in self.entries.items():
            if split_entry(entry)[1] and spellings.get(sentence_key(words), words.lower()) != words.lower():
                words = spellings[sentence_key(words)]  # 'Hello!' takes the place of 'Hello.'
            if before.get(words.lower()) != entry:
                new[words] = entry
        if new:
            add_entries(path, new)
        lines = []
        for words, entry in new.items():
            former = f", in place of {split_entry(before[words.lower()])[0]}" if words.lower() in before else ""
            lines.append(f"Kept {words} as {split_entry(entry)[0]}{former}")
        if self.entries and not new:
            lines.append(f"{path.name} has that already.")
        return [*lines, *self.passed_over]


def read_corrections(path: Path, language: SignedLanguage, glossary: Mapping[str, str]) -> Corrections:
    """The choices and the approved sentences in a saved review, a timeline or a sheet."""
    with located(path.name):
        script = read_script(*read_script_file(path))
        plan = sheet_plan(script, language, {}) if script.parts else script
        sentences = signs_by_sentence(list(as_retyped(plan, language)), plan.sentences)
        approved = [(sentence, signs) for sentence, signs in sentences if sentence.status == APPROVED]
        corrections = _choices([signs for _, signs in sentences], [signs for _, signs in approved], Glossary(glossary))
        add_approved(corrections, approved, plan.cues)
        if not (corrections.entries or corrections.passed_over):
            raise GlosError("No sentence is approved, and no sense or variant is chosen: give a saved review or sheet.")
    return corrections


def add_approved(
    corrections: Corrections, approved: Sequence[tuple[ScriptSentence, Sequence[SignSpec]]], cues: Sequence[Cue]
) -> None:
    """Add an entry for each sentence. Of two that have one text, the first is kept."""
    kept: dict[str, str] = {}
    for sentence, signs in approved:
        pairs = _by_utterance(sentence.text, [_without_cues_manner(sign, signs, cues) for sign in signs])
        if not pairs:
            reason = "its English and its glosses are not the same sentences" if sentence.text else "it has no English"
            corrections.passed_over.append(f"'{sentence.text[:40] or signs[0].gloss}' is not kept, as {reason}.")
        for words, entry in (sentence_entry(*pair) for pair in pairs):
            if (key := sentence_key(words)) not in kept:
                kept[key] = corrections.entries[words] = entry
            elif split_entry(kept[key])[0] != split_entry(entry)[0]:
                corrections.passed_over.append(f"'{words[:40]}' is approved in two ways. The first is kept.")


def _choices(
    sentences: Sequence[Sequence[SignSpec]], approved: Sequence[Sequence[SignSpec]], glossary: Glossary
) -> Corrections:
    """A word that is chosen in its first variant has had its sense chosen, if it has others.

    The sense that it has in an `approved` sentence counts as a choice too, against any other.
    """
    options: dict[str, set[str]] = {}
    doubts = []
    for word in (word for signs in sentences for word in chosen_words(signs)):
        entries = [variant_entry(sign) for sign in word if sign.chosen and sign.variant > 1]
        overruled = [sign for sign in word if glossary.variants.get((sign.gloss, 1), 1) > 1 and sign.variant == 1]
        if not entries and word[0].words and word[0].other_senses:
            entries = [sense_entry(word)]
            doubts += [
                f"The glossary gives {sign.gloss} another variant: for its first, remove that row."
                for sign in overruled
            ]
        for words, glosses in entries or map(variant_entry, overruled):
            options.setdefault(words, set()).add(glosses)
    ambiguous = (word for signs in approved for word in signs_by_word(signs) if word[0].other_senses and word[0].words)
    for words, glosses in map(sense_entry, ambiguous):
        if words in options:
            options[words].add(glosses)
    for words, chosen in options.items():
        if len(chosen) > 1:
            doubts.append(f"'{words}' is not kept, as it is chosen in several ways: {', '.join(sorted(chosen))}.")
    agreed = {words: min(chosen) for words, chosen in options.items() if len(chosen) == 1}
    return Corrections(agreed, list(dict.fromkeys(doubts)))


def _without_cues_manner(sign: SignSpec, sentence: Sequence[SignSpec], cues: Sequence[Cue]) -> SignSpec:
    """The side of a cue's speaker and the cue's mood are not the sentence's own."""
    if sign.cue is None or sign.cue >= len(cues):
        return sign
    if sign.mood and sign.mood == cues[sign.cue].mood:
        sign = replace(sign, mood=None, mood_strength=1)
    has_speakers = any(cue.speaker for cue in cues)
    return replace(sign, role=None) if has_speakers and all(other.role for other in sentence) else sign


def _by_utterance(text: str, signs: Sequence[SignSpec]) -> list[tuple[str, Sequence[SignSpec]]]:
    """A sheet's row may hold several sentences. It is empty if they cannot be paired with the signs."""
    texts = read_script(text, PLAIN).texts
    if len(texts) == 1:
        return [(texts[0], signs)]
    runs = list(_at_full_stops(signs))
    return list(zip(texts, runs, strict=True)) if len(texts) == len(runs) else []


def _at_full_stops(signs: Sequence[SignSpec]) -> Iterator[Sequence[SignSpec]]:
    start = 0
    for end, sign in enumerate(signs, start=1):
        if sign.ends_sentence or end == len(signs):
            yield signs[start:end]
            start = end
