"""Picture written signs, a row each, from the front and from the strong hand's side, and print their faults.

python -m tools.form_sheet FILE.signs [GLOSS ...] [-o sheet.png] [--close] [--rows N]

Without -o it only checks. With more signs than --rows, the sheets are sheet-1.png, sheet-2.png and so on.
The dotted lines are the paths of the hands' placed parts, from pale to dark. It exits with 1 if a sign has a fault.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from glos_core.errors import GlosError
from glos_core.notation.arm import HAND
from glos_core.notation.faults import faults
from glos_core.notation.form import Form
from glos_core.notation.mesh import skinned_vertices
from glos_core.notation.parser import read_forms
from glos_core.notation.player import Performance, perform
from glos_core.notation.tables import known_word

from .mesh_picture import picture, view_rotation

CELL = (230, 230)
CENTRE, HEIGHT, CLOSE_HEIGHT = np.array([0, 1.39, 0.24]), 0.76, 0.42
MARGIN = 0.06  # metres that are kept in view round the paths
# Each still: the camera's yaw, and its place among the sign's three telling moments.
STILLS = ((0, 0), (0, 1), (0, 2), (80, 0), (80, 2))
PATH_COLOURS = ((200, 0, 0), (0, 90, 220))


def sign_row(form: Form, performance: Performance, close: bool) -> Image.Image:
    frames, paths = _telling_frames(performance), _paths(performance, form)
    meshes = [skinned_vertices(performance.motion.rotations[frame]) for frame in frames]
    points = np.vstack(paths)
    centre, least_height = ((points.min(0) + points.max(0)) / 2, CLOSE_HEIGHT) if close else (CENTRE, HEIGHT)
    height = max(least_height, 2 * (np.abs(points - centre).max() + MARGIN))
    row = Image.new("RGB", (CELL[0] * len(STILLS), CELL[1]))
    for column, (yaw, moment) in enumerate(STILLS):
        view = view_rotation(yaw)
        still = picture(meshes[moment], view, centre, height, CELL)
        drawing = ImageDraw.Draw(still)
        for path, colour in zip(paths, PATH_COLOURS, strict=False):
            pixels = ((path - centre) @ view.T)[:, :2] * [1, -1] * CELL[1] / height + np.array(CELL) / 2
            for (x, y), paleness in zip(pixels, np.linspace(0.7, 0, len(path)), strict=True):
                if moment == 0:
                    drawing.ellipse((x - 1, y - 1, x + 1, y + 1), tuple(int(c + (255 - c) * paleness) for c in colour))
        label = f"{frames[moment] / performance.motion.fps:.2f} s" if column else form.name
        drawing.text((3, 2), label, "black", font_size=11 if column else 15, stroke_width=2, stroke_fill="white")
        row.paste(still, (column * CELL[0], 0))
    return row


def _telling_frames(performance: Performance) -> list[int]:
    """The first frame, the end of the last stroke, and the frame that differs most from both."""
    first, last = performance.borders[0][0], performance.borders[-1][1]
    poses = performance.motion.rotations.reshape(len(performance.motion), -1)
    unlike = np.minimum(*(np.linalg.norm(poses - poses[frame], axis=1) for frame in (first, last)))
    return [first, int(unlike.argmax()), last]


def _paths(performance: Performance, form: Form) -> list[np.ndarray]:
    """(frames, 3) for each hand that the sign uses."""
    stroke = performance.strokes[0]
    hands = [(stroke.strong.start, performance.strong), (stroke.weak.start, performance.weak)]
    paths = []
    for pose, track in hands[: 2 if any(phrase.weak for phrase in form.phrases) else 1]:
        spot = pose.spot if pose.spot.link == HAND else pose.arm.spot("hand", pose.key.handshape)
        paths.append(pose.arm.links(track.postures).point(spot.link, spot.offset))
    return paths


def _save(rows: list[Image.Image], path: Path, columns: int) -> None:
    width, height = rows[0].size
    sheet = Image.new("RGB", (width * columns, height * -(-len(rows) // columns)), "white")
    for number, row in enumerate(rows):
        sheet.paste(row, (number % columns * width, number // columns * height))
    sheet.save(path)
    print(f"Wrote {path}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("glosses", nargs="*", help="all of the file's, if none is given")
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--close", action="store_true", help="show the hands from near by")
    parser.add_argument("--rows", type=int, default=6, help="signs in each column of a sheet")
    parser.add_argument("--columns", type=int, default=1)
    arguments = parser.parse_intermixed_args()
    if min(arguments.rows, arguments.columns) < 1:
        parser.error("--rows and --columns must be 1 or more")
    forms = read_forms([arguments.file])
    names = [known_word(name, forms, f"sign in {arguments.file}") for name in arguments.glosses] or list(forms)
    signs_a_sheet, faulty = arguments.rows * arguments.columns, 0
    for sheet_number, start in enumerate(range(0, len(names), signs_a_sheet), 1):
        rows = []
        for form in (forms[name] for name in names[start : start + signs_a_sheet]):
            performance = perform(form)
            found = faults(performance) + ([] if form.citations else ["it cites no entry"])
            faulty += bool(found)
            for fault in found:
                print(f"{form.origin}: {form.name}: {fault}", flush=True)
            if arguments.output:
                rows.append(sign_row(form, performance, arguments.close))
        if rows:
            suffix = f"-{sheet_number}" if len(names) > signs_a_sheet else ""
            _save(rows, arguments.output.with_stem(arguments.output.stem + suffix), arguments.columns)
    print(f"{len(names)} signs, {faulty} with faults")
    return int(faulty > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except GlosError as error:
        sys.exit(str(error))
