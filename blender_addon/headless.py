"""The script behind `glos generate -o FILE.fbx`. Blender runs it, with `-- GLOS_CORE_FOLDER MOTION OUTPUT`."""

import importlib.util
import sys
from pathlib import Path

import bpy


def load_package(name: str, folder: Path) -> None:
    """By path: the packages beside ours may be built for another Python than Blender's."""
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def main(core: Path, source: Path, output: Path) -> None:
    load_package("glos_core", core)
    load_package("glos_blender", Path(__file__).parent)
    from glos_blender.fbx import export_fbx
    from glos_blender.keyframes import key_motion
    from glos_blender.signer import add_signer
    from glos_core.backend.protocol import read_answer

    with source.open("rb") as stream:
        motion = read_answer(stream)
    bpy.data.batch_remove(bpy.data.objects)
    scene = bpy.context.scene
    scene.name, scene.frame_start = "Signing", 0
    scene.render.fps = round(motion.fps)
    scene.render.fps_base = scene.render.fps / motion.fps
    rig = add_signer(bpy.context)
    key_motion(scene, rig, motion, "Signing")
    export_fbx(bpy.context, rig, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[-3:]))
