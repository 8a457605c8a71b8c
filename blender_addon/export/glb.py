"""A character as a GLB file."""

from collections.abc import Sequence

import bpy

from glos_core.export.glb_animation import nodes_by_name
from glos_core.export.gltf_document import GltfDocument
from glos_core.export.take import Take

from ..addons import enabled_addon
from ..rigs.source import Source, source_of
from .job import Job
from .recording import Recording
from .stand_in import Placement, StandIn, stand_in


def write_glb_character(job: Job, recordings: Sequence[Recording]) -> list[Take]:
    """Write the character at rest, and return the recordings as takes for that file.

    A character from a glTF file keeps that file's nodes. Any other has its transform baked into its bones.
    """
    if source := source_of(job.rig, "gltf"):
        placement = Placement(object_matrix=job.rig_to_metres, source=source)
    else:
        placement = Placement(baked=job.rig_to_metres)
    with enabled_addon("io_scene_gltf2"), stand_in(job.context, job.rig, placement, job.delivery, recordings) as copy:
        job.run_exporter(
            bpy.ops.export_scene.gltf,
            export_format="GLB",
            use_active_scene=True,
            export_animations=False,
            export_morph_normal=False,
        )
        if source:
            document = GltfDocument.read(job.path)
            _restore_hierarchy(document, copy, source)
            document.write_glb(job.path)
    return copy.takes


def _restore_hierarchy(document: GltfDocument, copy: StandIn, source: Source) -> None:
    """Give the nodes the parents that they had in the source. A skinned mesh is not moved by its parents."""
    objects = nodes_by_name(document, copy.bones)[1]
    for mesh in sorted(copy.shapes.keys() & source.parents.keys() & objects.keys()):
        parent = source.parents[mesh]
        if parent is None or parent in objects:
            document.set_parent(objects[mesh], None if parent is None else objects[parent])
    # The joints of a skin need a common root.
    if copy.has_needless_armature(source) and len(copy.top_bones) == 1:
        document.dissolve(objects[copy.rig.name])
