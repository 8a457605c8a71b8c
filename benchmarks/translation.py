"""How long the translation of some English is, how much of it is spelled, and how fast it is made.

python -m benchmarks.translation SCRIPT ... [--model MODEL]    (text or subtitles)
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from glos_core import Generator
from glos_core.model.bundled import model_folder
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.clips import file_requests
from glos_core.word_tables import word_set


def is_name(sign: SignSpec, text: str) -> bool:
    """Whether its word has a capital, and is either no common word or has that capital within a sentence too."""
    is_common = sign.words.lower() in word_set("english/words.txt")
    within_sentence = any(f"{letter} {sign.words}" in text for letter in "abcdefghijklmnopqrstuvwxyz,")
    return sign.words[:1].isupper() and (within_sentence or not is_common)


def measure(generator: Generator, path: Path) -> None:
    (request,) = file_requests(path, False)
    text, started = request.script.text, time.perf_counter()
    signs = generator.gloss_request(request).signs
    seconds, words = time.perf_counter() - started, len(text.split())
    spelled = Counter(sign.gloss for sign in signs if sign.spelled and not is_name(sign, text))
    counts = Counter(sign.gloss for sign in signs)
    print(f"{path.name}: {words:,} words, {1000 * seconds / words:.2f} s a thousand")
    print(f"  Signs a word: {len(signs) / words:.2f}")
    print(f"  Spelled, other than names: {spelled.total() / len(signs):.1%}, as", *list(spelled)[:25])
    print(f"  Doubtful: {sum(sign.doubtful for sign in signs) / len(signs):.1%}")
    print("  Grammar:", *(f"{gloss} {counts[gloss]}" for gloss in ("FINISH", "PAST", "AND", "IN", "FOR", "TO", "WHO")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="+", type=Path)
    parser.add_argument("--model", type=model_folder, help="recorded, free, or a folder")
    arguments = parser.parse_args()
    loaded = Generator(arguments.model)
    loaded.gloss("a")
    for script in arguments.scripts:
        measure(loaded, script)
