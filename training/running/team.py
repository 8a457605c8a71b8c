"""The processes that train together, as torchrun or `accelerate launch` starts them. Alone, a process is a team."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed.nn  # imported later, its default arguments would hold the process group for ever
from torch import Tensor
from torch import distributed as dist

from glos_core.errors import GlosError
from glos_core.networks.runtime import choose_device

Result = TypeVar("Result")
PATIENCE = timedelta(hours=3)  # the others wait while the leader downloads, validates or saves


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def lead(self, work: Callable[[], Result]) -> Result:
        """Only the leader works. Everyone gets its result, or its GlosError."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None, None]
        if self.leads:
            try:
                outcome[0] = work()
            except GlosError as error:
                outcome[1] = str(error)
        dist.broadcast_object_list(outcome, device=torch.device("cpu"))
        if outcome[1]:
            raise GlosError(outcome[1])
        result: Result = outcome[0]
        return result

    def total(self, values: Tensor) -> Tensor:
        """Summed over the team, in place."""
        if self.size > 1:
            dist.all_reduce(values)
        return values

    def agrees(self, number: int) -> bool:
        return int(self.total(torch.tensor(int(number != self.lead(lambda: number))))) == 0

    def share_of(self, batch: int) -> int:
        return -(-batch // self.size)


@contextmanager
def joined(device_name: str) -> Iterator[Team]:
    device = choose_device(device_name)
    if device.type == "cuda":
        number = int(os.environ.get("LOCAL_RANK", 0))
        if number >= torch.cuda.device_count():
            raise GlosError("There are more processes than GPUs on this machine: start one for each GPU.")
        torch.cuda.set_device(device := torch.device("cuda", number))
        # Without these, a resumed run would drift from an unbroken one.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team(device)
        return
    dist.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
    try:
        yield Team(device, dist.get_rank(), dist.get_world_size())
    finally:
        # The group's threads end with its last reference. One that outlives the interpreter can abort the process.
        gc.collect()
        dist.destroy_process_group()
