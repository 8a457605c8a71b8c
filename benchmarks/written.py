"""Written signs, played from their descriptions alone, beside the recordings of the same words.

python -m benchmarks.written asl-signs asl-other-signers

random-words.txt has 100 recorded words, drawn at random. A word that has no description counts as missed.
"""

import argparse
from pathlib import Path

from glos_core.motion.skeleton import signer_skeleton
from glos_core.notation.parser import written_forms
from glos_core.notation.player import play
from glos_training.evaluation.judges import Judges, read_hands
from glos_training.evaluation.signs import EPOCHS
from glos_training.landmarks.front_view import hands_from_front

WORDS = Path(__file__).with_name("random-words.txt")


def main(landmarks: Path, signers: Path) -> None:
    recogniser, forms = Judges(read_hands(signers), EPOCHS).recogniser, written_forms()
    words = WORDS.read_text(encoding="utf-8").split()
    first_takes = dict(read_hands(landmarks)[::-1])
    played = {word: hands_from_front(play(forms[word]), signer_skeleton()) for word in words if word in forms}
    for name, hands in (("Source landmarks", first_takes), ("Descriptions", played)):
        judged = [word for word in words if word in hands and word in recogniser.words]
        ranks = recogniser.ranks([hands[word] for word in judged], judged)
        print(f"{name}: {(ranks < 5).sum()} of {len(words)} are in the top 5. {len(judged)} could be judged.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("landmarks", type=Path)
    parser.add_argument("signers", type=Path)
    main(**vars(parser.parse_args()))
