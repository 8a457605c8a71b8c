"""Having Workbench or EEVEE draw a shot's frames, in a Blender that runs the add-on's render_frames.py."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from ...errors import GlosError
from ...processes import last_line
from .camera import Camera
from .framing import CAMERA_DISTANCE, LIGHTS, Window
from .options import Size
from .shot import BLENDER_SCENE

DRAWN = "GLOS has drawn the frame"
SUPERSAMPLING = {"workbench": 2, "eevee": 1}  # without a GPU, this takes half the time of Workbench's own smoothing
GLTF_TO_BLENDER = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


class BlenderRenderer:
    """It sends Blender a line of JSON for each frame, and reads the picture from a file."""

    def __init__(
        self, blender: "subprocess.Popen[bytes]", errors: IO[bytes], camera: Camera, picture: Path, supersampling: int
    ) -> None:
        self._blender, self._errors, self._camera, self._picture = blender, errors, camera, picture
        self._supersampling = supersampling

    def picture(self, frame: float) -> Image.Image:
        """Return the figure at this frame, as sRGB with straight alpha."""
        to_world = GLTF_TO_BLENDER @ np.linalg.inv(self._camera.view(frame))
        self.send({"frame": frame, "signer_to_world": to_world.tolist()})
        assert self._blender.stdout
        if not any(DRAWN.encode() in line for line in self._blender.stdout):
            raise GlosError(
                f"Blender could not render ({last_line(self._errors) or 'it stopped'}): choose the quick renderer. "
                "Any renderer needs OpenGL, which on a Linux server is libegl1 and libgl1-mesa-dri."
            )
        with Image.open(self._picture) as drawn:
            return drawn.convert("RGBA").reduce(self._supersampling)

    def send(self, message: dict[str, object]) -> None:
        assert self._blender.stdin
        with suppress(OSError):  # it has stopped, which its output will show
            self._blender.stdin.write(f"{json.dumps(message)}\n".encode())
            self._blender.stdin.flush()


@contextmanager
def blender_renderer(
    command: Sequence[str], folder: Path, renderer: str, camera: Camera, window: Window, size: Size
) -> Iterator[BlenderRenderer]:
    """Yield a renderer of the shot in `folder`. Blender stays in this process's group, and so is killed with it."""
    with tempfile.TemporaryFile() as errors:
        blender = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        try:
            drawing = BlenderRenderer(blender, errors, camera, folder / "frame.tga", SUPERSAMPLING[renderer])
            drawing.send(
                {
                    "scene": str(folder / BLENDER_SCENE),
                    "picture": str(folder / "frame.tga"),
                    "drawn": DRAWN,
                    "renderer": renderer,
                    "size": [side * SUPERSAMPLING[renderer] for side in size],
                    "window": window,
                    "distance": CAMERA_DISTANCE,
                    "lights": LIGHTS,
                }
            )
            yield drawing
        finally:
            blender.kill()
            blender.wait()
