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
    """As the command's options."""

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
    """rows: each system's figures. details: further figures, for the JSON report.

    worst: by caption, POINTS (frames, points, 3) of the real motion and of the model's.
    """

    rows: dict[str, Figures]
    notes: list[str]
    details: dict[str, object] = field(default_factory=dict)
    worst: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)


def distance_figures(made: list[np.ndarray], real: list[np.ndarray]) -> Figures:
    """Mean DTW-JPE and travel, of POINTS (frames, points, 3)."""
    errors = [dtw_jpe(own, wanted) for own, wanted in zip(made, real, strict=True)]
    travel = [np.linalg.norm(np.diff(own[:, WRISTS], axis=0), axis=-1).sum() for own in made]
    figures = {f"dtw_jpe_{part}_cm": float(np.mean([own[part] for own in errors])) for part in errors[0]}
    return figures | {"travel_cm": 100 * float(np.mean(travel))}
