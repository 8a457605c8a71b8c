"""Drawing a figure with OpenGL: one multisampled pass, with studio lights and the key light's shadow.

Without a GPU this is many times as fast as Blender's renderers, which set up their whole pipeline for each frame.
"""

import io
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from PIL import Image

from ...errors import GlosError
from ...motion.rotations import unit
from .camera import Camera
from .figure import Figure, Part
from .framing import CAMERA_DISTANCE, LIGHTS, Window
from .options import Size
from .shot import Shot

SHADERS = Path(__file__).parents[2] / "data" / "video"
DEPTH = 3.0  # of what is drawn, before and behind the shoulders, in the signer's space
MOST_SAMPLES, SHADOW_PIXELS, LARGEST_TEXTURE = 8, 512, 2048
SOLID = 0.95  # the alpha from which a blended material hides what is behind it
SRGB8_ALPHA8 = 0x8C43  # OpenGL's name for a texture that is read in linear light
JOINTS_UNIT, SHADOW_UNIT, COLOUR_UNIT = range(3)  # of the textures


@dataclass(frozen=True)
class _Mesh:
    """A part as OpenGL holds it. `surface` has its material's uniforms. Below `cutoff`, its alpha is a hole."""

    part: Part
    positions: moderngl.Buffer
    lit: moderngl.VertexArray
    shadowing: moderngl.VertexArray
    texture: moderngl.Texture | None
    surface: dict[str, Any]
    cutoff: float


