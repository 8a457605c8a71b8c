"""English grammar to ASL's: what is left out, how time is shown, and what moves."""

from dataclasses import replace

from .lexicon import DAYS, MONTHS, MOTION_VERBS, STATES, TIME_UNITS, TIME_WORDS
from .numbers import NUMBER
from .tagging import EDGE, NAME, SUBJECTS, Word, word_at

QUESTION_WORDS = frozenset({"who", "whom", "whose", "what", "when", "where", "why", "which", "how"})
AUXILIARIES = ("VB", "VD", "VH", "VM")
NOUN_PHRASE = ("AT0", "DPS", "DT0", "AJ", "NN", "NP0", "PN", "POS", "ORD", NUMBER, NAME)
TIME = "TIME"  # the tag of a word that has been moved to the front


def split_phrases(words: list[Word]) -> list[list[Word]]:
    """At commas and the like. Other punctuation is dropped."""
    phrases: list[list[Word]] = [[]]
    for position, word in enumerate(words):
        if (
            word.text == ","
            and word_at(words, position - 2).lower in MONTHS
            and word_at(words, position + 1).tag == NUMBER
        ):
            continue  # January 2, 2027
        if word.glosses is None and word.text in (",", ";", ":", "(", ")", "-"):
            phrases.append([])
        elif word.glosses is not None or word.text.strip(""".?!"'“”„«»[]{}*_/\\|¿¡•·"""):
            phrases[-1].append(word)
    return [phrase for phrase in phrases if phrase]


def asks(phrase: list[Word]) -> bool:
    """Whether the phrase has the form of a question: 'where is', 'how many ... do', 'are you'."""
    wh_length = _question_phrase_length(phrase)
    verb, after = word_at(phrase, wh_length), word_at(phrase, wh_length + 1)
    if wh_length:
        return verb.is_a(*AUXILIARIES)
    return verb.is_a(*AUXILIARIES) and after.lower in SUBJECTS - ({"it"} if verb.lower in ("do", "have") else set())


def in_asl_order(phrases: list[list[Word]], questions: list[bool]) -> list[list[Word]]:
    """Each phrase with time first and the question word last. Tense is shown once, unless a time word shows it."""
    ordered = []
    for phrase, question in zip(phrases, questions, strict=True):
        asked = _question_phrase_length(phrase) if question and _is_direct(phrase) else 0
        clauses = _clauses(phrase[asked:])
        ordered.append([word for clause in clauses for word in _time_first(_active_voice(clause))] + phrase[:asked])
    tense = "known" if any(word.tag == TIME for phrase in ordered for word in phrase) else ""
    result = []
    for phrase in ordered:
        phrase, tense = _with_tense(phrase, tense)
        result.append(
            [replace(word, glosses=()) if _is_left_out(phrase, at) else word for at, word in enumerate(phrase)]
        )
    return result


def _question_phrase_length(phrase: list[Word]) -> int:
    """'what' is 1; 'what time' and 'how old' are 2; 'how many books' is 3."""
    if not phrase or phrase[0].lower not in QUESTION_WORDS:
        return 0
    length = 1
    if phrase[0].lower == "how" and word_at(phrase, 1).is_a("AJ", "AV0", "DT0"):
        length = 2
    if phrase[0].lower in ("what", "which", "whose") or word_at(phrase, 1).lower in ("many", "much"):
        while word_at(phrase, length).is_a("NN", "AJ") and length < 4:
            length += 1
    return length


def _is_direct(phrase: list[Word]) -> bool:
    """Not the 'when you come' of 'When you come, will you call?', nor the greeting HOW YOU."""
    greeting = [word.lemma for word in phrase[:3]] == ["how", "be", "you"]
    return not greeting and word_at(phrase, _question_phrase_length(phrase)).is_a("V")


def _clauses(phrase: list[Word]) -> list[list[Word]]:
    """A conjunction between two verbs stands alone, so that nothing moves across it."""
    verbs = [position for position, word in enumerate(phrase) if word.is_a("V")] or [0]
    clauses: list[list[Word]] = [[]]
    for position, word in enumerate(phrase):
        joins = word.is_a("CJ", "AVQ", "PNQ", "DTQ") and (position == 0 or verbs[0] < position < verbs[-1])
        if joins:
            clauses += [[word], []]
        else:
            if (
                word.lower in ("i", "he", "she", "we", "they")
                and verbs[0] < position
                and word_at(phrase, position - 1).is_a("VV")
            ):
                clauses.append([])  # 'I think he left yesterday'
            clauses[-1].append(word)
    return clauses


def _run_of(words: list[Word], start: int, *tags: str) -> int:
    """Where the run of such words from `start` ends."""
    while word_at(words, start).is_a(*tags):
        start += 1
    return start


def _active_voice(clause: list[Word]) -> list[Word]:
    """Without its 'was' and 'by', 'the dog was bitten by the man' would say the opposite."""
    verbs = _run_of(clause, 0, *NOUN_PHRASE)
    participle = _run_of(clause, verbs, *AUXILIARIES, "XX0", "AV0")
    passive = word_at(clause, participle).is_a("VVN", "VVD") and any(w.lemma == "be" for w in clause[verbs:participle])
    if not (verbs and passive and word_at(clause, participle + 1).lower == "by"):
        return clause
    end = _run_of(clause, participle + 2, *NOUN_PHRASE)
    while end > participle + 2 and any(_time_length(clause, at) for at in range(participle + 2, end)):
        end -= 1
    if end == participle + 2 or clause[end - 1].tag == NUMBER:
        return clause
    return clause[participle + 2 : end] + clause[verbs : participle + 1] + clause[:verbs] + clause[end:]


