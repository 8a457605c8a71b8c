"""Writing frames and sound to a video's file, or to numbered pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
from PIL import Image, PngImagePlugin

from .options import Size, frame_path
from .pixels import as_frame, as_picture, tag_as_bt709, with_bleed


class Timing(NamedTuple):
    """A video's usual frame rate, and the seconds in one unit of its frames' times."""

    rate: Fraction
    time_base: Fraction


class Codec(NamedTuple):
    name: str
    pixel_format: str
    options: dict[str, str]


H264 = Codec("libx264", "yuv420p", {"crf": "18", "preset": "veryfast", "profile": "high"})
# A fixed quantiser, here 3 in FFmpeg's units, spares the encoder its slow search for one.
PRORES_4444 = Codec("prores_ks", "yuva444p10le", {"profile": "4444", "flags": "+qscale", "global_quality": "354"})
VP9_OPTIONS = {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}
# By the file's extension, and whether it is transparent.
CODECS = {
    (".mp4", False): H264,
    (".mov", False): H264,
    (".mov", True): PRORES_4444,
    (".webm", False): Codec("libvpx-vp9", "yuv420p", VP9_OPTIONS),
    (".webm", True): Codec("libvpx-vp9", "yuva420p", VP9_OPTIONS),
}
KEY_FRAME_SECONDS = 2
# The kinds of sound that ordinary players take in each file, and the encoder for any other.
COPIED_SOUND = {
    ".mp4": ("aac", "mp3", "ac3", "eac3"),
    ".mov": ("aac", "ac3", "alac", "pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be"),
    ".webm": ("opus", "vorbis"),
}
SOUND_ENCODERS = {".mp4": "aac", ".mov": "aac", ".webm": "libopus"}
LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}
SAMPLE_RATE, BITS_A_CHANNEL = 48_000, 96_000  # a second


class VideoFile:
    def __init__(
        self, container: av.container.OutputContainer, suffix: str, codec: Codec, size: Size, timing: Timing
    ) -> None:
        self._container, self._suffix, self._timing = container, suffix, timing
        stream = container.add_stream(codec.name, timing.rate, codec.options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = *size, codec.pixel_format
        stream.time_base = stream.codec_context.time_base = timing.time_base
        stream.codec_context.gop_size = max(1, round(KEY_FRAME_SECONDS * timing.rate))
        stream.thread_type = "AUTO"
        tag_as_bt709(stream.codec_context)
        self._video, self._pixel_format = stream, codec.pixel_format
        self._durations: dict[int | None, int] = {}  # by time, of the frames that the encoder still holds
        self._sounds: dict[int, av.AudioStream] = {}  # by the number of the footage's stream
        self._encoded_sounds: dict[int, av.AudioStream] = {}  # those of the footage's streams that cannot be copied

    def add_sound_track(self, source: av.AudioStream) -> None:
        if source.codec_context.codec.canonical_name in COPIED_SOUND[self._suffix]:
            track = self._container.add_stream_from_template(source)
        else:
            layout = LAYOUTS.get(source.channels, "stereo")
            encoded = self._container.add_stream(SOUND_ENCODERS[self._suffix], SAMPLE_RATE, layout=layout)
            assert isinstance(encoded, av.AudioStream)
            track, encoded.bit_rate = encoded, BITS_A_CHANNEL * encoded.channels
            self._encoded_sounds[source.index] = source
        track.metadata.update({key: text for key, text in source.metadata.items() if key in ("language", "title")})
        track.disposition = source.disposition
        self._sounds[source.index] = track

    def add_sound(self, packet: av.Packet, origin: Fraction) -> None:
        """Add a packet of the footage's sound, whose file starts at `origin` seconds."""
        assert packet.stream
        track, shift = self._sounds[packet.stream.index], round(origin / packet.time_base)
        if packet.pts is not None and packet.dts is not None:
            packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
        if source := self._encoded_sounds.get(packet.stream.index):
            for samples in source.decode(packet):
                self._container.mux(track.encode(samples))
        else:
            packet.stream = track
            self._container.mux(packet)

    def add(self, picture: Image.Image | av.VideoFrame, pts: int, duration: int) -> None:
        """Add an RGBA picture or a frame of the file's own format. Times are in units of the time base."""
        frame = as_frame(with_bleed(picture), self._pixel_format) if isinstance(picture, Image.Image) else picture
        frame.pts, frame.time_base = pts, self._timing.time_base
        self._durations[pts] = duration
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)
        for index in self._encoded_sounds:
            self._container.mux(self._sounds[index].encode(None))

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            packet.duration = self._durations.pop(packet.pts, packet.duration)
            self._container.mux(packet)


class PictureFiles:
    """Numbered PNG files, which have no sound and no times."""

    def __init__(self, path: Path, is_transparent: bool) -> None:
        self._path, self._is_transparent, self._count = path, is_transparent, 0
        self._chunks = PngImagePlugin.PngInfo()
        self._chunks.add(b"sRGB", b"\0")

    def add(self, picture: Image.Image | av.VideoFrame, pts: int, duration: int) -> None:
        picture = picture if isinstance(picture, Image.Image) else as_picture(picture)
        picture = with_bleed(picture) if self._is_transparent else picture.convert("RGB")
        picture.save(frame_path(self._path, self._count), "PNG", compress_level=3, pnginfo=self._chunks)
        self._count += 1


def exact_rate(fps: float) -> Fraction:
    """Return a frame rate as a fraction. 23.98, 29.97 and the like stand for NTSC's, such as 30000/1001."""
    ntsc = Fraction(1000 * round(fps * 1.001), 1001)
    if fps > 10 and abs(fps - ntsc) < 0.005:
        return ntsc
    return Fraction(fps).limit_denominator(1001)


def needs_even_sides(suffix: str, is_transparent: bool) -> bool:
    return CODECS.get((suffix, is_transparent)) == H264


@contextmanager
def writing(path: Path, size: Size, timing: Timing, is_transparent: bool) -> Iterator[VideoFile | PictureFiles]:
    suffix = path.suffix.lower()
    if suffix == ".png":
        yield PictureFiles(path, is_transparent)
        return
    options = {} if suffix == ".webm" else {"movflags": "+faststart+write_colr"}  # so that it plays while it loads
    with av.open(str(path.absolute()), "w", suffix[1:], container_options=options) as container:
        file = VideoFile(container, suffix, CODECS[suffix, is_transparent], size, timing)
        yield file
        file.finish()
