"""The options of `glos generate` for a video."""

import argparse
from pathlib import Path

from ..export.video.options import CORNERS, DEFAULT_INSET, DEFAULT_SIZE, ENGLISH, FRAMINGS, RENDERERS


def add_video_options(generate: argparse.ArgumentParser) -> None:
    group = generate.add_argument_group("video (.mp4, .mov, .webm, .png)")
    option, size = group.add_argument, "x".join(map(str, DEFAULT_SIZE))
    option("--size", default="", metavar="WxH", help=f"in pixels (default: {size}, or that of --over)")
    option("--background", default="", metavar="COLOUR", help="transparent, a name such as navy, or a code: 00b140")
    option("--framing", choices=FRAMINGS, default=FRAMINGS[0], help="the head and the hands are always in the picture")
    captions = group.add_mutually_exclusive_group().add_argument
    captions("--captions", action="store_true", help="show each gloss")
    captions("--english-captions", dest="captions", action="store_const", const=ENGLISH, help="show the text")
    option("--over", type=Path, metavar="VIDEO", help="put the signer in a corner of this video, and keep its sound")
    option("--corner", choices=CORNERS, default=CORNERS[0], help=f"default: {CORNERS[0]}")
    option(
        "--inset",
        type=float,
        default=DEFAULT_INSET,
        metavar="SHARE",
        help=f"the signer's size, beside that video's shorter side (default: {DEFAULT_INSET})",
    )
    option("--renderer", choices=RENDERERS, default=RENDERERS[0], help="the last two are Blender's, and slower")


def frame_rate(written: str) -> float:
    """Read 25, 29.97 or 30000/1001."""
    frames, slash, seconds = written.partition("/")
    try:
        return float(frames) / float(seconds if slash else 1)
    except ZeroDivisionError as error:
        raise ValueError(written) from error
