"""Preparing corpora, training models and evaluating them.

Every way into training imports this file first, so it sets what PyTorch reads once, as it loads.
"""

import os

from .cache_folder import cache_subfolder

# OpenMP's threads otherwise spin while they wait, and on a busy machine they starve the thread that they wait for.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# PyTorch's optimisers otherwise leave a folder for its compiler in the system's temporary folder.
if "TORCHINDUCTOR_CACHE_DIR" not in os.environ and (_compiler_cache := cache_subfolder("torch")):
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(_compiler_cache)
