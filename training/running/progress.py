"""A stage's progress: a bar with the time left, and TensorBoard's logs."""

import sys
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from .checkpoints import cannot_write

UPDATES_PER_LOG = 20


class Progress:
    def __init__(self, stage: str, done: int, updates: int, logs: Path | None, shown: bool) -> None:
        self.stage, self.logs, self.first_update = stage, logs, done + 1
        self.writer: SummaryWriter | None = None
        self.smoothed: dict[str, float] = {}
        pause = 1 if sys.stderr.isatty() else 20  # a log file keeps every redrawing
        self.bar = tqdm(None, stage, updates, initial=done, unit="update", mininterval=pause, disable=not shown)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.bar.close()
        if self.writer:
            with suppress(OSError):  # the checkpoint that follows names a full disk
                self.writer.close()

    def updated(self, update: int, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            if name != "learning_rate":
                self.smoothed[name] = 0.95 * self.smoothed.get(name, value) + 0.05 * value
        self.bar.set_postfix(self.smoothed, refresh=False)
        self.bar.update()
        if update % UPDATES_PER_LOG == 0 or update == self.first_update:
            self._log("train", update, figures)

    def validated(self, update: int, figures: dict[str, float]) -> None:
        listed = ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
        self.bar.write(f"{self.stage}, validation at update {update}: {listed}", sys.stderr)
        self._log("validation", update, figures)

    def _log(self, group: str, update: int, figures: dict[str, float]) -> None:
        if not self.logs:
            return
        try:
            # What a killed run logged after its last checkpoint is replaced.
            self.writer = self.writer or SummaryWriter(self.logs / self.stage, purge_step=self.first_update)
            for name, value in figures.items():
                self.writer.add_scalar(f"{self.stage} {group}/{name}", value, update)
        except OSError as error:
            raise cannot_write(self.logs, error) from error
