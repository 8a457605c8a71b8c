"""The word tables that the rules read. The first lines of each file say what it holds."""

from ...word_tables import word_set, word_table

FORMS = word_table("languages/ase/pronouns.txt") | word_table("languages/ase/forms.txt")
SYNONYMS = word_table("languages/ase/synonyms.txt")
PHRASES = word_table("languages/ase/phrases.txt")
FOLLOWED_BY = word_table("languages/ase/phrase-contexts.txt")
OTHER_SENSES = word_table("languages/ase/senses.txt")  # by a tag's beginning and a lemma, as in 'NN watch'
SENSE_TAGS = tuple(dict.fromkeys(key.split()[0] for key in OTHER_SENSES))
STATES = word_set("languages/ase/states.txt")
MOTION_VERBS = word_set("languages/ase/motion-verbs.txt")
AFTER_AUXILIARY = word_table("languages/ase/after-auxiliaries.txt")
TIME_SIGNS = word_set("languages/ase/time-signs.txt")
UNRELATED_DERIVATIONS = word_set("languages/ase/unrelated-derivations.txt")

IRREGULAR = {form: lemma for form, (lemma,) in word_table("english/irregular-verbs.txt").items()}
STATIVE_PARTICIPLES = word_set("english/stative-participles.txt")
DAYS = word_set("english/days.txt")
MONTHS = word_set("english/months.txt")
TIME_UNITS = word_set("english/time-units.txt")
TIME_WORDS = word_set("english/time-words.txt")
WEATHER_AND_TIME = word_set("english/weather-and-time.txt")
NOT_AGENTS = TIME_UNITS | DAYS | MONTHS | word_set("english/not-agents.txt")
PROPER_SIGNS = DAYS | MONTHS | word_set("languages/ase/signed-proper-nouns.txt")
ACRONYMS = word_set("english/acronyms.txt")
COMMON_SUBJECTS = word_set("english/common-subjects.txt")
NAME_WORDS = word_set("english/name-words.txt")
TITLES = word_set("english/titles.txt")
SHORT_FORMS = word_set("english/short-forms.txt")
SENTENCE_OPENERS = word_set("english/sentence-openers.txt")
QUESTION_WORDS = word_set("english/question-words.txt")
PARTICLES = word_set("english/particles.txt")
SUBJECTS = word_set("english/subject-pronouns.txt")
NEGATIVES = word_set("english/negatives.txt")
GUESSED_VERBS = word_set("english/guessed-verbs.txt")
SAYS_WHEN = word_set("english/says-when.txt")
HOSTS_OF_NOT = {host: verb for host, (verb,) in word_table("english/hosts-of-not.txt").items()}
RUN_TOGETHER = word_table("english/run-together.txt")

CURRENCIES = word_table("english/currencies.txt")
SYMBOL_WORDS = word_table("english/symbols.txt") | CURRENCIES
MONEY_SCALES = word_table("english/money-scales.txt")
ADDRESS_SYMBOLS = word_table("english/address-symbols.txt")
UNIT_SYMBOLS = word_set("english/units.txt")
UNITS_BEFORE_PER = UNIT_SYMBOLS | word_set("english/units-before-per.txt")
CURRENCY_SYMBOL = f"[{''.join(CURRENCIES)}]"  # as a regular expression
NUMBER_WORDS = word_table("english/numbers.txt")
DENOMINATORS = word_table("english/denominators.txt")
YEAR_WORDS = word_table("english/year-words.txt")
CODE_WORDS = word_table("english/code-words.txt")
MEASURES = word_set("english/measures.txt")
PROPORTION_WORDS = word_set("english/proportion-words.txt")
STREET_WORDS = word_set("english/street-words.txt")
