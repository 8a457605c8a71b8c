"""Quick pictures of the signer's mesh, with NumPy and no Blender. Edges are outlined, to set fingers apart."""

from functools import cache

import numpy as np
from PIL import Image

from glos_core.motion.signer import signer_arrays
from glos_core.notation.geometry import X, Y, axis_rotations, vertex_normals

LIGHT = np.array([-0.35, 0.45, 0.82])
BACKGROUND = (236, 238, 241)
OUTLINE_DEPTH = 0.004  # metres: a step in depth that is drawn as a line
BOX_SIZES = (1, 2, 3, 4, 6, 9, 14, 22, 36, 64, 128, 4096)  # pixels: triangles are filled in groups of like size


@cache
def _quads_and_colours() -> tuple[np.ndarray, np.ndarray]:
    quads, materials, looks = signer_arrays("quads", "quad_materials", "material_looks")
    return quads, 255 * (looks[materials, :3] + 0.03) ** (1 / 2.2)


def view_rotation(yaw: float, pitch: float = 0) -> np.ndarray:
    """From the world to a camera that has gone `yaw` degrees round to the signer's right, and `pitch` degrees up."""
    return np.asarray(axis_rotations(X, np.radians(pitch)) @ axis_rotations(Y, np.radians(yaw)))


def picture(
    vertices: np.ndarray, view: np.ndarray, centre: np.ndarray, height: float, size: tuple[int, int]
) -> Image.Image:
    """An orthographic picture of the posed vertices (V, 3), `height` metres tall. Those that are NaN are left out."""
    quads, colours = _quads_and_colours()
    seen = (vertices - centre) @ view.T
    brightness = 0.42 + 0.62 * (vertex_normals(np.nan_to_num(seen), quads) @ LIGHT).clip(0)
    pixels = seen[:, :2] * [1, -1] * size[1] / height + np.array(size) / 2
    triangles = quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
    pixel_numbers, triangle_numbers, shares = _fragments(pixels[triangles].astype(np.float32), size)
    depths = (seen[triangles[triangle_numbers], 2] * shares).sum(1)
    depth_map = np.full(size[0] * size[1], -9.0)
    np.maximum.at(depth_map, pixel_numbers, depths)
    nearest = depths == depth_map[pixel_numbers]
    shown = triangle_numbers[nearest]
    image = np.tile(np.array(BACKGROUND, float), (len(depth_map), 1))
    image[pixel_numbers[nearest]] = (
        colours[shown // 2] * (brightness[triangles[shown]] * shares[nearest]).sum(1)[:, None]
    )
    image, depth_map = image.reshape(size[1], size[0], 3), depth_map.reshape(size[1], size[0])
    for axis in (0, 1):
        edges = [np.take(depth_map, [end], axis) for end in (0, -1)]
        crease = np.diff(depth_map, 2, axis, prepend=edges[0], append=edges[1])
        image[crease > OUTLINE_DEPTH + height / size[1]] *= 0.55
    return Image.fromarray(image.clip(0, 255).astype(np.uint8))


def _fragments(corners: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """Triangles (T, 3, 2) -> each pixel in one that faces us, that triangle, and its corners' shares (n, 3)."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    lows, highs = np.ceil(corners.min(1)).clip(0), np.minimum(np.floor(corners.max(1)), np.array(size) - 1)
    drawn = np.flatnonzero((areas < 0) & (highs >= lows).all(1))
    groups = np.searchsorted(BOX_SIZES, (highs - lows)[drawn].max(1) + 1)
    found = []
    for group in np.unique(groups):
        chosen = drawn[groups == group]
        width, tall = (highs - lows)[chosen].max(0).astype(int) + 1
        down, across = np.divmod(np.arange(width * tall), width)
        x, y = lows[chosen, :1] + across.astype(np.float32), lows[chosen, 1:] + down.astype(np.float32)
        dx, dy = x - corners[chosen, 0, :1], y - corners[chosen, 0, 1:]
        u = (dx * second[chosen, 1:] - dy * second[chosen, :1]) / areas[chosen, None]
        v = (dy * first[chosen, :1] - dx * first[chosen, 1:]) / areas[chosen, None]
        inside = (u >= -1e-4) & (v >= -1e-4) & (u + v <= 1.0001) & (x < size[0]) & (y < size[1])
        u, v = u[inside], v[inside]
        numbers = y[inside].astype(int) * size[0] + x[inside].astype(int)
        found.append((numbers, chosen[np.nonzero(inside)[0]], np.stack([1 - u - v, u, v], 1)))
    return tuple(np.concatenate(column) for column in zip(*found, strict=True))
