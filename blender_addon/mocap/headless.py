"""The script that converts motion capture for `glos prepare` and `glos teach`.

training/importers/mocap.py starts a Blender that runs it, with the arguments `-- GLOS_CORE_FOLDER WORK_FOLDER`.
"""

import json
import os
import runpy
import sys
import traceback
from pathlib import Path

ADDON = Path(__file__).parents[1]


def main(core: Path, folder: Path) -> None:
    """Write each take of the order as an .npz file, or else a text file with the reason why it cannot be."""
    load_package = runpy.run_path(str(ADDON / "headless.py"))["load_package"]
    load_package("glos_core", core)
    load_package("glos_blender", ADDON)
    import glos_blender
    from glos_blender.faults import cause_of
    from glos_blender.mocap.take import read_take
    from glos_blender.rigs.mapping import read_mapping
    from glos_core.errors import GlosError
    from glos_core.export.blender import ORDER
    from glos_core.export.parameters import write_npz
    from glos_core.processes import end_with_parent

    order = json.loads((folder / ORDER).read_bytes())
    end_with_parent(leftovers=[folder])
    glos_blender.register_data()
    for take in order["takes"]:
        reason = Path(take["reason"])
        reason.write_text("Blender stopped while reading it: export it again", encoding="utf-8")
        try:
            given_bones = read_mapping(Path(order["mapping"])) if order["mapping"] else {}
            write_npz(Path(take["motion"]), read_take(Path(take["source"]), given_bones))
            reason.unlink()
        except GlosError as error:
            reason.write_text(str(error), encoding="utf-8")
        except Exception as error:  # one strange file must not end the batch
            reason.write_text(f"Blender cannot convert it ({cause_of(error)})", encoding="utf-8")


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[-2:]))
    except Exception:
        traceback.print_exc()
    sys.stderr.flush()
    os._exit(0)  # Blender's module can hang as Python ends. The files tell how it went
