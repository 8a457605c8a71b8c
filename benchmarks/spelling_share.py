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
        specs = [
            spec for row in csv.DictReader(file) for sentence in generator.gloss(row["words"]) for spec in sentence
        ]
    spelled = Counter(spec.gloss for spec in specs if spec.spelled)
    substituted = sum(spec.substituted for spec in specs) / len(specs)
    print(f"{len(specs)} glosses: {spelled.total() / len(specs):.1%} spelled, {substituted:.1%} substituted")
    print("Most spelled:", *(f"{gloss} {count}" for gloss, count in spelled.most_common(40)))
