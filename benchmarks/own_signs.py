"""What a library of 500 signs adds to a click, how soon a saved sign is usable, and how exactly it comes back.

python -m benchmarks.own_signs

A click is what the panel does: it looks at the folder, and asks a backend over HTTP. The backend runs in this process,
so that each figure is the processor time of both.
"""

import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from glos_core import Generator, Motion, read_library, save_sign
from glos_core.backend.client import Client
from glos_core.backend.server import Backend
from glos_core.library.contents import NO_LIBRARY
from glos_core.motion.skeleton import JOINT
from glos_core.pipeline.request import Request
from glos_core.retargeting.body import HANDS, rotvecs_to_world, signer_body

SIGNS, RUNS, SAMPLED = 500, 9, 20
SENTENCE = "My friend wants to read the new book with {}."


def word_of(number: int) -> str:
    """A word that English lacks."""
    return "zor" + "".join("bcdfghjkmp"[int(digit)] for digit in str(number))


def made_up_signs(generator: Generator) -> list[Motion]:
    """The model's signs, with each joint from the collars outward turned by about 10 degrees."""
    random = np.random.default_rng(0)
    glosses = random.choice([gloss for gloss in generator.info.vocabulary.by_gloss if gloss.isalpha()], SIGNS)
    motion = generator.generate(signs=[{"gloss": str(gloss), "ends_sentence": True} for gloss in glosses])
    signs = [motion.cut(sign.start, sign.end) for sign in motion.signs]
    for sign in signs:
        sign.rotations[:, JOINT["left_collar"] :] += random.normal(0, 0.1, (55 - JOINT["left_collar"], 3))
    return signs


def seconds(run: Callable[[], object], runs: int = RUNS) -> float:
    """The median processor time."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return statistics.median(times)


def error(motion: Motion, saved: Motion) -> float:
    """The metres by which a point of the strong hand is furthest from where it was saved."""
    sign = next(sign for sign in motion.signs if sign.library_sign)
    played, wanted = (
        signer_body().posed(rotvecs_to_world(rotations))[HANDS[1]]
        for rotations in (motion.rotations[sign.start : sign.end], saved.rotations)
    )
    return float(np.linalg.norm(played - wanted, axis=-1).max())


def measure(generator: Generator, client: Client, folder: Path) -> None:
    signs, numbers = made_up_signs(generator), count(SIGNS)

    def click(word: str, has_library: bool = True) -> Motion:
        library = read_library(folder) if has_library else NO_LIBRARY
        return client.answer_all([Request(SENTENCE.format(word))], lambda _: None, library)[0]

    def save_and_click() -> None:
        save_sign(signs[0], word := word_of(next(numbers)), folder)
        click(word)

    with tempfile.TemporaryDirectory() as scratch:  # so that this process has not read any of the library's files
        for number, sign in enumerate(signs):
            path = save_sign(sign, word_of(number), scratch)
            (folder / path.name).write_bytes(path.read_bytes())
            path.unlink()
    size = sum(path.stat().st_size for path in folder.iterdir())
    click("Mom", False)
    rows = {
        "A click without a library": seconds(lambda: click("Mom", False)),
        f"The first click with {SIGNS} signs ({size / 1e6:.1f} MB)": seconds(lambda: click(word_of(0)), 1),
        "A later click": seconds(lambda: click(word_of(1))),
        "Saving one more, and a click that uses it": seconds(save_and_click),
    }
    for name, value in rows.items():
        print(f"| {name} | {value:.3f} s |")
    worst = max(error(click(word_of(number)), signs[number]) for number in range(SAMPLED))
    print(f"| The largest error of a hand, over {SAMPLED} signs in a sentence | {1000 * worst:.2f} mm |")


if __name__ == "__main__":
    (loaded := Generator(device="cpu")).load()
    with Backend(loaded, "token", "127.0.0.1", 0) as backend, tempfile.TemporaryDirectory() as library_folder:
        threading.Thread(target=backend.serve_forever, daemon=True).start()
        measure(loaded, Client(backend.address, "token"), Path(library_folder))
        backend.shutdown()
