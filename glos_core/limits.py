"""Limits on a request. Each lies well above real use, and is checked before the work that it bounds."""

MOST_CHARACTERS = 300_000  # that are spoken. A feature film has about a quarter as many
MOST_CUES = 5000
MOST_HOURS = 4  # within which every cue ends
MOST_FRAMES = 900_000  # a little over MOST_HOURS at 60 frames a second
MOST_CLIPS = MOST_CUES
LARGEST_SCRIPT_BYTES = 20_000_000  # a timeline takes about 250 bytes a sign
LONGEST_WORD = 100
LONGEST_ADDRESS = 60  # characters of a web or e-mail address that is still spelled
LONGEST_TRANSLATED_SENTENCE = 100  # words, or Chinese characters, for a trained glosser
FRAME_RATES = (1, 240)
SPEEDS = (0.25, 4)
VARIANTS = (1, 999)
LENGTHS = (0.5, 2)  # of one sign, beside its usual length
PAUSES = (0, 10)  # seconds
LONGEST_OWN_SIGN = 10  # seconds
LARGEST_SEED = 2**63 - 1
MOST_REQUEST_BYTES = 20_000_000
MOST_WAITING_REQUESTS = 16
