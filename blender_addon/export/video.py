"""Videos of what a rig plays. Blender gathers the shot, and is then free while the core's worker renders it."""

import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import bpy

from glos_core.errors import Cancelled, GlosError
from glos_core.export.blender import BLENDER_OPTIONS
from glos_core.export.delivery import Delivery
from glos_core.export.video.captions import Caption, captions_of, check_captions
from glos_core.export.video.options import RENDERERS
from glos_core.export.video.progress import Countdown
from glos_core.export.video.rendering import drafting, render
from glos_core.export.video.shot import BLENDER_SCENE, CHARACTER, FRAMING_JOINTS, Shot, framing_joints, signing_seconds
from glos_core.files import scratch_folder
from glos_core.motion.cues import Cue

from ..rigs.mapping import checked_mapping
from ..rigs.rigify import is_rigify, skin_bones
from .job import Job
from .recording import exported_bones, exported_meshes
from .sampling import animated_frames, keeping_the_pose, played_clips, played_signs
from .takes import write_played


class VideoRender:
    """One video. Making this gathers the shot, on the main thread. `run` touches none of Blender's data."""

    current: "VideoRender | None" = None  # the one that the panel shows, while it runs and afterwards

    def __init__(self, context: bpy.types.Context, rig: bpy.types.Object, path: Path, delivery: Delivery) -> None:
        delivery.check(path)
        self.path, self._delivery = path, delivery
        self.countdown, self.cancelled, self.error = Countdown(), False, ""
        self._thread = threading.Thread(target=self._run_aside, daemon=True)
        with ExitStack() as stack:
            self._folder = stack.enter_context(scratch_folder())
            self.notes = write_shot(context, rig, self._folder, delivery)
            self._cleaning = stack.pop_all()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def run(self) -> list[str]:
        """Write the video, and return notes for the user."""
        with self._cleaning, drafting(self.path, self.notes) as draft:
            self.notes += render(self._folder, draft, self._delivery, self._report)
        return self.notes

    def start(self) -> None:
        """Run on another thread. Afterwards `error` says what went wrong, if anything did."""
        self._thread.start()

    def cancel(self) -> None:
        """Stop the worker, and wait until its files are gone."""
        self.cancelled = True
        self._thread.join()

    def _run_aside(self) -> None:
        try:
            self.run()
        except (GlosError, OSError) as error:
            self.error = str(error)

    def _report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.countdown.update(share)


def write_shot(context: bpy.types.Context, rig: bpy.types.Object, folder: Path, delivery: Delivery) -> list[str]:
    """Put in `folder` all that a video of the rig needs, and return notes for the user."""
    job, scene = Job(context, rig, folder / CHARACTER, Delivery(), keep_rate=True, in_place=True), context.scene
    captions, meshes = _captions(job, delivery.captions), exported_meshes(context, rig)
    check_captions(delivery.captions, captions)
    if not meshes:
        raise GlosError(f"'{rig.name}' has no mesh to show: give it one, or let its meshes show in renders.")
    bones = _framing_bones(context, rig)
    with keeping_the_pose(context, rig):
        notes = write_played(job)
    command = []
    if delivery.renderer != RENDERERS[0]:
        _write_blender_scene(folder / BLENDER_SCENE, [rig, *meshes])
        program = [bpy.app.binary_path, *BLENDER_OPTIONS] if bpy.app.binary_path else [sys.executable, "-P"]
        arguments = Path(__file__).with_name("render_frames.py"), "--", animated_frames(scene, rig)[0]
        command = [*program, *map(str, arguments), str(job.metres_per_unit)]
    materials = {slot.material for mesh in meshes for slot in mesh.material_slots} - {None}
    Shot(
        job.fps,
        captions,
        signing_seconds(played_signs(scene, rig), job.fps),
        bones,
        {material.name: list(material.diffuse_color) for material in materials},
        bpy.utils.system_resource("DATAFILES", path="fonts") or "",
        command,
    ).write(folder)
    return notes


def _framing_bones(context: bpy.types.Context, rig: bpy.types.Object) -> dict[str, str]:
    """Return the exported bone of each joint that frames the picture. A Rigify rig's controls stay behind."""
    mapping, exported = checked_mapping(rig), set(exported_bones(context, rig))
    if is_rigify(rig):
        mapping = {
            joint: name for name, joint in skin_bones(mapping).items() if name.startswith("DEF-") and name in exported
        }
    for joint in FRAMING_JOINTS:
        if mapping.get(joint) not in exported:
            raise GlosError(f"No deforming bone of '{rig.name}' is its {joint.replace('_', ' ')}: correct its mapping.")
    exported_joints = [joint for joint, name in mapping.items() if name in exported]
    return {joint: mapping[joint] for joint in framing_joints(exported_joints)}


def _captions(job: Job, kind: bool | str) -> list[Caption]:
    """Return the captions of the action and of the NLA strips that play, at the times when they play."""
    captions, first_frame = [], animated_frames(job.context.scene, job.rig)[0]
    for clip in played_clips(job.rig) if kind else ():
        if not (signing := clip.action.glos).signed:
            continue
        state, start = signing.stored()[0], signing.first_frame + signing.offset()
        signs, fps = [sign.moved(-start) for sign in signing.as_keyed()], state["options"]["fps"]
        cues = [Cue.from_json(cue) for cue in state["cues"]]
        sentences = signing.script_sentences()
        for caption in captions_of(kind, signs, cues, sentences, fps):
            begins, ends = (clip.scene_frame(start + seconds * fps) - first_frame for seconds in caption[:2])
            if ends > begins:
                captions.append(Caption(begins / job.fps, ends / job.fps, caption.text))
    return sorted(captions)


def _write_blender_scene(path: Path, objects: list[bpy.types.Object]) -> None:
    """Write the objects as they are, with their materials, modifiers and all else that they depend on."""
    collection = bpy.data.collections.new("GLOS Shot")
    try:
        for member in objects:
            collection.objects.link(member)
        bpy.data.libraries.write(str(path), {collection}, path_remap="ABSOLUTE")
    finally:
        bpy.data.collections.remove(collection)
