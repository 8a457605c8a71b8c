"""The faces of data/face, and laying them over a motion's face."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from ...word_tables import word_table

Face = dict[str, np.ndarray]  # ARKit shape names, each with its weights (frames,)
Shapes = Mapping[str, float]  # ARKit shape names, each with one weight
EXPRESSION_TABLE, MOUTH_TABLE = "face/expressions.txt", "face/mouths.txt"
JAW = "jawOpen"  # it is played as the rotation of the jaw
SMILES = ("mouthSmileLeft", "mouthSmileRight")


@cache
def shape_table(name: str) -> dict[str, Shapes]:
    """A table of lines such as 'happy -> mouthSmile*=0.7', in which a star stands for Left and Right."""
    table: dict[str, Shapes] = {}
    for key, entries in word_table(name).items():
        pairs = (entry.split("=") for entry in entries)
        table[key] = {shape.replace("*", side): float(weight) for shape, weight in pairs for side in ("Left", "Right")}
    return table


def mixed(faces: Iterable[Shapes], weights: np.ndarray) -> Face:
    """The sum of n faces, each by its column of `weights`, (frames, n). Shapes that stay at 0 are left out."""
    face: Face = {}
    for shapes, column in zip(faces, weights.T, strict=True):
        if column.any():
            for name, weight in shapes.items():
                face[name] = face.get(name, 0) + weight * column
    return face


def show(face: Face, added: Face) -> None:
    """Raise each shape of `face` to at least its weights in `added`."""
    for name, weights in added.items():
        face[name] = np.maximum(face[name], weights.clip(0, 1), dtype=np.float32)


def damp(face: Face, beginnings: tuple[str, ...], amount: np.ndarray) -> None:
    """Take `amount`, (frames,) from 0 to 1, off every shape whose name has one of these beginnings."""
    if amount.any():
        kept = (1 - amount).clip(0, 1).astype(np.float32)
        face |= {name: weights * kept for name, weights in face.items() if name.startswith(beginnings)}
