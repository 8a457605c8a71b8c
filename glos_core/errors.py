"""Errors that are meant for users."""


class GlosError(Exception):
    """A fault that the user can act on. Its message is one line, and says what to do."""


class Cancelled(GlosError):
    """The user stopped the work."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


class BackendLost(GlosError):
    """It does not answer, or stopped before it had."""
