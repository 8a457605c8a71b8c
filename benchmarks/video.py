"""Time `glos generate --over` on a 1080p video with sound, and the signer alone in each format.

python -m benchmarks.video [SUBTITLES.srt] [--seconds N] [--only NAME]

Without subtitles it signs two minutes of dialogue.txt at 150 words a minute. The footage pans over a detailed picture,
which costs the encoder more than slides or a talking head do. The first case should take under 10 minutes on 2 cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from glos_core.motion.cues import Cue, clock_time
from glos_core.pipeline.clips import file_requests

WIDTH, HEIGHT, FPS, SOUND_RATE = 1920, 1080, 30, 48_000
SECONDS_A_WORD = 0.4
CASES = {
    "over": ("over.mp4", "--over", "footage.mp4", "--english-captions"),
    "mp4": ("alone.mp4", "--captions"),
    "mov": ("alone.mov", "--size", "1080x1080"),
    "webm": ("alone.webm", "--size", "1080x1080"),
}


def dialogue_cues(seconds: float) -> list[Cue]:
    lines = Path(__file__).with_name("dialogue.txt").read_text(encoding="utf-8").splitlines()
    cues, start = [], 0.0
    for line in (line for line in lines if line.strip() and not line.startswith("#") and not line[0].isdigit()):
        if (end := start + SECONDS_A_WORD * len(line.split())) <= seconds:
            cues.append(Cue(line, start, end))
        start = end
    return cues


def write_footage(path: Path, seconds: float) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (HEIGHT // 24, WIDTH // 24, 3), np.uint8)
    scenery = av.VideoFrame.from_image(Image.fromarray(noise).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))
    planes = scenery.to_ndarray(format="yuv420p")
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", FPS, {"preset": "superfast"}, width=WIDTH, height=HEIGHT)
        sound = file.add_stream("aac", SOUND_RATE, layout="mono")
        assert isinstance(video, av.VideoStream)
        assert isinstance(sound, av.AudioStream)
        for number in range(round(seconds * FPS)):
            panned = np.asarray(np.roll(planes, 2 * number, 1), np.uint8)
            file.mux(video.encode(av.VideoFrame.from_ndarray(panned, "yuv420p")))
            samples = number * SOUND_RATE // FPS + np.arange(SOUND_RATE // FPS)
            tone = av.AudioFrame.from_ndarray(np.sin(0.05 * samples, dtype=np.float32)[None] / 4, "fltp", "mono")
            tone.sample_rate, tone.pts, tone.time_base = SOUND_RATE, int(samples[0]), Fraction(1, SOUND_RATE)
            file.mux(sound.encode(tone))
        file.mux([*video.encode(None), *sound.encode(None)])


def report(folder: Path, arguments: Sequence[str]) -> None:
    """Print a table row. The processor's time counts all of the command's processes, except on Windows."""
    command = [sys.executable, "-m", "glos_core", "generate", "--input", "script.srt", "-o", *arguments]
    started, before = time.monotonic(), os.times()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    seconds, after = time.monotonic() - started, os.times()
    if result.returncode:
        raise SystemExit(result.stderr)
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    with av.open(str(folder / arguments[0])) as file:
        frames = sum(bool(packet.size) for packet in file.demux(video=0))
    print(f"| `{' '.join(arguments)}` | {frames} | {seconds:.0f} s | {busy:.0f} s | {1000 * busy / frames:.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subtitles", nargs="?", type=Path)
    parser.add_argument("--seconds", type=float, help="sign only the cues that end by then")
    parser.add_argument("--only", choices=CASES)
    options = parser.parse_args()
    cues = file_requests(options.subtitles)[0].script.cues if options.subtitles else dialogue_cues(120)
    cues = [cue for cue in cues if cue.end <= (options.seconds or np.inf)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        blocks = (f"{clock_time(cue.start)} --> {clock_time(cue.end)}\n{cue.text}\n" for cue in cues)
        (folder / "script.srt").write_text("\n".join(blocks), encoding="utf-8")
        if options.only in (None, "over"):
            write_footage(folder / "footage.mp4", cues[-1].end)
        print("| Output | Frames | Time | Processor's time | For each frame |\n|---|---|---|---|---|")
        for case in [options.only] if options.only else CASES:
            report(folder, CASES[case])


if __name__ == "__main__":
    main()
