"""English to ASL: read a sentence, choose its words' signs by their meanings, and put them in ASL's order."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, pairwise

from ...errors import GlosError
from ...motion.spec import NEGATION, PHRASE_END, SPELLING_PREFIX, Sentence, SignSpec
from ...scripts.characters import plain_characters
from ...scripts.script import Line
from ..english.reader import english_reader
from ..english.runs import readable_runs, without_hyphens
from ..english.tokens import split_sentences
from ..glossary import Glossary
from ..lexicon import Lexicon
from .draft import Draft, is_signed
from .grammar_words import settle_grammar_word
from .idioms import settle_idioms
from .joining import join_clauses, put_speaker_first
from .manner import show_manner
from .meanings import Meanings
from .name_signs import NameSignMatcher
from .names import find_names, settle_name
from .negation import negate
from .number_signs import BREAK, NumberSigns
from .numbers import settle_numbers
from .phrases import PhraseMatcher, phrase_key
from .places import give_places
from .questions import mark_questions, split_tag
from .referents import Referents
from .repairs import take_safer_readings
from .tense import PassageTime
from .topics import arrange_participants, drop_understood_pronouns
from .words import Word, linked_words

LONGEST_QUOTATION = 8  # sentences, after which its closing mark is taken to be missing
ReadSentence = tuple[list[Word], Word | None]  # its words, and its tag question
_PAUSES = re.compile(r"[,;:()\[\]\"]|[.?!]+|--+")
_SILENT = re.compile(r"[\W_]+")


@dataclass
class Passage:
    """What one sentence leaves for the next."""

    referents: Referents = field(default_factory=Referents)
    time: PassageTime = field(default_factory=PassageTime)
    quoted_sentences: int = 0  # in a row, of a quotation that is still open


class AslGlosser:
    """Its rules use only the signs of the lexicon that it is made with, and it invents none.

    Requests share it, and each brings its own lexicon and glossary.
    """

    leaves_words_out = True

    def __init__(self, lexicon: Lexicon, notes: Sequence[str] = ()) -> None:
        self._language, self._notes, self._reader = lexicon.language, list(notes), english_reader()
        self._signs = frozenset(filter(lexicon.has_word_sign, lexicon.vocabulary.by_gloss))
        self._meanings = Meanings(self._signs, self._reader.inventory)
        self._numbers = NumberSigns(self._signs)
        hyphenated = (sign for sign in self._meanings.own_signs if "-" in sign.strip("-"))
        self._own_phrases = PhraseMatcher({tuple(sign.lower().split("-")): (sign,) for sign in hyphenated})
        self._last_matcher: tuple[object, PhraseMatcher] = None, PhraseMatcher({})  # clips share one

    def gloss(
        self, texts: Sequence[str], lexicon: Lexicon, glossary: Glossary, passage_starts: Container[int] = ()
    ) -> Iterable[list[Sentence]]:
        """`glossary` maps a word or a phrase to typed glosses, and overrides the rules."""
        lexicon = replace(lexicon, invents=False)  # it may have a library's signs too, for the glossary to name
        made_from, matcher = self._last_matcher
        if (sources := (glossary, glossary.library_words, lexicon.vocabulary)) != made_from:
            matcher = self._glossary_matcher(glossary, lexicon)
        self._last_matcher = sources, matcher
        starts = [index for index in range(len(texts)) if not index or index in passage_starts]
        read = self._read(texts)
        for start, end in pairwise([*starts, len(texts)]):
            yield from self._passage(islice(read, end - start), matcher, lexicon)

    def notes(self, texts: Sequence[str]) -> list[str]:
        return self._notes

    def _tokens(self, text: str) -> Iterator[list[str]]:
        return (without_hyphens(tokens, self._meanings.knows) for tokens in split_sentences(text))

    def _read(self, texts: Sequence[str]) -> Iterator[list[ReadSentence]]:
        """The sentences of each text."""
        by_text = [[split_tag(run) for tokens in self._tokens(text) for run in readable_runs(tokens)] for text in texts]
        readings = self._reader.read_all([tuple(tokens) for runs in by_text for tokens, _ in runs])
        for runs in by_text:
            yield [(linked_words(tokens, next(readings)), tag_question) for tokens, tag_question in runs]

    def _glossary_matcher(self, glossary: Glossary, lexicon: Lexicon) -> PhraseMatcher:
        entries: dict[tuple[str, ...], tuple[str, ...]] = {}
        names: dict[tuple[str, ...], tuple[str, ...]] = {}
        for words, glosses in glossary.items():
            tokens = chain.from_iterable(self._tokens(plain_characters(Line(words), [])))
            phrase = tuple(filter(None, map(phrase_key, tokens)))
            if words in glossary.library_words:
                if phrase:
                    (names if len(phrase) == 1 and words.istitle() else entries)[phrase] = (glosses,)
                continue
            faults = [lexicon.fault(self._sign(typed, lexicon)) for typed in glosses.split()]
            if fault := next(filter(None, faults), "") if phrase and faults else "Give it words and glosses.":
                raise GlosError(f"The glossary's entry for '{words[:40]}' cannot be used. {fault}")
            entries[phrase] = tuple(glosses.split())
        return NameSignMatcher(entries, names)

    def _passage(
        self, texts: Iterable[list[ReadSentence]], glossary: PhraseMatcher, lexicon: Lexicon
    ) -> list[list[Sentence]]:
        """Places wait for the passage's end, as only what it returns to gets one."""
        passage = Passage()
        drafts = [[self._draft(*sentence, glossary, passage) for sentence in text] for text in texts]
        give_places(list(chain.from_iterable(drafts)))
        return [
            [sentence for draft in of_text if (sentence := self._specs(draft.order, lexicon))] for of_text in drafts
        ]

    def _draft(self, words: list[Word], tag_question: Word | None, glossary: PhraseMatcher, passage: Passage) -> Draft:
        take_safer_readings(words)
        draft = Draft(words, self._signs)
        _find_quotes(draft.words, passage)
        find_names(draft.words, self._meanings)
        passage.referents.resolve(draft)
        self._choose_signs(draft.words, glossary)

        arrange_participants(draft)
        put_speaker_first(draft)
        negate(draft, self._language.is_negative)
        passage.time.set_time(draft)
        join_clauses(draft)
        mark_questions(draft)
        drop_understood_pronouns(draft)
        show_manner(draft)

        if not is_signed(draft.order):  # 'The.' has nothing else to say, so it is spelled
            for word in (word for word in draft.words if not _SILENT.fullmatch(word.text)):
                word.glosses, word.english = (SPELLING_PREFIX + word.text,), ""
        if tag_question:
            draft.order.append(tag_question)
        for word in draft.words:
            word.senses = {}  # a long passage would hold too many
        return draft

    def _choose_signs(self, words: list[Word], glossary: PhraseMatcher) -> None:
        """Each step settles only the words that those before it have left."""
        meanings = self._meanings
        glossary.settle(words, meanings)
        for word in words:
            word.is_from_glossary = word.glosses is not None
        self._own_phrases.settle(words, meanings)
        settle_numbers(words, self._numbers)
        settle_idioms(words, meanings)
        for word in words:
            if word.glosses is None and word.is_name:
                settle_name(word, meanings)
            if word.glosses is None:
                settle_grammar_word(word, words, meanings)
            if word.glosses is None and _SILENT.fullmatch(word.text):
                word.glosses, word.ends_phrase = (), bool(_PAUSES.fullmatch(word.text))
        by_sense = [word for word in words if word.glosses is None]
        for word in by_sense:
            meanings.settle(word)
        for word in (word for word in by_sense if not word.glosses):
            _credit_to_neighbour(word, words)

    def _specs(self, words: list[Word], lexicon: Lexicon) -> Sentence:
        signs: list[SignSpec] = []
        for word in words:
            is_negated = NEGATION in word.marks
            glosses = self._meanings.stood_in(word.glosses or ())
            for position, gloss in enumerate(glosses, 1):
                if gloss == BREAK:
                    signs[-1:] = [sign.with_mark(PHRASE_END) for sign in signs[-1:]]
                    continue
                is_negated |= self._language.is_negative(gloss)
                sign = _spec_of(self._sign(gloss, lexicon), word, is_negated)
                if gloss not in (word.glosses or ()) and not sign.spelled:  # a stand-in
                    sign = replace(sign, substituted=True)
                if position < len(glosses):  # of a paraphrase, only the last sign inflects or agrees
                    sign = replace(sign, inflection=None, target=None, place=None if word.target else sign.place)
                if signs and _says_it_again(signs[-1], sign):
                    signs[-1] = replace(signs[-1], words=f"{signs[-1].words} {sign.words}".strip())
                else:
                    signs.append(sign)
            if word.ends_phrase and signs:
                signs[-1] = signs[-1].with_mark(PHRASE_END)
        return [*signs[:-1], *(replace(last.with_mark(PHRASE_END), ends_sentence=True) for last in signs[-1:])]

    def _sign(self, typed: str, lexicon: Lexicon) -> SignSpec:
        if typed.startswith(SPELLING_PREFIX):
            return SignSpec(lexicon.spelled(typed.removeprefix(SPELLING_PREFIX)))
        return SignSpec(typed) if typed in self._signs else lexicon.resolved(SignSpec.from_typed(typed))


