"""A loose top, trousers and shoes, cut from MakeHuman's tights."""

import numpy as np

from glos_core.motion.skeleton import JOINT

from .makehuman import MakeHuman
from .pieces import Piece
from .surfaces import smoothed, spanned


def clothes(human: MakeHuman) -> list[Piece]:
    """Return the top, the trousers and the shoes. The top's edges are raw."""
    tights = Piece.of(human, "top").only(human.in_group("helper-tights"))
    height = tights.centres()[:, 1]
    on_arm = tights.weights[:, JOINT["left_shoulder"] :].sum(1)[tights.quads].mean(1) > 0.5
    hem, ankle = human.joint("pelvis")[1] - 0.025, human.joint("l-ankle")[1]

    def cut(material: str, kept: np.ndarray, level_at: float) -> Piece:
        piece = tights.only(kept)
        edge = piece.border()[:, 0]
        piece.vertices[edge[np.abs(piece.vertices[edge, 1] - level_at) < 0.06], 1] = level_at
        return piece.made_of(material)

    top = _draped(cut("top", (height > hem) | on_arm, hem - 0.01), ease=0.003)
    top = top.moved(top.vertices + top.normals() * _ramp(top.vertices[:, 1], hem + 0.16, hem) * 0.014 * _on_trunk(top))
    trousers = _draped(cut("trousers", (height < hem + 0.06) & (height > ankle) & ~on_arm, ankle - 0.01), ease=0.002)
    knee = human.joint("l-knee")[1]
    flare = 0.012 * _ramp(trousers.vertices[:, 1], knee + 0.3, knee) + 0.014 * _ramp(
        trousers.vertices[:, 1], knee, ankle
    )
    trousers = trousers.moved(trousers.vertices + trousers.normals() * flare)
    shoes = _draped(cut("shoes", height < ankle + 0.08, ankle + 0.08), ease=0.004)
    shoes.vertices[:, 1] = shoes.vertices[:, 1].clip(tights.vertices[:, 1].min())
    return [top, trousers.with_rim(0.02), shoes]


def _ramp(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    return ((values - zero) / (one - zero)).clip(0, 1)[:, None]


def _on_trunk(piece: Piece) -> np.ndarray:
    return piece.weights[:, : JOINT["neck"]].sum(1, keepdims=True)


def _draped(piece: Piece, ease: float) -> Piece:
    """Return the piece as cloth, which spans the body's hollows, and stands `ease` metres off it."""
    piece = smoothed(spanned(piece, 60), 4)
    return piece.moved(piece.vertices + ease * piece.normals())
