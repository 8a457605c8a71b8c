"""Putting Blender's errors into a one-line message."""


def cause_of(error: Exception) -> str:
    """Return the line that says what went wrong. An operator's error holds a whole traceback, and then a location."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip() and not line.startswith("Location")]
    return lines[-1] if lines else ""
