"""Legibility and contact on other characters, beside the built-in signer's.

Each body is measured as Blender poses and deforms it, with its arm scaled to the signer's.

python -m benchmarks.rigs RIG... --signers FOLDER [--words 400]
"""

import argparse
import atexit
import os
import sys
from pathlib import Path

import bpy
import numpy as np

import glos_blender
from glos_blender.keyframes import key_motion
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.rigs.opening import open_character
from glos_blender.signer import add_signer
from glos_core import Generator
from glos_core.export.delivery import Character
from glos_core.motion.motion import Motion
from glos_core.pipeline.request import Request
from glos_training.evaluation.judges import Judges, read_hands
from glos_training.evaluation.signs import EPOCHS
from glos_training.landmarks.front_view import seen_from_front
from tools.measuring import SITES, Measured

TOUCHING, NEAR = 0.015, 0.03  # metres: on the signer, and on another body
MARGIN = 4  # frames, so that retargeting's smoothing does not reach from one word into the next


def words_alone(generator: Generator, words: list[str]) -> Motion:
    """Sign each word by itself, as in the recogniser's recordings, and join the signs with a margin about each."""
    rotations: list[np.ndarray] = []
    signs = []
    for motion in generator.answer_all([Request(word, glosses=True, face=False) for word in words]):
        (sign,) = motion.signs
        cut = motion.cut(max(sign.start - MARGIN, 0), sign.end + MARGIN)
        signs.append(cut.signs[0].moved(sum(map(len, rotations))))
        rotations.append(cut.rotations)
    return Motion(motion.fps, np.concatenate(rotations), signs=tuple(signs))


def perform(path: Path | None, motion: Motion) -> tuple[list[np.ndarray], Measured]:
    """Key the motion on a character, or on the signer. Return each sign's hands (frames, 42, 3), and the body."""
    bpy.ops.wm.read_homefile(use_empty=True)
    humanoid = Humanoid(open_character(Character(path)) if path else add_signer(bpy.context))
    scene, measured = bpy.context.scene, Measured(humanoid)
    scene.frame_start = 0
    key_motion(scene, humanoid, motion, "Words")
    for mesh in measured.meshes:
        mesh.hide_viewport = True

    def hands_at(frame: int) -> np.ndarray:
        scene.frame_set(frame)
        return measured.hands()

    hands = [np.array([hands_at(frame) for frame in range(sign.start, sign.end)]) for sign in motion.signs]
    for mesh in measured.meshes:
        mesh.hide_viewport = False
    return hands, measured


def contacts(measured: Measured, motion: Motion) -> list[tuple[int, str]]:
    """Return a frame and a site for each site that a sign touches. The frame is that of the smallest gap."""
    found = []
    for sign in motion.signs:
        gaps_by_frame = {}
        for frame in range(sign.start + 1, sign.end, 4):
            bpy.context.scene.frame_set(frame)
            gaps_by_frame[frame] = {site: measured.gap(site) for site in SITES}
        nearest = {site: min((gaps[site], frame) for frame, gaps in gaps_by_frame.items()) for site in SITES}
        found += [(frame, site) for site, (gap, frame) in nearest.items() if gap < TOUCHING]
    return found


def main(rigs: list[Path], signers: Path, words: int) -> None:
    glos_blender.register_data()
    generator, judges = Generator(), Judges(read_hands(signers), EPOCHS)
    known = [word for word in judges.words if word in generator.info.vocabulary]
    chosen = np.random.default_rng(0).permutation(known)[:words]
    motion, moments, signers_top5 = words_alone(generator, chosen.tolist()), None, None
    for path in (None, *rigs):
        hands, measured = perform(path, motion)
        ranks = judges.recogniser.ranks(
            [seen_from_front(sign_hands, generator.info.skeleton) for sign_hands in hands], chosen.tolist()
        )
        moments = moments or contacts(measured, motion)
        near = {site: list[bool]() for site in SITES}
        for frame, site in moments:
            bpy.context.scene.frame_set(frame)
            near[site].append(measured.gap(site) < NEAR)
        shares = (f"{site} {np.mean(hits):.1%} of {len(hits)}" for site, hits in near.items())
        top5 = np.mean(ranks < 5)
        signers_top5 = signers_top5 or top5
        print(
            f"{path.name if path else 'signer'}: top-5 {top5:.1%}, {top5 / signers_top5:.3f} of the signer's;",
            "within 3 cm:",
            ", ".join(shares),
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", nargs="+", type=Path)
    parser.add_argument("--signers", type=Path, required=True)
    parser.add_argument("--words", type=int, default=400)
    options = parser.parse_args()
    atexit.register(lambda: os._exit(hasattr(sys, "last_value")))  # Blender's module can hang as Python ends
    main(**vars(options))
