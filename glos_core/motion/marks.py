"""What the face and the head can say over a sign."""

YES_NO, WH, NEGATION, PHRASE_END = MARKS = ("yes-no", "wh", "negation", "phrase-end")
# As ASL, German and Chinese corpora gloss them.
QUESTION_SIGNS = frozenset(
    "WHO WHAT WHEN WHERE WHY WHICH HOW "
    "WER WAS WANN WO WARUM WIE WIEVIEL 谁 什么 哪 哪里 为什么 怎么 怎么样 多少".split()
)
_NEGATIVE_SIGNS = frozenset(
    "NOT NO NONE NEVER NOTHING CANNOT DON'T-WANT NOT-YET "
    "NICHT KEIN NICHTS NICHT-MEHR NOCH-NICHT 不 没 没有 不是".split()
)


def is_negative(gloss: str) -> bool:
    return gloss in _NEGATIVE_SIGNS or gloss.startswith(("NEG-", "NEGALP-"))
