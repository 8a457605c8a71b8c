"""The networks behind NumPy calls, on ONNX Runtime. Nothing here needs PyTorch."""

from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors
from safetensors import SafetensorError
from safetensors.numpy import load_file

from ..model.checksums import verify_checksums
from ..model.folder import GRAPH_FILES, GRAPH_INPUTS, WEIGHTS, damaged
from ..model.track import Track
from ..onnx_sessions import session_options, usable_cores

NEEDED_INPUT = {"condition": "blend", "step": "noise", "decode": "tokens"}  # which tells the three graphs apart


class OnnxRuntime:
    """A `sampling.Runtime` for the CPU."""

    windows_per_batch = 4

    def __init__(self, folder: Path) -> None:
        verify_checksums(folder)
        self.threads = usable_cores()
        try:
            weights = load_file(folder / WEIGHTS)
            self._graphs = {name: _Graph(folder, name, weights) for name in GRAPH_FILES}
        except (OSError, SafetensorError) as error:
            raise damaged(folder) from error

    def condition(self, track: Track, novel: np.ndarray) -> np.ndarray:
        return self._graphs["condition"].run(*track, novel)

    def step(
        self, tokens: np.ndarray, condition: np.ndarray, valid: np.ndarray, times: np.ndarray, noise: np.ndarray
    ) -> np.ndarray:
        return self._graphs["step"].run(tokens, condition, valid, times, noise)

    def decode(self, tokens: np.ndarray) -> np.ndarray:
        return self._graphs["decode"].run(tokens[None])[0]


class _Graph:
    """One ONNX graph. Its file names its weights, which are handed to it from weights.safetensors."""

    def __init__(self, folder: Path, name: str, weights: dict[str, np.ndarray]) -> None:
        self.folder, self.inputs = folder, GRAPH_INPUTS[name]
        graph, options = (folder / GRAPH_FILES[name]).read_bytes(), session_options()
        needed = {key: values.astype(np.float32) for key, values in weights.items() if key.encode() in graph}
        initializers = [onnxruntime.OrtValue.ortvalue_from_numpy(values) for values in needed.values()]
        try:
            options.add_external_initializers(list(needed), initializers)
            self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise damaged(folder) from error
        self.used_inputs = {graph_input.name for graph_input in self.session.get_inputs()}
        if NEEDED_INPUT[name] not in self.used_inputs or not self.used_inputs <= set(self.inputs):
            raise damaged(folder)

    def run(self, *arrays: np.ndarray) -> np.ndarray:
        """`arrays` are in the order of GRAPH_INPUTS. The exporter leaves out any input that a graph does not use."""
        feed = {name: array for name, array in zip(self.inputs, arrays, strict=True) if name in self.used_inputs}
        try:
            return np.asarray(self.session.run(None, feed)[0])
        except (errors.InvalidArgument, errors.Fail) as error:
            raise damaged(self.folder) from error
