"""Giving a passage's people and things their places, and aiming its pronouns and verbs at them."""

from collections.abc import Sequence

from ...motion.spec import LEFT, ME, RIGHT, YOU
from ...word_tables import word_table
from .draft import Draft, conjuncts, subject_of
from .referents import ANIMATE
from .words import Word

SIDES = (RIGHT, LEFT)
OF_THE_TALK = {"me": ME, "we": ME, "you": YOU}
CLASSIFIER_PREFIX = "CL-"
Mention = tuple[Draft, Word]


def give_places(drafts: Sequence[Draft]) -> None:
    """A referent that the passage returns to keeps one side, from its first mention to its last."""
    mentions: dict[str, list[Mention]] = {}
    for draft in drafts:
        for word in draft.order:
            if word.referent and word.referent not in OF_THE_TALK and word.glosses:
                mentions.setdefault(word.referent, []).append((draft, word))
    verbs = [word for draft in drafts for word in draft.words if _agrees(word)]
    receivers = {verb.object for verb in verbs if _has_person_for_object(verb, mentions)}
    involved = receivers | {verb.subject for verb in verbs if verb.object in receivers}
    places = _sides(drafts, {name: found for name, found in mentions.items() if _needs_place(name, found, involved)})
    for name, found in mentions.items():
        _place_mentions(found, places.get(name))
    for verb in verbs:
        if verb.object in receivers:
            source, target = ((places | OF_THE_TALK).get(name or "") for name in (verb.subject, verb.object))
            if target and source != target:
                verb.place, verb.target = source, target
                for pronoun in verb.dependents("obj", "iobj"):  # the verb now shows it
                    pronoun.optional |= pronoun.glosses in (("ME",), ("YOU",)) and pronoun.referent == verb.object
    for draft in drafts:
        _contrast(draft)
        _place_classifiers(draft, places | OF_THE_TALK)
    _shift_roles(drafts, places)


def _agrees(word: Word) -> bool:
    return bool(word.object and word.glosses) and (word.glosses or ("",))[-1] in agreeing_verbs()


def agreeing_verbs() -> dict[str, tuple[str, ...]]:
    return word_table("languages/ase/agreeing-verbs.txt")


def _has_person_for_object(verb: Word, mentions: dict[str, list[Mention]]) -> bool:
    kinds = (word.kind for _, word in mentions.get(verb.object or "", ()))
    return verb.object in OF_THE_TALK or any(kind in (*ANIMATE, "group") for kind in kinds)


def _needs_place(name: str, mentions: list[Mention], involved: set[str | None]) -> bool:
    return name in involved or any(word.tag == "PRON" and word.glosses != ("THAT",) for _, word in mentions)


def _sides(drafts: Sequence[Draft], mentions: dict[str, list[Mention]]) -> dict[str, str]:
    """Each takes the side that has been free for longest. One that finds both taken gets none."""
    numbers = {draft: number for number, draft in enumerate(drafts)}
    places, taken_until = {}, dict.fromkeys(SIDES, -1)
    for name, found in mentions.items():
        side = min(SIDES, key=taken_until.__getitem__)
        if taken_until[side] < numbers[found[0][0]]:
            places[name], taken_until[side] = side, numbers[found[-1][0]]
    return places


def _place_mentions(mentions: list[Mention], place: str | None) -> None:
    """The first noun sets the place up with a point. A pronoun with no place, or an unsure one, repeats its noun."""
    is_pointed_to = any(word.tag == "PRON" for _, word in mentions)
    for number, (draft, word) in enumerate(mentions):
        word.place = place
        if word.tag == "PRON":
            if word.rival or not place:
                _repeat_noun(word)
        elif place and is_pointed_to and number == 0 and word.relation != "vocative":
            last = draft.in_order([word, *word.dependents("flat")])[-1]
            point = draft.add_after("THEY" if word.form in ("NNS", "NNPS") else "IX", last, word)
            point.place, point.referent, point.optional = place, word.referent, True
            point.marks, point.is_quoted = word.marks, word.is_quoted
            point.ends_phrase, last.ends_phrase = last.ends_phrase, False


def _repeat_noun(pronoun: Word) -> None:
    noun, rival = pronoun.antecedent, pronoun.rival
    if noun and any(link.text in noun.english.split() for link in noun.dependents("case")):
        return  # its signs are an idiom's, as in 'on the other hand'
    if noun and noun.glosses and not pronoun.lower.endswith(("self", "selves")):
        pronoun.glosses = noun.glosses
        if rival and rival.glosses:
            pronoun.doubtful, pronoun.other_senses = True, (" ".join(rival.glosses),)


def _place_classifiers(draft: Draft, places: dict[str, str]) -> None:
    """A classifier is made where its mover is, and heads for whoever it goes to."""
    for verb in draft.words:
        if verb.tag == "VERB" and verb.glosses and verb.glosses[-1].startswith(CLASSIFIER_PREFIX):
            verb.place = places.get(verb.subject or "")
            goals = (noun for noun in verb.dependents("obl") if noun.has("to", "toward", "towards"))
            target = next((places.get(noun.referent or "") for noun in goals), None)
            if verb.glosses[-1] in word_table("languages/ase/classifier-paths.txt") and target != verb.place:
                verb.target = target


def _contrast(draft: Draft) -> None:
    """Two things that are compared or offered, or that 'but' sets against each other, take a side each."""
    for word in draft.words:
        if not (second := word.head) or not (first := second.head):
            continue
        pair: list[Word | None] = []
        if word.lower == "or" and len(list(conjuncts(first))) == 1 and word.glosses:
            pair = [first, second]
        elif word.lower in ("but", "whereas"):
            pair = [subject_of(first), second.dependent("nsubj")]
        elif word.lower == "than" and word.relation == "case":
            pair = [subject_of(first), second]
        nouns = [noun for noun in pair if noun and noun.tag in ("NOUN", "PROPN") and not noun.place]
        if len(nouns) == 2 and nouns[0].lemma != nouns[1].lemma:
            nouns[0].place, nouns[1].place = SIDES


def _shift_roles(drafts: Sequence[Draft], places: dict[str, str]) -> None:
    """A quoted speaker faces across from their place, to where the other is. Unnamed speakers take turns."""
    side, was_open, sides = LEFT, False, {name: SIDES[place == RIGHT] for name, place in places.items()}
    for draft in drafts:
        spoken = [word for word in draft.order if word.is_quoted]
        is_speech = any(word.tag in ("VERB", "AUX", "INTJ") or word.text in ("?", "!") for word in spoken)
        if is_speech:
            verbs = (word for word in draft.words if word.tag == "VERB" and word.subject and not word.is_quoted)
            speaker = next((verb.subject for verb in verbs), None)
            other_side = side if was_open else SIDES[side == RIGHT]
            side = sides.setdefault(speaker, other_side) if speaker else other_side
            for word in spoken:
                word.role = side
        was_open = is_speech and draft.words[-1].is_quoted and draft.words[-1].text != '"'
