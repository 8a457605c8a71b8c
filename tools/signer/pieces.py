"""Small meshes that carry their skin weights and face shapes through every edit."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from .makehuman import MakeHuman


@dataclass(frozen=True)
class Piece:
    """vertices (V, 3), quads (F, 4), materials (F,) by name, weights (V, 55), shapes (52, V, 3)."""

    vertices: np.ndarray
    quads: np.ndarray
    materials: np.ndarray
    weights: np.ndarray
    shapes: np.ndarray

    @classmethod
    def of(cls, human: MakeHuman, material: str) -> "Piece":
        materials = np.full(len(human.quads), material, object)
        return cls(human.vertices, human.quads, materials, human.weights, np.stack(list(human.shapes.values())))

    def only(self, kept: np.ndarray) -> "Piece":
        """The quads marked in `kept` (F,), without unused vertices."""
        used, quads = np.unique(self.quads[kept], return_inverse=True)
        return Piece(
            self.vertices[used], quads.reshape(-1, 4), self.materials[kept], self.weights[used], self.shapes[:, used]
        )

    def moved(self, vertices: np.ndarray) -> "Piece":
        return replace(self, vertices=vertices)

    def made_of(self, material: str) -> "Piece":
        return replace(self, materials=np.full(len(self.quads), material, object))

    def centres(self) -> np.ndarray:
        return self.vertices[self.quads].mean(1)

    def normals(self) -> np.ndarray:
        corners = self.vertices[self.quads]
        normals = np.zeros_like(self.vertices)
        np.add.at(normals, self.quads, np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])[:, None])
        return normals / np.linalg.norm(normals, axis=1, keepdims=True)

    def edges(self) -> np.ndarray:
        """Return the edges of every quad, (4 F, 2), in the direction of its winding."""
        return np.stack([self.quads, np.roll(self.quads, -1, 1)], -1).reshape(-1, 2)

    def border(self) -> np.ndarray:
        """(B, 2), the edges that have one quad only."""
        edges = self.edges()
        _, which, counts = np.unique(np.sort(edges), axis=0, return_inverse=True, return_counts=True)
        return edges[counts[which.ravel()] == 1]

    def averaging(self) -> sparse.csr_array:
        """(V, V): each vertex to the mean of its neighbours. A border vertex looks along the border only."""
        border = self.border()
        edges = self.edges()
        links = np.r_[edges[~np.isin(edges[:, 0], border)], border, border[:, ::-1]]
        counts = np.bincount(links[:, 0], minlength=len(self.vertices))
        return sparse.csr_array((1 / counts[links[:, 0]], links.T), shape=(len(self.vertices),) * 2)

    def with_rim(self, depth: float) -> "Piece":
        """Turn the border inwards, so that the piece shows a thickness."""
        border = self.border()
        used, inner = np.unique(border, return_inverse=True)
        inner = inner.reshape(-1, 2) + len(self.vertices)
        owner = np.zeros(len(self.vertices), object)
        owner[self.quads] = self.materials[:, None]
        return Piece(
            np.r_[self.vertices, (self.vertices - depth * self.normals())[used]],
            np.r_[self.quads, np.c_[border[:, ::-1], inner]],
            np.r_[self.materials, owner[border[:, 0]]],
            np.r_[self.weights, self.weights[used]],
            np.concatenate([self.shapes, self.shapes[:, used]], axis=1),
        )


def join(pieces: list[Piece]) -> Piece:
    starts = np.cumsum([0] + [len(piece.vertices) for piece in pieces])
    return Piece(
        np.concatenate([piece.vertices for piece in pieces]),
        np.concatenate([piece.quads + start for piece, start in zip(pieces, starts, strict=False)]),
        np.concatenate([piece.materials for piece in pieces]),
        np.concatenate([piece.weights for piece in pieces]),
        np.concatenate([piece.shapes for piece in pieces], axis=1),
    )


def grid_quads(rows: int, columns: int, closed: bool = False) -> np.ndarray:
    """Quads over `rows` x `columns` vertices; `closed` joins the last column to the first."""
    numbers = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        numbers = np.c_[numbers, numbers[:, 0]]
    return np.stack([numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]], -1).reshape(-1, 4)
