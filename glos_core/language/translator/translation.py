"""Scripts to signs through a language model. Each sentence whose answer fails keeps its built-in translation."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ...motion.spec import Sentence, SignSpec
from ..glossary import Glossary
from ..glosser import Glosser
from ..lexicon import Lexicon
from .answers import Rejected
from .chat import ChatServer, ServerFault
from .checks import checked_answer
from .prompt import answers_in, messages, passages, reply_schema
from .source import Run, Source

MOST_WORDS = 100  # of a sentence that is sent
MOST_FAILED_SENTENCES = 24  # in a row, after which the model is asked no more
MOST_REASONS = 3  # that the note names


@dataclass
class Translated:
    """A glosser of one script, whose sentences are ready."""

    sentences: Sequence[list[Sentence]]
    script_notes: list[str]
    leaves_words_out: bool = True

    def gloss(
        self, texts: Sequence[str], lexicon: Lexicon, glossary: Glossary, passage_starts: Container[int] = ()
    ) -> Iterable[list[Sentence]]:
        return self.sentences

    def notes(self, texts: Sequence[str]) -> list[str]:
        return self.script_notes


def translate(
    scripts: Sequence[tuple[Sequence[str], Glossary, Container[int]]],
    server: ChatServer,
    built_in: Glosser,
    lexicon: Lexicon,
    progress: Callable[[float], None],
) -> list[Translated]:
    """Translate scripts, each of which is its utterances' texts, its glossary and its passages' starts.

    They are taken as one text, so clips share passages, context and one note.
    """
    sources: list[Source] = []
    runs_by_glossary: dict[int, frozenset[Run]] = {}  # by its identity, as thousands of clips may share a large one
    for texts, glossary, passage_starts in scripts:
        drafts = list(built_in.gloss(texts, lexicon, glossary, passage_starts))
        if id(glossary) not in runs_by_glossary:
            runs_by_glossary[id(glossary)] = _glossary_runs(glossary, lexicon)
        runs = runs_by_glossary[id(glossary)]
        sources += [Source(text, draft, lexicon, runs) for text, draft in zip(texts, drafts, strict=True)]
    accepted, reasons = _ask(sources, server, progress)
    notes = [_note(reasons, len(accepted) + reasons.total())] if reasons else []
    chosen = (accepted.get(position, source.draft) for position, source in enumerate(sources))
    return [Translated([next(chosen) for _ in texts], [*built_in.notes(texts), *notes]) for texts, *_ in scripts]


def _glossary_runs(glossary: Glossary, lexicon: Lexicon) -> frozenset[Run]:
    return frozenset(
        tuple(lexicon.resolved(SignSpec.from_typed(typed)).typed() for typed in glosses.split())
        for glosses in glossary.values()
    )


def _ask(
    sources: Sequence[Source], server: ChatServer, progress: Callable[[float], None]
) -> tuple[dict[int, list[Sentence]], Counter[str]]:
    """The accepted answers by position, and how many sentences fell back for each reason.

    The first fault of the server ends the asking, so that a long script waits for it only once.
    """
    accepted: dict[int, list[Sentence]] = {}
    signed = [position for position, source in enumerate(sources) if source.signs]
    sent = [position for position in signed if _can_be_checked(sources[position])]
    reasons = Counter({"too long to send, or not in the alphabet": len(signed) - len(sent)})
    done = failed_in_a_row = 0
    for passage in passages(sources, sent):
        try:
            if failed_in_a_row >= MOST_FAILED_SENTENCES:
                raise ServerFault(f"was asked no more after {failed_in_a_row} bad answers in a row (try another model)")
            tick = partial(progress, done / len(sent))
            reply = server.reply(messages(sources, passage), reply_schema(len(passage)), tick)
        except ServerFault as fault:
            return accepted, Counter({f"the server {fault}": len(sent) - done}) + reasons
        for position, answer in zip(passage, answers_in(reply, len(passage)), strict=True):
            try:
                accepted[position], failed_in_a_row = checked_answer(answer, sources[position]), 0
            except Rejected as rejection:
                reasons[str(rejection)] += 1
                failed_in_a_row += 1
        done += len(passage)
    return accepted, +reasons


def _can_be_checked(source: Source) -> bool:
    """A word that can be neither signed nor spelled stays in its draft, from which it is reported as left out."""
    return len(source.words) <= MOST_WORDS and not any(map(source.lexicon.fault, source.signs))


def _note(reasons: Counter[str], sentences: int) -> str:
    """The server's own fault comes first, and then the commonest reasons."""
    ranked = sorted(reasons.most_common(), key=lambda item: not item[0].startswith("the server"))
    shown = [reason if len(ranked) == 1 else f"{reason} [{count:,}]" for reason, count in ranked[:MOST_REASONS]]
    if others := sum(count for _, count in ranked[MOST_REASONS:]):
        shown.append(f"other reasons [{others:,}]")
    counted = "the sentence" if sentences == 1 else f"{reasons.total():,} of {sentences:,} sentences"
    return f"The built-in translator took {counted} in place of the language model: {'; '.join(shown)}."
