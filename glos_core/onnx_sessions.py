"""Starting ONNX Runtime, for a model's networks and for the reader of English. It is imported at its first use."""

import os
from pathlib import Path
from typing import Any

from .errors import GlosError

MOST_THREADS = 8


def onnx_runtime() -> Any:
    """The `onnxruntime` module, with its telemetry off."""
    try:
        import onnxruntime
    except ImportError as error:
        cure = "install Microsoft's Visual C++ Redistributable" if os.name == "nt" else "install GLOS again"
        raise GlosError(f"ONNX Runtime does not load ({error}): {cure}.") from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def usable_cores() -> int:
    """How many graphs to run side by side."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_THREADS)


def session_options() -> Any:
    runtime = onnx_runtime()
    options = runtime.SessionOptions()
    options.log_severity_level = 4
    # Batches run side by side instead. Threads within one wait for each other at every layer, which on a busy machine
    # takes many times as long.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every length that it has met
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return options


def open_optimised_graph(path: Path) -> Any:
    """A session for a graph that was optimised when it was exported."""
    runtime, options = onnx_runtime(), session_options()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return runtime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
