"""Mixed precision where the hardware makes it faster."""

import torch


def autocast(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bfloat16 where the device computes it natively, float32 elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native and wanted)


def full_precision(device: torch.device) -> torch.autocast:
    """float32, for a block within `autocast`."""
    return torch.autocast(device.type, enabled=False)
