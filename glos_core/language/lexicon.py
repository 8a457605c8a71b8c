"""What the rules know of English words. The tables are model-written, and no signer has reviewed them.

An entry applies only if the model has all of its signs.
"""


def _table(text: str) -> dict[str, tuple[str, ...]]:
    """Entries such as 'huge, giant: ENORMOUS', separated by semicolons or lines."""
    entries = [entry.split(":") for entry in text.replace("\n", ";").split(";") if entry.strip()]
    return {word.strip(): tuple(glosses.split()) for words, glosses in entries for word in words.split(",")}


# Another form of the same word, or grammar: no substitution is shown.
FORMS = _table("""
i: ME; us: WE; ours: OUR; yours: YOUR; hers: HER; its: HIS; theirs: THEIR; them: THEY; he, him, she, it: IX
himself, itself: HERSELF; ourselves: WE; yourselves: YOURSELF; these: THIS; those: THAT; whom, whose: WHO
nobody: NONE PERSON; nowhere: NONE PLACE; neither, nor: NOT; unless: EXCEPT IF; everyone, everybody: ALL PEOPLE
anyone, anybody: ANY PERSON; somebody: SOMEONE; anything: ANY THING; anywhere: ANY PLACE; everywhere: ALL PLACE
into: IN; onto, upon: ON; till: UNTIL; could: CAN; shall, would, 'll, 'd: WILL; ought: SHOULD; might: MAYBE
thanks, thank: THANK-YOU; okay, alright: OK; yeah, yep: YES; nope: NO; hi, hey: HELLO; dr: DOCTOR; prof: PROFESSOR
vs, versus: AGAINST; eg: EXAMPLE; ie: MEAN; approx: ABOUT; dept: DEPARTMENT; usa: UNITED-STATES; nyc: NEW-YORK
asap: SOON; pls, plz: PLEASE; thx: THANK-YOU; info: INFORMATION; e-mail: EMAIL; jan: JANUARY; feb: FEBRUARY
aug: AUGUST; sep, sept: SEPTEMBER; oct: OCTOBER; nov: NOVEMBER; dec: DECEMBER; colour: COLOR; favourite: FAVORITE
centre: CENTER; theatre: THEATER; neighbour: NEIGHBOR; behaviour: BEHAVIOR; honour: HONOR; realise: REALIZE
organise: ORGANIZE; recognise: RECOGNIZE; analyse: ANALYZE; practise: PRACTICE; licence: LICENSE; programme: PROGRAM
jewellery: JEWELRY; moustache: MUSTACHE; aeroplane, plane: AIRPLANE; mum, mommy, mama: MOM; daddy, papa: DAD
grandpa: GRANDFATHER; begin: BEGINNING; smoke: SMOKING; born: BIRTH; confuse: CONFUSED; scare: SCARED; excite: EXCITED
amaze: AMAZING; wake: WAKE-UP; twice: TWO TIME; worst: MOST BAD; @: fs-AT; 've: HAVE; american: AMERICA
canadian: CANADA; chinese: CHINA; japanese: JAPAN; italian: ITALY; mexican: MEXICO; russian: RUSSIA; greek: GREECE
irish: IRELAND; african: AFRICA; asian: ASIA; european: EUROPE; australian: AUSTRALIA
""")

