"""The paper's Table 1: five conditions, trained with one codec and equal budgets, and judged with test-set lengths.

python -m benchmarks.table1 CORPUS FOLDER [--config FILE.toml] [--jobs N] [--epochs N]

Repeat the command to resume.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from glos_training.evaluation.report import COLUMNS

ROWS = {
    "text-sentence": "model.condition=sentence-text",
    "gloss-sentence": "model.condition=sentence-glosses",
    "cross-attention": "model.fusion=cross-attention",
    "adaln-linear": "model.fusion=linear",
    "tac": "model.fusion=tac",
}
SHOWN = ("dtw_jpe_body_cm", "dtw_jpe_hands_cm", "dtw_jpe_all_cm", "wer", "bleu4", "rouge")


def main(corpus: Path, folder: Path, config: Path, jobs: int, epochs: int) -> None:
    def glos(*arguments: object) -> None:
        subprocess.run([sys.executable, "-m", "glos_core", *map(str, arguments)], check=True)

    def run(name: str, *options: object) -> dict[str, dict[str, float]]:
        model, report = folder / name, folder / f"{name}-report"
        if not (model / "model.json").exists():
            glos("train", corpus, "-o", model, "--config", config, *options)
        glos("evaluate", model, corpus, "-o", report, "--lengths", "test", "--epochs", epochs)
        return dict(json.loads((report / "report.json").read_text(encoding="utf-8"))["rows"])

    rows = run("codec", "--set", "denoiser.updates=1")  # which also trains the judge
    del rows["model"]
    with ThreadPoolExecutor(jobs) as pool:
        made = pool.map(lambda name: run(name, "--set", ROWS[name], "--codec-from", folder / "codec")["model"], ROWS)
        rows |= dict(zip(ROWS, made, strict=True))
    print("| |", " | ".join(COLUMNS[key].title for key in SHOWN), "|")
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(format(row[key], COLUMNS[key].number_format) for key in SHOWN), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--config", type=Path, default=Path(__file__).parent.parent / "recipes" / "table1-small.toml")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--epochs", type=int, default=10, help="of the judge's training")
    main(**vars(parser.parse_args()))