def _time_length(words: list[Word], start: int) -> int:
    """The length of the expression of time that begins at `start`, or 0."""
    first, second = word_at(words, start), word_at(words, start + 1)
    if first.tag == NAME:
        return 0
    if first.lower in TIME_WORDS or first.lower in DAYS:
        return 1 + (second.lower in ("morning", "afternoon", "evening", "night"))
    if first.lower in ("last", "next", "this", "every") and second.lemma in TIME_UNITS | DAYS | MONTHS:
        return 2
    if first.is_a(NUMBER, "AT0") and second.lemma in TIME_UNITS and word_at(words, start + 2).lower == "ago":
        return 3
    return int(
        first.tag == TIME
        or first.glosses in (("LAST-WEEK",), ("LAST-YEAR",), ("EVERYDAY",), ("NOW",))
        or (first.tag == NUMBER and (first.glosses or ("",))[0] == "TIME")
    )


def _time_first(clause: list[Word]) -> list[Word]:
    times: list[Word] = []
    rest: list[Word] = []
    position = 0
    while position < len(clause):
        length, before = _time_length(clause, position), word_at(clause, position - 1)
        preposition = before.lower in ("on", "at") and before.glosses is None
        # 'until tomorrow', 'not today', 'today is Monday' and "Monday's game" would change their meaning.
        bound = before.is_a("PR", "XX0", "VB", "AT0", "DPS", "CJC") and not preposition
        if length and not bound and not word_at(clause, position + length).is_a("POS", "CJC"):
            rest = rest[:-1] if preposition else rest
            times += [replace(word, tag=TIME) for word in clause[position : position + length]]
        else:
            rest += clause[position : position + (length or 1)]
        position += length or 1
    return times + rest


def _verb_after(words: list[Word], position: int) -> Word:
    """The verb that the auxiliary at `position` serves, past any subject or adverb."""
    subject = () if word_at(words, position - 1).is_a(*NOUN_PHRASE) else NOUN_PHRASE
    following = word_at(words, _run_of(words, position + 1, "XX0", "AV0", *subject))
    return following if following.is_a("V") else EDGE


def _is_auxiliary(words: list[Word], position: int) -> bool:
    word, verb = words[position], _verb_after(words, position)
    if word.is_a("VH"):
        return verb.tag.endswith(("N", "D")) or verb is word_at(words, position + 1)
    inverted = word_at(words, position + 1).lower in SUBJECTS - {"it"}
    return word.is_a("VD") and (verb is not EDGE or inverted or word_at(words, position + 1).is_a("XX0"))


def _with_tense(phrase: list[Word], tense: str) -> tuple[list[Word], str]:
    """WILL for the future, FINISH for what is done, and PAST for past states and for what did not happen."""
    words = list(phrase)
    for position, word in enumerate(phrase):
        if word.lower == "going" and word_at(phrase, position + 1).tag == "TO0":
            words[position] = replace(word, glosses=() if tense == "known" else ("WILL",))
        elif word.lower == "not" and phrase[-1].lower == "yet" and words[-1].glosses is None:
            words[position], words[-1] = replace(word, glosses=("NOT-YET",)), replace(words[-1], glosses=())
        elif word.lower == "may" and word.is_a("VM"):
            words[position] = replace(
                word, glosses=("CAN",) if word_at(phrase, position + 1).lower in SUBJECTS else ("MAYBE",)
            )
    for position, word in enumerate(phrase):
        perfect = (
            word.is_a("VH")
            and _is_auxiliary(phrase, position)
            and _verb_after(phrase, position).lower not in ("got", "been")
        )
        if tense or not (perfect or word.is_a("VVD", "VBD", "VDD", "VHD")):
            continue
        verb = _verb_after(phrase, position) if _is_auxiliary(phrase, position) else word
        if any(own.lower in ("if", "already", "never", "yet", "ever", "since") for own in phrase) or word_at(
            phrase, position - 1
        ).is_a("VM", "VB"):
            return words, "past"
        unfinished = any(own.is_a("XX0") or own.lower.startswith(("no", "neither")) for own in phrase)
        if unfinished or verb.lemma in STATES or verb.lemma == "finish":
            words.insert(int(phrase[0].is_a("CJ")), Word("", "", "TENSE", ("PAST",)))
        else:
            words.insert(
                phrase.index(verb, position) if verb is not EDGE else position, Word("", "", "TENSE", ("FINISH",))
            )
        tense = "past"
    return words, tense


def _is_left_out(words: list[Word], position: int) -> bool:
    word, before, after = words[position], word_at(words, position - 1), word_at(words, position + 1)
    if word.glosses is not None or word.tag == NAME:
        return False
    if word.lower in ("a", "an", "the"):
        is_letter = word.text == "A" and (len(after.text) == 1 or (position > 0 and not after.text.isupper()))
        return after is not EDGE and not is_letter
    if word.lower in ("so", "well", "um", "uh", "oh") and position == 0:  # a filler
        return after is EDGE or after.is_a("PNP", "EX0")
    if word.lower == "it":  # 'it is raining', 'what time is it'
        weather = any(own.lemma in ("rain", "snow", "time", "cold", "hot", "sunny", "windy") for own in words)
        return weather and "be" in (before.lemma, after.lemma)
    if word.lower == "to":
        return word.tag == "TO0" or any(own.lemma in MOTION_VERBS for own in words[max(position - 3, 0) : position])
    return word.is_a("VB", "POS", "CJT") or word.lower in ("of", "at", "'s") or _is_auxiliary(words, position)