# Near enough in meaning to be signed instead, and shown as a substitution.
SYNONYMS = _table("""
he, him, it: SHE; look: LOOK-AT; lunch: EAT NOON; forward: AHEAD; basically: BASIC; especially: SPECIAL
particular: SPECIFIC; preparation: PREPARE; delivery: DELIVER; connection: CONNECT; protection: PROTECT
creation: CREATE; improvement: IMPROVE; development: DEVELOP; suggestion: SUGGEST; description: DESCRIBE
translation: TRANSLATE; celebration: CELEBRATE; organization: ORGANIZE; arrival: ARRIVE; growth: GROW; loss: LOSE
sale: SELL; flight: FLY; communicate, communication: CONVERSATION; prayer: PRAY; fortunate: LUCKY; anxious: NERVOUS
uncertain, unsure: NOT SURE; do: ACTION; unknown: NOT KNOW; vehicle, automobile: CAR; job, employment: WORK
little, tiny: SMALL; huge, giant, massive: ENORMOUS; glad, cheerful: HAPPY; rapid, swift: FAST; incorrect: WRONG
false: NOT TRUE; lovely, gorgeous: BEAUTIFUL; excellent, fantastic, awesome, terrific: WONDERFUL; horrible: AWFUL
furious: ANGRY; frightened, terrified: AFRAID; exhausted, weary: TIRED; intelligent: SMART; wealthy: RICH
tasty, yummy: DELICIOUS; complicated: COMPLEX; entire, whole: ALL; additional, extra: MORE; various: DIFFERENT
certain, certainly, definitely: SURE; actual: REAL; actually, truly, indeed: REALLY; perhaps, probably: MAYBE
frequently, usually: OFTEN; rarely: SELDOM; nearly: ALMOST; hardly, scarcely: BARELY; lately: RECENT
currently, immediately: NOW; eventually: FINALLY; extremely, quite: VERY; however, although, though: BUT
thus, hence: THEREFORE; whether: IF; among: BETWEEN; beneath, underneath: UNDER; nearby: NEAR; toward, towards: TO
throughout: THROUGH; regarding: ABOUT; previous, earlier: BEFORE; anymore: AGAIN; acquire: GET; attempt: TRY
desire: WANT; select: CHOOSE; repair, mend: FIX; remain: STAY; depart: LEAVE; commence: START; cease, halt: STOP
comprehend: UNDERSTAND; recall: REMEMBER; inquire: ASK; respond, response: ANSWER; yell: SHOUT; weep: CRY; toss: THROW
leap: JUMP; seek: SEARCH; observe: WATCH; examine: INSPECT; instruct: TEACH; reside: LIVE; possess: HAVE; utilize: USE
modify, alter: CHANGE; delete: REMOVE; apologize, apology: SORRY; assistance: HELP; dislike: NOT LIKE; adore: LOVE
raise: LIFT; shut: CLOSE; advise, advice: COUNSEL; photo, photograph: PICTURE; film: MOVIE; exam, quiz: TEST
error: MISTAKE; cash: MONEY; meal: FOOD; supper: DINNER; beverage: DRINK; clothing: CLOTHES; trousers: PANTS
puppy: DOG; kitten: CAT; bunny: RABBIT; infant: BABY; guy: MAN; gentleman: MAN; pal, buddy: FRIEND; pupil: STUDENT
instructor: TEACHER; employee: WORKER; client: CUSTOMER; residence: HOME; village: TOWN; ship: BOAT; woods: FOREST
stone: ROCK; life: LIVE; illness, disease, sickness: SICK; medication, pill: MEDICINE; injure, injury, ache: HURT
cellphone, smartphone: PHONE; method: WAY; location: PLACE; region: AREA; item, object: THING; opportunity: CHANCE
decision: DECIDE; thought: THINK; knowledge: KNOW; feeling: FEEL; difference: DIFFERENT; strength: STRONG
ability: ABLE; movement, motion: MOVE; success, succeed, achieve: ACCOMPLISH; failure: FAIL; marriage: MARRY
discussion: DISCUSS; explanation: EXPLAIN; invitation: INVITE; introduction: INTRODUCE; permission: PERMIT
payment: PAY; safety: SAFE; beauty: BEAUTIFUL; healthy: HEALTH; sunny: SUN; rainy: RAIN; windy: WIND; cloudy: CLOUD
snowy: SNOW; asleep: SLEEP; alive: LIVE; boring: BORED; exciting: EXCITED; scary: SCARED; anger: ANGRY; hunger: HUNGRY
luck: LUCKY; noisy: LOUD; noise: SOUND; painful: PAIN; powerful: POWER; helpful: HELP; lot, lots: A-LOT
bit: LITTLE-BIT; couple: TWO; holiday: VACATION; invisible: CANNOT SEE; unable: CANNOT; impolite: NOT POLITE
impatient: NOT PATIENT; dishonest: NOT HONEST; inexpensive: NOT EXPENSIVE; incomplete: NOT COMPLETE
inappropriate: NOT APPROPRIATE; irregular: NOT REGULAR
""")

