"""The script that converts motion capture for `glos prepare` and `glos teach`.

training/importers/mocap.py starts a Blender that runs it, with the arguments `-- GLOS_CORE_FOLDER WORK_FOLDER`.
"""

import json
import runpy
from pathlib import Path

ADDON = Path(__file__).parents[1]


def main(folder: Path) -> None:
    """Write each take of the order as an .npz file, or else a text file with the reason why it cannot be."""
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
    runpy.run_path(str(ADDON / "headless.py"))["run_and_exit"](main)  # by path, as the add-on is not yet importable
