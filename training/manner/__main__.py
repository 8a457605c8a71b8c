"""Learn the player's manner and its commonest finger postures, and write them into the notation's tables.

python -m glos_training.manner asl-mocap handshapes.json
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from glos_core.errors import GlosError
from glos_core.notation.manner import MANNER_FILE, Manner
from glos_core.notation.tables import TABLES
from glos_core.space.arms import Arms

from .arms import learn_elbow_side, learn_riding, learn_wrist
from .body import explained_share, learn_body
from .fingers import captured_hands, measure_postures, posed_hands, with_postures
from .strokes import CapturedStroke, find_strokes, learn_easing, learn_overshoot
from .takes import CapturedTake, read_captured

SHORTEST_TRAVEL = 0.06  # metres
SMALLEST_TURN = 0.5  # between two rotation matrices, which is 20 degrees


def learn_manner(takes: Sequence[CapturedTake]) -> Manner:
    def strokes(paths_of: Callable[[Arms], np.ndarray], smallest: float) -> list[CapturedStroke]:
        hands = (
            hand for take in takes for hand in zip(paths_of(take.arms).swapaxes(0, 1), take.is_raised.T, strict=True)
        )
        return [stroke for path, is_raised in hands for stroke in find_strokes(path, is_raised, smallest)]

    travels = strokes(lambda arms: arms.centres, SHORTEST_TRAVEL)
    turns = strokes(lambda arms: arms.hands.reshape(-1, 2, 9), SMALLEST_TURN)
    print(f"{len(takes)} takes have {len(travels)} straight strokes and {len(turns)} turns.")
    return Manner(
        easing=learn_easing(travels + turns).round(3),
        travel=learn_overshoot(travels),
        turn=learn_overshoot(turns),
        wrist=learn_wrist(takes).round(),
        elbow_side=round(learn_elbow_side(takes), 3),
        riding=round(learn_riding(takes), 2),
        body=learn_body(takes).round(4),
    )


def main(mocap: Path, handshapes: Path) -> None:
    posed, takes = list(posed_hands(handshapes)), read_captured(mocap)
    learnt, postures = learn_manner(takes), measure_postures(posed, captured_hands(takes))
    fields = (f' "{name}": {json.dumps(value, default=np.ndarray.tolist)}' for name, value in asdict(learnt).items())
    (TABLES / MANNER_FILE).write_text("{\n" + ",\n".join(fields) + "\n}\n", encoding="utf-8", newline="\n")
    fingers = TABLES / "fingers.csv"
    fingers.write_text(with_postures(fingers.read_text(encoding="utf-8"), postures), encoding="utf-8", newline="\n")
    print(f"The hands explain {explained_share(takes):.0%} of the body's movement in takes that were left out.")
    print(f"Wrote {MANNER_FILE} in {TABLES}, and these rows of fingers.csv: {', '.join(postures) or 'none'}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="a folder of single signs, with an index.csv")
    parser.add_argument("handshapes", type=Path, help="a JSON file of posed hands")
    try:
        main(**vars(parser.parse_args()))
    except (GlosError, OSError) as error:
        parser.exit(1, f"{error}\n")
