"""Using Blender's own importers and exporters, which the user may have unticked."""

from collections.abc import Iterator
from contextlib import contextmanager

import addon_utils
import bpy


@contextmanager
def enabled_addon(module: str) -> Iterator[None]:
    """Enable an add-on for the length of the block, and leave the preferences as they were."""
    preferences = bpy.context.preferences
    was_ticked, was_loaded = addon_utils.check(module)
    was_dirty = preferences.is_dirty
    if not (was_ticked and was_loaded):
        addon_utils.enable(module, default_set=True)  # the glTF add-on fails without its entry in the preferences
    try:
        yield
    finally:
        if not was_ticked:
            addon_utils.disable(module, default_set=True)
            preferences.is_dirty = was_dirty
