"""The networks behind NumPy calls, on ONNX Runtime. Nothing here needs PyTorch."""

from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors
from safetensors import SafetensorError, safe_open

from ..model.checksums import verify_checksums
from ..model.folder import GRAPH_FILES, GRAPH_INPUTS, WEIGHTS, damaged
from ..model.track import Track
from ..onnx_sessions import session_options, usable_cores

SMALL_MODEL_BYTES = 30_000_000  # up to which optimising the graphs takes time and memory, and saves none
NEEDED_INPUT = {"condition": "blend", "step": "noise", "decode": "tokens"}  # which tells the three graphs apart


class OnnxRuntime:
    """A `sampling.Runtime` for the CPU."""

    windows_per_batch = 4

    def __init__(self, folder: Path) -> None:
        verify_checksums(folder)
        self.threads = usable_cores()
        try:
            self._graphs = {name: _Graph(folder, name) for name in GRAPH_FILES}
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

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.inputs, path = folder, GRAPH_INPUTS[name], folder / GRAPH_FILES[name]
        self._weights = _weights_named_in(path.read_bytes(), folder)
        is_small = (folder / WEIGHTS).stat().st_size <= SMALL_MODEL_BYTES
        options = session_options(optimise=not is_small)
        try:
            # To share the weights, ONNX Runtime must find their file beside the graph's. Otherwise it copies them.
            if is_small and not (path.is_symlink() or (folder / WEIGHTS).is_symlink()):
                for key, values in self._weights.items():
                    options.add_initializer(key, values)
                self.session = onnxruntime.InferenceSession(str(path.resolve()), options, ["CPUExecutionProvider"])
            else:
                options.add_external_initializers(list(self._weights), list(self._weights.values()))
                self.session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
                self._weights = {}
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


def _weights_named_in(graph: bytes, folder: Path) -> dict[str, onnxruntime.OrtValue]:
    with safe_open(folder / WEIGHTS, "numpy") as stored:
        names = [name for name in stored.keys() if name.encode() in graph]  # noqa: SIM118  (it is no dictionary)
        return {name: onnxruntime.OrtValue.ortvalue_from_numpy(stored.get_tensor(name).astype("f4")) for name in names}
