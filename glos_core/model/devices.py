"""The names of the devices that can run a model."""

from ..errors import GlosError

DEVICES = ("auto", "cpu", "cuda")


def check_device(name: str) -> None:
    if name not in DEVICES:
        raise GlosError(f"There is no device '{name}': use auto, cpu or cuda.")
