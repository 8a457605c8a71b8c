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


class _Handler:
    """Notes the first stop signal, and raises _Stopped once, so that a second signal cannot cut the cleaning short."""

    def __init__(self) -> None:
        self.received: int | None = None
        self.may_unwind = True

    def __call__(self, number: int, _frame: object) -> None:
        self.received = self.received or number
        self.unwind_if_due()

    def unwind_if_due(self) -> None:
        if self.received and self.may_unwind:
            self.may_unwind = False
            raise _Stopped


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """Let the block's `finally` clauses run before a stop signal ends the process.

    The process still dies of that signal, as it would have. A signal that the program handles or ignores is left
    alone, and the others get their default action back after the block. Outside the main thread this does nothing.
    """
    borrowed = [number for number in STOP_SIGNALS if _in_main_thread() and _has_default_action(number)]
    handler = _Handler()
    try:
        for number in borrowed:
            signal.signal(number, handler)
        yield
    finally:
        handler.may_unwind = False
        for number in borrowed:
            if signal.getsignal(number) is handler:
                signal.signal(number, signal.SIG_DFL)
        if handler.received:
            signal.raise_signal(handler.received)
            sys.exit(128 + handler.received)  # a container's first process survives a signal that it does not handle


@contextmanager
def postponing_signals() -> Iterator[None]:
    """Inside `cleaning_up_on_signals`, finish this block first. It is for starting what must then be cleaned up."""
    installed = map(signal.getsignal, STOP_SIGNALS if _in_main_thread() else ())
    handlers = {handler for handler in installed if isinstance(handler, _Handler) and handler.may_unwind}
    for handler in handlers:
        handler.may_unwind = False
    try:
        yield
    finally:
        for handler in handlers:
            handler.may_unwind = True
            handler.unwind_if_due()


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _has_default_action(number: int) -> bool:
    """Ask both Python and the system, because Python does not see a handler that C code has installed."""
    system_handler = getattr(ctypes.pythonapi, "PyOS_getsig", None)
    if signal.getsignal(number) is not signal.SIG_DFL or system_handler is None:
        return False
    system_handler.restype = ctypes.c_void_p
    return not system_handler(number)
