"""The files that one run of `glos generate` writes."""

from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import GlosError
from ..export.delivery import TAKE_FORMATS, Character, Delivery
from ..export.glosses_file import ListedClip, added_to_earlier, glosses_path
from ..export.save import save_all, save_takes
from ..export.video.options import frame_path
from ..export.video.progress import printed_progress
from ..files import replacing, write_json
from ..motion.motion import Motion
from .clip_files import PLACEHOLDER, clip_paths, stale_clips, take_names


def check_one_file(options: Namespace) -> None:
    if options.one_file and not (options.clips and options.output.suffix.lower() in TAKE_FORMATS):
        raise GlosError("--one-file puts clips in one FBX or GLB: give --clips, and an output of such a format.")


class Outputs:
    """Where each clip goes. Without `--clips` there is one.

    paths, timelines: each clip's. With `--one-file` the paths are all the same.
    footage: the video that the signer is laid over.
    takes: each clip's name, if the clips are named takes.
    glosses: the file that lists the named takes of FBX files.
    stale: the numbered files of an earlier run that would pass for this one's.
    """

    def __init__(self, options: Namespace, ids: Sequence[str]) -> None:
        output, timeline = options.output, options.timeline
        self.paths, self.timelines = [output] * len(ids), [timeline] if timeline else []
        self.footage: Path | None = options.over
        self.takes: list[str] = []
        self.glosses: Path | None = None
        self.stale: list[Path] = []
        if not options.clips:
            return
        if timeline:
            self.timelines = clip_paths(timeline, ids)
        if not options.one_file:
            self.paths = clip_paths(output, ids)
        if not any(ids):
            numbered = filter(None, (timeline,) if options.one_file else (output, timeline))
            self.stale = [
                clip for path in numbered if PLACEHOLDER not in path.name for clip in stale_clips(path, len(ids))
            ]
        if (options.one_file or any(ids)) and output.suffix.lower() in TAKE_FORMATS:
            self.takes = take_names(output, ids)
            if output.suffix.lower() == ".fbx":
                self.glosses = glosses_path(output.with_name(output.name.replace(PLACEHOLDER, "clips")))

    @property
    def files(self) -> list[Path]:
        """Each file that is written, but for the timelines."""
        return [*dict.fromkeys(self.paths), *filter(None, [self.glosses])]

    def save(self, motions: Sequence[Motion], character: Character, delivery: Delivery) -> list[str]:
        """Write those files, all or none, and return notes for the user."""
        if not self.takes:
            with printed_progress() as progress:
                return save_all(dict(zip(self.paths, motions, strict=True)), character, delivery, progress)
        files: dict[Path, dict[str, Motion]] = {}
        listed = {}
        for path, name, motion in zip(self.paths, self.takes, motions, strict=True):
            files.setdefault(path, {})[name] = motion
            listed[name] = ListedClip(path.name, motion.fps, len(motion), motion.signs)
        with ExitStack() as stack:
            if self.glosses:
                write_json(stack.enter_context(replacing(self.glosses)), added_to_earlier(self.glosses, listed))
            return save_takes(files, character, delivery)

    def report(self, motions: Sequence[Motion]) -> list[str]:
        """Return a line for each file."""
        held: dict[Path, list[Motion]] = {}
        for path, motion in zip(self.paths, motions, strict=True):
            held.setdefault(path, []).append(motion)
        lines = []
        for path, clips in held.items():
            frames, takes = sum(map(len, clips)), f"{len(clips)} takes, " if len(clips) > 1 else ""
            name = f"{frame_path(path, 0)} and on" if path.suffix.lower() == ".png" else path
            seconds = f"{frames / clips[0].fps:.1f} s"
            contents = (
                f"{seconds} of signing over {self.footage}" if self.footage else f"{takes}{frames} frames, {seconds}"
            )
            lines.append(f"Wrote {name}: {contents}.")
        return [*lines, f"Wrote {self.glosses}: each take's glosses."] if self.glosses else lines
