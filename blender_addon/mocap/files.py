"""Importing a file with its animation, into an empty scene that takes the file's frame rate."""

import re
import struct
import tempfile
from pathlib import Path
from typing import Any

import bpy

from glos_core.errors import GlosError
from glos_core.export.gltf_document import GltfDocument
from glos_core.files import read_text

from ..addons import enabled_addon
from ..faults import cause_of

LOWEST_FPS, USUAL_FPS, HIGHEST_FPS = 10, 30, 240


def import_animated(path: Path) -> None:
    """Replace the scene by the contents of an FBX, a BVH or a GLB file."""
    bpy.ops.wm.read_homefile(use_empty=True)
    try:
        {".fbx": _import_fbx, ".bvh": _import_bvh, ".glb": _import_glb}[path.suffix.lower()](path)
    except (RuntimeError, ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
        raise GlosError(f"Blender cannot open it ({cause_of(error)}): export it again") from error


def _import_fbx(path: Path) -> None:
    with enabled_addon("io_scene_fbx"):
        bpy.ops.import_scene.fbx(filepath=str(path), use_image_search=False)


def _import_bvh(path: Path) -> None:
    """Blender reads a file that is cut short without a word, and only in the system's encoding."""
    text = read_text(path).strip()
    header = re.search(r"^\s*Frames:\s*(\d+)\s+Frame Time:\s*(\S+)\s*$", text, re.MULTILINE | re.IGNORECASE)
    if not header or float(header[2]) <= 0:
        raise ValueError("it is not a BVH file with 'Frames:' and 'Frame Time:'")
    rows = [line.split() for line in text[header.end() :].splitlines() if line.strip()]
    if len(rows) < int(header[1]) or len(set(map(len, rows))) > 1:
        raise ValueError("it is cut short")
    with enabled_addon("io_anim_bvh"), tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "take.bvh")
        copy.write_text(text, errors="replace")
        bpy.ops.import_anim.bvh(filepath=str(copy))
    _set_frame_rate(1 / float(header[2]))


def _import_glb(path: Path) -> None:
    _set_frame_rate(_gltf_frame_rate(GltfDocument.read(path).content))
    with enabled_addon("io_scene_gltf2"):
        bpy.ops.import_scene.gltf(filepath=str(path))


def _gltf_frame_rate(content: dict[str, Any]) -> float:
    """Return the rate of the curve that has most keys, as glTF counts in seconds and states no rate."""
    samplers = [sampler for animation in content.get("animations", ()) for sampler in animation["samplers"]]
    clocks = [content["accessors"][sampler["input"]] for sampler in samplers]
    times = max(clocks, key=lambda accessor: accessor["count"], default=None)
    if not times or times["max"][0] <= times["min"][0]:
        return USUAL_FPS
    fps = (times["count"] - 1) / (times["max"][0] - times["min"][0])
    return USUAL_FPS if fps < LOWEST_FPS else min(fps, HIGHEST_FPS)


def _set_frame_rate(fps: float) -> None:
    """A rate that is a whole number but for the file's rounding is made whole."""
    render = bpy.context.scene.render
    render.fps = max(round(fps), 1)
    render.fps_base = 1 if abs(render.fps / fps - 1) < 5e-4 else render.fps / fps
