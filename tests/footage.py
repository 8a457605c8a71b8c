"""Small videos for the signer to be laid over, and reading videos back."""

from fractions import Fraction

import av
import numpy as np

SOUND_RATE = 48_000


def write_footage(path, pictures, times, time_base, codec="libx264", sound=None, rotation=0, **tags):
    """`pictures` are RGB, and `times` are in units of `time_base`. `sound` is a codec, for a beep at 0.5 s."""
    with av.open(str(path), "w") as file:
        video = file.add_stream(codec, 1 / (Fraction(int(np.median(np.diff(times)))) * time_base))
        video.height, video.width, _ = pictures[0].shape
        video.pix_fmt = tags.pop("pix_fmt", "yuv420p")
        video.time_base = video.codec_context.time_base = time_base
        matrix = tags.pop("matrix", "ITU709")
        for name, value in ({"colorspace": {"ITU709": 1, "ITU601": 6, "BT2020": 9}[matrix]} | tags).items():
            setattr(video.codec_context, name, value)
        if rotation:
            video.set_display_rotation(rotation)
        track = file.add_stream(sound, SOUND_RATE, layout="mono") if sound else None
        for picture, time in zip(pictures, times, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(
                format=video.pix_fmt, dst_colorspace=matrix, dst_color_range=tags.get("color_range", 1)
            )
            frame.pts, frame.time_base = time, time_base
            file.mux(video.encode(frame))
        file.mux(video.encode(None))
        if track:
            seconds = np.arange(int((times[-1] - times[0]) * time_base * SOUND_RATE)) / SOUND_RATE
            beep = 0.5 * np.sin(2 * np.pi * 440 * seconds) * (np.abs(seconds - 0.55) < 0.05)
            samples = av.AudioFrame.from_ndarray(beep[None].astype(np.float32), "fltp", "mono")
            samples.sample_rate, samples.pts = SOUND_RATE, int(times[0] * time_base * SOUND_RATE)
            samples.time_base = Fraction(1, SOUND_RATE)
            file.mux([*track.encode(samples), *track.encode(None)])
    return path


def read_video(path):
    """Return the pictures, (frames, height, width, RGBA), as a player shows them, and their times in seconds."""
    with av.open(str(path)) as file:
        video = file.streams.video[0]
        # FFmpeg's own decoder of VP9 drops the alpha.
        decoder = av.CodecContext.create("libvpx-vp9", "r") if path.suffix == ".webm" else video
        frames = [frame for packet in file.demux(video) for frame in decoder.decode(packet)]
        pictures = [frame.to_ndarray(format="rgba", src_colorspace="ITU709") for frame in frames]
        return np.array(pictures, float), [frame.pts * video.time_base for frame in frames]


def beep_time(path):
    """Return when the sound first gets loud, in seconds."""
    with av.open(str(path)) as file:
        for frame in file.decode(audio=0):
            (samples,) = av.AudioResampler("flt", "mono").resample(frame)
            if len(loud := np.flatnonzero(np.abs(samples.to_ndarray()) > 0.2)):
                return frame.time + loud[0] / frame.sample_rate
    return None
