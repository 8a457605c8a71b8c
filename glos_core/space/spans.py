"""Many stretches of frames, worked on at once."""

import numpy as np


class Spans:
    """Stretches from `starts` to before `ends`, both (spans,), with their frames laid end to end as rows.

    frames, span: (rows,), each row's frame and the number of its span.
    first, last: (spans,), each span's first and last row.
    progress: (rows,), from 0 at a span's first frame to 1 at its last.
    """

    def __init__(self, starts: np.ndarray, ends: np.ndarray) -> None:
        self.starts, self.ends, self.lengths = starts, ends, ends - starts
        self.last = np.cumsum(self.lengths) - 1
        self.first = self.last + 1 - self.lengths
        self.span = np.repeat(np.arange(len(starts)), self.lengths)
        self._rows = np.arange(len(self.span))
        elapsed = self._rows - self.first[self.span]
        self.frames = starts[self.span] + elapsed
        self.progress = elapsed / (self.lengths - 1).clip(1)[self.span]

    def only(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen])

    def least(self, values: np.ndarray) -> np.ndarray:
        """(rows, ...) -> (spans, ...), as for `most` and `mean`."""
        return np.minimum.reduceat(values, self.first)

    def most(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.first)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((np.add.reduceat(values, self.first).T / self.lengths).T)

    def row_of_least(self, values: np.ndarray) -> np.ndarray:
        """(rows,) -> (spans,)."""
        return np.asarray(np.lexsort((values, self.span))[self.first])

    def neighbours(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values (rows, ...) a frame earlier and a frame later. Each span holds its ends."""
        earlier = np.maximum(self._rows - 1, self.first[self.span])
        return values[earlier], values[np.minimum(self._rows + 1, self.last[self.span])]

    def smoothed(self, values: np.ndarray) -> np.ndarray:
        for _ in range(2):
            earlier, later = self.neighbours(values)
            values = (earlier + values + later) / 3
        return values
