"""Limits on a request. Each lies well above real use, and is checked before the work that it bounds."""

MOST_CHARACTERS = 50_000
LONGEST_WORD = 100
LONGEST_TRANSLATED_SENTENCE = 100  # words, or Chinese characters, for a trained glosser
MOST_FRAMES = 150_000  # 83 minutes at 30 frames a second
FRAME_RATES = (1, 240)
SPEEDS = (0.25, 4)
LENGTHS = (0.5, 2)  # of one sign, beside its usual length
PAUSES = (0, 10)  # seconds
LARGEST_SCRIPT_BYTES = 5_000_000
MOST_CLIPS = 1000
MOST_CUES = 3000  # a feature film has about half as many
LARGEST_SEED = 2**63 - 1
MOST_REQUEST_BYTES = 2_000_000
MOST_WAITING_REQUESTS = 16
