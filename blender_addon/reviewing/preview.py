"""Playing a motion on a rig without keying it. A timer poses the rig, as the user might, and then puts it back."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import bpy

from glos_core.motion.motion import Motion

from ..keyframes import motion_values
from ..layers.parts import upper_body
from ..playback import redraw_sidebars
from ..rigs.face import face_keys
from ..rigs.humanoid import Humanoid

# Blender's handlers before which a preview stops, so that its pose is never saved, rendered or left behind.
INTERRUPTIONS = ("save_pre", "load_pre", "undo_pre", "redo_pre", "render_pre")


class _Channel:
    """One property that the motion moves. `values`: (frames, components)."""

    def __init__(self, data: bpy.types.ID, path: str, values: Any) -> None:
        self.data, self.path, self.values = data, path, values
        value = data.path_resolve(path)
        self.before = value[:] if hasattr(value, "__len__") else value

    def show(self, frame: int) -> None:
        row = self.values[frame].tolist()
        self._set(row if isinstance(self.before, Sequence) else type(self.before)(row[0]))

    def restore(self) -> None:
        self._set(self.before)

    def _set(self, value: Any) -> None:
        if self.path.endswith('"]'):  # a custom property, such as a switch between IK and FK
            owner, _, name = self.path[:-2].rpartition('["')
            self.data.path_resolve(owner)[name] = value
        else:
            owner, _, name = self.path.rpartition(".")
            setattr(self.data.path_resolve(owner), name, value)


class Preview:
    """label: what the panel calls it. started: when its first frame was shown, if it has been."""

    current: "Preview | None" = None

    def __init__(self, humanoid: Humanoid, motion: Motion, label: str) -> None:
        self.rig, self.label, self.fps, self.frames = humanoid.rig, label, motion.fps, len(motion)
        self.started: float | None = None
        body, face = motion_values(humanoid, motion, correctives=False)
        self.channels = [_Channel(self.rig, path, values) for path, values in upper_body(humanoid, body).items()]
        for keys in face_keys(self.rig):
            shapes = {shape.path_from_id("value") for shape in keys.key_blocks}
            self.channels += [_Channel(keys, path, values) for path, values in face.items() if path in shapes]

    def show(self, frame: int) -> None:
        for channel in self.channels:
            channel.show(frame)
        self.rig.update_tag(refresh={"DATA"})


def start(humanoid: Humanoid, motion: Motion, label: str) -> None:
    stop()
    Preview.current = Preview(humanoid, motion, label)
    bpy.app.timers.register(tick)


def tick() -> float | None:
    """Show the frame that is due, and return the seconds until the next, or None once it is over."""
    if not (preview := Preview.current):
        return None
    if preview.started is None:
        _pause_playback()
        preview.started = time.monotonic()
        redraw_sidebars()
    with suppress(ReferenceError, ValueError):  # the rig or one of its bones has gone
        if (frame := int((time.monotonic() - preview.started) * preview.fps)) < preview.frames:
            preview.show(frame)
            return 1 / preview.fps
    _end()
    return None


def stop() -> None:
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    _end()


def _end() -> None:
    preview, Preview.current = Preview.current, None
    if not preview or preview.started is None:
        return
    for channel in preview.channels:
        with suppress(ReferenceError, ValueError):
            channel.restore()
    redraw_sidebars()


def _pause_playback() -> None:
    for window in bpy.context.window_manager.windows:
        if window.screen.is_animation_playing:
            with bpy.context.temp_override(window=window):
                bpy.ops.screen.animation_cancel(restore_frame=False)


@bpy.app.handlers.persistent
def _interrupt(*_: object) -> None:
    stop()


@bpy.app.handlers.persistent
def _follow_frame(*_: object) -> None:
    """A preview that has yet to begin outlasts playback, which it is about to pause."""
    if Preview.current and Preview.current.started is not None:
        stop()


def register() -> None:
    bpy.app.handlers.frame_change_pre.append(_follow_frame)
    for name in INTERRUPTIONS:
        getattr(bpy.app.handlers, name).append(_interrupt)


def unregister() -> None:
    stop()
    bpy.app.handlers.frame_change_pre.remove(_follow_frame)
    for name in INTERRUPTIONS:
        getattr(bpy.app.handlers, name).remove(_interrupt)
