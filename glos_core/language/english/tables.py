"""The small tables of English that the rules read. The first lines of each file say what it holds."""

from ...word_tables import word_set, word_table

AUXILIARY_LEMMAS = {form: lemma for form, (lemma,) in word_table("english/auxiliaries.txt").items()}
PERSONAL_PRONOUNS = word_set("english/personal-pronouns.txt")
STATIVE_PARTICIPLES = word_set("english/stative-participles.txt")
MONTHS = word_set("english/months.txt")
TIME_UNITS = word_set("english/time-units.txt")
WEATHER_AND_TIME = word_set("english/weather-and-time.txt")
ACRONYMS = word_set("english/acronyms.txt")
TITLES = word_set("english/titles.txt")
SHORT_FORMS = word_set("english/short-forms.txt")
SENTENCE_OPENERS = word_set("english/sentence-openers.txt")
QUESTION_WORDS = word_set("english/question-words.txt")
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
