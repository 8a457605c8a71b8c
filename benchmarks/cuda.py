"""Whether CUDA and the CPU agree on a model, and how fast each signs.

python -m benchmarks.cuda [MODEL] [--signs 8 2000]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch

from glos_core import Generator
from glos_core.networks.runtime import load_networks
from glos_training.evaluation.distances import POINTS
from glos_training.evaluation.systems import random_sentences
from glos_training.landmarks.front_view import places


def main(model: Path | None, signs: list[int]) -> None:
    generators = {device: Generator(model, device) for device in ("cpu", "cuda")}
    info = generators["cpu"].info

    def text(count: int) -> str:
        glosses = np.random.default_rng(count).choice(sorted(info.vocabulary.by_gloss), count).tolist()
        return " . ".join(map(" ".join, random_sentences(glosses, 8, 0)))

    networks, config = load_networks(generators["cpu"].folder, info), info.config
    torch.manual_seed(0)
    tokens = torch.randint(min(config.codes, default=config.levels), (8, config.window, sum(config.part_digits)))
    inputs = (tokens, torch.arange(1, 9), torch.randn(8, config.window, config.width))
    with torch.no_grad():
        on_cpu, on_cuda = (
            networks.to(device).denoiser(*(tensor.to(device) for tensor in inputs)).softmax(-1).cpu()
            for device in generators
        )
    print(f"Largest difference in a probability: {(on_cpu - on_cuda).abs().max():.1e}")
    motions = [generator.generate(text(24), glosses=True) for generator in generators.values()]
    cpu_points, cuda_points = (places(motion, info.skeleton, POINTS) for motion in motions)
    distances = 1000 * np.linalg.norm(cpu_points - cuda_points, axis=-1)
    print(f"Joints apart, over 24 signs from one seed: mean {distances.mean():.4f} mm, most {distances.max():.4f} mm")
    for count in signs:
        seconds = []
        for _ in range(3):
            started = time.perf_counter()
            frames = len(generators["cuda"].generate(text(count), glosses=True))
            seconds.append(time.perf_counter() - started)
        best = min(seconds)
        print(f"{count} signs on {torch.cuda.get_device_name()}: {best:.3f} s, {frames / best:,.0f} frames/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument("--signs", type=int, nargs="+", default=[8, 2000])
    main(**vars(parser.parse_args()))
