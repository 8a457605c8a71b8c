"""The mouth: a sign's mouth shape, or else the word of a sign whose mouth the model never saw."""

import numpy as np

from ...model.language import SignedLanguage, language_table
from ...model.vocabulary import WRITTEN
from ...motion.motion import Motion
from ...motion.spec import SPELLING_PREFIX, Sign
from .curves import smoothed
from .shapes import MOUTH_TABLE, Face, mixed, shape_table
from .visemes import visemes_of

FEWEST_A_SECOND, MOST_A_SECOND = 7, 14  # visemes. As signers do, a short sign mouths only its word's beginning
FEWEST_KEPT = 3
NO_MOUTH = -1
FADE_SECONDS, SMOOTHING_SECONDS = 0.1, 0.07
STAGES = {"cha": ("S", "cha", "cha")}  # of a mouth shape that moves


def mouthing(motion: Motion, language: SignedLanguage) -> tuple[Face, np.ndarray]:
    """The mouth's shapes, and how far they take the place of the model's own, (frames,)."""
    mouths, fade = shape_table(MOUTH_TABLE), FADE_SECONDS * motion.fps
    numbers = {name: number for number, name in enumerate(mouths)}
    knots: list[float] = []  # the frames at which a mouth is reached
    shown: list[int] = []  # and the number of each
    for sign in motion.signs:
        names, first, last = _mouths_of(sign, language, motion.fps)
        if not names:
            continue
        if knots and knots[-1] > first - fade:  # straight on from the last word
            del knots[-1], shown[-1]
        else:
            knots.append(first - fade)
            shown.append(NO_MOUTH)
        step = (last - first) / (len(names) - 1)
        knots += [*(first + step * place for place in range(len(names))), last + fade]
        shown += [*(numbers[name] for name in names), NO_MOUTH]
    weights = np.zeros((len(motion), len(mouths)), np.float32, order="F")
    frames, knot_frames, knot_mouths = np.arange(len(motion)), np.maximum.accumulate(knots), np.array(shown)
    for number in set(shown) - {NO_MOUTH}:
        reached = np.interp(frames, knot_frames, knot_mouths == number)
        weights[:, number] = smoothed(reached, SMOOTHING_SECONDS, motion.fps)
    return mixed(mouths.values(), weights), weights.sum(1)


def mouthed_words(sign: Sign, language: SignedLanguage) -> str:
    """What the sign mouths, or '' if its mouth is the model's. A language without a table of mouthings has none."""
    exceptions = language_table(language.code, "mouthings.txt")
    if not exceptions or not (sign.spelled or sign.source == WRITTEN):
        return ""
    if sign.spelled:
        return sign.gloss.removeprefix(SPELLING_PREFIX)
    family = sign.gloss.partition("-")[0] + "-*"
    return " ".join(exceptions.get(sign.gloss, exceptions.get(family, (sign.gloss,))))


def _mouths_of(sign: Sign, language: SignedLanguage, fps: float) -> tuple[list[str], float, float]:
    """None, or two or more mouths that are evenly spaced in time, with the frames of the first and the last."""
    first, last = sign.start, sign.end - 1
    if sign.mouth:
        return list(STAGES.get(sign.mouth, (sign.mouth, sign.mouth))), first, last
    visemes = visemes_of(mouthed_words(sign, language))
    if len(visemes) == 1:
        visemes *= 2
    if sign.spelled:
        return list(visemes), first, last
    visemes = visemes[: max(FEWEST_KEPT, int((sign.end - sign.start) / fps * MOST_A_SECOND))]
    return list(visemes), first, min(last, first + len(visemes) / FEWEST_A_SECOND * fps)
