"""The size of a review page for ten minutes of random words at the pace of speech, and of the whole dictionary.

python -m benchmarks.pages [FOLDER_TO_KEEP_THEM_IN]
"""

import sys
import tempfile
import time
from pathlib import Path

from glos_core.cli.main import main as glos

from .film import subtitles

MINUTES = 10


def main(folder: Path) -> None:
    (script := folder / "film.srt").write_text(subtitles(MINUTES / 60), encoding="utf-8")
    lines = []
    for name, command in (("review", ["generate", "--input", str(script)]), ("dictionary", ["signs"])):
        page, start = folder / f"{name}.html", time.process_time()
        if glos([*command, "-o", str(page)]):
            raise SystemExit(1)
        lines.append(f"{name}: {page.stat().st_size / 1e6:.1f} MB, {time.process_time() - start:.0f} s of CPU")
    print(*lines, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