def _find_quotes(words: list[Word], passage: Passage) -> None:
    """A quotation may go on from the sentence before. A sentence that opens with a mark always opens one."""
    is_quoted = 0 < passage.quoted_sentences < LONGEST_QUOTATION and words[0].text != '"'
    for word in words:
        word.is_quoted = is_quoted or word.text == '"'
        is_quoted ^= word.text == '"'
    passage.quoted_sentences = passage.quoted_sentences + 1 if is_quoted else 0


def _credit_to_neighbour(unsigned: Word, words: list[Word]) -> None:
    """A word whose sense needs no sign is named by the nearest word's signs, so that a reviewer sees it."""
    signed = [word for word in words if word.glosses and word.tag != "PRON"]
    if nearest := min(
        signed, key=lambda word: abs((word.position or 0) - (unsigned.position or 0) - 0.1), default=None
    ):
        named = nearest.english or nearest.text
        nearest.english = f"{unsigned.text} {named}" if unsigned.precedes(nearest) else f"{named} {unsigned.text}"


def _spec_of(sign: SignSpec, word: Word, is_negated: bool) -> SignSpec:
    return replace(
        sign,
        words=word.english or str(word.text),
        substituted=word.substituted,
        doubtful=word.doubtful,
        other_senses=tuple(
            " ".join(SignSpec.from_typed(g).gloss for g in sense.split()) for sense in word.other_senses
        ),
        marks=tuple(dict.fromkeys([*word.marks, NEGATION] if is_negated else word.marks)),
        referent=word.referent,
        subject=word.subject,
        object=word.object,
        place=sign.place or word.place,
        target=sign.target or word.target,
        role=word.role,
        inflection=word.inflection,
        mouth=word.mouth,
        optional=word.optional,
    )


def _says_it_again(before: SignSpec, sign: SignSpec) -> bool:
    """Whether two words have led to one sign twice, as 'quickly rushed' may. Two negatives are not one."""
    is_twice = before.gloss == sign.gloss and before.marks == sign.marks and before.words != sign.words
    is_reworded = before.substituted or sign.substituted or sign.gloss == "FINISH"
    return is_twice and is_reworded and sign.gloss not in ("NOT", "NONE")
