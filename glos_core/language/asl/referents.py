"""Who is who: the person or thing that each noun and pronoun stands for, and each verb's subject and object."""

from dataclasses import dataclass

from ...word_tables import word_table
from .draft import Draft, clause_of, subject_of
from .words import Word

REMEMBERED_SENTENCES = 6
ANIMATE = ("person", "animal")
SALIENCE = {"nsubj": 3, "obj": 1.5, "iobj": 1.5, "obl": 1, "nmod": 0.5, "conj": 1, "root": 1, "vocative": 0}
CLEAR_LEAD = 0.5  # in salience, without which it is uncertain whom a pronoun means
SENTENCE_COST = 2  # the salience that a mention loses with each sentence


@dataclass
class _Referent:
    """label: its name in the plan. pronoun: 'he', 'she', 'it' or 'they', or '' while he or she is unknown."""

    label: str
    noun: Word | None
    pronoun: str
    sentence: int = 0
    salience: float = 0


class Referents:
    """The people and things of one passage."""

    def __init__(self) -> None:
        self._known: list[_Referent] = []
        self._uses: dict[str, int] = {}  # of each label
        self._sentence = 0

    def resolve(self, draft: Draft) -> None:
        self._sentence += 1
        self._known = [known for known in self._known if self._sentence - known.sentence <= REMEMBERED_SENTENCES]
        for word in draft.words:
            if word.tag == "PRON" and (person := word_table("english/pronouns.txt").get(word.lower)):
                self._resolve_pronoun(word, person[0])
            elif word.tag in ("NOUN", "PROPN") and word.relation.split(":")[0] in SALIENCE:
                if word.kind not in ("time", "quantity") and not word.dependents("cop"):
                    self._mention(self._of_noun(word), word)
        for verb in (word for word in draft.words if word.tag == "VERB"):
            subject, receiver = subject_of(verb), _receiver(verb)
            if verb.dependents("aux:pass"):
                subject, receiver = verb.dependent("obl:agent"), receiver or subject
            is_command = not subject and verb.form == "VB" and verb.relation in ("root", "conj", "parataxis")
            verb.subject = subject.referent if subject else "you" if is_command else None
            verb.object = receiver.referent if receiver else None

    def _of_noun(self, noun: Word) -> _Referent:
        """The same noun is the same referent, unless 'a' or 'another' brings in a new one."""
        pronoun, parts = _pronoun_for(noun), [noun, *noun.dependents("flat")]
        if not noun.has("a", "an", "another", "other", "second"):
            for known in reversed(self._known):
                known_parts = [known.noun, *known.noun.dependents("flat")] if known.noun else []
                is_same_number = (known.pronoun == "they") == (pronoun == "they")
                if is_same_number and any(part.lemma == other.lemma for part in parts for other in known_parts):
                    return known
        return self._new(" ".join(part.text for part in parts) if noun.is_name else noun.lemma, noun, pronoun)

    def _resolve_pronoun(self, word: Word, pronoun: str) -> None:
        if pronoun in ("me", "we", "you"):
            word.referent = pronoun
            return
        if word.relation == "expl":
            return
        subject = subject_of(clause_of(word))
        is_reflexive = word.lower.endswith(("self", "selves"))
        candidates = [known for known in self._known if _can_be(known, pronoun)]
        if subject and subject is not word and word.form != "PRP$":  # 'Tom saw him' is about two people
            candidates = [known for known in candidates if (known.label == subject.referent) == is_reflexive]
        if not candidates and pronoun == "it":
            return
        *others, referent = sorted(candidates, key=self._salience) or [self._new(pronoun, None, pronoun)]
        if others and self._salience(referent) - self._salience(others[-1]) < CLEAR_LEAD and pronoun != "it":
            word.rival = others[-1].noun
        referent.pronoun, word.antecedent = referent.pronoun or pronoun, referent.noun
        self._mention(referent, word)

    def _salience(self, referent: _Referent) -> float:
        return referent.salience - SENTENCE_COST * (self._sentence - referent.sentence)

    def _mention(self, referent: _Referent, word: Word) -> None:
        earlier = referent.salience if referent.sentence == self._sentence else 0
        referent.salience = max(earlier, SALIENCE.get(word.relation.split(":")[0], 0))
        referent.sentence, word.referent = self._sentence, referent.label

    def _new(self, label: str, noun: Word | None, pronoun: str) -> _Referent:
        uses = self._uses[label] = self._uses.get(label, 0) + 1
        self._known.append(_Referent(label if uses == 1 else f"{label} {uses}", noun, pronoun))
        return self._known[-1]


def _pronoun_for(noun: Word) -> str:
    if noun.form in ("NNS", "NNPS"):
        return "they"
    if noun.kind != "person":
        return "it"
    titles = [child.lower.rstrip(".") for child in noun.children if child.precedes(noun)]
    genders = word_table("english/genders.txt")
    return next((genders[word][0] for word in (*titles, noun.lemma) if word in genders), "")


def _can_be(referent: _Referent, pronoun: str) -> bool:
    kind = referent.noun.kind if referent.noun else ""
    if referent.pronoun == pronoun or (kind == "group" and pronoun == "they"):
        return True
    return pronoun in ("he", "she") and (not referent.pronoun or (kind == "animal" and referent.pronoun == "it"))


def _receiver(verb: Word) -> Word | None:
    """The object that a verb of ASL would aim at: whom a thing is given to, rather than the thing."""
    people = (word for word in verb.dependents("obl") if word.kind in ANIMATE and word.has("to", "at", "from"))
    return verb.dependent("iobj") or next(people, None) or verb.dependent("obj")
