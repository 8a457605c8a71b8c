"""Exporting a review page of what a rig plays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy

from glos_core.backend.client import Client
from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery
from glos_core.files import replacing
from glos_core.motion.motion import Motion
from glos_core.motion.signer import Signer
from glos_core.pages.clips import SHARED_OPTIONS, Performer
from glos_core.pipeline.request import Request

from ..backend import Job
from ..export.sampled_face import sampled_face
from ..export.sampling import keeping_the_pose, played_clips, played_takes, provenance_of, sample
from ..keyframes import scene_fps
from ..own_signs.libraries import chosen_library
from ..preferences import chosen_backend
from ..rigs.humanoid import Humanoid


class PageJob(Job):
    """Signs a take's other variants and senses, and writes its page. `notes` are for the user, once it is done.

    like: a request with the take's options. choice: the take's model.
    """

    def __init__(self, context: bpy.types.Context, path: Path, motion: Motion, like: Request, choice: str) -> None:
        self.path, self._motion, self.notes = path, motion, list[str]()
        self._signer = Signer(context.scene.glos.signer, context.scene.glos.skin)
        backend = chosen_backend(context, choice)
        assert backend
        super().__init__([like], backend, choice, chosen_library(context))

    def _work(self, client: Client) -> None:
        from glos_core.pages.review import write_review

        def answer_all(requests: Sequence[Request]) -> list[Motion]:
            return self._answers(client, requests, lambda _: self._report(self.progress or 0))

        variants = Counter(client.vocabulary()) + Counter(sign.gloss for sign in self._library.signs)
        performer = Performer(answer_all, dict(variants), self.requests[0])
        with replacing(self.path) as draft:
            self.notes.extend(write_review(draft, self._motion, self._signer, performer, self._report))
            self._report(1)  # which raises if it has been cancelled, so that an earlier file stays


def start_review(context: bpy.types.Context, rig: bpy.types.Object, path: Path, delivery: Delivery) -> PageJob:
    """Begin to write the page. The built-in signer plays the rig's motion as it is now, with its edits."""
    delivery.check(path)
    signings = [action.glos for action in played_takes(rig)]
    motion = _played(context, rig) if signings else None
    if not (motion and motion.signs):
        raise GlosError(f"'{rig.name}' plays no signs: generate a sentence first.")
    options = signings[-1].stored()[0]["options"]
    like = Request("a", **{name: options[name] for name in SHARED_OPTIONS if name in options})
    provenance = replace(provenance_of(played_takes(rig)), left_handed=like.left_handed)
    job = PageJob(context, path, replace(motion, provenance=provenance), like, signings[-1].model_choice())
    if any(signing.pending for signing in signings):
        job.notes.append("The page has the plan as it is keyed, without the changes that wait.")
    return job


def _played(context: bpy.types.Context, rig: bpy.types.Object) -> Motion:
    """The rig's motion from its first take's start to its last take's end, with the takes' scripts."""
    takes = []
    for clip in played_clips(rig):
        if (signing := clip.action.glos).signed:
            first, last = (frame + signing.offset() for frame in signing.stored()[0]["frames"])
            script = signing.keyed_timeline()
            played = [
                replace(sign, start=clip.scene_frame(first + sign.start), end=clip.scene_frame(first + sign.end))
                for sign in script.signs
                if first + sign.end > clip.start and first + sign.start < clip.end
            ]
            frames = range(clip.scene_frame(first), clip.scene_frame(last))
            takes.append((frames, replace(script, signs=tuple(played))))
    takes.sort(key=lambda take: take[0].start)
    frames = range(takes[0][0].start, max(take_frames.stop for take_frames, _ in takes) + 1)
    humanoid, fps = Humanoid(rig), scene_fps(context.scene)
    with keeping_the_pose(context, rig):
        samples = sample(context.scene, rig, list(humanoid.mapping.values()), frames)
    rotations = humanoid.motion_rotations(humanoid.world_rotations_of_poses(samples.poses), fps)
    motion = Motion(fps, rotations, sampled_face(samples), language=takes[0][1].language)
    return _with_scripts(motion, frames.start, takes)


def _with_scripts(motion: Motion, first_frame: int, takes: Sequence[tuple[range, Motion]]) -> Motion:
    """The motion, with each take's signs, sentences and cues after those of the take before it."""
    for frames, script in takes:
        delay = (frames.start - first_frame) / motion.fps
        signs = (
            replace(
                sign.moved(-first_frame),
                sentence=(sign.sentence or 0) + len(motion.sentences),
                cue=None if sign.cue is None else sign.cue + len(motion.cues),
            )
            for sign in script.signs
        )
        cues = (replace(cue, start=cue.start + delay, end=cue.end + delay) for cue in script.cues)
        left_out = (
            piece if piece.time is None else replace(piece, time=piece.time + delay) for piece in script.left_out
        )
        motion = replace(
            motion,
            signs=(*motion.signs, *signs),
            sentences=(*motion.sentences, *script.sentences),
            cues=(*motion.cues, *cues),
            left_out=(*motion.left_out, *left_out),
        )
    return motion
