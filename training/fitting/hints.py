"""What a lexicon knows of a sign that a front view cannot show: what it touches, and its handshape."""

import csv
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from glos_core.errors import GlosError

from .descriptions import Description


class Contact(Enum):
    UNKNOWN = "unknown"
    NOTHING = "nothing"
    HEAD = "head"
    TRUNK = "trunk"
    HAND = "hand"


@dataclass(frozen=True)
class Hint:
    """What is known of one sign.

    contact: what its hands touch.
    straight: the dominant hand's fingers that stay unbent while the others stay curled.
    handshape: the dominant hand's, by its name in the notation.
    descriptions: its written variants. The nearest guides the fit of a take that agrees with it.
    """

    contact: Contact = Contact.UNKNOWN
    straight: tuple[str, ...] = ()
    handshape: str = ""
    descriptions: tuple[Description, ...] = ()


_LOCATIONS = {"Head": Contact.HEAD, "Body": Contact.TRUNK, "Hand": Contact.HAND, "Arm": Contact.HAND}
_FINGERS = {"i": "index", "m": "middle", "r": "ring", "p": "pinky"}


def read_asl_lex(path: Path) -> dict[str, Hint]:
    """Read each gloss's hint from ASL-LEX 2.0's signdata.csv. A word with several entries takes its first."""
    hints: dict[str, Hint] = {}
    try:
        # The published file has stray bytes in columns that are not read here.
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                gloss = re.sub(r"_\d+$", "", row["EntryID"]).replace("_", "-").upper()
                hints.setdefault(gloss, _hint(row))
    except (OSError, KeyError, TypeError, csv.Error) as error:
        raise GlosError(f"Cannot read {path} as ASL-LEX 2.0: give its signdata.csv, as published.") from error
    return hints


def _hint(row: dict[str, str]) -> Hint:
    contact = _LOCATIONS.get(row["MajorLocation.2.0"], Contact.HAND) if row["Contact.2.0"] == "1" else Contact.NOTHING
    keeps_its_shape = row["FlexionChange.2.0"] == "0" and row["NumberOfMorphemes.2.0"] == "1"
    handshape = row.get("Handshape.2.0", "").replace("_", "-").lower()
    selected = row["SelectedFingers.2.0"]
    if keeps_its_shape and row["Flexion.2.0"] in ("FullyOpen", "Flat") and selected in ("i", "im", "p", "ip"):
        return Hint(contact, tuple(_FINGERS[letter] for letter in selected), handshape)
    return Hint(contact, handshape=handshape)
