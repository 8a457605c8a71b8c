"""Have Blender export the built-in signers at rest, for `glos generate` to animate without Blender.

python -m tools.export_signers

Run it after any change to the signers' meshes, bones or materials. Their colours are set when a file is written.
"""

import json
import os
import sys
from dataclasses import replace

import bpy

import glos_blender
from glos_blender.export.job import Job
from glos_blender.export.recording import exported_meshes, record
from glos_blender.export.takes import CHARACTER_WRITERS
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.signer import add_signer
from glos_core.export.delivery import ENGINES, Delivery
from glos_core.export.signer_files import FOLDER, RIG, character_name
from glos_core.motion.looks import SIGNERS
from glos_core.motion.signer import Signer
from glos_core.motion.skeleton import JOINTS

TARGETS = [*((".fbx", engine) for engine in ENGINES), (".glb", ENGINES[0])]
WITHOUT_MESHES = (Delivery(animation_only=True), Delivery(animation_only=True, face_curves=False))


def export_signer(name: str, deliveries: list[Delivery]) -> dict[str, object]:
    """Export one signer in every format, and return what a take needs to know of its rig."""
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = add_signer(bpy.context, Signer(name))
    bpy.context.view_layer.update()
    recording = record(bpy.context, rig, name)
    # Only a face that moves gets a mesh to carry its curves, so a second recording differs in every shape.
    moved = {keys: weights + 1 for keys, weights in recording.samples.shapes.items()}
    recordings = [recording, recording._replace(samples=replace(recording.samples, shapes=moved))]
    for suffix, engine in TARGETS:
        for delivery in (replace(delivery, engine=engine) for delivery in deliveries):
            job = Job(bpy.context, rig, FOLDER / character_name(name, suffix, delivery), delivery, keep_rate=True)
            CHARACTER_WRITERS[suffix](job, recordings)
    humanoid, meshes = Humanoid(rig), exported_meshes(bpy.context, rig)
    return {
        "axes": {joint: humanoid.rest_frame(joint).round(7).tolist() for joint in JOINTS},
        "morphs": {mesh.name: keys.key_blocks.keys()[1:] for mesh in meshes if (keys := mesh.data.shape_keys)},
    }


def main() -> None:
    glos_blender.register_data()
    FOLDER.mkdir(exist_ok=True)
    first, *others = SIGNERS
    rig = export_signer(first, [Delivery(), *WITHOUT_MESHES])
    for name in others:
        if export_signer(name, [Delivery()]) != rig:
            raise SystemExit(f"The signers '{first}' and '{name}' must have the same bones and morphs.")
    (FOLDER / RIG).write_text(json.dumps(rig) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # Blender's module can hang as Python ends
