"""The names and the colours of the built-in signers. The command line imports this before NumPy is loaded."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

SIGNERS = ("man", "woman")
SKINS = ("pale", "light", "tan", "brown", "dark")
DEFAULT_SIGNER, DEFAULT_SKIN = "man", "light"
FOLDER = Path(__file__).parents[1] / "data" / "signers"


class Look(NamedTuple):
    """A material: its colour in linear RGB, and its roughness. It is not metallic."""

    red: float
    green: float
    blue: float
    roughness: float


@cache
def looks_of(signer: str, skin: str) -> dict[str, Look]:
    """Return each material's look, by the material's name."""
    import tomllib

    table = tomllib.loads((FOLDER / "looks.toml").read_text(encoding="utf-8"))
    colours = table["everyone"] | table[skin] | table[skin].get(signer, {})
    return {name: Look(*_linear_rgb(colours[name]), roughness) for name, roughness in table["roughness"].items()}


def _linear_rgb(colour: str) -> tuple[float, float, float]:
    """Convert an sRGB colour, as in '#d9a88c'."""
    red, green, blue = (
        level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4
        for level in (byte / 255 for byte in bytes.fromhex(colour.removeprefix("#")))
    )
    return red, green, blue
