"""Putting a video together: the signer alone, or in a corner of the user's footage, and the captions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import ceil
from pathlib import Path

import av
import numpy as np
from PIL import Image

from .camera import Camera
from .encoding import Timing, VideoFile, exact_rate, needs_even_sides, writing
from .figure import Figure
from .footage import Footage, open_footage
from .framing import framed
from .layout import LONGEST_LINE, Layout, font_size_for, margin_for
from .lettering import Lettering
from .options import DEFAULT_SIZE, RENDERERS, Size, read_background, read_size
from .order import Order
from .pixels import Overlay, letterboxed, on_background
from .progress import Progress
from .shot import CHARACTER, Shot

LONGEST_STILL = 0.26  # seconds. Where the footage holds a frame longer, frames are added, or signs would be lost


class Composer:
    """`notes` gathers what the user should be told."""

    def __init__(self, order: Order, progress: Progress) -> None:
        self._order, self._delivery, self._progress = order, order.delivery, progress
        self._shot = Shot.read(order.folder)
        self._figure = Figure(order.folder / CHARACTER, self._shot.fps)
        self._suffix = order.output.suffix.lower()
        self._background = read_background(order.delivery.background, self._suffix, bool(order.delivery.over))
        self.notes: list[str] = []

    def write(self) -> None:
        if self._delivery.over:
            with open_footage(Path(self._delivery.over)) as footage:
                self._write_over(footage)
                self.notes += footage.notes
        else:
            self._write_alone()

    def _write_alone(self) -> None:
        is_transparent, rate, frames = self._background[3] < 255, exact_rate(self._shot.fps), self._figure.frames
        width, height = size = self._size(DEFAULT_SIZE, needs_even_sides(self._suffix, is_transparent))
        margin = margin_for(size)
        lettering = self._lettering(size, width - 2 * margin)
        caption_picture = lru_cache(1)(lettering.picture)
        caption_share = min((lettering.height + margin) / height, 0.5) if lettering.height else 0
        with (
            self._drawing(size, caption_share) as draw,
            writing(self._order.output, size, Timing(rate, 1 / rate), is_transparent) as file,
        ):
            for frame in range(frames):
                picture = draw(frame)
                if text := lettering.text_at(frame / self._shot.fps):
                    caption = caption_picture(text)
                    place = (width - caption.width) // 2, height - margin - caption.height
                    picture.alpha_composite(caption, (max(place[0], 0), max(place[1], 0)))
                file.add(picture, frame, 1)
                self._progress((frame + 1) / frames)

    def _write_over(self, footage: Footage) -> None:
        size, fps, time_base = self._size(footage.size, True), self._shot.fps, footage.time_base
        layout = Layout.of(size, self._delivery, is_cut_out=not self._background[3])
        lettering = self._lettering(size, layout.caption_width)
        signing_seconds = min(self._shot.signing_seconds or float("inf"), self._figure.frames / fps)
        with (
            self._drawing((layout.side, layout.side)) as draw,
            writing(self._order.output, size, Timing(footage.rate, time_base), False) as file,
        ):
            signer = lru_cache(1)(lambda frame: Overlay(draw(frame), layout.left, layout.top))
            caption = lru_cache(1)(lambda text: layout.caption(lettering.picture(text)))

            def add(planes: Sequence[np.ndarray], pts: int, duration: int) -> None:
                frame, seconds = letterboxed(planes, size), float(pts * time_base)
                signer(min(seconds * fps, self._figure.frames - 1)).lay_over(frame)
                if text := lettering.text_at(seconds):
                    caption(text).lay_over(frame)
                file.add(frame, pts, duration)
                self._progress(float((pts + duration) * time_base) / max(footage.seconds, signing_seconds))

            if isinstance(file, VideoFile):
                for sound in footage.sounds:
                    file.add_sound_track(sound)
            step = 1 / (footage.rate if 1 / footage.rate < LONGEST_STILL else exact_rate(fps)) / time_base
            for item in footage.frames_and_sound():
                if isinstance(item, av.Packet):
                    if isinstance(file, VideoFile):
                        file.add_sound(item, footage.origin)
                    continue
                planes, start = footage.planes(item, size), item.pts or 0
                end, times = start + item.duration, [(start, item.duration)]
                if item.duration * time_base > LONGEST_STILL and start * time_base < signing_seconds:
                    self.notes.append("Frames are added where the video stands still, so that the signer moves on.")
                    times = _steps(start, end, step)
                for pts, duration in times:
                    add(planes, pts, duration)
            if (overrun := signing_seconds - float(end * time_base)) > step * time_base / 2:
                self.notes.append(f"The signing outlasts the video by {overrun:.1f} s, so its last picture is held.")
                for pts, duration in _steps(end, end + round(ceil(overrun / time_base / step) * step), step):
                    add(planes, pts, duration)

    def _size(self, default: Size, must_be_even: bool) -> Size:
        wanted = read_size(self._delivery.size) if self._delivery.size else default
        if not must_be_even:
            return wanted
        width, height = (side + side % 2 for side in wanted)
        if (width, height) != wanted:
            self.notes.append(f"Players need even sides, so the video is {width}x{height}.")
        return width, height

    def _lettering(self, size: Size, room: int) -> Lettering:
        font_size = font_size_for(size)
        lettering = Lettering(self._shot.captions, font_size, min(room, LONGEST_LINE * font_size), self._shot.fonts)
        if lettering.missing:
            self.notes.append(f"No font here has {' '.join(lettering.missing[:10])}, so captions show a box for it.")
        return lettering

    @contextmanager
    def _drawing(self, size: Size, caption_share: float = 0) -> Iterator[Callable[[float], Image.Image]]:
        """Yield a function that draws the signer at a frame, on the background."""
        shot, framing, name = self._shot, self._delivery.framing, self._delivery.renderer
        camera = Camera(self._figure, shot.bones, shot.fps, framing)
        window = framed(camera.needed, framing, size[0] / size[1], caption_share)
        with ExitStack() as stack:
            if name == RENDERERS[0]:
                from .quick_renderer import QuickRenderer

                picture = QuickRenderer(self._figure, camera, window, size, shot).picture
            else:
                from .blender_renderer import blender_renderer

                renderer = blender_renderer(shot.blender, self._order.folder, name, camera, window, size)
                picture = stack.enter_context(renderer).picture
            yield lambda frame: on_background(picture(frame), self._background)


def _steps(start: int, end: int, step: Fraction) -> list[tuple[int, int]]:
    """Divide a span into frames of about `step`. Return each one's time and duration, in the same units."""
    times = [start + round(number * step) for number in range(max(1, round((end - start) / step)))]
    return [(time, following - time) for time, following in pairwise([*times, end])]
