"""GLB files."""

import bpy

from glos_core.export.glb_animation import add_animation
from glos_core.export.gltf_document import GltfDocument

from ..addons import enabled_addon
from ..rigs.source import Source, source_of
from .job import Job
from .stand_in import Placement, StandIn, losses, stand_in


def write_glb(job: Job) -> list[str]:
    """A character from a glTF file keeps that file's nodes. Any other has its transform baked into its bones."""
    if source := source_of(job.rig, "gltf"):
        placement = Placement(object_matrix=job.rig_to_metres, source=source)
    else:
        placement = Placement(baked=job.rig_to_metres)
    with enabled_addon("io_scene_gltf2"), stand_in(job.context, job.rig, placement, job.delivery, most_keys=0) as copy:
        job.run_exporter(
            bpy.ops.export_scene.gltf,
            export_format="GLB",
            use_active_scene=True,
            export_animations=False,
            export_morph_normal=False,
        )
        document = GltfDocument.read(job.path)
        if source:
            _restore_hierarchy(document, copy, source)
        bone_nodes, object_nodes = _nodes_by_name(document, copy)
    bones = {bone_nodes[name]: track for name, track in copy.bones.items() if name in bone_nodes}
    morphs = {object_nodes[mesh]: moving for mesh, moving in copy.shapes.items() if moving}
    add_animation(document, "Signing", job.fps, bones, morphs)
    document.write_glb(job.path)
    return [] if job.delivery.animation_only else losses(job.context, job.rig)


def _nodes_by_name(document: GltfDocument, copy: StandIn) -> tuple[dict[str, int], dict[str, int]]:
    """Return the numbers of the bones' nodes, and of the objects' nodes. A bone and an object may share a name."""
    nodes = document.content["nodes"]
    bones: dict[str, int] = {}
    for top in document.content["scenes"][0]["nodes"]:
        for node in (top, *document.descendants(top)):  # so a bone takes the place of its namesake above it
            if "mesh" not in nodes[node] and nodes[node]["name"] in copy.bones:
                bones[nodes[node]["name"]] = node
    return bones, {node["name"]: number for number, node in enumerate(nodes) if number not in bones.values()}


def _restore_hierarchy(document: GltfDocument, copy: StandIn, source: Source) -> None:
    """Give the nodes the parents that they had in the source. A skinned mesh is not moved by its parents."""
    objects = _nodes_by_name(document, copy)[1]
    for mesh in sorted(copy.shapes.keys() & source.parents.keys() & objects.keys()):
        parent = source.parents[mesh]
        if parent is None or parent in objects:
            document.set_parent(objects[mesh], None if parent is None else objects[parent])
    # The joints of a skin need a common root.
    if copy.has_needless_armature(source) and len(copy.top_bones) == 1:
        document.dissolve(objects[copy.rig.name])
