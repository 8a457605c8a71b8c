"""The script behind `glos generate`'s rigs and exports.

glos_core/export/blender.py starts a Blender that runs it, with the arguments `-- GLOS_CORE_FOLDER WORK_FOLDER`.
"""

import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path


def load_package(name: str, folder: Path) -> None:
    """Import one package by its path. Those beside it stay out of reach, as they may be built for another Python."""
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def main(folder: Path) -> None:
    from glos_blender.orders import deliver
    from glos_core.errors import GlosError
    from glos_core.export.blender import ORDER, OUTCOME
    from glos_core.processes import end_with_parent

    order = json.loads((folder / ORDER).read_bytes())
    end_with_parent(leftovers=[folder, *(Path(draft).parent for draft in order["outputs"])])
    try:
        outcome: dict[str, object] = {"notes": deliver(folder, order)}
    except GlosError as error:
        outcome = {"error": str(error)}
    (folder / OUTCOME).write_text(json.dumps(outcome), encoding="ascii")


def run_and_exit(job: Callable[[Path], None]) -> None:
    """Load both packages, run `job` on the work folder, and end Blender. The files in that folder tell how it went."""
    try:
        core, folder = map(Path, sys.argv[-2:])
        load_package("glos_core", core)
        load_package("glos_blender", Path(__file__).parent)
        job(folder)
    except Exception:
        traceback.print_exc()
    sys.stderr.flush()
    os._exit(0)  # Blender's module can hang as Python ends


if __name__ == "__main__":
    run_and_exit(main)
