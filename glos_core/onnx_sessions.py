"""Starting ONNX Runtime, for a model's networks and for the reader of English. It is imported at its first use."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from .errors import GlosError

MOST_THREADS = 8
Opened = TypeVar("Opened")
_early_opener = ThreadPoolExecutor(1)  # its thread starts with its first task
_opened_early: dict[Path, Future[Any]] = {}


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


def session_options(optimise: bool = True) -> Any:
    runtime = onnx_runtime()
    options = runtime.SessionOptions()
    options.log_severity_level = 4
    # Batches run side by side instead. Threads within one wait for each other at every layer, which on a busy machine
    # takes many times as long.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every length that it has met
    levels = runtime.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_BASIC if optimise else levels.ORT_DISABLE_ALL
    return options


def open_early(path: Path, opener: Callable[[Path], object]) -> None:
    """Begin to open `path` on another thread, for `opened` to take."""
    _opened_early[path] = _early_opener.submit(opener, path)


def opened(path: Path, opener: Callable[[Path], Opened]) -> Opened:
    """What `opener` makes of `path`, whether or not that was begun early."""
    begun = _opened_early.pop(path, None)
    return begun.result() if begun else opener(path)


def open_optimised_graph(path: Path) -> Any:
    """A session for a graph that was optimised when it was exported."""
    return opened(path, graph_session)


def graph_session(path: Path) -> Any:
    return onnx_runtime().InferenceSession(str(path), session_options(optimise=False), ["CPUExecutionProvider"])
