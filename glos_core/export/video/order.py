"""What the worker is asked to make, and the files in a shot's folder through which it answers."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from ..delivery import Delivery

ORDER, OUTCOME, PROGRESS = "video-order.json", "video-outcome.json", "progress"
PROGRESS_STEPS = 10_000  # the file of progress grows by a byte for each, so that it can be read at any moment


@dataclass(frozen=True)
class Order:
    """folder: the shot's. output: the draft to write, alone in its folder."""

    folder: Path
    output: Path
    delivery: Delivery

    def write(self) -> None:
        content = {"output": self.output, "delivery": asdict(self.delivery)}
        (self.folder / ORDER).write_text(json.dumps(content, default=os.fspath), encoding="ascii")

    @classmethod
    def read(cls, folder: Path) -> "Order":
        content = json.loads((folder / ORDER).read_bytes())
        return cls(folder, Path(content["output"]), Delivery(**content["delivery"]))
