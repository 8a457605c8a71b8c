"""Filling the frames in which a tracker or an estimator lost something."""

import numpy as np


def fill_gaps(values: np.ndarray) -> np.ndarray:
    """Interpolate each group of `values` (frames, groups, ...) through the frames in which any of it is NaN.

    A gap at either end holds the nearest known frame. A group that is never known stays NaN.
    """
    filled = values.copy()
    frames = np.arange(len(values))
    seen_by_group = np.isfinite(values).all(axis=tuple(range(2, values.ndim))).T
    for group in np.flatnonzero(seen_by_group.any(1) & ~seen_by_group.all(1)):
        seen = seen_by_group[group]
        known = values[seen, group]
        position = np.interp(frames, frames[seen], np.arange(len(known)))
        share = (position % 1).reshape(-1, *[1] * (known.ndim - 1))
        filled[:, group] = known[position.astype(int)] * (1 - share) + known[np.ceil(position).astype(int)] * share
    return filled
