"""Running a script's scenarios in Blender, with the extension installed from the zip that is its first argument."""

import json
import os
import sys
import traceback
from pathlib import Path

import bpy


def run_scenarios(namespace, before_each):
    """Run each `check_` function of `namespace`, write outcomes.json, and end Blender."""
    bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
    outcomes = {}
    for name, check in list(namespace.items()):
        if name.startswith("check_"):
            try:
                before_each()
                check()
                outcomes[name] = "passed"
            except Exception:
                outcomes[name] = traceback.format_exc()
    Path("outcomes.json").write_text(json.dumps(outcomes))
    os._exit(0)  # Blender's module can hang as Python ends
