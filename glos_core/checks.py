"""Checking the values that users give, and saying where a wrong one lies."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real

from .errors import GlosError


def check_number(what: str, value: object, limits: tuple[float, float]) -> None:
    """Refuse anything but a number within `limits`, both included. `what` begins the message."""
    lowest, highest = limits
    if not isinstance(value, Real) or not lowest <= value <= highest:  # type: ignore[operator]
        raise GlosError(f"{what} must be a number from {lowest:g} to {highest:g}.")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Begin any refusal from the block with where its cause lies, as in 'In clip 2: '. An empty place adds nothing."""
    try:
        yield
    except GlosError as error:
        if not place:
            raise
        raise GlosError(f"In {place}: {error}") from error
