"""Changes to Blender's data that last only as long as an export."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy


@contextmanager
def meanwhile(owner: Any, name: str, value: Any) -> Iterator[None]:
    """Set a property, if it can be set, and put it back afterwards."""
    before = getattr(owner, name)
    changes = before != value and not owner.is_property_readonly(name)
    if changes:
        setattr(owner, name, value)
    try:
        yield
    finally:
        if changes:
            setattr(owner, name, before)


@contextmanager
def showing_scene(window: bpy.types.Window, scene: bpy.types.Scene) -> Iterator[None]:
    """Give a window another scene. Afterwards it has its view layer and its camera views again, which Blender drops."""
    views = [space for area in window.screen.areas for space in area.spaces if space.type == "VIEW_3D"]
    regions = [region for view in views for region in (view.region_3d, *view.region_quadviews) if region]
    with ExitStack() as stack:
        for region in regions:
            if region.view_perspective == "CAMERA":
                stack.callback(setattr, region, "view_perspective", "CAMERA")
        for view in views:
            if view.use_local_camera:
                stack.callback(setattr, view, "camera", view.camera)
        stack.callback(setattr, window, "view_layer", window.view_layer)
        stack.enter_context(meanwhile(window, "scene", scene))
        yield


class TemporaryData:
    """Data that is removed again, and names that are given back, when an ExitStack unwinds."""

    def __init__(self, stack: ExitStack) -> None:
        self._added = list[bpy.types.ID]()
        self._renamings = stack.enter_context(ExitStack())
        stack.callback(lambda: bpy.data.batch_remove(self._added))

    def add(self, data: bpy.types.ID) -> bpy.types.ID:
        if data not in self._added:
            self._added.append(data)
        return data

    def in_place_of(self, original: bpy.types.ID, copy: bpy.types.ID) -> bpy.types.ID:
        """Add the copy, and lend it the original's name."""
        name = original.name
        self._renamings.enter_context(meanwhile(original, "name", f"{name[:40]} (exporting)"))
        self.add(copy).name = name
        return copy

    def object_in_place_of(self, original: bpy.types.Object, data: bpy.types.ID | None) -> bpy.types.Object:
        """Return a new object with the original's name. Its `data`, which is None for an empty, is named likewise."""
        return self.in_place_of(
            original, bpy.data.objects.new("Stand-in", data and self.in_place_of(original.data, data))
        )
