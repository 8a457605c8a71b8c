"""What a lexicon knows of a sign that a front view cannot show: what it touches, and where its fingers point."""

import csv
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.motion.skeleton import DATA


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
    aim: for a pointing sign, the index finger's direction (the signer's left, up, forward).
    handshape: angles of the dominant hand that are known outright, in degrees.
    """

    contact: Contact = Contact.UNKNOWN
    straight: tuple[str, ...] = ()
    aim: tuple[float, float, float] | None = None
    handshape: Mapping[str, float] = field(default_factory=dict)


_LOCATIONS = {"Head": Contact.HEAD, "Body": Contact.TRUNK, "Hand": Contact.HAND, "Arm": Contact.HAND}
_FINGERS = {"i": "index", "m": "middle", "r": "ring", "p": "pinky"}
_FIST = {"thumb1.across": 28, "thumb1.down": 32, "thumb1.twist": 0, "thumb2.curl": 35, "thumb3.curl": 35} | {
    f"{finger}{knuckle}.curl": angle
    for finger in ("middle", "ring", "pinky")
    for knuckle, angle in enumerate((82, 98, 55), start=1)
}
POINTING = _FIST | {"index2.curl": 8, "index3.curl": 5}
_HOOKED = _FIST | {"index1.curl": 5, "index2.curl": 85, "index3.curl": 60}
_HANDSHAPES = {"pointing": POINTING, "hooked": _HOOKED}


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
    return _with_hand_hints(hints)


def _with_hand_hints(hints: dict[str, Hint]) -> dict[str, Hint]:
    """Add the handshapes and directions that trackers lose in a few ASL signs.

    A pointing sign's direction is its meaning, and a tracker sees a finger worst along the camera's axis.
    """
    hints = dict(hints)
    for gloss, row in json.loads((DATA / "asl_hand_hints.json").read_text(encoding="utf-8")).items():
        handshape = _HANDSHAPES[row["handshape"]]
        if "aim" in row:
            hints[gloss] = replace(hints.get(gloss, Hint()), aim=tuple(row["aim"]), handshape=handshape)
        else:  # a letter, which the lexicon's word of that name does not describe
            hints[gloss] = Hint(handshape=handshape)
    return hints


def _hint(row: dict[str, str]) -> Hint:
    contact = _LOCATIONS.get(row["MajorLocation.2.0"], Contact.HAND) if row["Contact.2.0"] == "1" else Contact.NOTHING
    keeps_its_shape = row["FlexionChange.2.0"] == "0" and row["NumberOfMorphemes.2.0"] == "1"
    selected = row["SelectedFingers.2.0"]
    if keeps_its_shape and row["Flexion.2.0"] in ("FullyOpen", "Flat") and selected in ("i", "im", "p", "ip"):
        return Hint(contact, tuple(_FINGERS[letter] for letter in selected))
    return Hint(contact)
