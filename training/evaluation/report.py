"""An evaluation as a table, as JSON, and as a web page with the worst signs pictured."""

from html import escape
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glos_core.export.pose import HAND_PARENTS
from glos_core.files import replacing, write_json

from .distances import POINTS
from .evaluation import Evaluation


class Column(NamedTuple):
    title: str
    number_format: str


FILES = ("report.json", "report.html")
VERSION = 2
COLUMNS = {
    "top1": Column("Top-1", ".1%"),
    "top5": Column("Top-5", ".1%"),
    "wer": Column("WER", ".1%"),
    "bleu4": Column("BLEU-4", ".2f"),
    "rouge": Column("ROUGE", ".2f"),
    "dtw_jpe_body_cm": Column("DTW body", ".2f"),
    "dtw_jpe_hands_cm": Column("DTW hands", ".2f"),
    "dtw_jpe_all_cm": Column("DTW all", ".2f"),
    "travel_cm": Column("Travel", ".1f"),
    "acceleration": Column("Accel.", ".2f"),
    "jerk": Column("Jerk", ".1f"),
    "transition_acceleration": Column("Trans. accel.", ".2f"),
    "transition_jerk": Column("Trans. jerk", ".1f"),
    "pace": Column("Pace", ".2f"),
}
_ARM = ("neck", "{}_shoulder", "{}_elbow", "{}_wrist")
_CHAINS = [["spine3", "neck", "head"], *([joint.format(side) for joint in _ARM] for side in ("left", "right"))]
_BONES_BY_COLOUR = {
    "#777": [bone for chain in _CHAINS for bone in pairwise(map(POINTS.index, chain))],
    "#16c": [(parent, child) for child, parent in enumerate(HAND_PARENTS, start=1)],
    "#c31": [(parent + 21, child) for child, parent in enumerate(HAND_PARENTS, start=22)],
}
_STYLE = "body{font:15px sans-serif;margin:2em}td,th{padding:.3em .7em;text-align:right}svg{background:#f3f3f3}"


def _table(evaluation: Evaluation) -> list[list[str]]:
    """Return the cells of the heading and of each system's row. A column that no system fills is left out."""
    columns = {key: column for key, column in COLUMNS.items() if any(key in row for row in evaluation.rows.values())}
    table = [["", *(column.title for column in columns.values())]]
    for system, row in evaluation.rows.items():
        cells = [format(row[key], column.number_format) if key in row else "" for key, column in columns.items()]
        table.append([system, *cells])
    return table


def as_text(evaluation: Evaluation) -> str:
    table = _table(evaluation)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(["  ".join(map(str.rjust, row, widths)) for row in table] + evaluation.notes)


def write(evaluation: Evaluation, folder: Path) -> None:
    figures = {"rows": evaluation.rows, "notes": evaluation.notes} | evaluation.details
    write_json(folder / FILES[0], {"format": "glos-evaluation", "version": VERSION} | figures)
    page = [f'<!doctype html><meta charset="utf-8"><title>GLOS evaluation</title><style>{_STYLE}</style>']
    page.append("<h1>GLOS evaluation</h1><table>")
    for number, row in enumerate(_table(evaluation)):
        page.append("<tr>" + "".join(f"<{'td' if number else 'th'}>{escape(cell)}" for cell in row))
    page += ["</table>", *(f"<p>{escape(note)}" for note in evaluation.notes), "<h2>The least legible</h2>"]
    page.append("<p>The real motion above the model's: five moments from the front, then one from the side.")
    for caption, (real, generated) in evaluation.worst.items():
        page.append(f"<h3>{escape(caption)}</h3>{_strip(real)}<br>{_strip(generated)}")
    with replacing(folder / FILES[1]) as draft:
        draft.write_text("\n".join(page), encoding="utf-8")


def _strip(points: np.ndarray) -> str:
    """Draw POINTS (frames, points, 3) as an SVG of stick figures: five from the front, and one from the side."""
    views = [points[frame][:, :2] for frame in np.linspace(0, len(points) - 1, 5).round().astype(int)]
    views.append(points[len(points) // 2][:, [2, 1]] - [0.2, 0])
    shapes = []
    for column, view in enumerate(views):
        flat = (view - [0, points[0, POINTS.index("head"), 1]]) * [100, -100] + [50 + 100 * column, 25]
        x, y = flat[POINTS.index("head")]
        shapes.append(f'<circle cx="{x:.1f}" cy="{y - 3:.1f}" r="9" stroke="#777"/>')
        for colour, bones in _BONES_BY_COLOUR.items():
            lines = "".join(
                "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*flat[parent], *flat[child]) for parent, child in bones
            )
            shapes.append(f'<path d="{lines}" stroke="{colour}"/>')
    return f'<svg viewBox="0 0 600 85" width="1200" fill="none" stroke-width=".6">{"".join(shapes)}</svg>'
