"""Refusing requests that would take too many frames.

The count is exact only once a text is glossed and planned. That is slow for a long one, so samples are timed first.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, sqrt
from statistics import fmean, stdev

from ..errors import GlosError
from ..limits import MOST_FRAMES
from ..motion.cues import Cue
from ..scripts.formats.registry import PLAIN
from .clock import Clock
from .request import Request

SHORTEST_SAMPLED_TEXT = 30_000  # characters
SAMPLE_CHARACTERS = 1500
FEWEST_SAMPLES, MOST_SAMPLES = 5, 30
STANDARD_ERRORS = 4  # by which the samples' mean must differ from the limit
MARGIN = 1.05  # times the limit, as a sentence may be signed differently out of its context
_PIECE = re.compile(r"\S.{0,300}\S*")  # a sentence, or whole words from one that runs on


def check_frames(requests: Sequence[Request], clocks: Sequence[Clock]) -> None:
    """Refuse requests whose clocks pass the limit together."""
    if sum(map(_frames, requests, clocks)) > MOST_FRAMES:
        raise _refusal()


def check_cue_times(requests: Sequence[Request]) -> None:
    """Refuse subtitles whose times alone pass the limit."""
    ends = (max((cue.end for cue in request.script.cues), default=0) * request.fps for request in requests)
    if sum(ends) > MOST_FRAMES:
        raise _refusal()


def check_samples(requests: Sequence[Request], clock_of: Callable[[Request], Clock]) -> None:
    """Refuse requests of prose or subtitles if they are plainly past the limit. Any doubt is left to `check_frames`."""
    alike = [request for request in requests if _settings(request) == _settings(requests[0])]
    pieces = [piece for request in alike for text in request.script.texts for piece in _PIECE.findall(text)]
    if (characters := sum(map(len, pieces))) < SHORTEST_SAMPLED_TEXT:
        return
    draws, estimates = random.Random(0), []
    for count in range(1, MOST_SAMPLES + 1):
        chosen = draws.sample(pieces, ceil(len(pieces) * SAMPLE_CHARACTERS / characters))
        try:
            sample = _request_for(" ".join(chosen), alike[0])
            estimates.append(_frames(sample, clock_of(sample)) * characters / sum(map(len, chosen)))
        except GlosError:  # the whole text's refusal will say where the fault lies
            return
        excess = fmean(estimates) - MARGIN * MOST_FRAMES
        if excess < -MOST_FRAMES / 2:  # most texts need only one sample
            return
        if count >= FEWEST_SAMPLES and abs(excess) > STANDARD_ERRORS * stdev(estimates) / sqrt(count):
            if excess > 0:
                raise _refusal()
            return


def _settings(request: Request) -> tuple[object, ...]:
    """All but its text that decides how long a request takes to sign."""
    return request.fps, request.speed, request.glossary, request.library, request.invent, bool(request.script.cues)


def _request_for(text: str, whole: Request) -> Request:
    """A sample is signed as briefly as the whole could be: without rests, and at the fastest if it is of subtitles."""
    if whole.script.cues:
        return replace(whole, text="", cues=[Cue(text=text, start=0, end=1)])
    return replace(whole, text=text, format=PLAIN)


def _frames(request: Request, clock: Clock) -> float:
    """A take counts at the model's frame rate or at its own, whichever gives more."""
    return max(clock.frames[-1], clock.now * request.fps)


def _refusal() -> GlosError:
    return GlosError(f"That would take over {MOST_FRAMES:,} frames: split the text, or lower the frame rate.")
