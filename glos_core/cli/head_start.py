"""Loading a bundled model's networks on another core while a short command's own code is still being imported."""

from argparse import Namespace
from contextlib import suppress

from ..errors import GlosError
from ..model.bundled import bundled_name, model_folder
from ..onnx_sessions import graph_session, onnx_runtime, open_early, usable_cores


def give_head_start(options: Namespace) -> None:
    """A fault is left for the networks' first use to raise."""
    folder = model_folder(options.model)
    if not bundled_name(folder) or usable_cores() < 2:
        return
    with suppress(GlosError):
        onnx_runtime()  # here, as two threads cannot safely import NumPy at once
        if not options.glosses:
            from ..language.english.reader import GRAPH, READER

            open_early(READER / GRAPH, graph_session)
        if options.command == "generate" and options.device != "cuda":
            from ..pipeline.onnx_runtime import OnnxRuntime

            open_early(folder, OnnxRuntime)
