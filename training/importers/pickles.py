"""Reading researchers' pickles, which may hold plain values, arrays and tensors, and nothing that runs."""

import codecs
import gzip
import io
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .entry import Unusable

_ARRAY = np.zeros(1)
ALLOWED: dict[tuple[str, str], Any] = {
    ("collections", "OrderedDict"): OrderedDict,
    ("_codecs", "encode"): codecs.encode,
    ("builtins", "set"): set,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    # NumPy 2 moved these, and either version's files may meet either.
    ("numpy.core.multiarray", "_reconstruct"): _ARRAY.__reduce__()[0],
    ("numpy.core.multiarray", "scalar"): _ARRAY[0].__reduce__()[0],
    ("numpy.core.numeric", "_frombuffer"): _ARRAY.__reduce_ex__(5)[0],
    ("torch._utils", "_rebuild_tensor_v2"): torch._utils._rebuild_tensor_v2,
    ("torch._utils", "_rebuild_parameter"): torch._utils._rebuild_parameter,
    # PyTorch's function unpickles these bytes without limits, and wants the GPU that wrote them.
    ("torch.storage", "_load_from_bytes"): lambda data: torch.load(io.BytesIO(data), "cpu", weights_only=True),
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (key := (module.replace("numpy._core", "numpy.core"), name)) not in ALLOWED:
            raise Unusable(f"the pickle asks for {module}.{name}, and only arrays and plain values are loaded")
        return ALLOWED[key]


def read_pickle(path: Path, gzipped: bool = False) -> Any:
    """Load a pickle that asks for nothing but what is ALLOWED. Any other file is Unusable."""
    try:
        with gzip.open(path) if gzipped else path.open("rb") as file:
            return _Unpickler(file, encoding="latin1").load()
    except Unusable:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise Unusable(f"cannot read the file ({error.strerror})") from error
    except Exception as error:  # bad bytes can cause any error
        kind = "gzipped pickle" if gzipped else "pickle"
        raise Unusable(f"{path.name} is not a valid {kind}") from error
