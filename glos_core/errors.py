"""Errors that are meant for users."""


class GlosError(Exception):
    """A fault that the user can act on. Its message is one line, and says what to do."""


class Cancelled(GlosError):
    """The user stopped the work."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


class BackendLost(GlosError):
    """The backend cannot be reached, or it stopped in the middle of an answer."""
