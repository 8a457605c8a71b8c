"""Print in plain words what ASL-LEX and SignPuddle say of some words, to check a written sign and to cite it.

python -m tools.sign_references WORD ... --asl-lex signdata.csv --signpuddle signs.csv [--most N]
python -m tools.sign_references --cited FILE.signs --asl-lex signdata.csv --signpuddle signs.csv

Each entry starts with its citation. A number after signpuddle: is an entry's id, as in signpuddle:123.
SignPuddle's left and right are the signer's, and @x,y is a symbol's top left corner. Its writers often draw a flat hand
or a fist as the wrong hand, so trust the directions and the positions before the words "left HAND".
"""

import argparse
import csv
import re
import sys
import unicodedata
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.notation.parser import read_forms

Row = dict[str, str]
MORPHEMES = ("", "M2", "M3", "M4", "M5", "M6")
SIGN_TYPES = {
    "OneHanded": "one hand",
    "SymmetricalOrAlternating": "both hands, mirrored or alternating",
    "AsymmetricalSameHandshape": "on a still weak hand of the same shape",
    "AsymmetricalDifferentHandshape": "on a still weak hand",
    "DominanceViolation": "on a still weak hand of an unusual shape",
    "SymmetryViolation": "both hands move, unlike each other",
}
FLAGS = {
    "Contact": "contact",
    "RepeatedMovement": "repeated",
    "FlexionChange": "fingers bend or open",
    "SpreadChange": "spread changes",
    "UlnarRotation": "forearm twists",
}
# SignWriting's symbols, by their numbers in Formal SignWriting. It is seen as the signer sees it.
FIRST_SYMBOL, FIRST_CHARACTER = 0x100, 0x1D800
HANDS, ARROWS, HEADS = range(0x100, 0x205), range(0x22A, 0x2F5), range(0x2FF, 0x36D)
STRAIGHT_ARROWS = {*range(0x22A, 0x255), *range(0x265, 0x281)}
WALL_DIRECTIONS = ("up", "up-left", "left", "down-left", "down", "down-right", "right", "up-right")
FLOOR_DIRECTIONS = ("out", "out-left", "left", "in-left", "in", "in-right", "right", "out-right")
ARROW_HANDS = ("right hand", "left hand", "both hands")


def read_csv(path: Path, needed: str) -> list[Row]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = list(csv.DictReader(file, restval=""))
    except OSError as error:
        raise GlosError(f"Cannot read {path} ({error.strerror}): check the name.") from error
    if not rows or needed not in rows[0]:
        raise GlosError(f"{path} has no column '{needed}': give the file as it is published.")
    return rows


def plain(word: str) -> str:
    return re.sub(r"[\s_-]+", " ", word.lower().replace("'", "")).strip()


def asl_lex_entries(rows: list[Row], word: str) -> list[Row]:
    """Those that are named for the word, and then those that it translates."""
    named = [row for row in rows if plain(word) in (plain(re.sub(r"_\d+$", "", row["EntryID"])), plain(row["EntryID"]))]
    translated = [row for row in rows if plain(word) in map(plain, row["SignBankEnglishTranslations"].split(","))]
    return named + [row for row in translated if row not in named]


def describe_asl_lex(row: Row) -> str:
    morphemes = []
    for morpheme in MORPHEMES:
        cells = {name.removesuffix(f"{morpheme}.2.0"): cell for name, cell in row.items() if cell not in ("", "NA")}
        if "Handshape" not in cells:
            break
        place = f"at {cells.get('MajorLocation')}/{cells.get('MinorLocation')}"
        if cells.get("SecondMinorLocation", "Neutral") != "Neutral":
            place += f" to {cells['SecondMinorLocation']}"
        facts = [cells.get("Handshape", "?").replace("_", "-"), SIGN_TYPES.get(cells.get("SignType", ""), "?")]
        if cells.get("SignType", "").startswith(("Asymmetrical", "Dominance")):
            facts[-1] += f" ({cells.get('NonDominantHandshape', '?').replace('_', '-')})"
        facts += [place, f"path {cells.get('Movement', 'None').lower()}"]
        morphemes.append(", ".join(facts + [words for name, words in FLAGS.items() if cells.get(name) == "1"]))
    meanings = ", ".join(row["SignBankEnglishTranslations"].split(", ")[:6])
    frequency = f"frequency {row['SignFrequency(M)'][:3]} of 7"
    return f"asl-lex {row['EntryID']}: {'; THEN '.join(morphemes)} ({frequency}; {meanings})"


