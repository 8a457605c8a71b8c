"""The training loop of the small networks that read motion."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from tqdm import tqdm


def optimise(
    network: nn.Module,
    loss: Callable[[Tensor], Tensor],
    examples: int,
    epochs: int,
    rate: float,
    size: int = 128,
    title: str = "",
) -> None:
    """Train a network with AdamW on a one-cycle schedule. `loss` takes a batch of about `size` example numbers."""
    batches = max(1, examples // size)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=epochs * batches + 20, pct_start=0.1)
    network.train()
    for _ in tqdm(range(epochs), title or type(network).__name__, unit="epoch", mininterval=5):
        for batch in torch.randperm(examples).tensor_split(batches):
            optimiser.zero_grad()
            loss(batch).backward()
            optimiser.step()
            schedule.step()
    network.eval()
