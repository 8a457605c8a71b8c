"""Materials and images in the form that Blender's FBX exporter carries over and that engines load.

The exporter sees only an image that is wired straight into a Principled BSDF, and embeds it under its file's name.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
import numpy as np

from .temporary import TemporaryData

# The image formats that Unity and Unreal both load, by their first bytes. TGA has no signature.
SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"BM": ".bmp", b"II*\0": ".tif", b"MM\0*": ".tif"}
SIGNATURES |= {b"\x76\x2f\x31\x01": ".exr", b"8BPS": ".psd"}
OTHER_SPELLINGS = {".jpeg": ".jpg", ".tiff": ".tif"}
PNG_COMPRESSION = 15  # percent, which is Blender's default


@contextmanager
def portable_materials(objects: Iterable[bpy.types.Object], folder: Path) -> Iterator[None]:
    """Give the objects, which must be copies, portable copies of their materials, with their images under `folder`."""
    with ExitStack() as stack:
        converter = _Converter(TemporaryData(stack), Path(stack.enter_context(tempfile.TemporaryDirectory(dir=folder))))
        for slot in (slot for owner in objects for slot in owner.material_slots if slot.material):
            slot.material = converter.material(slot.material)
        yield


def missing_textures(meshes: Iterable[bpy.types.Object]) -> list[str]:
    """Return a note on the meshes' images whose files do not exist, if there are any."""
    trees = {slot.material.node_tree for mesh in meshes for slot in mesh.material_slots if slot.material} - {None}
    images = {node.image for tree in trees for node in tree.nodes if _is_image(node)}
    missing = sorted({_stored_path(image).name or image.name for image in images if _is_missing(image)})
    return [f"These textures were not found, so the file lacks them: {', '.join(missing)}."] if missing else []


def _stored_path(image: bpy.types.Image) -> Path:
    return Path(bpy.path.abspath(image.filepath, library=image.library))


def _is_missing(image: bpy.types.Image) -> bool:
    return image.source == "FILE" and not (image.packed_file or image.is_dirty or _stored_path(image).is_file())


class _Converter:
    """Makes one portable copy of each material and of each image."""

    def __init__(self, temporary: TemporaryData, folder: Path) -> None:
        self.temporary, self.folder = temporary, folder
        self.copies: dict[bpy.types.ID, bpy.types.ID] = {}

    def material(self, original: bpy.types.Material) -> bpy.types.Material:
        if original not in self.copies:
            copy = self.copies[original] = self.temporary.in_place_of(original, original.copy())
            if copy.node_tree and (shader := _wire_plainly(copy.node_tree)):
                for socket in shader.inputs:
                    feeder = _feeder(socket)
                    if feeder and feeder.type == "NORMAL_MAP":
                        feeder = _feeder(feeder.inputs["Color"])
                    if feeder and _is_image(feeder):
                        feeder.image = self.image(feeder.image)
        return self.copies[original]

    def image(self, original: bpy.types.Image) -> bpy.types.Image:
        """Return the same picture as a file with a name of its own, and with the extension of its format."""
        if original not in self.copies:
            copy = self.copies[original] = self._as_file(original)
            self.copies[copy] = copy
        return self.copies[original]

    def _as_file(self, original: bpy.types.Image) -> bpy.types.Image:
        if _is_missing(original):
            return original
        stored, data = _stored_path(original), b""
        if original.source == "FILE" and not original.is_dirty:
            data = original.packed_file.data if original.packed_file else stored.read_bytes()
        suffix = next((suffix for start, suffix in SIGNATURES.items() if data.startswith(start)), None)
        if data and not suffix and stored.suffix.lower() == ".tga":
            suffix = ".tga"
        is_well_named = OTHER_SPELLINGS.get(stored.suffix.lower(), stored.suffix.lower()) == suffix
        path = self._free_path(
            stored.name if is_well_named else f"{bpy.path.clean_name(original.name)}{suffix or '.png'}"
        )
        if suffix:
            path.write_bytes(data)
        elif not self._save_as_png(original, path):
            return original
        copy = self.temporary.in_place_of(original, bpy.data.images.load(str(path)))
        copy.alpha_mode = original.alpha_mode
        return copy

    def _free_path(self, name: str) -> Path:
        """Return a path that differs from every other in the folder by more than letter case."""
        taken, wanted, number = {path.name.lower() for path in self.folder.iterdir()}, Path(name), 1
        while name.lower() in taken:
            number += 1
            name = f"{wanted.stem}_{number}{wanted.suffix}"
        return self.folder / name

    def _save_as_png(self, original: bpy.types.Image, path: Path) -> bool:
        """Save an image that is painted, generated or in a format such as WebP. Tell whether it has any pixels."""
        if original.is_dirty:  # a copy would lack what has been painted since it was saved
            image = bpy.data.images.new("Painted", *original.size, alpha=True, float_buffer=original.is_float)
            pixels = np.empty(len(original.pixels), np.float32)
            original.pixels.foreach_get(pixels)
            image.pixels.foreach_set(pixels)
        else:
            image = original.copy()
        if not self.temporary.add(image).size[0]:
            return False
        image.file_format = "PNG"
        image.save(filepath=str(path), quality=PNG_COMPRESSION)
        image.buffers_free()
        return True


