"""Print translations for a reviewer to grade, each with what its signs really mean.

python -m benchmarks.review SENTENCES.txt    (a sentence or a short passage on each line)

A mark follows its gloss in brackets, and '?' follows a doubtful sign.
"""

import sys
from pathlib import Path

from glos_core import Generator
from glos_core.language.asl.tables import sign_meanings
from glos_core.motion.spec import PHRASE_END, SignSpec
from glos_core.word_tables import read_entries


def shown(sign: SignSpec) -> str:
    marks = ",".join(mark for mark in sign.marks if mark != PHRASE_END)
    text = sign.typed() + ("?" if sign.doubtful else "") + (f"[{marks}]" if marks else "")
    if sign.ends_sentence:
        return f"{text} ."
    return f"{text} ," if PHRASE_END in sign.marks else text


def main(generator: Generator, path: Path) -> None:
    meanings = sign_meanings()
    for number, line in enumerate(read_entries(path), 1):
        text = line.split("\t")[-1]  # a graded file has the grade first
        signs = [sign for sentence in generator.gloss(text) for sign in sentence]
        glosses = dict.fromkeys(sign.gloss for sign in signs if sign.gloss in meanings)
        print(f"{number}. {text}\n   {' '.join(map(shown, signs))}")
        print("   " + " | ".join(f"{gloss}: {meanings[gloss]}" for gloss in glosses))


if __name__ == "__main__":
    main(Generator(), Path(sys.argv[1]))
