"""What `glos evaluate` is asked, and what it finds. docs/evaluation.md has the method."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .distances import POINTS, dtw_jpe

Figures = dict[str, float]
WRISTS = [POINTS.index("left_wrist"), POINTS.index("right_wrist")]
MOST_PICTURED = 24


@dataclass(frozen=True)
class Settings:
    """The options of `glos evaluate`, under the same names."""

    signers: Path | None = None
    landmarks: Path | None = None
    sentences: Path | None = None
    first_takes: bool = False
    sentence_length: int = 8
    split: str | None = None
    glosses: str = "reference"
    lengths: str = "train"
    length_offset: int = 0
    invent: bool = False
    epochs: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Evaluation:
    """The results of an evaluation.

    rows: each system's figures.
    notes: the sentences that are printed under the table.
    details: further figures, for the JSON report.
    worst: the least legible signs by caption, each as the real and the generated POINTS (frames, points, 3).
    """

    rows: dict[str, Figures]
    notes: list[str]
    details: dict[str, object] = field(default_factory=dict)
    worst: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)


def distance_figures(motions: list[np.ndarray], references: list[np.ndarray]) -> Figures:
    """Return the motions' mean DTW-JPE from their references, and mean travel. Each is POINTS (frames, points, 3)."""
    errors = [dtw_jpe(points, reference) for points, reference in zip(motions, references, strict=True)]
    travel = [np.linalg.norm(np.diff(points[:, WRISTS], axis=0), axis=-1).sum() for points in motions]
    figures = {f"dtw_jpe_{part}_cm": float(np.mean([error[part] for error in errors])) for part in errors[0]}
    return figures | {"travel_cm": 100 * float(np.mean(travel))}
