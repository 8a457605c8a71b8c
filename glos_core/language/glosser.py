"""English to ASL glosses. docs/glossing.md states the rules."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from ..model.vocabulary import is_letter
from .glosses import PHRASE_END, Gloss, Sentence, marked, read_gloss, spelled
from .grammar import asks, in_asl_order, split_phrases
from .lexicon import FORMS, OTHER_SENSES, PHRASES, SYNONYMS
from .numbers import BREAK, settle_numbers
from .phrases import PhraseMatcher
from .tagging import NAME, Word, tag_sentence, word_at
from .text import split_sentences

Reading = tuple[tuple[str, ...], bool]  # glosses, and whether they substitute for the word's own
DEGREES = {"AJC": "MORE", "AJS": "MOST"}
UNRELATED_ADVERBS = frozenset({"likely", "shortly", "presently", "highly", "early", "only", "lively"})


class Glosser:
    def __init__(self, signs: Collection[str]) -> None:
        self.signs = frozenset(signs)
        phrases = {tuple(words.split()): (glosses, _rewords(words, glosses)) for words, glosses in PHRASES.items()}
        phrases = {words: reading for words, reading in phrases.items() if self._knows(reading[0])}
        phrases |= {tuple(sign.lower().split("-")): ((sign,), False) for sign in self.signs if "-" in sign.strip("-")}
        self._phrases = PhraseMatcher(phrases)

    def gloss(self, text: str, glossary: Mapping[str, str] | None = None) -> list[Sentence]:
        """`glossary` maps a word or a phrase to typed glosses, and overrides the rules."""
        entries = {
            tuple(token.lower() for sentence in split_sentences(words) for token in sentence): (
                tuple(glosses.split()),
                False,
            )
            for words, glosses in (glossary or {}).items()
        }
        own = PhraseMatcher({words: reading for words, reading in entries.items() if words}, of_user=True)
        return [sentence for tokens in split_sentences(text) if (sentence := self._sentence(tokens, own))]

    def _sentence(self, tokens: list[str], glossary: PhraseMatcher) -> Sentence:
        words = glossary.settle(tag_sentence(tokens))
        words = settle_numbers(self._phrases.settle(self._without_hyphens(words)), self.signs)
        phrases = split_phrases(words)
        questions = [asks(phrase) and tokens[-1][0] not in ".!" for phrase in phrases]
        if "?" in tokens[-1] and not any(questions):
            questions = [True] * len(phrases)
        ordered = in_asl_order(phrases, questions)
        if all(word.glosses == () for phrase in ordered for word in phrase):
            ordered = phrases  # 'The.' has nothing else to say, so it is spelled
        return marked([self._phrase(phrase) for phrase in ordered], questions)

    def _without_hyphens(self, words: list[Word]) -> list[Word]:
        """'well-known' is two words, unless the whole is known. A prefix stays on, as it may negate."""
        result = []
        for word in words:
            parts = word.text.split("-")
            whole = word.glosses is not None or word.tag == NAME or not all(part.isalpha() for part in parts)
            if whole or len(parts) == 1 or len(parts[0]) < 3 or word.lower in FORMS or word.text.upper() in self.signs:
                result.append(word)
            else:
                result += tag_sentence(["not" if part.lower() == "non" else part for part in parts])
        return result

    def _phrase(self, words: list[Word]) -> list[Gloss]:
        glosses: list[Gloss] = []
        for position, word in enumerate(words):
            if word.glosses is None:
                readings = self._readings(word, word_at(words, position + 1))
                names, substituted = next((own for own in readings if self._knows(own[0])), ((), False))
                names = names or (spelled(word.text),)
            else:
                names, substituted = word.glosses, word.substituted
            for name in names:
                if name != BREAK:
                    glosses.append(replace(read_gloss(name, self.signs), words=word.text, substituted=substituted))
                elif glosses:
                    glosses[-1] = replace(glosses[-1], marks=(PHRASE_END,))
        return glosses

    def _knows(self, names: tuple[str, ...]) -> bool:
        return all(name.startswith("fs-") or (name in self.signs and not is_letter(name)) for name in names)

    def _readings(self, word: Word, following: Word) -> Iterator[Reading]:
        """Ways to sign a word, best first. No glosses means that it must be spelled."""
        lower, lemma = word.lower.replace(".", ""), word.lemma
        if word.tag == NAME:
            yield (), False
        if word.text == "U.S.":
            yield ("UNITED-STATES",), False
        if word.tag == "EX0":
            yield ("HAVE",), False
        if lower == "no" and following.is_a("NN", "AJ"):
            yield ("NONE",), False
        if lower == "her" and word.tag == "PNP":
            yield FORMS["she"], False
        if lower in ("too", "so") and following.is_a("AJ", "AV0", "DT0"):
            yield ("VERY",), True
        for tag, senses in OTHER_SENSES.items():
            if (
                word.is_a(tag)
                and lemma in senses
                and (word.is_a("VV") or lower == lemma or lower.upper() not in self.signs)
            ):
                yield (
                    (*filter(None, [DEGREES.get(word.tag)]), *senses[lemma]) if senses[lemma] else (),
                    bool(senses[lemma]),
                )
        # A verb's form may spell another word ('saw', 'left'), but a noun's may have its own sign ('glasses').
        if word.is_a("V") and not (word.tag == "VVN" and lower.endswith("ed")):
            forms = [lemma, lower] if lower.endswith(("ing", "ed")) else [lemma]
        else:
            forms = [lower, lemma, *([f"{lemma}s"] if word.is_a("NN") and lemma != "good" else [])]
        for table, substitutes in ((None, False), (SYNONYMS, True)):
            for form in forms:
                degree = (DEGREES[word.tag],) if word.tag in DEGREES and form != lower else ()
                for names in [table.get(form)] if table else [FORMS.get(form), (form.upper(),)]:
                    if names:
                        yield (*degree, *names), substitutes
        yield from _derived(word)


def _derived(word: Word) -> Iterator[Reading]:
    """Through an affix. One that negates always gives a negative sign."""
    lower = word.lower
    if (
        lower.endswith(("ly", "ness"))
        and lower not in UNRELATED_ADVERBS
        and word.is_a("AV0" if lower[-1] == "y" else "NN")
    ):
        stem = lower.removesuffix("ly").removesuffix("ness")
        for form in (stem, f"{stem[:-1]}y", f"{stem}le"):
            yield (form.upper(),), True
    if word.is_a("AJ0", "VVN") and lower.startswith(("un", "non")):
        yield ("NOT", lower.removeprefix("un").removeprefix("non").upper()), True
    if word.is_a("AJ0") and lower.endswith("less") and lower not in ("priceless", "countless", "helpless"):
        yield ("WITHOUT", lower.removesuffix("less").upper()), True
    if word.is_a("AJ0", "NN") and lower.endswith(("ed", "ing")) and len(lower) > 5:
        stem = lower.removesuffix("ed").removesuffix("ing")
        for form in (
            f"{stem}e",
            stem,
            *([stem[:-1]] if stem[-1] == stem[-2] else []),
            *([f"{stem[:-1]}y"] if stem[-1] == "i" else []),
        ):
            yield (form.upper(),), True


def _rewords(words: str, glosses: tuple[str, ...]) -> bool:
    """Whether a phrase's signs are other words than its own: 'find out' is DISCOVER, but 'sit down' is SIT."""
    return not any(word.upper() in gloss for word in words.split() for gloss in glosses if len(word) > 2)
