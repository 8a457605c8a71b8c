"""Whether an answer keeps what its English says. The built-in translation is the witness to that."""

from collections.abc import Iterable, Iterator, Sequence

from ...motion.spec import CONDITION, NEGATION, PHRASE_END, QUESTION_MARKS, Sentence, SignSpec
from .answers import CONDITION_SIGNS, WRONG_LENGTH, Rejected, has_mark, read_answer
from .source import Run, Source, is_number, name_signs

MOST_NEW_SPELLINGS = 2  # words that the answer spells and the draft does not
LEAST_RELATED_SHARE = 1 / 3  # of the answer's signs, which the sentence's own words must lead to
SHORTEST_SHARE, LONGEST_SHARE, SPARE_SIGNS = 0.25, 2, 3  # of the draft's length


def checked_answer(answer: str, source: Source) -> list[Sentence]:
    """The answer's sentences. Raises Rejected at the first check that they fail."""
    sentences = read_answer(answer, source)
    signs = [sign for sentence in sentences for sign in sentence]
    for fault, holds in (
        ("the glossary ignored", _keeps_glossary),
        ("a number changed", _keeps_numbers),
        ("a name lost or added", _keeps_names),
        ("a negation changed", _keeps_negations),
        ("a condition or limit changed", _keeps_conditions),
        ("a question lost or added", _keeps_questions),
        (WRONG_LENGTH, _has_sane_length),
        ("too much spelled", _spells_little),
        ("little to do with the sentence", _is_related),
    ):
        if not holds(signs, source):
            raise Rejected(fault)
    return sentences


def _has_runs(signs: Sequence[SignSpec], runs: Iterable[Run]) -> bool:
    line = f" {' '.join(sign.typed() for sign in signs)} "
    return all(f" {' '.join(run)} " in line for run in runs)


def _keeps_glossary(signs: Sequence[SignSpec], source: Source) -> bool:
    return _has_runs(signs, source.glossary_entries)


def _keeps_numbers(signs: Sequence[SignSpec], source: Source) -> bool:
    """Their order counts too, as 9 TO 5 is not 5 TO 9."""
    answered, drafted = ([sign.gloss for sign in side if is_number(sign.gloss)] for side in (signs, source.signs))
    return answered == drafted and _has_runs(signs, source.numbers)


def _keeps_names(signs: Sequence[SignSpec], source: Source) -> bool:
    named = {sign.gloss for sign in signs if sign.spelled or sign.gloss in name_signs()}
    return named <= {*source.candidates, *source.spellings} and _has_runs(signs, source.names)


def _keeps_negations(signs: Sequence[SignSpec], source: Source) -> bool:
    """Both have as many negative signs, and neither negates a sign that the other affirms."""
    sides = (signs, source.signs)
    answered, drafted = (sum(_is_negative(sign, source) for sign in side) for side in sides)
    return answered == drafted and not any(
        _negated_glosses(first, source) & _affirmed_glosses(second, source) for first, second in (sides, sides[::-1])
    )


def _is_negative(sign: SignSpec, source: Source) -> bool:
    return sign.gloss == "WITHOUT" or source.lexicon.language.is_negative(sign.gloss)


def _negated_glosses(signs: Sequence[SignSpec], source: Source) -> set[str]:
    """What each negative sign bears on: the verb inside it, or else the next sign in its phrase, or else the last."""
    return set(filter(None, _negation_targets(signs, source)))


def _negation_targets(signs: Sequence[SignSpec], source: Source) -> Iterator[str]:
    for at, sign in enumerate(signs):
        if not _is_negative(sign, source):
            continue
        if sign.gloss.startswith("DON'T-"):
            yield sign.gloss.removeprefix("DON'T-")
        elif PHRASE_END not in sign.marks and at + 1 < len(signs):
            yield signs[at + 1].gloss
        elif at and PHRASE_END not in signs[at - 1].marks:
            yield signs[at - 1].gloss


def _affirmed_glosses(signs: Sequence[SignSpec], source: Source) -> set[str]:
    """Those that are signed, and nowhere under a negation."""
    shaken = {sign.gloss for sign in signs if NEGATION in sign.marks}
    return {sign.gloss for sign in signs} - shaken - _negated_glosses(signs, source)


def _keeps_conditions(signs: Sequence[SignSpec], source: Source) -> bool:
    """An IF stays, and its condition ends where a comma says, with something left to depend on it."""
    is_conditional = any(sign.gloss in CONDITION_SIGNS and CONDITION in sign.marks for sign in source.signs)
    if is_conditional and not any(sign.gloss in CONDITION_SIGNS for sign in signs):
        return False
    answered, drafted = (all(CONDITION in sign.marks for sign in side) for side in (signs, source.signs))
    return (drafted or not answered) and _has_runs(signs, source.limits)


def _keeps_questions(signs: Sequence[SignSpec], source: Source) -> bool:
    return has_mark(signs, *QUESTION_MARKS) == has_mark(source.signs, *QUESTION_MARKS)


def _has_sane_length(signs: Sequence[SignSpec], source: Source) -> bool:
    drafted = len(source.signs)
    return SHORTEST_SHARE * drafted <= len(signs) <= LONGEST_SHARE * drafted + SPARE_SIGNS


def _is_related(signs: Sequence[SignSpec], source: Source) -> bool:
    """A weak model may answer another sentence, or copy an example from its instructions."""
    related = sum(sign.spelled or sign.gloss in source.candidates for sign in signs)
    return related >= LEAST_RELATED_SHARE * len(signs)


def _spells_little(signs: Sequence[SignSpec], source: Source) -> bool:
    return sum(sign.spelled and sign.gloss not in source.candidates for sign in signs) <= MOST_NEW_SPELLINGS
