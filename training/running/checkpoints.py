"""What a run keeps on disk so that it can resume: one file for each stage, each replaced whole or not at all."""

import errno
import os
import pickle
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from glos_core.errors import GlosError
from glos_core.files import SCRATCH_PREFIX, replacing

FOLDER = "checkpoints"


def cannot_write(folder: Path, error: BaseException) -> GlosError:
    """The message for a failed write, with the reason from the OSError behind `error` if there is one."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError):
        cause = cause.__cause__ or cause.__context__
    reason = "the disk may be full"
    if isinstance(cause, OSError):
        reason = "the disk is full" if cause.errno in (errno.ENOSPC, errno.EDQUOT) else cause.strerror or reason
    return GlosError(
        f"Cannot write to {folder} ({reason}). Any earlier checkpoint is intact: mend that, and repeat the command."
    )


class Checkpoints:
    """`fingerprints` identifies, for each stage, the corpus and the settings that it depends on."""

    def __init__(self, model_folder: Path, fingerprints: Mapping[str, str]) -> None:
        self.folder, self.fingerprints = model_folder / FOLDER, fingerprints

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.pt"

    def read(self, name: str) -> dict[str, Any] | None:
        path = self.path(name)
        if not path.exists():
            return None
        try:
            content: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
            same_run = content["run"] == self.fingerprints.get(name)
        except (OSError, RuntimeError, EOFError, KeyError, pickle.UnpicklingError) as error:
            raise GlosError(f"{path} is damaged: delete it, to repeat that stage.") from error
        if not same_run:
            raise GlosError(
                f"{path} is from another corpus, other settings or another number of processes: "
                "repeat that command, or delete that file to repeat its stage."
            )
        return content

    def write(self, name: str, **content: Any) -> None:
        try:
            self.folder.mkdir(exist_ok=True)
            for draft in self.folder.glob(f"{SCRATCH_PREFIX}*"):  # left by a run that was killed while saving
                shutil.rmtree(draft)
            with replacing(self.path(name)) as draft, draft.open("wb") as file:
                torch.save({"run": self.fingerprints.get(name)} | content, file)
                file.flush()
                os.fsync(file.fileno())
        except (OSError, RuntimeError, GlosError) as error:  # PyTorch reports a full disk as a RuntimeError
            raise cannot_write(self.folder, error) from error

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
