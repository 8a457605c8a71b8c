"""How much of some English is fingerspelled.

python -m benchmarks.spelling_share INDEX.csv    (with a column named words)
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from glos_core import Generator

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    generator = Generator()
    with parser.parse_args().index.open(encoding="utf-8", newline="") as file:
        glosses = [
            own for row in csv.DictReader(file) for sentence in generator.gloss(row["words"]) for own in sentence
        ]
    spelled = Counter(gloss.name for gloss in glosses if gloss.name.startswith("fs-"))
    substituted = sum(gloss.substituted for gloss in glosses) / len(glosses)
    print(f"{len(glosses)} glosses: {spelled.total() / len(glosses):.1%} spelled, {substituted:.1%} substituted")
    print("Most spelled:", *(f"{name} {count}" for name, count in spelled.most_common(40)))
