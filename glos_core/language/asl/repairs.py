"""Where the tree is in doubt and a wrong guess would change an instruction, the safer reading is taken."""

from ..english.inventory import entry_of
from ..english.tables import MONTHS, NUMBER_WORDS, TIME_UNITS
from .words import Word, attach, word_at

ORDINALS = frozenset(words[1] for words in NUMBER_WORDS.values() if words[1:])
OF_A_MOMENT = ("shortly", "immediately", "directly", "exactly", "particularly", "usually", "preferably")
GIVING = ("teach", "give", "offer", "owe")
AGENT_KINDS = ("person", "animal", "group")


def take_safer_readings(words: list[Word]) -> None:
    for word in words:
        if word.lower == "or" and word.relation == "cc" and word.head and word.head.relation == "conj":
            _keep_in_condition(word, word.head, words)
        elif word.lower == "by" and word.relation == "case" and word.head and _could_act(word.head):
            _make_agent(word.head)
        elif word.form in ("VBD", "VBZ") and word.position and words[word.position - 1].text == '"':
            _find_speaker(word)
        elif word.position == 0 and word.form in ("WP", "WRB") and word_at(words, 1).tag == "AUX":
            _keep_in_question(word)
        elif word.lower == "ago" or word.lower in MONTHS:
            _keep_time_together(word, words)
        elif word.form == "TO" and word.relation == "mark":
            _keep_with_infinitive(word, word_at(words, (word.position or 0) + 1))
        elif word.relation == "obl" and word.head and word.head.dependents("compound:prt"):
            _take_for_object(word, word.head)
        elif word.lower == "her" and word.relation == "nmod:poss" and word.head and word.head.head:
            _find_receiver(word, word.head, word.head.head)
        elif word.lower == "which" and word_at(words, (word.position or 0) - 1).text == ",":
            _keep_out_of_condition(word)
        elif word.lower in ("if", "when", "after", "before", "once") and word.head:
            _stop_on_condition(word.head)
            _keep_limit_with_condition(word, word.head, words)
        elif word.lower in ("not", "never") and word.position is not None:
            _list_forbidden_verbs(words[word.position + 1 :])


def _keep_with_infinitive(to: Word, following: Word) -> None:
    if following.form == "VB" and to.head in following.children:
        attach(to, following, "mark")


def _take_for_object(noun: Word, verb: Word) -> None:
    """In 'put on her boots', once 'on' is the verb's particle, the noun that it leaves is the object."""
    if not noun.dependents("case") and not verb.dependents("obj") and noun.kind not in ("time", "quantity"):
        noun.relation = "obj"


def _find_receiver(her: Word, thing: Word, verb: Word) -> None:
    """In 'He taught her chess', she learns it."""
    has_receiver = verb.dependents("iobj", "compound:prt") or any(noun.has("to") for noun in verb.dependents("obl"))
    is_by_another = any(subject.lower in ("i", "we", "you", "he", "they") for subject in verb.dependents("nsubj"))
    if verb.lemma in GIVING and thing.relation == "obj" and thing.kind not in AGENT_KINDS:
        if is_by_another and not has_receiver:
            attach(her, verb, "iobj")
            her.form = "PRP"


def _keep_in_condition(link: Word, conjunct: Word, words: list[Word]) -> None:
    """In 'Call us if you faint or feel sick', the second verb belongs to the condition that it follows."""
    if conjunct.dependents("nsubj") or not conjunct.head or conjunct.tag not in ("VERB", "ADJ"):
        return
    before = words[(link.position or 1) - 1]
    for clause in conjunct.head.dependents("advcl"):
        if clause.has("if", "unless", "when") and conjunct.head.precedes(clause) and before in clause.subtree():
            attach(conjunct, clause, "conj")


def _keep_limit_with_condition(link: Word, clause: Word, words: list[Word]) -> None:
    """'only' belongs to 'if' in 'Take it only if you must'. In '5 ml, or 10 ml if he is six', so does '10 ml' alone."""
    if clause.relation != "advcl" or not (main := clause.head):
        return
    before = word_at(words, (link.position or 0) - 1)
    if before.lower in ("only", "even", "especially", "except") and not before.children:
        attach(before, clause, "advmod")
    elif before.head is clause and before.lower.endswith("ly") and before.lower not in OF_A_MOMENT:
        attach(before, main, "advmod")  # 'put it out completely before you go'
    for choice in (before, *before.ancestors()):
        is_set_off = any(word_at(words, (cc.position or 0) - 1).text == "," for cc in choice.dependents("cc"))
        if choice.relation == "conj" and choice.has("or") and is_set_off and main in choice.ancestors():
            attach(clause, choice, "acl")


