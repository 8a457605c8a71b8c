"""The processes that train together, as torchrun or `accelerate launch` starts them."""

import gc
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar, cast

import torch
import torch.distributed.nn  # imported later, its default arguments would hold the process group for ever
from torch import Tensor
from torch import distributed as dist

from glos_core.errors import GlosError
from glos_core.networks.runtime import choose_device

Result = TypeVar("Result")
TIMEOUT = timedelta(hours=3)  # the others wait while the leader downloads, validates or saves


@dataclass(frozen=True)
class ProcessGroup:
    """This process's place among `size` of them. Rank 0 is the leader, and a lone process is a group of one."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_leader(self) -> bool:
        return self.rank == 0

    def on_leader(self, work: Callable[[], Result]) -> Result:
        """Run `work` on the leader alone. Every process gets its result, or its GlosError."""
        if self.size == 1:
            return work()
        result, refusal = None, ""
        if self.is_leader:
            try:
                result = work()
            except GlosError as error:
                refusal = str(error)
        outcome: list[Any] = [result, refusal]
        dist.broadcast_object_list(outcome, device=torch.device("cpu"))
        result, refusal = outcome
        if refusal:
            raise GlosError(refusal)
        return cast(Result, result)

    def sum(self, values: Tensor) -> Tensor:
        """Sum `values` over all the processes, in place."""
        if self.size > 1:
            dist.all_reduce(values)
        return values

    def agrees(self, number: int) -> bool:
        """Whether every process gave the same number."""
        differs = number != self.on_leader(lambda: number)
        return int(self.sum(torch.tensor(int(differs)))) == 0

    def share_of(self, batch: int) -> int:
        """Each process's part of a batch, rounded up."""
        return math.ceil(batch / self.size)


@contextmanager
def join_process_group(device_name: str) -> Iterator[ProcessGroup]:
    """Join the processes that the launcher's environment variables name, each on a GPU of its own if it has one."""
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
        yield ProcessGroup(device)
        return
    dist.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo", timeout=TIMEOUT)
    try:
        yield ProcessGroup(device, dist.get_rank(), dist.get_world_size())
    finally:
        # The group's threads end with its last reference. One that outlives the interpreter can abort the process.
        gc.collect()
        dist.destroy_process_group()
