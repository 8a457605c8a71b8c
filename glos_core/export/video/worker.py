"""The child process that makes a video. A graphics driver or a codec that crashes takes only this with it."""

import json
import os
from pathlib import Path

from ...errors import GlosError
from ...processes import end_with_parent
from .order import OUTCOME, PROGRESS, PROGRESS_STEPS, Order


def main(folder: Path) -> None:
    order = Order.read(folder)
    end_with_parent(leftovers=[folder, order.output.parent])
    try:
        outcome: dict[str, object] = {"notes": _make(order)}
    except GlosError as error:
        outcome = {"error": str(error)}
    except ModuleNotFoundError as error:
        outcome = {"error": f"Video needs the package {error.name}: install GLOS again."}
    (folder / OUTCOME).write_text(json.dumps(outcome), encoding="ascii")
    os._exit(0)  # a driver can hang as Python ends


def _make(order: Order) -> list[str]:
    from av import FFmpegError

    from .composing import Composer

    with (order.folder / PROGRESS).open("wb", buffering=0) as file:
        composer = Composer(order, lambda share: file.write(bytes(_steps_to_add(share, file.tell()))))
        try:
            composer.write()
        except OSError as error:
            raise GlosError(f"Cannot write {order.output.name} ({error.strerror}): choose another place.") from error
        except FFmpegError as error:
            raise GlosError(f"Cannot encode {order.output.name} ({error.strerror}): choose another format.") from error
    return list(dict.fromkeys(composer.notes))


def _steps_to_add(share: float, steps_reported: int) -> int:
    return max(int(min(share, 1) * PROGRESS_STEPS) - steps_reported, 0)
