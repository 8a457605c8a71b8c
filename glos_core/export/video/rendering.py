"""Having the worker make a video of a shot, whole or not at all."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...errors import GlosError
from ...files import replacing, scratch_folder, set_aside
from ...processes import end_child, last_line, start_child
from ...signals import postponing_signals
from ..blender import child_environment
from ..delivery import Delivery
from .options import frame_number, frame_path
from .order import OUTCOME, PROGRESS, PROGRESS_STEPS, Order
from .progress import Progress

POLL_SECONDS = 0.1
# The worker finds its packages where this process does. In Blender, those include the extension's wheels.
RUN_WORKER = (
    "import pathlib, sys; sys.path[:] = sys.argv[2:]; "
    "from glos_core.export.video.worker import main; main(pathlib.Path(sys.argv[1]))"
)


def render(folder: Path, draft: Path, delivery: Delivery, progress: Progress) -> list[str]:
    """Make a video of the shot in `folder`, and return notes for the user. `draft` must come from `drafting`.

    `progress` is called several times a second, whether or not a frame has been made.
    """
    Order(folder, draft, delivery).write()
    packages = [str(Path(__file__).parents[3]), *(entry for entry in sys.path if Path(entry).is_absolute())]
    command = [sys.executable, "-I", "-c", RUN_WORKER, str(folder), *packages]
    environment = child_environment(folder, renders=True) | {"OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as errors, ExitStack() as stack:
        with postponing_signals():
            worker = start_child(command, environment, subprocess.DEVNULL, errors)
            stack.callback(end_child, worker)
        while worker.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                worker.wait(POLL_SECONDS)
            progress((folder / PROGRESS).stat().st_size / PROGRESS_STEPS if (folder / PROGRESS).exists() else 0)
        cause = last_line(errors) or f"exit status {worker.returncode}"
    if not (folder / OUTCOME).exists():
        raise GlosError(f"Rendering {draft.name} stopped ({cause}): try a smaller size, or another renderer.")
    outcome = json.loads((folder / OUTCOME).read_bytes())
    if "error" in outcome:
        raise GlosError(outcome["error"])
    progress(1)
    return list(outcome["notes"])


@contextmanager
def drafting(path: Path, notes: list[str]) -> Iterator[Path]:
    """Yield a draft of a video, which takes `path`'s place only if the block succeeds.

    PNG frames are numbered after the draft, and all take their places then. `notes` is told of those that an earlier,
    longer render left, which are set aside.
    """
    if path.suffix.lower() != ".png":
        with replacing(path) as draft:
            yield draft.absolute()
        return
    try:
        with scratch_folder(path.parent, private=False) as folder:
            yield (folder / path.name).absolute()
            frames = sorted(folder.iterdir())
            numbers = (frame_number(path, Path(name)) for name in os.listdir(path.parent))  # noqa: PTH208
            stale = sorted(number for number in numbers if number is not None and number >= len(frames))
            notes += set_aside([frame_path(path, number) for number in stale], "frames")
            for frame in frames:
                frame.replace(path.with_name(frame.name))
    except OSError as error:
        raise GlosError(f"Cannot write {path} ({error.strerror or error}): choose another place.") from error
