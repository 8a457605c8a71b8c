"""A sheet's parts as one plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..checks import located
from ..errors import GlosError
from ..language.choices import with_choices_marked
from ..language.glosses import read_typed
from ..language.lexicon import Lexicon
from ..language.retyping import retyped
from ..model.language import SignedLanguage
from ..motion.sentences import ScriptSentence, signs_by_sentence
from ..motion.spec import SignSpec
from ..scripts.reading import plan_script
from ..scripts.script import Script, SheetPart
from .glossing import Glossed, gloss_plan

# The sentences that a glosser made of a part's English, each with its signs.
Glossings = Sequence[tuple[ScriptSentence, Sequence[SignSpec]]]


def gloss_sheet(script: Script, english: Glossed | None, lexicon: Lexicon) -> Glossed:
    """`english` is what a glosser made of the script's utterances, if it has any."""
    glossed: dict[int | None, list[tuple[ScriptSentence, Sequence[SignSpec]]]] = {}
    if english:
        for sentence, signs in signs_by_sentence(english.signs, english.script_sentences):
            glossed.setdefault(sentence.line, []).append((sentence, signs))
        script = replace(script, left_out=english.left_out, notes=english.notes)
    plan = sheet_plan(script, lexicon.language, glossed)
    plan.check_not_empty()
    for part in script.parts:
        typed = _as_typed(part, lexicon.language) if part.typed else ()
        if fault := next(filter(None, (lexicon.fault(lexicon.resolved(sign)) for sign in typed)), ""):
            raise GlosError(f"In line {part.line}: {fault}")
    return gloss_plan(plan, lexicon, inpaint=False)


def sheet_plan(script: Script, language: SignedLanguage, glossed: Mapping[int | None, Glossings]) -> Script:
    """`glossed` has glossings of parts that have `english`, by their lines. Any other such part is dropped."""
    signs: list[SignSpec] = []
    sentences: list[ScriptSentence] = []
    for part in script.parts:
        part_signs: Sequence[SignSpec] = part.signs
        part_sentences: Sequence[ScriptSentence] = part.sentences
        if part.english:
            part_signs, part_sentences = _reglossed(part, glossed.get(part.line, ()))
        elif part.typed:
            with located(f"line {part.line}"):
                part_signs = _as_typed(part, language)
        kept = {sign.comment for sign in part_signs}
        if part_sentences and (removed := [sign for sign in part.signs if sign.comment and sign.comment not in kept]):
            part_sentences = [part_sentences[0].with_comments_of(removed), *part_sentences[1:]]
        signs += [replace(sign, sentence=len(sentences) + (sign.sentence or 0)) for sign in part_signs]
        sentences += part_sentences
    plan = plan_script(signs, script.cues)
    return replace(plan, left_out=script.left_out, notes=script.notes, sentences=tuple(sentences))


def _reglossed(part: SheetPart, glossings: Glossings) -> tuple[Sequence[SignSpec], Sequence[ScriptSentence]]:
    """The hands rest after it if they did before. Its first sentence keeps what the reviewer said."""
    signs = [replace(sign, sentence=number) for number, (_, run) in enumerate(glossings) for sign in run]
    sentences = [sentence for sentence, _ in glossings]
    if signs:
        signs[-1] = replace(signs[-1], runs_on=part.signs[-1].runs_on if part.signs else True)
        sentences[0] = replace(part.sentences[0], text=sentences[0].text)
    return signs, sentences


def _as_typed(part: SheetPart, language: SignedLanguage) -> Sequence[SignSpec]:
    """The rows are read together, as a question mark in the last bears on all. Each sign is made in its row's cue."""
    text = " ".join(" ".join(part.typed).split())
    if part.signs:
        signs = with_choices_marked(part.signs, retyped(part.signs, text, language))
    else:
        signs = [replace(sign, runs_on=sign.ends_sentence) for run in read_typed(text, language) for sign in run]
    if not signs:
        raise GlosError(f"There are no glosses in '{text[:40]}': type some, or empty that cell.")
    if not part.cues:
        return signs
    counts = [sum(map(len, read_typed(typed, language))) for typed in part.typed]
    cues = [cue for cue, count in zip(part.cues, counts, strict=True) for _ in range(count)]
    return [replace(sign, cue=cue) for sign, cue in zip(signs, cues, strict=True)]
