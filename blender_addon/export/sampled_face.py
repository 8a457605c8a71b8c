"""A rig's sampled shape keys as a Motion's face."""

import numpy as np

from glos_core.motion.motion import EXPRESSIONS
from glos_core.motion.signer import signer_arrays

from ..rigs.face import shapes_by_channel
from .sampling import Samples


def sampled_face(samples: Samples) -> dict[str, np.ndarray]:
    """Return the weights, (frames,), of the face channels that the shape keys use."""
    channels = {name.lower(): name for name in (*signer_arrays("shape_names")[0].tolist(), *EXPRESSIONS)}
    weights = (
        (channel, values[:, keys.key_blocks.find(shape.name)])
        for keys, values in samples.shapes.items()
        for channel, shape in shapes_by_channel(keys).items()
    )
    return {channels[channel]: values for channel, values in weights if channel in channels and values.any()}
