"""A script to the signs that say it, each with the cue during which it is signed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..checks import located
from ..errors import GlosError
from ..language.choices import with_choices_marked
from ..language.glossary import Glossary
from ..language.glosser import Glosser, TypedGlosser
from ..language.lexicon import Lexicon
from ..language.retyping import retyped
from ..model.language import SignedLanguage
from ..motion.cues import LeftOut, clock_time
from ..motion.sentences import ScriptSentence, signs_by_sentence
from ..motion.spec import PHRASE_END, Sentence, SignSpec
from ..scripts.script import Script, Utterance


@dataclass(frozen=True)
class Glossed:
    """A script's signs, all of which the model can sign.

    passages: each utterance's text, with its signs.
    script_sentences: those that the signs name.
    """

    passages: list[tuple[str, list[SignSpec]]]
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    script_sentences: tuple[ScriptSentence, ...] = ()

    @property
    def signs(self) -> list[SignSpec]:
        return [sign for _, signs in self.passages for sign in signs]

    @property
    def sentences(self) -> list[Sentence]:
        sentences: list[Sentence] = [[]]
        for sign in self.signs:
            sentences[-1].append(sign)
            if sign.ends_sentence:
                sentences.append([])
        return [sentence for sentence in sentences if sentence]


def gloss_script(script: Script, glosser: Glosser, lexicon: Lexicon, glossary: Glossary, may_be_empty: bool) -> Glossed:
    """`may_be_empty`: a script that has only words to leave out is not refused."""
    utterances, left_out, faults = script.utterances, list(script.left_out), []
    passages: list[tuple[str, list[SignSpec]]] = []
    sentences: list[ScriptSentence] = []
    glossed = iter(glosser.gloss(script.texts, lexicon, glossary, script.passage_starts))
    for utterance in utterances:
        if utterance.opens_passage:
            _end_passage(passages)
        time = script.cues[utterance.cues[0]].start if utterance.cues else None
        with located("" if time is None else f"the cue at {clock_time(time)}"):
            signs, unsigned = _signable([sign for sentence in next(glossed) for sign in sentence], lexicon)
            faults += [lexicon.fault(sign) for sign in unsigned[:1]]
            if faults and not glosser.leaves_words_out:
                raise GlosError(faults[0])
        left_out += [LeftOut(sign.words, "word", utterance.line, time) for sign in unsigned]
        if signs:
            signs = [replace(sign, sentence=len(sentences), runs_on=sign.ends_sentence) for sign in signs]
            sentences.append(
                ScriptSentence("" if isinstance(glosser, TypedGlosser) else utterance.text, utterance.line)
            )
            passages.append((utterance.text, _over_cues(signs, utterance)))
    if not (passages or (faults and may_be_empty)):
        raise GlosError(faults[0] if faults else "There is nothing to sign: type a sentence.")
    _end_passage(passages)
    return Glossed(passages, tuple(left_out), (*script.notes, *glosser.notes(script.texts)), tuple(sentences))


def gloss_plan(script: Script, lexicon: Lexicon, inpaint: bool) -> Glossed:
    """A plan's signs as this model signs them.

    When inpainting, a neighbour may come from a model with other signs. Its frames are not used, so another stands in.
    """
    signs = list(as_retyped(script, lexicon.language))
    notes = (*script.notes, *missing_from_library([sign for sign in signs if not (inpaint and sign.tokens)], lexicon))
    signs = list(map(lexicon.resolved, signs))
    if inpaint:
        signs = list(_with_stand_ins(signs, lexicon))
    if fault := next(filter(None, map(lexicon.fault, signs)), ""):
        raise GlosError(fault)
    signs[-1] = replace(signs[-1], ends_sentence=True, runs_on=False)
    return Glossed([("", signs)], script.left_out, notes, tuple(_once_retyped(script, signs)))


def with_ending_of(left_out: SignSpec, before: SignSpec) -> SignSpec:
    """The sign `before` one that is `left_out`, ending any phrase or sentence that that one would have ended."""
    if PHRASE_END in left_out.marks:
        before = before.with_mark(PHRASE_END)
    return replace(before, ends_sentence=True, runs_on=left_out.runs_on) if left_out.ends_sentence else before


def missing_from_library(signs: Sequence[SignSpec], lexicon: Lexicon) -> list[str]:
    """Refuse signs that only a library had, if it has them no longer. Return a note on those that the model has too."""
    missing = dict.fromkeys(sign.gloss for sign in signs if sign.library_sign == sign.gloss)
    missing = {gloss: None for gloss in missing if not lexicon.is_in_library(gloss)}
    if unknown := [gloss[:40] for gloss in missing if gloss not in lexicon.vocabulary]:
        raise GlosError(
            f"This was signed with your own {', '.join(unknown[:5])}, which no library in use has: "
            "choose that library again (--signs, or Own Signs in the panel), or replace the sign."
        )
    if not missing:
        return []
    return [f"No library in use has your own {', '.join(missing)}, so the model's sign is used."]


def as_retyped(script: Script, language: SignedLanguage) -> Iterator[SignSpec]:
    """A plan's signs, with those of each retyped sentence changed to match."""
    for number, (sentence, signs) in enumerate(signs_by_sentence(script.signs, script.sentences), start=1):
        if sentence.retyped:
            with located(f"sentence {number}"):
                signs = with_choices_marked(signs, retyped(signs, sentence.retyped, language))
        yield from signs


