"""How far a render has come, and how long it will still take."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[float], object]  # is given the share done, and may raise to cancel
SETTLING_SECONDS = 2  # before which an estimate means little
SECONDS_BETWEEN_LINES = {"terminal": 0.25, "log": 10}


class Countdown:
    """Estimates the time left from the pace since the first frame, which leaves out the time taken to start."""

    def __init__(self) -> None:
        self.share = 0.0
        self.seconds_left: float | None = None
        self._first_report: tuple[float, float] | None = None  # its time and its share

    def update(self, share: float) -> None:
        if share <= self.share:
            return
        self.share = share
        if not self._first_report:
            self._first_report = time.monotonic(), share
        else:
            seconds, gained = time.monotonic() - self._first_report[0], share - self._first_report[1]
            if seconds >= SETTLING_SECONDS:
                self.seconds_left = seconds / gained * (1 - share)

    def __str__(self) -> str:
        if self.seconds_left is None:
            return f"{int(100 * self.share)}%"
        minutes, seconds = divmod(round(self.seconds_left), 60)
        time_left = f"{minutes} min {seconds:02} s" if minutes else f"{seconds} s"
        return f"{int(100 * self.share)}%, {time_left} left"


@contextmanager
def printed_progress() -> Iterator[Progress]:
    """Yield a function that shows a long render's progress: in one line on a terminal, and now and then in a log."""
    countdown, is_terminal = Countdown(), sys.stderr.isatty()
    printed_at: float | None = None

    def report(share: float) -> None:
        nonlocal printed_at
        countdown.update(share)
        interval = SECONDS_BETWEEN_LINES["terminal" if is_terminal else "log"]
        if countdown.seconds_left and (printed_at is None or time.monotonic() - printed_at >= interval):
            printed_at, line = time.monotonic(), f"Rendering: {countdown}"
            print(f"\r{line:40}" if is_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if is_terminal and printed_at is not None:
            print(f"\r{'':40}\r", end="", file=sys.stderr, flush=True)
