"""Times as spreadsheets save them: rounded, without their hours, with a date or AM, or as fractions of a day."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from ..errors import GlosError
from ..limits import MOST_HOURS

HOUR, DAY = 3600, 86400
FINEST = 0.001  # seconds, to which times are written
_DATE = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}[ T]+)?"
_CLOCK = re.compile(_DATE + r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]?\d(?:[.,]\d{1,9})?)\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
_NUMBER = re.compile(r"((?:\d{1,9}(?:[.,]\d{0,20})?|[.,]\d{1,20})(?:e[-+]?\d{1,2})?)\s*s?", re.IGNORECASE)


class CellTime(NamedTuple):
    """A time as a cell shows it. step: the seconds that its last digit stands for."""

    seconds: float
    step: float
    is_number: bool = False
    has_hours: bool = True


def read_time(cell: str) -> CellTime:
    cell = unicodedata.normalize("NFKC", cell).lstrip("'")
    if number := _NUMBER.fullmatch(cell):
        return CellTime(*_decimal(number[1]), is_number=True)
    if not (clock := _CLOCK.fullmatch(cell)) or (clock[4] and not clock[1]):
        raise GlosError(f"'{cell[:40]}' is not a time: write it as 00:01:04.250, or in seconds.")
    hours, (seconds, step) = int(clock[1] or 0), _decimal(clock[3])
    if clock[4]:
        hours = hours % 12 + (12 if clock[4].lower() == "p" else 0)
    return CellTime(hours * HOUR + int(clock[2]) * 60 + seconds, step, has_hours=bool(clock[1]) or int(clock[2]) > 59)


def restored_times(shown: Sequence[CellTime], originals: Sequence[float | None]) -> list[float]:
    """A sheet's times in seconds. One that agrees with its original, as far as the sheet shows, is that original.

    originals: the time that GLOS wrote in each cell, or None in a row that has been added.
    """
    numbers = [time.seconds for time in shown if time.is_number]
    are_days = 0 < max(numbers, default=0) <= MOST_HOURS * HOUR / DAY
    clock_step = max(min((time.step for time in shown if not time.is_number), default=1), FINEST)
    times: list[float] = []
    for time, original in zip(shown, originals, strict=True):
        seconds, step = time.seconds, FINEST if time.is_number else clock_step
        if time.is_number and are_days:
            seconds, step = seconds * DAY, min(max(time.step * DAY, FINEST), 1)
        if not time.has_hours:  # Excel shows and saves only minutes and seconds
            near = original if original is not None else times[-1] if times else seconds
            seconds += HOUR * max(round((near - seconds) / HOUR), 0)
        times.append(original if original is not None and abs(seconds - original) < step - 1e-6 else round(seconds, 3))
    return times


def _decimal(digits: str) -> tuple[float, float]:
    """A number's value, and that of its last digit."""
    number = Decimal(digits.replace(",", "."))
    return float(number), 10.0 ** int(number.as_tuple().exponent)
