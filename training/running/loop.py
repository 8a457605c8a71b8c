"""The optimisation loop that every stage shares."""

import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from glos_core.errors import GlosError

from ..precision import autocast
from .checkpoints import Checkpoints
from .presets import Schedule
from .process_group import ProcessGroup
from .progress import Progress

SECONDS_BETWEEN_CHECKPOINTS = 60.0
SHARE_SPENT_SAVING = 0.05  # a large model is saved less often
VALIDATION_BATCHES = 8
Losses = dict[str, Tensor]


@dataclass(frozen=True)
class Stage:
    """One thing to train, and how.

    state: all that the stage changes. Its parameters are trained, unless they are frozen.
    loss: draws a batch of the given size, and returns its loss and figures to show.
    validate: figures on data that is not trained on. The weights with the least `score` are kept.
    begin: runs once, before the first update.
    """

    name: str
    schedule: Schedule
    state: nn.Module
    loss: Callable[[np.random.Generator, int], tuple[Tensor, Losses]]
    validate: Callable[[], dict[str, float]]
    begin: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Run:
    """What all the stages of one training run share."""

    group: ProcessGroup
    checkpoints: Checkpoints
    logs: Path | None
    seed: int
    mixed_precision: bool


class _Loss(nn.Module):
    """A stage's loss as a module's `forward`, which is what DistributedDataParallel wraps."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.trained = nn.ParameterList(weights for weights in stage.state.parameters() if weights.requires_grad)
        self.forward = stage.loss  # type: ignore[assignment]


def mean_figures(loss: Callable[[np.random.Generator], tuple[Tensor, Losses]]) -> dict[str, float]:
    """Validate by the mean loss, over batches that are drawn alike every time."""
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    rows = [{"score": total} | figures for total, figures in (loss(random) for _ in range(VALIDATION_BATCHES))]
    return {name: float(np.mean([float(row[name]) for row in rows])) for name in rows[0]}


def run_stage(stage: Stage, run: Run) -> dict[str, float]:
    """Train a stage. The best weights are left in `stage.state`, and their validation figures are returned.

    Every update is seeded by its number, so a run that was stopped resumes to the same result.
    """
    saved = run.checkpoints.read(stage.name)
    if not run.group.agrees(saved["update"] if saved else 0):
        raise GlosError("The processes see different checkpoints: give every machine the same, shared model folder.")
    if saved:
        stage.state.load_state_dict(saved["state"])
    else:
        stage.begin()
    if not saved or saved["update"] < stage.schedule.updates:
        return _Training(stage, run, saved).finish()
    stage.state.eval()
    return dict(saved["figures"])


class _Training:
    """A stage in progress. `saved` is the checkpoint to resume from, if any."""

    def __init__(self, stage: Stage, run: Run, saved: dict[str, Any] | None) -> None:
        self.stage, self.run = stage, run
        loss = _Loss(stage)
        self.parameters = list(loss.trained)
        self.loss = DistributedDataParallel(loss, find_unused_parameters=True) if run.group.size > 1 else loss
        self.optimiser = torch.optim.AdamW(
            self.parameters, betas=(0.9, 0.99), weight_decay=stage.schedule.weight_decay, fused=True
        )
        self.update_count, self.best_weights, self.best_figures = 0, {}, {"score": math.inf}
        if saved:
            self.optimiser.load_state_dict(saved.pop("optimiser"))
            self.update_count, self.best_weights, self.best_figures = saved["update"], saved["best"], saved["figures"]
            saved.clear()  # which frees the memory of its copy of the weights
        self.next_save = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS

    def finish(self) -> dict[str, float]:
        stage, group, updates = self.stage, self.run.group, self.stage.schedule.updates
        validations = set(np.linspace(0, updates, stage.schedule.validations + 1).round()[1:].astype(int))
        with Progress(stage.name, self.update_count, updates, self.run.logs, shown=group.is_leader) as progress:
            while self.update_count < updates:
                figures = self._update()
                if self.update_count in validations:
                    self._keep_if_best(group.on_leader(lambda: self._validate(progress)))
                group.on_leader(lambda: self._record(progress, figures))  # noqa: B023
        stage.state.load_state_dict(self.best_weights or stage.state.state_dict())
        stage.state.eval()
        finished = {"update": updates, "state": stage.state.state_dict(), "figures": self.best_figures}
        group.on_leader(lambda: self.run.checkpoints.write(stage.name, **finished))
        return self.best_figures

    def _update(self) -> Losses:
        stage, group = self.stage, self.run.group
        random = np.random.default_rng([self.run.seed, zlib.crc32(stage.name.encode()), self.update_count, group.rank])
        torch.manual_seed(int(random.integers(2**62)))
        rate = stage.schedule.learning_rate * _learning_rate_factor(self.update_count / stage.schedule.updates)
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.zero_grad()
        stage.state.train()
        with autocast(group.device, self.run.mixed_precision):
            loss, figures = self.loss(random, group.share_of(stage.schedule.batch))
        loss.backward()
        # Every process holds the same gradients by now, so all stop together.
        if not nn.utils.clip_grad_norm_(self.parameters, 1.0).isfinite():
            raise self._diverged(self.update_count + 1)
        self.optimiser.step()
        self.update_count += 1
        return {"loss": loss, "learning_rate": torch.tensor(rate)} | figures

    @torch.no_grad()
    def _validate(self, progress: Progress) -> dict[str, float]:
        self.stage.state.eval()
        with autocast(self.run.group.device, self.run.mixed_precision):
            figures = self.stage.validate()
        progress.validated(self.update_count, figures)
        return figures

    def _keep_if_best(self, figures: dict[str, float]) -> None:
        if not math.isfinite(figures["score"]):
            raise self._diverged(self.update_count)
        if figures["score"] <= self.best_figures["score"]:
            self.best_figures = figures | {"update": self.update_count}
            self.best_weights = _copied(self.stage.state)

    def _diverged(self, update: int) -> GlosError:
        name = self.stage.name
        return GlosError(
            f"The {name}'s loss stopped being a number at update {update}. Any earlier checkpoint is intact. To repeat "
            f"this stage alone, delete {self.run.checkpoints.path(name)} and --set a lower {name}.learning_rate."
        )

    def _record(self, progress: Progress, figures: Losses) -> None:
        """Show an update's figures, and save a checkpoint if one is due."""
        progress.updated(self.update_count, {name: value.item() for name, value in figures.items()})
        started, state = time.monotonic(), self.stage.state
        if started < self.next_save or self.update_count == self.stage.schedule.updates:
            return
        if all(values.isfinite().all() for values in state.state_dict().values()):  # if not, the next update says so
            content = {
                "optimiser": self.optimiser.state_dict(),
                "best": self.best_weights,
                "figures": self.best_figures,
            }
            self.run.checkpoints.write(self.stage.name, update=self.update_count, state=state.state_dict(), **content)
            spent = time.monotonic() - started
            self.next_save = started + max(SECONDS_BETWEEN_CHECKPOINTS, spent / SHARE_SPENT_SAVING)


def _copied(state: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights on the CPU. Tied weights stay one tensor."""
    weights = state.state_dict()
    distinct = {(tensor.data_ptr(), tensor.shape): tensor for tensor in weights.values()}
    copies = {key: tensor.to("cpu", copy=True) for key, tensor in distinct.items()}
    return {name: copies[tensor.data_ptr(), tensor.shape] for name, tensor in weights.items()}


def _learning_rate_factor(progress: float) -> float:
    """The share of the peak rate. It rises over the first 2% of the updates, and falls to 0 over the last 80%."""
    return min(0.05 + progress / 0.02, 1, (1 - progress) / 0.8)
