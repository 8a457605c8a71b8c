"""What a sign touches. A front view cannot tell a hand on the chest from one in front of it; a lexicon can."""

import csv
import re
from enum import Enum
from pathlib import Path

from glos_core.errors import GlosError


class Contact(Enum):
    UNKNOWN = "unknown"
    NOTHING = "nothing"
    HEAD = "head"
    TRUNK = "trunk"
    HAND = "hand"


_LOCATIONS = {"Head": Contact.HEAD, "Body": Contact.TRUNK, "Hand": Contact.HAND, "Arm": Contact.HAND}


def read_asl_lex(path: Path) -> dict[str, Contact]:
    """Each gloss's contact, from ASL-LEX 2.0's signdata.csv. A word with several entries takes its first."""
    contacts: dict[str, Contact] = {}
    try:
        # The published file has stray bytes in columns that are not read here.
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                gloss = re.sub(r"_\d+$", "", row["EntryID"]).replace("_", "-").upper()
                touches = row["Contact.2.0"] == "1"
                site = _LOCATIONS.get(row["MajorLocation.2.0"], Contact.HAND) if touches else Contact.NOTHING
                contacts.setdefault(gloss, site)
    except (OSError, KeyError, csv.Error) as error:
        raise GlosError(f"Cannot read {path} as ASL-LEX 2.0: give its signdata.csv, as published.") from error
    return contacts
