"""A take: one named animation of a character's bones and face, in a form that suits both FBX and GLB."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..motion.spec import Sign

DEFAULT_NAME = "Signing"
GLOSSES_KEY = "glos"  # under which a file keeps a take's `glosses`


class BoneTrack(NamedTuple):
    """A bone's movement from its rest pose, in its own axes. A channel that stays at rest is None.

    location: (frames, 3). rotation_quaternion: (frames, 4), w first, with no changes of sign. scale: (frames, 3).
    """

    location: np.ndarray | None
    rotation_quaternion: np.ndarray
    scale: np.ndarray | None


@dataclass(frozen=True)
class Take:
    """The takes of one file have the same bones, and the same frame rate.

    bones: each bone's track, by name.
    shapes: weights, (frames,), by a mesh's name and then by a morph's. Any other morph has the character's weight.
    signs: what is signed, counting frames from the take's first.
    first_frame: the frame at which it starts in an FBX. In a GLB it starts at 0.
    """

    name: str
    fps: float
    bones: Mapping[str, BoneTrack]
    shapes: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict)
    signs: Sequence[Sign] = ()
    first_frame: int = 0

    def __len__(self) -> int:
        return len(next(iter(self.bones.values())).rotation_quaternion)


def glosses(signs: Sequence[Sign], fps: float) -> dict[str, Any]:
    """Return what a take signs, as JSON. Times are in seconds from its start."""
    return {
        "signs": [
            {
                "gloss": sign.gloss,
                "start": round(sign.start / fps, 4),
                "end": round(sign.end / fps, 4),
                "words": sign.words,
            }
            for sign in signs
        ]
    }


class Channels(NamedTuple):
    """What any of a file's takes animates. All of them key it, so that a take never shows what another left behind.

    Every bone's rotation is keyed too. `located` and `scaled` name bones, and `shapes` names each mesh's morphs.
    """

    located: set[str]
    scaled: set[str]
    shapes: dict[str, set[str]]

    @classmethod
    def of(cls, takes: Sequence[Take]) -> "Channels":
        channels = cls(set(), set(), {})
        for take in takes:
            channels.located.update(name for name, track in take.bones.items() if track.location is not None)
            channels.scaled.update(name for name, track in take.bones.items() if track.scale is not None)
            for mesh, weights in take.shapes.items():
                if weights:
                    channels.shapes.setdefault(mesh, set()).update(weights)
        return channels

    def track(self, take: Take, bone: str) -> BoneTrack:
        """Return a bone's track, with rest values for the channels that only other takes move."""
        track = take.bones[bone]
        if track.location is None and bone in self.located:
            track = track._replace(location=np.zeros((len(take), 3), np.float32))
        if track.scale is None and bone in self.scaled:
            track = track._replace(scale=np.ones((len(take), 3), np.float32))
        return track