class QuickRenderer:
    def __init__(self, figure: Figure, camera: Camera, window: Window, size: Size, shot: Shot) -> None:
        self._figure, self._camera, self._size, self._shot = figure, camera, size, shot
        self._gl = gl = _context()
        if max(size) > (largest := gl.info["GL_MAX_RENDERBUFFER_SIZE"]):
            raise GlosError(f"This machine draws at most {largest} pixels a side: choose a smaller size.")
        samples = min(MOST_SAMPLES, gl.max_samples)
        self._canvas = gl.framebuffer(
            gl.renderbuffer(size, samples=samples), gl.depth_renderbuffer(size, samples=samples)
        )
        self._resolved = gl.framebuffer(gl.renderbuffer(size))
        self._shadow = gl.depth_texture((SHADOW_PIXELS, SHADOW_PIXELS))
        self._shadow.repeat_x = self._shadow.repeat_y = False
        self._shadow_canvas = gl.framebuffer(depth_attachment=self._shadow)
        self._joints = gl.texture((3, len(figure.joint_nodes)), 4, dtype="f4")
        self._joints.filter = moderngl.NEAREST, moderngl.NEAREST
        self._lenses = {"lit": _perspective(window), "shadow": _key_light_view(window)}
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        self._textures: dict[int, moderngl.Texture] = {}
        self._meshes = [self._upload(part) for part in figure.parts]

    def picture(self, frame: float) -> Image.Image:
        """Return the figure at this frame, as sRGB with straight alpha."""
        gl, skin = self._gl, self._camera.view(frame) @ self._figure.skin_matrices(np.array([frame]))[0]
        self._joints.write(np.ascontiguousarray(skin[:, :3], np.float32))
        for mesh in self._meshes:
            if mesh.part.morphs:
                mesh.positions.write(mesh.part.morphed(frame))
        # The lenses turn the picture upside down, as files have their first row at the top.
        gl.front_face = "cw" if np.median(np.linalg.det(skin)) > 0 else "ccw"
        self._joints.use(JOINTS_UNIT)
        self._shadow_canvas.use()
        self._shadow_canvas.clear()
        for mesh in self._meshes:
            self._draw(mesh, mesh.shadowing, (min(mesh.cutoff, 0.5), 2))
        self._shadow.use(SHADOW_UNIT)
        self._canvas.depth_mask = True
        self._canvas.use()
        self._canvas.clear()
        for mesh in self._meshes:
            self._draw(mesh, mesh.lit, (mesh.cutoff, 2))
        self._canvas.depth_mask = False
        self._canvas.use()
        gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        for mesh in self._meshes:
            if mesh.part.material.get("alphaMode") == "BLEND":
                self._draw(mesh, mesh.lit, (0.01, SOLID), blends=True)
        gl.copy_framebuffer(self._resolved, self._canvas)
        return Image.frombytes("RGBa", self._size, self._resolved.read(components=4)).convert("RGBA")

    def _draw(
        self, mesh: _Mesh, triangles: moderngl.VertexArray, alphas: tuple[float, float], blends: bool = False
    ) -> None:
        """Draw the fragments whose alpha lies between `alphas`."""
        flags = moderngl.DEPTH_TEST
        if blends:
            flags |= moderngl.BLEND
        is_closed = self._shot.is_closed and "hair" not in mesh.part.material.get("name", "")
        is_solid = is_closed or (triangles is mesh.shadowing and not mesh.cutoff)
        if is_solid or (mesh.part.material and not mesh.part.material.get("doubleSided")):
            flags |= moderngl.CULL_FACE
        self._gl.enable_only(flags)
        if mesh.texture:
            mesh.texture.use(COLOUR_UNIT)
        _set_uniforms(triangles.program, mesh.surface | {"alphas": alphas, "blends": blends})
        triangles.render()

    def _upload(self, part: Part) -> _Mesh:
        gl, material = self._gl, part.material
        colour, texture_use, is_unlit = self._colour_of(part)
        columns = {"position": part.positions, "normal": part.normals, "joints": part.joints, "weights": part.weights}
        features = ["UNLIT"] if is_unlit else []
        if (coordinates := self._texture_coordinates(part, texture_use)) is not None:
            columns["uv"] = coordinates
            features.append("TEXTURED")
        if "COLOR_0" in part.attributes:
            tints = self._figure.values(part.attributes["COLOR_0"])
            columns["tint"] = np.pad(tints, ((0, 0), (0, 4 - tints.shape[1])), constant_values=1)
            features.append("TINTED")
        cutoff = {"MASK": material.get("alphaCutoff", 0.5), "BLEND": SOLID}.get(material.get("alphaMode", ""), 0)
        if cutoff:
            features.append("HOLES")
        buffers = {name: gl.buffer(np.ascontiguousarray(values, np.float32)) for name, values in columns.items()}
        triangles = gl.buffer(part.triangles.astype(np.uint32))

        def vertex_array(lens: str) -> moderngl.VertexArray:
            program = self._program(lens, *features)
            inputs = [(buffers[name], f"{columns[name].shape[1]}f", name) for name in buffers if name in program]
            return gl.vertex_array(program, inputs, triangles)

        return _Mesh(
            part,
            buffers["position"],
            vertex_array("lit"),
            vertex_array("shadow"),
            self._texture(texture_use["index"]) if "uv" in columns else None,
            {"colour": tuple(colour), "roughness": material.get("pbrMetallicRoughness", {}).get("roughnessFactor", 1)},
            cutoff,
        )

    def _colour_of(self, part: Part) -> tuple[list[float], dict[str, Any], bool]:
        """Return a part's linear RGBA, glTF's reference to its texture if it has one, and whether it is unlit."""
        material = part.material
        surface = material.get("pbrMetallicRoughness", {})
        colour, texture_use = surface.get("baseColorFactor"), surface.get("baseColorTexture", {})
        if colour and not any(colour[:3]) and "emissiveFactor" in material:
            return [*material["emissiveFactor"], colour[3]], material.get("emissiveTexture", {}), True
        if not (colour or texture_use or "COLOR_0" in part.attributes):
            colour = self._shot.colours.get(material.get("name", ""), [0.8, 0.8, 0.8, 1])
        return colour or [1, 1, 1, 1], texture_use, "KHR_materials_unlit" in material.get("extensions", ())

    def _texture_coordinates(self, part: Part, texture_use: dict[str, Any]) -> np.ndarray | None:
        """Return where each vertex lies on the texture, (V, 2), or None if there is no texture."""
        name = f"TEXCOORD_{texture_use.get('texCoord', 0)}"
        if not texture_use or name not in part.attributes:
            return None
        transform = texture_use.get("extensions", {}).get("KHR_texture_transform", {})
        cosine, sine = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
        scaled = self._figure.values(part.attributes[name]) * transform.get("scale", 1)
        return np.asarray(scaled @ np.array([[cosine, -sine], [sine, cosine]]) + transform.get("offset", 0))

    def _texture(self, number: int) -> moderngl.Texture:
        if number not in self._textures:
            image = Image.open(io.BytesIO(self._figure.image_bytes(number))).convert("RGBA")
            if (excess := max(image.size) // max(LARGEST_TEXTURE, *self._size)) > 1:
                image = Image.merge("RGBA", [band.reduce(excess) for band in image.split()])
            texture = self._gl.texture(image.size, 4, image.tobytes(), internal_format=SRGB8_ALPHA8)
            texture.build_mipmaps()
            self._textures[number] = texture
        return self._textures[number]

    def _program(self, lens: str, *features: str) -> moderngl.Program:
        """Return the shaders of the lit or the shadow pass. What a material lacks is left out, as it costs time."""
        if (key := (lens, *features)) not in self._programs:
            header = "#version 330\n" + "".join(f"#define {name.upper()}\n" for name in key)
            vertex, fragment = (header + (SHADERS / f"figure.{stage}").read_text("ascii") for stage in ("vert", "frag"))
            program = self._programs[key] = self._gl.program(vertex, fragment)
            uniforms = {"joint_rows": JOINTS_UNIT, "shadow_map": SHADOW_UNIT, "colour_map": COLOUR_UNIT}
            lights = {light.name.lower(): tuple(unit(np.array(light.direction, float))) for light in LIGHTS}
            lenses = {"lens": self._lenses[lens], "shadow_lens": self._lenses["shadow"]}
            _set_uniforms(program, uniforms | lights | {name: tuple(lens.T.ravel()) for name, lens in lenses.items()})
        return self._programs[key]


def _set_uniforms(program: moderngl.Program, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            uniform.value = value


def _context() -> moderngl.Context:
    # EGL needs no display, and it finds OpenGL's functions itself.
    egl: dict[str, Any] = {"backend": "egl", "libgl": "libEGL.so.1", "libegl": "libEGL.so.1"}
    devices: list[dict[str, Any]] = [egl | {"device_index": index} for index in range(4)]
    faults = []
    for settings in [*devices, {}] if sys.platform == "linux" else [{}]:
        try:
            return moderngl.create_context(require=330, standalone=True, **settings)
        except Exception as error:  # the library raises no narrower kind
            faults.append(" ".join(str(error).split()))
    raise GlosError(
        f"Video needs OpenGL 3.3 ({faults[0]}): install a graphics driver, or on a Linux server libegl1 and "
        "libgl1-mesa-dri."
    )


def _perspective(window: Window) -> np.ndarray:
    """Return the matrix, (4, 4), from the signer's space to the camera's clip space."""
    middle, half_height = (window.top + window.bottom) / 2, (window.top - window.bottom) / 2
    w = np.array([0, 0, -1 / CAMERA_DISTANCE, 1])
    y = (middle * w - [0, 1, 0, 0]) / half_height
    return np.array([[1 / window.half_width, 0, 0, 0], y, [0, 0, -1 / DEPTH, DEPTH / CAMERA_DISTANCE], w])


def _key_light_view(window: Window) -> np.ndarray:
    """Return the matrix, (4, 4), from the signer's space to the shadow map's clip space."""
    towards = unit(np.array(LIGHTS[0].direction, float))
    across = unit(np.cross([0, 1, 0], towards))
    radius = (window.top - window.bottom) / 2 + 0.5
    matrix = np.eye(4)
    matrix[:3, :3] = across / radius, -np.cross(towards, across) / radius, -towards / (radius + DEPTH)
    matrix[:3, 3] = -matrix[:3, :3] @ [0, (window.top + window.bottom) / 2, 0]
    return matrix