# Phrases, by lemma or as written. Those that the model has as one sign, such as GIVE-UP, need no entry.
PHRASES = _table("""
no one: NONE PERSON; can not: CANNOT; not want: DON'T-WANT; a lot of, lots of: A-LOT; a little, a bit: LITTLE-BIT
a little bit: LITTLE-BIT; have to, have got to: MUST; would like, 'd like: WANT; able to: CAN; not able to: CANNOT
every day: EVERYDAY; of course: SURE; all right: OK; right now: NOW; as well: ALSO; instead of: INSTEAD
next to: BESIDE; in front of: AHEAD; because of: BECAUSE; no longer: NOT CONTINUE; no more: NONE MORE; as well as: AND
used to: FORMER; excuse me: EXCUSE ME; you be welcome: WELCOME; good bye, bye bye: GOODBYE
american sign language: ASL; the us: UNITED-STATES; find out: DISCOVER; figure out: SOLVE
look after, take care of, take care: CARE; look up: SEARCH; look like: SEEM; look forward to: EXCITED; pick up: PICK
put on: WEAR; take off: REMOVE; turn on, switch on: ON; turn off: OFF; switch off: OFF; call off: CANCEL
carry on, go on, keep on: CONTINUE; come back: COME AGAIN; go back: GO AGAIN; sit down: SIT; stand up: STAND
calm down: CALM; slow down: SLOW; hurry up: HURRY; clean up: CLEAN; show up: APPEAR; break down: BREAKDOWN
break up: SEPARATE; throw up: VOMIT; set up: ESTABLISH; hold on: WAIT; run out of, run out: NONE; run into: MEET
pass away: DIE; put up with: TOLERATE; get rid of: REMOVE; come in: ENTER; watch out, look out: CAREFUL
make sure: CHECK; write down: WRITE; wait for: WAIT; listen to: LISTEN; blow up: EXPLODE; fall asleep: SLEEP
not have to: NOT NEED; kind of, sort of: LITTLE-BIT; use to: HABIT; supposed to: SHOULD; be raised: GROW-UP
can not help: CANNOT STOP; been to: GO; been there: GO THERE; shut up: QUIET; keep out: NOT ENTER
out of order: BREAKDOWN; pass out: fs-FAINT; what be up: WHAT HAPPEN; never mind: FORGET; give in: SURRENDER
take part: JOIN; take place: HAPPEN
""")

_END = ("EDGE", "PUN", "CJ", "AV0")
_OBJECT = ("AT0", "DPS", "DT0", "PNP")
# The tags that must follow a phrase for it to have that sense: 'run out of milk', but not 'run out of the room'.
FOLLOWED_BY = {
    **dict.fromkeys(("take off", "put on", "look up"), _OBJECT),
    **dict.fromkeys(("hold on", "come in", "run out", "give in", "look out", "as well", "all right"), _END),
    **dict.fromkeys(("go on", "carry on", "keep on"), (*_END, "VVG")),
    **dict.fromkeys(("a little", "a bit"), (*_END, "AJ", "PRF")),
    "run out of": ("NN", "AJ"),
    "no more": (*_END, "NN"),
    **dict.fromkeys(("kind of", "sort of"), ("AJ", "VV")),
    **dict.fromkeys(("turn on", "switch on"), (*_OBJECT, *_END)),
    **dict.fromkeys(("shut up", "keep out", "pass out", "what be up", "never mind"), _END),
    "use to": (*_OBJECT, "VVG"),
    "can not help": ("VVG",),
    "run into": ("PNP", "DPS", "NAME"),
    "used to": ("VVI", "VVB", "VBI", "VHI", "VDI"),
}

