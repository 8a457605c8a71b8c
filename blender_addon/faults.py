"""Putting Blender's errors into a one-line message."""


def cause_of(error: Exception) -> str:
    """An operator's error holds a whole traceback, whose last line before its location says what went wrong."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip() and not line.startswith("Location")]
    return "".join(lines[-1:])
