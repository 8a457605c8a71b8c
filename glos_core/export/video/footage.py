"""The user's video, which the signer is laid over: its pictures upright and in BT.709, its times, and its sound."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import av.filter
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from ...errors import GlosError
from ...limits import FRAME_RATES
from .options import SIDES, Size
from .orientation import as_displayed, display_matrix_of, lies_on_its_side
from .pixels import CAREFULLY, planes_of

# A playlist or a script in a video's clothing could make FFmpeg open other files, so only these are read.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mxf,flv,asf,ogg,dv,gif,yuv4mpegpipe"
USUAL_RATE = Fraction(30)
CUT_SHORT = 1  # seconds by which the pictures may end before the length that their file states
# By FFmpeg's numbers: the matrices that a frame can name, and the primaries and transfers that differ visibly.
MATRICES = {1: "ITU709", 4: "FCC", 5: "ITU601", 6: "ITU601", 7: "SMPTE240M", 9: "BT2020", 10: "BT2020"}
WIDE_PRIMARIES = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
TO_BT709 = "out_color_matrix=bt709:out_range=tv:out_primaries=bt709:out_transfer=bt709:intent=perceptual"


class Footage:
    """size: of its pictures as a player shows them, with square pixels.

    rate: its usual frame rate. Its frames keep their own times, in units of `time_base`.
    origin: the time, in seconds, at which its file starts. The times of `frames_and_sound` are counted from it.
    seconds: its length, or 0 if its file does not say.
    """

    def __init__(self, container: av.container.InputContainer, name: str) -> None:
        self._container, self._name, self._reformatter = container, name, VideoReformatter()
        self._tone_mapper: av.filter.Graph | None = None
        moving = (
            stream for stream in container.streams.video if not stream.disposition & stream.disposition.attached_pic
        )
        if not (video := next(moving, None)) or not video.codec_context:
            raise GlosError(f"{name} has no pictures that can be read: choose a video.")
        self._video, video.thread_type = video, "AUTO"
        self.sounds = [stream for stream in container.streams.audio if stream.codec_context]
        self.notes = []
        if len(self.sounds) < len(container.streams.audio):
            self.notes.append(f"A sound track of {name} is of an unknown kind, and is left out.")
        if container.streams.subtitles:
            self.notes.append(f"The subtitle tracks of {name} are left out.")
        rates = (video.guessed_rate, video.average_rate, USUAL_RATE)
        self.rate = next(_fraction(rate) for rate in rates if rate and rate <= FRAME_RATES[1])
        stored_time_base = _fraction(video.time_base or 1 / self.rate)
        self._ticks = 1 if stored_time_base <= Fraction(1, 600) else 600  # so that a frame can be put between two
        self.time_base = stored_time_base / self._ticks
        self.origin = Fraction(max(container.start_time or 0, 0), av.time_base)
        self.seconds = (container.duration or 0) / av.time_base
        self._decoded, self._start = self._decode(), list[av.VideoFrame | av.Packet]()
        for item in self._decoded:
            self._start.append(item)
            if isinstance(item, av.VideoFrame):
                break
        else:
            raise GlosError(f"{name} has no pictures that can be read: choose another video.")
        self._display_matrix = display_matrix_of(item)
        width, height = round(item.width * (video.sample_aspect_ratio or 1)), item.height
        self.size = (height, width) if lies_on_its_side(self._display_matrix) else (width, height)
        if not SIDES[0] <= min(self.size) <= max(self.size) <= SIDES[1]:
            raise GlosError(
                f"{name} is {width}x{height}: choose a video with sides of {SIDES[0]} to {SIDES[1]} pixels."
            )
        if item.color_trc in HDR_TRANSFERS:
            self.notes.append(f"{name} has a high dynamic range, and is converted to the standard one.")

    def frames_and_sound(self) -> Iterator[av.VideoFrame | av.Packet]:
        """Yield its frames and its packets of sound in the file's order. Each frame has a `pts` and a `duration`."""
        step, origin = max(1, round(1 / self.rate / self.time_base)), round(self.origin / self.time_base)
        previous: av.VideoFrame | None = None
        for item in chain(self._start, self._decoded):
            if isinstance(item, av.Packet):
                yield item
                continue
            stored = item.dts if self._container.format.name == "avi" else item.pts  # which has only decoding times
            pts = None if stored is None else max(stored * self._ticks - origin, 0)
            if previous and previous.pts is not None:
                if pts is None or pts <= previous.pts:  # some containers store no times, or not in order
                    pts = previous.pts + step
                previous.duration = pts - previous.pts
                yield previous
            item.pts, previous = pts or 0, item
        assert previous
        previous.duration = (previous.duration or 0) * self._ticks or step
        yield previous
        stated = float((self._video.duration or 0) * self.time_base * self._ticks)
        if (read := float(((previous.pts or 0) + previous.duration) * self.time_base)) < stated - CUT_SHORT:
            self.notes.append(f"{self._name} breaks off after {read:.1f} s of {stated:.1f} s: is it wholly copied?")

    def planes(self, frame: av.VideoFrame, size: Size) -> list[np.ndarray]:
        """Return a frame's 4:2:0 planes, upright and in BT.709, as large as fits in `size`."""
        scale = min(size[0] / self.size[0], size[1] / self.size[1])
        fitted = [round(side * scale / 2) * 2 for side in self.size]
        width, height = [room if room - side <= 2 else max(side, 2) for side, room in zip(fitted, size, strict=True)]
        if lies_on_its_side(self._display_matrix):
            width, height = height, width
        if frame.color_trc in HDR_TRANSFERS or frame.color_primaries in WIDE_PRIMARIES:
            frame = self._in_bt709(frame)
        is_high_definition = frame.width >= 1280 or frame.height > 576  # by which players guess, where nothing is said
        is_full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
        converted = self._reformatter.reformat(
            frame,
            width,
            height,
            "yuv420p",
            src_colorspace=Colorspace[MATRICES.get(frame.colorspace, "ITU709" if is_high_definition else "ITU601")],
            dst_colorspace=Colorspace.ITU709,
            src_color_range=ColorRange.JPEG if is_full_range else ColorRange.MPEG,
            dst_color_range=ColorRange.MPEG,
            interpolation=CAREFULLY,
        )
        return [as_displayed(plane, self._display_matrix) for plane in planes_of(converted)]

    def _in_bt709(self, frame: av.VideoFrame) -> av.VideoFrame:
        """Bring wide colours and bright highlights into range by degrees. The reformatter could only clip them."""
        if not self._tone_mapper:
            graph = self._tone_mapper = av.filter.Graph()
            source = graph.add(
                "buffer",
                video_size=f"{frame.width}x{frame.height}",
                pix_fmt=frame.format.name,
                time_base=str(self.time_base),
                colorspace=str(frame.colorspace),
                range=str(frame.color_range),
            )
            steps = graph.add("scale", TO_BT709), graph.add("format", "yuv420p"), graph.add("buffersink")
            graph.link_nodes(source, *steps).configure()
        self._tone_mapper.vpush(frame)
        return self._tone_mapper.vpull()

    def _decode(self) -> Iterator[av.VideoFrame | av.Packet]:
        try:
            for packet in self._container.demux(self._video, *self.sounds):
                if packet.stream is self._video:
                    yield from self._video.decode(packet)
                elif packet.size:
                    yield packet
        except av.FFmpegError as error:
            raise GlosError(
                f"{self._name} is damaged ({error.strerror}): export it again, or choose another."
            ) from error


def open_video(path: Path, **options: str) -> av.container.InputContainer:
    """Open a local file with these options of FFmpeg's, even if its tags are not in UTF-8."""
    # From version 19, PyAV reads any tags, and no longer has this argument.
    leniency: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
    return av.open(str(path.absolute()), "r", options={"protocol_whitelist": "file", **options}, **leniency)


@contextmanager
def open_footage(path: Path) -> Iterator[Footage]:
    try:
        container = open_video(path, format_whitelist=CONTAINERS)
    except av.FFmpegError as error:
        raise GlosError(
            f"Cannot read {path.name} as a video ({error.strerror}): choose a whole MP4, MOV, WebM, MKV or AVI file."
        ) from error
    with container:
        yield Footage(container, path.name)


def _fraction(ratio: Any) -> Fraction:
    """From version 19, PyAV has a class of its own for ratios."""
    return Fraction(ratio.numerator, ratio.denominator)
