"""What a signed language does in space, from the tables in its folder. A language without them has no such rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from ..motion.spec import INTENSE, SignSpec
from ..word_tables import DATA, word_table

Table = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class SpatialGrammar:
    """Each table's file explains its values."""

    points: Table
    verbs: Table
    inflections: Table
    waiting_hand: Table
    classifier_paths: Table
    fixed_directions: Table

    def inflection(self, sign: SignSpec) -> str | None:
        """The sign's inflection, if it is one that the sign takes."""
        if sign.inflection == INTENSE:
            return None if sign.spelled else INTENSE
        return sign.inflection if sign.inflection in self.inflections.get(sign.gloss, ()) else None


@cache
def spatial_grammar(language_code: str) -> SpatialGrammar:
    def table(name: str) -> Table:
        path = f"languages/{language_code}/{name}.txt"
        return word_table(path) if language_code.isalpha() and (DATA / path).is_file() else {}

    names = "pointing-signs", "agreeing-verbs", "inflections", "waiting-hand", "classifier-paths", "fixed-directions"
    return SpatialGrammar(*map(table, names))