def _keep_out_of_condition(which: Word) -> None:
    """In 'It expands when it freezes, which is why it floats', the last clause is about all that comes before it."""
    comment = which.head
    if comment and comment.relation == "advcl:relcl" and comment.head and comment.head.relation == "advcl":
        attach(comment, comment.head.head or comment.head, "parataxis")


def _stop_on_condition(clause: Word) -> None:
    """In 'Stop and ask a doctor if it hurts', that it hurts is no question for the doctor."""
    asking = clause.head
    if asking and asking.lemma == "ask" and (stop := next((v for v in asking.ancestors() if v.lemma == "stop"), None)):
        attach(clause, stop, "advcl")


def _list_forbidden_verbs(words: list[Word]) -> None:
    """In 'Do not drive, smoke or drink', all three are verbs, although two could be nouns."""
    if not words or words[0].tag != "VERB":
        return
    first, listed, position = words[0], [], 1
    while word_at(words, position).text == "," and _could_be_verb(word_at(words, position + 1)):
        listed.append(words[position + 1])
        position += 2
    position += word_at(words, position).text == ","
    link, last = word_at(words, position), word_at(words, position + 1)
    if link.lower not in ("or", "nor") or not _could_be_verb(last):
        return
    for verb in (*listed, last):
        attach(verb, first, "conj")
        verb.tag, verb.form = "VERB", first.form
        verb.senses = {sense: chance for sense, chance in verb.senses.items() if entry_of(sense)[-1] == "v"}
    attach(link, last, "cc")


def _could_be_verb(word: Word) -> bool:
    return word.tag in ("VERB", "NOUN") and any(entry_of(sense)[-1] == "v" for sense in word.senses)


def _keep_in_question(wh_word: Word) -> None:
    """In 'What do you get if you add these?', 'what' is no part of the condition."""
    condition = next((above for above in wh_word.ancestors() if above.relation == "advcl"), None)
    if condition and condition.head and condition.has("if", "when"):
        attach(wh_word, condition.head, wh_word.relation)


def _keep_time_together(word: Word, words: list[Word]) -> None:
    """'three days ago' and 'July first' are each one time, and move as one."""
    before, after = (word_at(words, (word.position or 0) + step) for step in (-1, 1))
    if word.lower != "ago":
        if word.tag == "PROPN" and (after.tag == "NUM" or after.lower in ORDINALS) and after.head is not word:
            attach(after, word, "nummod")
    elif before.lemma in TIME_UNITS and word.head:
        verb = next((above for above in word.ancestors() if above.tag == "VERB" or above.dependents("cop")), None)
        if verb and verb is not before:
            attach(word, verb, "advmod")
            attach(before, word, "obl:unmarked")
            count = word_at(words, (word.position or 0) - 2)
            if count.tag == "NUM" or count.text.isdigit():
                attach(count, before, "nummod")


def _could_act(noun: Word) -> bool:
    """As in 'by Ana' and 'by the wind', and not in 'by noon', 'by the door' or 'by hand'."""
    is_force = noun.kind in ("act", "event", "phenomenon", "attribute", "state") and not noun.dependents("nummod")
    return noun.kind in AGENT_KINDS or (is_force and bool(noun.dependents("det", "amod", "compound")))


def _make_agent(noun: Word) -> None:
    """In 'given to the museum by Ana', Ana is the giver."""
    for verb in noun.ancestors():
        if verb.tag == "VERB":
            if verb.form == "VBN" and verb.dependents("aux:pass") and verb.precedes(noun):
                if not verb.dependents("obl:agent"):
                    attach(noun, verb, "obl:agent")
            return


def _find_speaker(verb: Word) -> None:
    """In '"Why?" asked the wolf', the wolf is the one who asks."""
    noun = verb.dependent("obj", "iobj", "vocative", "appos")
    if noun and noun.kind in AGENT_KINDS and not any(map(verb.precedes, verb.dependents("nsubj"))):
        for quoted in verb.dependents("nsubj"):
            quoted.relation = "ccomp"
        noun.relation = "nsubj"
