"""Loading the bundled networks on another core while a short command's own code is still being imported."""

from argparse import Namespace
from contextlib import suppress

from ..errors import GlosError
from ..onnx_sessions import graph_session, onnx_runtime, open_early, usable_cores


def give_head_start(options: Namespace) -> None:
    """A fault is left for the networks' first use to raise."""
    if options.model or usable_cores() < 2:
        return
    with suppress(GlosError):
        onnx_runtime()  # here, as two threads cannot safely import NumPy at once
        if not options.glosses:
            from ..language.english.reader import GRAPH, READER

            open_early(READER / GRAPH, graph_session)
        if options.command == "generate" and options.device != "cuda":
            from ..model.folder import BUNDLED_MODEL
            from ..pipeline.onnx_runtime import OnnxRuntime

            open_early(BUNDLED_MODEL, OnnxRuntime)