def _once_retyped(script: Script, signs: Sequence[SignSpec]) -> Iterator[ScriptSentence]:
    """A plan's sentences, now that they have these `signs`. A comment on a sign that has gone joins their notes."""
    kept = {(sign.sentence, sign.comment) for sign in signs if sign.comment}
    gone = [sign for sign in script.signs if sign.comment and (sign.sentence, sign.comment) not in kept]
    for index, sentence in enumerate(script.sentences):
        if sentence.retyped:
            sentence = replace(sentence, retyped="").with_comments_of([sign for sign in gone if sign.sentence == index])
        yield sentence


def _end_passage(glossed: Sequence[tuple[str, list[SignSpec]]]) -> None:
    """The hands rest after the last sign so far."""
    for _, signs in glossed[-1:]:
        signs[-1] = replace(signs[-1], runs_on=False)


def _signable(signs: Sequence[SignSpec], lexicon: Lexicon) -> tuple[list[SignSpec], list[SignSpec]]:
    """Those that can be signed, and the others. A phrase or a sentence that loses its last sign ends one sooner."""
    kept, unsigned = [], []
    for sign in signs:
        if not lexicon.fault(sign):
            kept.append(sign)
            continue
        unsigned.append(sign)
        if kept:
            kept[-1] = with_ending_of(sign, kept[-1])
    return kept, unsigned


def _over_cues(signs: list[SignSpec], utterance: Utterance) -> list[SignSpec]:
    """Share a sentence's signs among its cues as its words are shared. Their order may differ from the words'."""
    if not (cues := utterance.cues):
        return signs
    words = [0, *(int((number + 0.5) * len(cues) / len(signs)) for number in range(1, len(signs)))]
    return [replace(sign, cue=cues[word]) for sign, word in zip(signs, words, strict=True)]


def _with_stand_ins(signs: Sequence[SignSpec], lexicon: Lexicon) -> Iterator[SignSpec]:
    """In place of a neighbour that cannot be signed: its first variant, or else the sign beside it, or any."""
    for number, sign in enumerate(signs):
        if sign.tokens and lexicon.fault(sign):
            beside = (other.gloss for other in signs[max(number - 1, 0) : number + 2])
            glosses = [sign.gloss, *beside, next(iter(lexicon.vocabulary.by_gloss))]
            gloss = next(gloss for gloss in glosses if not lexicon.fault(SignSpec(gloss)))
            marks = tuple(mark for mark in sign.marks if mark in lexicon.language.marks)
            sign = replace(sign, gloss=gloss, variant=1, marks=marks)
        yield sign