# A dictionary has one sense of each word. Here are the others, by lemma and tag; no gloss means: spell it.
OTHER_SENSES = {
    "NN": _table("""
can:; will:; fly: BUG; watch: WRISTWATCH; fall: AUTUMN; kind, sort, type: CATEGORY; second: fs-SEC; period:; right:
well:; might:; play: DRAMA; present: GIFT; mine:; leave:; lead:; back:; object: THING; state:; break: REST; stand:
couple: TWO; fine: PENALTY
"""),
    "VV": _table("""
place: PUT; book:; bear: TOLERATE; train: PRACTICE; duck:; face: CONFRONT; ship: SEND; store: KEEP; fine: PENALTY
fire: DISMISS; head: GO; chair:; last: CONTINUE; march: PARADE; object: COMPLAIN; second:; ring: BELL; rock:
sentence:; long: WISH; bowl: BOWLING; box: BOXING; table:; room:; pound: HIT; sound: SEEM; present: SHOW; trip:
"""),
    "AJ": _table("mean: CRUEL; kind: NICE; close: NEAR; live:; present: HERE; well: GOOD; just:"),
    "AV": _table(
        "well: GOOD; close: NEAR; pretty: VERY; just: ONLY; right:; back:; too: ALSO; yet: STILL; so: THEREFORE; ever:"
    ),
    "PRP": _table("like: SAME; as: SAME; per: EACH"),
    "CJ": _table("like: SAME; so: THEREFORE; yet: BUT; as: WHILE"),
}

# Forms that the tagger does not trace to their verb.
IRREGULAR = {"bitten": "bite", "hidden": "hide", "ridden": "ride", "frozen": "freeze", "woken": "wake", "swum": "swim"}
IRREGULAR |= {
    "forbidden": "forbid",
    "forgiven": "forgive",
    "sung": "sing",
    "sewn": "sew",
    "stung": "sting",
    "lied": "lie",
    "born": "born",
}
# Verbs whose past is a state, which ASL marks with PAST rather than FINISH.
STATES = frozenset("be have like love hate want need know feel live believe think seem hope understand".split())
# After 'be' these say how something is, and nobody is doing it.
STATIVE_PARTICIPLES = frozenset(
    """born tired scared married divorced engaged retired closed finished done gone interested excited bored worried
    confused surprised embarrassed disgusted depressed satisfied pleased puzzled annoyed frightened terrified exhausted
    lost used supposed broken located called named made hurt injured stuck dressed prepared related based parked seated
    concerned involved crowded frozen locked hidden covered filled left drunk upset relaxed shocked stressed amazed
    disappointed convinced determined suited connected""".split()
)
MOTION_VERBS = frozenset("go come move travel walk drive fly run return give send talk speak say bring show".split())
DAYS = frozenset("monday tuesday wednesday thursday friday saturday sunday".split())
MONTHS = frozenset("january february march april may june july august september october november december".split())
TIME_UNITS = frozenset(
    "minute hour day week weekend month year morning afternoon evening night summer winter spring autumn fall".split()
)
# After 'by' these say when, where or how, and not who.
NOT_AGENTS = (TIME_UNITS | DAYS | MONTHS) | frozenset(
    """noon midnight today tomorrow tonight time then river lake sea ocean road window door wall side hand mail email
    phone mistake accident chance""".split()
)
TIME_WORDS = frozenset("yesterday today tomorrow tonight now later soon recently someday everyday".split())
# Capitalised, yet signed.
PROPER_SIGNS = (DAYS | MONTHS) | frozenset(
    """africa america american arizona asia asl australia austria bible california canada catholic chicago china christ
    christmas congress cuba deaf easter egypt england english europe florida france french gallaudet german germany god
    greece halloween hanukkah hawaii india iran ireland israel italy japan jesus jewish mexico olympics pennsylvania
    philadelphia russia scotland spain spanish superman sweden switzerland texas thailand thanksgiving washington mom
    dad mum mommy daddy mother father grandma grandpa grandmother grandfather aunt uncle internet earth ok okay chinese
    japanese italian mexican russian greek irish canadian african asian european australian senate president doctor
    professor lord hello hi please thanks jan feb aug sep sept oct nov dec""".split()
)
# In capitals among lower-case text, these are not the words that they spell.
ACRONYMS = frozenset("AIDS IT ADD WHO SAT ACT PIN LED".split())
# Opening a sentence before 'is', these are more often things than people.
COMMON_SUBJECTS = frozenset("summer autumn art hope joy faith candy rock".split())
# Given names that are also words.
NAME_WORDS = frozenset(
    """angel april art august autumn bill bob brook buck candy chance chase cherry chip christian cliff dawn dean don
    drew faith frank gene grace grant guy hope hunter jack jan joy june king major mark max may miles pat penny ray rich
    rob rock rose sky skip sue summer tom wade will""".split()
)
