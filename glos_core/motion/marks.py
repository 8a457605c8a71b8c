"""What the face and the head can say over a sign."""

YES_NO, WH, NEGATION, PHRASE_END = MARKS = ("yes-no", "wh", "negation", "phrase-end")
