"""What moves within a clause, so that it keeps its meaning in ASL's order."""

from dataclasses import replace

from .clauses import NOUN_PHRASE, find_verbs, run_end
from .tables import DAYS, MONTHS, NOT_AGENTS, STATIVE_PARTICIPLES, TIME_SIGNS, TIME_UNITS, TIME_WORDS
from .tagging import NAME, NUMBER, Word, word_at

TIME = "TIME"  # the tag of a word that has been moved to the front
SOMEONE = Word("", "someone", "PNI", ("SOMEONE",))


def owner_first(clause: list[Word]) -> list[Word]:
    """'the father of my friend' -> 'my friend father'."""
    for position in [at for at, word in enumerate(clause) if word.lower == "of"]:
        start = position
        while word_at(clause, start - 1).is_a("NN", "AJ"):
            start -= 1
        owned = start < position and word_at(clause, start - 1).lower == "the"
        if owned and word_at(clause, position + 1).is_a("DPS", "AT0", NAME):
            end = _noun_phrase_end(clause, position + 1)
            clause = clause[: start - 1] + clause[position + 1 : end] + clause[start - 1 : position + 1] + clause[end:]
    return clause


def active_voice(clause: list[Word]) -> list[Word]:
    """Without its 'was', 'I was robbed' would say the opposite. So its agent, or SOMEONE, becomes the subject."""
    verbs = find_verbs(clause)
    main = verbs.chain[-1] if verbs.chain else -1
    if not word_at(clause, main).is_a("VVN", "VVD") or clause[main].lower == "got":
        return clause
    joined = not verbs.subject and word_at(clause, main + 1).lower == "by"  # '... and bitten by the cat'
    if not joined and [clause[at].lemma for at in verbs.chain[-2:-1]] != ["be"]:
        return clause
    by = next((at for at in range(main + 1, len(clause)) if clause[at].lower == "by"), len(clause))
    agent = range(by + 1, _noun_phrase_end(clause, by + 1))
    if not agent or clause[agent[-1]].tag == NUMBER or clause[agent[-1]].lemma in NOT_AGENTS:
        if clause[main].lower in STATIVE_PARTICIPLES or clause[main].glosses is not None:
            return clause
        doer, agent = [SOMEONE], range(0)
    else:
        doer, agent = [clause[at] for at in agent], range(by, agent.stop)
    start = min(verbs.chain[0], verbs.subject.start)
    verb_words = [clause[at] for at in range(start, main + 1) if at not in verbs.subject]
    rest = [clause[at] for at in range(main + 1, len(clause)) if at not in agent]
    return clause[:start] + doer + verb_words + [clause[at] for at in verbs.subject] + rest


def time_first(clause: list[Word]) -> list[Word]:
    times: list[Word] = []
    rest: list[Word] = []
    position = 0
    while position < len(clause):
        length, before = _time_length(clause, position), word_at(clause, position - 1)
        after = word_at(clause, position + length)
        preposition = before.lower in ("on", "at") and not before.glosses
        # These would change their meaning: 'until tomorrow', 'not today', 'today is Monday', "Monday's game".
        bound = before.is_a("PR", "TO0", "XX0", "VB", "AT0", "DPS", "CJ") or after.is_a("POS", "CJC")
        bound = bound or (clause[position].lower in DAYS and before.is_a("V"))
        if length and (preposition or not bound) and after.lower != "to":
            rest = rest[:-1] if preposition else rest
            times += [replace(word, tag=TIME) for word in clause[position : position + length]]
        else:
            rest += clause[position : position + (length or 1)]
        position += length or 1
    return times + rest


def _noun_phrase_end(words: list[Word], start: int) -> int:
    end = run_end(words, start, *NOUN_PHRASE)
    return next((at for at in range(start + 1, end) if _time_length(words, at) or words[at].is_a("AT0", "PNP")), end)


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
    return int(bool(first.glosses and first.glosses[0] in TIME_SIGNS))
