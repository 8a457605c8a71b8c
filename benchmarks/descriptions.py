"""Generated signs against their descriptions: depth, closure on the thumb, and the midline.

python -m benchmarks.descriptions [--model MODEL] [--signpuddle FILE.csv]

With --signpuddle, depth is also measured on every sign that most of its entries there show moving straight out or in.
"""

import argparse
import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from glos_core import Generator, Motion
from glos_core.model.bundled import model_folder
from glos_core.motion.skeleton import signer_skeleton
from glos_core.motion.spec import SignSpec
from glos_core.notation.form import Form
from glos_core.notation.handshapes import handshapes
from glos_core.notation.mesh import mesh_gap, quads_of, skinned_vertices
from glos_core.notation.parser import written_forms
from glos_core.notation.player import play
from glos_training.evaluation.systems import generated, random_sentences
from glos_training.kinematics import HAND_POINTS
from glos_training.landmarks.front_view import per_sign, places

DESCRIBED_DEPTH, LEAST_DEPTH = 0.1, 0.08  # metres
WIDEST_GAP, FURTHEST_OFF_CENTRE = 0.005, 0.12
STRAIGHT_IN_FLOOR_PLANE = re.compile(r"S26[5-8][0-5]([04])")  # rotation 0 is away from the signer, and 4 toward


def hands_of(rotations: np.ndarray) -> np.ndarray:
    """(frames, 2, 21, 3), the left hand first."""
    return places(Motion(30, rotations), signer_skeleton(), HAND_POINTS).reshape(-1, 2, 21, 3)


def depth_travel(rotations: np.ndarray, direction: int) -> float:
    """The furthest that the middle of the right hand goes away from the signer (1) or toward them (-1)."""
    depth = direction * hands_of(rotations)[:, 1, :, 2].mean(1)
    return float((depth - np.minimum.accumulate(depth)).max())


def least_gap(rotations: np.ndarray, finger: str) -> float:
    """The gap on the mesh between the right thumb and a finger, in the frame where their tips are nearest."""
    thumb_tip, tip = places(
        Motion(30, rotations), signer_skeleton(), ["right_thumb_tip", f"right_{finger}_tip"]
    ).swapaxes(0, 1)
    mesh = skinned_vertices(rotations[np.linalg.norm(thumb_tip - tip, axis=1).argmin()])
    return mesh_gap(mesh, quads_of(("right_thumb3",)), quads_of((f"right_{finger}3",)))


def closing_finger(form: Form) -> str | None:
    """The first finger whose tip or pad meets the thumb in one of the strong hand's handshapes."""
    shapes = (handshapes()[key.handshape] for phrase in form.phrases for key in phrase.strong)
    return next((finger for shape in shapes for finger, spot in shape.touches if spot in ("tip", "pad")), None)


def is_in_neutral_space(form: Form) -> bool:
    """Two-handed, and placed only before the body or on the other hand."""
    keys = [key for phrase in form.phrases for key in (*phrase.strong, *phrase.weak)]
    in_space = all(key.on_weak_hand or key.place in ("space", "centre", "base") for key in keys)
    return in_space and all(phrase.weak for phrase in form.phrases)


def signpuddle_directions(path: Path) -> Iterator[tuple[str, int]]:
    """Each gloss that over half of its entries show moving one way in depth, with that direction."""
    ways: dict[str, list[set[str]]] = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            for term in row["terms"].split("|"):
                gloss = "-".join(term.upper().split())
                ways.setdefault(gloss, []).append(set(STRAIGHT_IN_FLOOR_PLANE.findall(row["fsw"])))
    for gloss, entries in ways.items():
        for rotation, direction in (("0", 1), ("4", -1)):
            if 2 * entries.count({rotation}) > len(entries):
                yield gloss, direction


def report(name: str, passed: dict[str, bool]) -> None:
    failed = [gloss for gloss, holds in passed.items() if not holds]
    print(f"{name}: {1 - len(failed) / len(passed):.1%} of {len(passed)}. Not: {' '.join(failed[:40])}", flush=True)


def main(model: Path | None, signpuddle: Path | None) -> None:
    generator = Generator(model)
    forms = {gloss: form for gloss, form in written_forms().items() if gloss in generator.info.vocabulary}
    in_signpuddle = dict(signpuddle_directions(signpuddle)) if signpuddle else {}
    in_signpuddle = {gloss: way for gloss, way in in_signpuddle.items() if gloss in generator.info.vocabulary}
    sentences = random_sentences([SignSpec(gloss) for gloss in sorted({*forms, *in_signpuddle})], 8, 0)
    motions = generated(generator, sentences, 0)
    glosses = (spec.gloss for sentence in sentences for spec in sentence)
    signs = dict(zip(glosses, per_sign(motions, [motion.rotations for motion in motions]), strict=True))

    described = {}
    for gloss, form in forms.items():
        rotations = play(form).rotations
        travel, direction = max((depth_travel(rotations, direction), direction) for direction in (1, -1))
        if travel >= DESCRIBED_DEPTH:
            described[gloss] = direction
    for name, directions in (("their description", described), ("SignPuddle", in_signpuddle)):
        if directions:
            travels = {gloss: depth_travel(signs[gloss], way) >= LEAST_DEPTH for gloss, way in directions.items()}
            report(f"Go 8 cm in depth as {name} shows", travels)
    closing = {gloss: finger for gloss, form in forms.items() if (finger := closing_finger(form))}
    report(
        "Close on the thumb",
        {gloss: least_gap(signs[gloss], finger) <= WIDEST_GAP for gloss, finger in closing.items()},
    )
    offsets = {
        gloss: abs(hands_of(signs[gloss])[..., 0].mean()) for gloss in forms if is_in_neutral_space(forms[gloss])
    }
    report(
        "Lie within 12 cm of the midline", {gloss: offset <= FURTHEST_OFF_CENTRE for gloss, offset in offsets.items()}
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=model_folder, help="recorded, free, or a folder")
    parser.add_argument("--signpuddle", type=Path)
    main(**vars(parser.parse_args()))