def _wire_plainly(tree: bpy.types.NodeTree) -> bpy.types.Node | None:
    """Connect the colour's image straight to a Principled BSDF, which is added if there is none. Return that shader."""
    if not (output := tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")):
        return None
    upstream = _upstream(output.inputs["Surface"])
    if shader := next((node for node in upstream if node.type == "BSDF_PRINCIPLED"), None):
        colour = shader.inputs["Base Color"]
    else:  # an unlit or a toon material
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        shader.inputs["Roughness"].default_value, shader.inputs["Specular IOR Level"].default_value = 1, 0
        coloured = (node for node in upstream if node.type in ("EMISSION", "BSDF_DIFFUSE", "BSDF_TOON"))
        colour = next((node.inputs["Color"] for node in coloured), output.inputs["Surface"])
        if colour.type == "RGBA":
            shader.inputs["Base Color"].default_value = colour.default_value if not colour.is_linked else (1, 1, 1, 1)
        cut_outs = (node for node in upstream if _is_image(node) and node.outputs["Alpha"].is_linked)
        if cut_out := next(cut_outs, None):
            tree.links.new(cut_out.outputs["Alpha"], shader.inputs["Alpha"])
    for name, socket, image_output in (("Base Color", colour, "Color"), ("Alpha", shader.inputs["Alpha"], "Alpha")):
        images = [node for node in _upstream(socket) if _is_image(node)]
        image = min(images, key=lambda node: node.image.colorspace_settings.is_data, default=None)
        if image and _feeder(shader.inputs[name]) != image:
            if name == "Base Color":
                shader.inputs[name].default_value = _tint(socket)
            tree.links.new(image.outputs[image_output], shader.inputs[name])
    tree.links.new(shader.outputs[0], output.inputs["Surface"])
    return shader


def _tint(colour: bpy.types.NodeSocket) -> tuple[float, ...]:
    """Return the constant colour by which a socket's image is multiplied, as glTF's baseColorFactor is imported."""
    for node in _upstream(colour):
        if node.type == "MIX" and node.data_type == "RGBA" and node.blend_type == "MULTIPLY":
            for socket in node.inputs:
                if socket.type == "RGBA" and not socket.is_linked:
                    return tuple(socket.default_value)
    return (1, 1, 1, 1)


def _upstream(socket: bpy.types.NodeSocket) -> list[bpy.types.Node]:
    """Return the nodes that feed a socket, the nearest first."""
    nodes = [link.from_node for link in socket.links]
    for node in nodes:
        feeders = dict.fromkeys(filter(None, map(_feeder, node.inputs)))
        nodes += [feeder for feeder in feeders if feeder not in nodes]
    return nodes


def _feeder(socket: bpy.types.NodeSocket) -> bpy.types.Node | None:
    return socket.links[0].from_node if socket.is_linked else None


def _is_image(node: bpy.types.Node) -> bool:
    return bool(node.type == "TEX_IMAGE" and node.image)