def signpuddle_entries(rows: list[Row], word: str) -> list[Row]:
    """Those that stand for the fewest other words come first."""
    if word.startswith("signpuddle:"):
        return [row for row in rows if row["id"] == word.removeprefix("signpuddle:")]
    found = [row for row in rows if plain(word) in map(plain, re.split(r"[|;]|, ", row["terms"]))]
    return sorted(found, key=lambda row: len(row["terms"]))


def describe_signpuddle(row: Row) -> str:
    from signwriting.formats.fsw_to_sign import fsw_to_sign

    symbols = sorted(fsw_to_sign(row["fsw"])["symbols"], key=lambda symbol: int(symbol["symbol"][1:4], 16) not in HEADS)
    described = [f"{describe_symbol(symbol['symbol'])} {_position(*symbol['position'])}" for symbol in symbols]
    return f"signpuddle {row['id']} ({row['terms'][:40]}): {'; '.join(described)}"


def describe_symbol(key: str) -> str:
    """Such as S10020: a base of three hexadecimal digits, a fill and a rotation."""
    base, fill, rotation = int(key[1:4], 16), int(key[4], 16), int(key[5], 16)
    name = unicodedata.name(chr(FIRST_CHARACTER + base - FIRST_SYMBOL), key).removeprefix("SIGNWRITING ").lower()
    name = re.sub(r"^(hand|movement)[- ]", "", name).replace("wallplane", "upright").replace("floorplane", "level")
    mirrored = rotation >= 8
    heading = -rotation % 8 if mirrored else rotation
    if base in HANDS:
        directions = WALL_DIRECTIONS if fill < 3 else FLOOR_DIRECTIONS
        edge_on = directions[(heading + (-2 if mirrored else 2)) % 8]
        palm = ("in", edge_on, "out", "up", edge_on, "down")[fill]
        if "heel" in name:  # seen from the wrist, so its rotation is a roll
            return f"{'left' if mirrored else 'right'} HAND {name}, fingers out"
        return f"{'left' if mirrored else 'right'} HAND {name}, fingers {directions[heading]}, palm {palm}"
    if base in STRAIGHT_ARROWS:
        directions = WALL_DIRECTIONS if "upright" in name else FLOOR_DIRECTIONS
        return f"{ARROW_HANDS[fill % 3]} MOVES {directions[heading]}, {name.split(' ', 1)[-1]}"
    return f"{ARROW_HANDS[fill % 3]} MOVES {name}" if base in ARROWS else name


def _position(x: int, y: int) -> str:
    """Of its top left corner, to the right and up. A head is 36 wide, and is usually @-18,18."""
    return f"@{x - 500},{500 - y}"


def print_cited(path: Path, asl_lex: list[Row], signpuddle: list[Row]) -> None:
    entries = {("asl-lex", plain(row["EntryID"])): row for row in asl_lex}
    entries |= {("signpuddle", row["id"]): row for row in signpuddle}
    missing = []
    for form in read_forms([path]).values():
        for citation in form.citations:
            describe = describe_asl_lex if citation.source == "asl-lex" else describe_signpuddle
            if row := entries.get((citation.source, plain(citation.entry))):
                print(f"{form.name}: {describe(row)}")
            elif citation.source != "recording":
                missing.append(f"{citation.source} {citation.entry} ({form.name})")
    if missing:
        raise GlosError(f"{path} cites entries that the dictionaries given do not have: {', '.join(missing)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--cited", type=Path, help="print the entries that this file's signs cite")
    parser.add_argument("--asl-lex", type=Path, help="ASL-LEX 2.0's signdata.csv")
    parser.add_argument("--signpuddle", type=Path, help="a CSV file with the columns id, fsw and terms")
    parser.add_argument("--most", type=int, default=3, help="entries from each source for a word")
    arguments = parser.parse_args()
    if not (arguments.asl_lex or arguments.signpuddle):
        parser.error("give --asl-lex, --signpuddle or both")
    asl_lex = read_csv(arguments.asl_lex, "EntryID") if arguments.asl_lex else []
    signpuddle = read_csv(arguments.signpuddle, "fsw") if arguments.signpuddle else []
    if arguments.cited:
        print_cited(arguments.cited, asl_lex, signpuddle)
    for word in arguments.words:
        found = (asl_lex_entries(asl_lex, word), signpuddle_entries(signpuddle, word))
        print(f"{word.upper()}: {len(found[0])} in ASL-LEX, {len(found[1])} in SignPuddle")
        for rows, describe in zip(found, (describe_asl_lex, describe_signpuddle), strict=True):
            for row in rows[: arguments.most]:
                print(f"  {describe(row)}")


if __name__ == "__main__":
    try:
        main()
    except GlosError as error:
        sys.exit(str(error))
