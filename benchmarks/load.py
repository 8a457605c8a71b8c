"""Eight clients at once, for 2,000 requests: are the answers right, and does the backend's memory stay flat?

python -m benchmarks.load
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from glos_core import Generator
from glos_core.backend.local import LocalBackend
from glos_core.pipeline.request import Request

from .speed import random_text

CLIENTS, REQUESTS, ROUNDS = 8, 2000, 4


def main() -> None:
    generator, backend = Generator(), LocalBackend()
    requests = [Request(random_text(generator, 1 + number % 12), seed=number) for number in range(48)]
    expected = [generator.answer_all([request])[0].features() for request in requests]
    client = backend.client([sys.executable, "-m", "glos_core", "serve"])
    (process,) = psutil.Process().children()

    def is_right(number: int) -> bool:
        return np.array_equal(client.generate(requests[number % 48]).features(), expected[number % 48])

    with ThreadPoolExecutor(CLIENTS) as pool:
        for _ in range(ROUNDS):
            started, right = time.perf_counter(), sum(pool.map(is_right, range(REQUESTS // ROUNDS)))
            seconds, memory = time.perf_counter() - started, process.memory_info().rss / 1e6
            print(f"{right} of {REQUESTS // ROUNDS} right, in {seconds:.1f} s; {memory:.0f} MB")
    client.generate(Request(random_text(generator, 2000)))
    print(f"After a script of 2,000 signs: {process.memory_info().rss / 1e6:.0f} MB")
    backend.stop()


if __name__ == "__main__":
    main()
