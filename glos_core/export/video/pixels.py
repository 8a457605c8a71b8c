"""Pictures as video holds them: BT.709 planes of luma, chroma and alpha."""

from collections.abc import Sequence

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter
from PIL import Image, ImageFilter

from .options import Colour, Size

CAREFULLY = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP
BLACK = (16, 128, 128)
BLEED_CELL = 4  # pixels

_reformatter = VideoReformatter()


def tag_as_bt709(target: av.VideoFrame | av.VideoCodecContext) -> None:
    target.colorspace, target.color_range = Colorspace.ITU709, ColorRange.MPEG
    target.color_primaries, target.color_trc = ColorPrimaries.BT709, ColorTrc.BT709


def as_frame(picture: Image.Image, pixel_format: str) -> av.VideoFrame:
    """Convert an RGBA picture to a YUV format."""
    frame = _reformatter.reformat(
        av.VideoFrame.from_ndarray(np.asarray(picture), "rgba"),
        format=pixel_format,
        dst_colorspace=Colorspace.ITU709,
        dst_color_range=ColorRange.MPEG,
        interpolation=CAREFULLY,
        threads=1,
    )
    tag_as_bt709(frame)
    return frame


def as_picture(frame: av.VideoFrame) -> Image.Image:
    """Convert a BT.709 frame to RGB."""
    interpolation = CAREFULLY | Interpolation.FULL_CHR_H_INT
    return Image.fromarray(frame.to_ndarray(format="rgb24", src_colorspace="ITU709", interpolation=interpolation))


def planes_of(frame: av.VideoFrame) -> list[np.ndarray]:
    """Return an 8-bit frame's planes, (height, width) each. Writing to them changes the frame."""
    return [
        np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)[: plane.height, : plane.width]  # type: ignore[call-overload]
        for plane in frame.planes
    ]


def letterboxed(planes: Sequence[np.ndarray], size: Size) -> av.VideoFrame:
    """Return a new 4:2:0 frame with these planes in its middle, and black around them."""
    frame = av.VideoFrame(*size, "yuv420p")
    tag_as_bt709(frame)
    height, width = planes[0].shape
    left, top = (size[0] - width) // 4 * 2, (size[1] - height) // 4 * 2
    for target, plane, black, step in zip(planes_of(frame), planes, BLACK, (1, 2, 2), strict=True):
        if plane.shape != target.shape:
            target[:] = black
        target[top // step :, left // step :][: plane.shape[0], : plane.shape[1]] = plane
    return frame


def on_background(picture: Image.Image, background: Colour) -> Image.Image:
    """Return an RGBA picture laid over a colour."""
    return Image.alpha_composite(Image.new("RGBA", picture.size, background), picture) if background[3] else picture


def with_bleed(picture: Image.Image) -> Image.Image:
    """Give the clear pixels near an edge the edge's colour.

    Compression, chroma subsampling and scaling all mix a pixel's colour with its neighbours', whatever their alpha.
    Black there would show as a dark fringe.
    """
    alpha = picture.getchannel("A")
    if alpha.getextrema()[0]:
        return picture
    cells = picture.convert("RGBa").reduce(BLEED_CELL).filter(ImageFilter.BoxBlur(1)).convert("RGBA")
    box = (0, 0, picture.width / BLEED_CELL, picture.height / BLEED_CELL)
    bled = cells.resize(picture.size, Image.Resampling.NEAREST, box)
    bled.paste(picture, mask=alpha.point([0, *[255] * 255]))
    bled.putalpha(alpha)
    return bled


class Overlay:
    """A picture, ready to be laid over 4:2:0 frames. The rest of a frame keeps its values exactly."""

    def __init__(self, picture: Image.Image, left: int, top: int) -> None:
        """The picture's size and its place must be even."""
        *planes, alpha = planes_of(as_frame(with_bleed(picture), "yuva420p"))
        chroma_alpha = np.asarray(picture.getchannel("A").reduce(2))
        self._layers = [
            (plane.astype(np.uint16) * opacity + 127, 255 - opacity.astype(np.uint16), left // step, top // step)
            for plane, opacity, step in zip(planes, (alpha, chroma_alpha, chroma_alpha), (1, 2, 2), strict=True)
        ]

    def lay_over(self, frame: av.VideoFrame) -> None:
        for plane, (weighted, transparency, left, top) in zip(planes_of(frame), self._layers, strict=True):
            covered = plane[top:, left:][: weighted.shape[0], : weighted.shape[1]]
            inside = np.s_[: covered.shape[0], : covered.shape[1]]
            covered[:] = (covered * transparency[inside] + weighted[inside]) // 255
