"""BLEU-4, ROUGE and word errors, on sentences that are already lists of words or glosses."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import BLEU

Words = Sequence[str]
RECALL_WEIGHT = 1.2  # as sign language translation reports ROUGE-L


def bleu(made: Sequence[Words], meant: Sequence[Words]) -> float:
    """Corpus BLEU-4, from 0 to 100, unsmoothed."""
    scorer = BLEU(tokenize="none", smooth_method="none", force=True)
    return float(scorer.corpus_score(list(map(" ".join, made)), [list(map(" ".join, meant))]).score)


def rouge(made: Sequence[Words], meant: Sequence[Words]) -> float:
    """The sentences' mean ROUGE-L F-measure, from 0 to 100."""
    scores = []
    for words, wanted in zip(made, meant, strict=True):
        shared = (len(words) + len(wanted) - _edits(words, wanted, substitution=2)) / 2
        scores.append((1 + RECALL_WEIGHT**2) * shared / max(len(words) + RECALL_WEIGHT**2 * len(wanted), 1))
    return 100 * float(np.mean(scores))


def error_rate(read: Sequence[Words], meant: Sequence[Words]) -> float:
    """The word error rate, over all the sentences' words together."""
    return sum(map(word_errors, read, meant)) / sum(map(len, meant))


def word_errors(read: Words, meant: Words) -> int:
    """The fewest substitutions, insertions and deletions that turn `read` into `meant`."""
    return _edits(read, meant, substitution=1)


def _edits(read: Words, meant: Words, substitution: int) -> int:
    """The edit distance, where a substitution costs `substitution`, and an insertion or a deletion 1."""
    columns = np.arange(len(meant) + 1)
    errors = columns
    for count, word in enumerate(read, start=1):
        swapped = errors[:-1] + [substitution * (word != wanted) for wanted in meant]
        errors = columns + np.minimum.accumulate(np.r_[count, np.minimum(errors[1:] + 1, swapped)] - columns)
    return int(errors[-1])
