"""An evaluation as a table, as JSON, and as a web page with the worst signs pictured."""

from html import escape
from pathlib import Path

import numpy as np

from glos_core.export.pose import HAND_PARENTS
from glos_core.files import replacing, write_json

from .distances import POINTS
from .evaluation import Evaluation

FILES = ("report.json", "report.html")
COLUMNS = {
    "top1": ("Top-1", ".1%"),
    "top5": ("Top-5", ".1%"),
    "wer": ("WER", ".1%"),
    "bleu4": ("BLEU-4", ".2f"),
    "rouge": ("ROUGE", ".2f"),
    "dtw_jpe_body_cm": ("DTW body", ".2f"),
    "dtw_jpe_hands_cm": ("DTW hands", ".2f"),
    "dtw_jpe_all_cm": ("DTW all", ".2f"),
    "travel_cm": ("Travel", ".1f"),
    "acceleration": ("Accel.", ".2f"),
    "jerk": ("Jerk", ".1f"),
    "transition_acceleration": ("Trans. accel.", ".2f"),
    "transition_jerk": ("Trans. jerk", ".1f"),
    "pace": ("Pace", ".2f"),
}
_ARM = ("neck", "{}_shoulder", "{}_elbow", "{}_wrist")
_CHAINS = [["spine3", "neck", "head"], *([joint.format(side) for joint in _ARM] for side in ("left", "right"))]
_BONES = {
    "#777": [(POINTS.index(a), POINTS.index(b)) for chain in _CHAINS for a, b in zip(chain, chain[1:], strict=False)],
    "#16c": [(parent, child) for child, parent in enumerate(HAND_PARENTS, start=1)],
    "#c31": [(parent + 21, child) for child, parent in enumerate(HAND_PARENTS, start=22)],
}
_STYLE = "body{font:15px sans-serif;margin:2em}td,th{padding:.3em .7em;text-align:right}svg{background:#f3f3f3}"


def _table(evaluation: Evaluation) -> list[list[str]]:
    columns = {key: own for key, own in COLUMNS.items() if any(key in row for row in evaluation.rows.values())}
    return [["", *(title for title, _ in columns.values())]] + [
        [system, *(format(row[key], style) if key in row else "" for key, (_, style) in columns.items())]
        for system, row in evaluation.rows.items()
    ]


def as_text(evaluation: Evaluation) -> str:
    table = _table(evaluation)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(["  ".join(map(str.rjust, row, widths)) for row in table] + evaluation.notes)


def write(evaluation: Evaluation, folder: Path) -> None:
    figures = {"rows": evaluation.rows, "notes": evaluation.notes} | evaluation.details
    write_json(folder / FILES[0], {"format": "glos-evaluation", "version": 2} | figures)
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
    """POINTS (frames, points, 3) as stick figures, 100 cm apart."""
    views = [points[frame][:, :2] for frame in np.linspace(0, len(points) - 1, 5).round().astype(int)]
    views.append(points[len(points) // 2][:, [2, 1]] - [0.2, 0])
    shapes = []
    for column, view in enumerate(views):
        flat = (view - [0, points[0, POINTS.index("head"), 1]]) * [100, -100] + [50 + 100 * column, 25]
        x, y = flat[POINTS.index("head")]
        shapes.append(f'<circle cx="{x:.1f}" cy="{y - 3:.1f}" r="9" stroke="#777"/>')
        for colour, bones in _BONES.items():
            lines = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*flat[a], *flat[b]) for a, b in bones)
            shapes.append(f'<path d="{lines}" stroke="{colour}"/>')
    return f'<svg viewBox="0 0 600 85" width="1200" fill="none" stroke-width=".6">{"".join(shapes)}</svg>'
