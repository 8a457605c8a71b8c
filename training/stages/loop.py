"""The optimisation loop that every stage shares, and its checkpoint."""

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from glos_core.errors import GlosError
from glos_core.files import replacing

from .presets import Schedule

CHECKPOINT = "checkpoint.pt"
SECONDS_BETWEEN_CHECKPOINTS = 60.0


@dataclass(frozen=True)
class Stage:
    """`begin` runs once, before the first update. `loss` draws a batch, and returns its loss and figures to show."""

    name: str
    schedule: Schedule
    parameters: list[nn.Parameter]
    begin: Callable[[], None]
    loss: Callable[[np.random.Generator], tuple[Tensor, dict[str, Tensor]]]


def read_checkpoint(folder: Path, run: str) -> dict[str, Any] | None:
    """`run` identifies the corpus and the settings."""
    path = folder / CHECKPOINT
    if not path.exists():
        return None
    try:
        checkpoint: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        same_run = checkpoint["run"] == run
    except (OSError, RuntimeError, EOFError, KeyError, pickle.UnpicklingError) as error:
        raise GlosError(f"{path} is damaged: delete it to start again.") from error
    if not same_run:
        raise GlosError(f"{path} is from another corpus or other settings: repeat that command, or use another folder.")
    return checkpoint


def run_stages(
    networks: nn.Module, stages: list[Stage], folder: Path, run: str, seed: int, checkpoint: dict[str, Any] | None
) -> None:
    """Every update is seeded by its number, so a run that was stopped resumes to the same result."""
    first_stage, first_update = checkpoint["position"] if checkpoint else (0, 0)
    if checkpoint:
        networks.load_state_dict(checkpoint["networks"])
    for number, stage in list(enumerate(stages))[first_stage:]:
        optimiser = torch.optim.Adam(stage.parameters, betas=(0.9, 0.99), fused=True)
        start = first_update if number == first_stage else 0
        if checkpoint and start:
            optimiser.load_state_dict(checkpoint["optimiser"])
        else:
            stage.begin()
        saved, updates = time.monotonic(), stage.schedule.updates
        bar = tqdm(range(start, updates), stage.name, updates, initial=start, unit="update", mininterval=2)
        shown: dict[str, float] = {}
        for update in bar:
            random = np.random.default_rng([seed, number, update])
            torch.manual_seed(int(random.integers(2**62)))
            optimiser.param_groups[0]["lr"] = stage.schedule.learning_rate * _warm_then_cool(update / updates)
            optimiser.zero_grad()
            loss, figures = stage.loss(random)
            loss.backward()
            if not nn.utils.clip_grad_norm_(stage.parameters, 1.0).isfinite():
                raise GlosError(f"The {stage.name}'s loss stopped being a number at update {update}: try another seed.")
            optimiser.step()
            shown = {name: 0.97 * shown.get(name, own.item()) + 0.03 * own.item() for name, own in figures.items()}
            bar.set_postfix(shown, refresh=False)
            if update + 1 == updates or time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
                state = {"networks": networks.state_dict(), "optimiser": optimiser.state_dict()}
                with replacing(folder / CHECKPOINT) as draft, draft.open("wb") as file:
                    torch.save({"run": run, "position": (number, update + 1)} | state, file)
                saved = time.monotonic()


def _warm_then_cool(progress: float) -> float:
    return min(0.05 + progress / 0.02, 1, (1 - progress) / 0.8)
