"""The networks behind NumPy calls, on ONNX Runtime. Nothing here needs PyTorch."""

import os
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors
from safetensors import SafetensorError
from safetensors.numpy import load_file

from ..model.folder import GRAPHS, WEIGHTS, damaged
from ..model.track import Track

MOST_THREADS = 8


class OnnxRuntime:
    windows_a_batch = 4

    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        try:
            weights = load_file(folder / WEIGHTS)
            self._graphs = {name: _Graph(folder / f"{name}.onnx", weights) for name in GRAPHS}
        except (OSError, SafetensorError) as error:
            raise damaged(folder) from error

    def condition(self, track: Track, novel: np.ndarray) -> np.ndarray:
        return self._graphs["condition"].run(**track._asdict(), novel=novel)

    def step(
        self, tokens: np.ndarray, condition: np.ndarray, valid: np.ndarray, times: np.ndarray, noise: np.ndarray
    ) -> np.ndarray:
        return self._graphs["step"].run(tokens=tokens, condition=condition, valid=valid, times=times, noise=noise)

    def decode(self, tokens: np.ndarray) -> np.ndarray:
        return self._graphs["decode"].run(tokens=tokens[None])[0]


class _Graph:
    def __init__(self, path: Path, weights: dict[str, np.ndarray]) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        options.intra_op_num_threads = min(cores, MOST_THREADS)
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or one graph's threads slow the next
        options.enable_mem_pattern = False  # it keeps a plan for every length that it has met
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self.folder, graph = path.parent, path.read_bytes()
        own = {name: values.astype(np.float32) for name, values in weights.items() if name.encode() in graph}
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in own.values()]
        try:
            options.add_external_initializers(list(own), values)
            self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no narrower class
            raise damaged(self.folder) from error
        self.inputs = [given.name for given in self.session.get_inputs()]

    def run(self, **arrays: np.ndarray) -> np.ndarray:
        """A graph has no input that it does not use."""
        try:
            return np.asarray(self.session.run(None, {name: arrays[name] for name in self.inputs})[0])
        except (errors.InvalidArgument, errors.Fail) as error:
            raise damaged(self.folder) from error
