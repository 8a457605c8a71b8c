"""Cleaning up before a signal ends the process."""

import ctypes
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# SIGHUP comes when the terminal closes, and SIGBREAK is Windows' Ctrl-Break. Python already makes Ctrl-C an exception.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class _Stopped(BaseException):
    """Unwinds the stack after a stop signal. Like KeyboardInterrupt, it passes through `except Exception`."""


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """Let the block's `finally` clauses run before a stop signal ends the process.

    The process still dies of that signal, as it would have. A signal that the program handles or ignores is left
    alone, and the others get their default action back after the block. Outside the main thread this does nothing.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    borrowed = [number for number in STOP_SIGNALS if in_main_thread and _has_default_action(number)]
    received: list[int] = []
    in_block = True

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        if in_block and len(received) == 1:  # a second signal must not cut the cleaning short
            raise _Stopped

    try:
        for number in borrowed:
            signal.signal(number, unwind)
        yield
    finally:
        in_block = False
        for number in borrowed:
            if signal.getsignal(number) is unwind:
                signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
            sys.exit(128 + received[0])  # a container's first process survives a signal that it does not handle


def _has_default_action(number: int) -> bool:
    """Ask both Python and the system, because Python does not see a handler that C code has installed."""
    system_handler = getattr(ctypes.pythonapi, "PyOS_getsig", None)
    if signal.getsignal(number) is not signal.SIG_DFL or system_handler is None:
        return False
    system_handler.restype = ctypes.c_void_p
    return not system_handler(number)
