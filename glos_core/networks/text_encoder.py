"""Embeddings of glosses and sentences, from a pretrained text encoder."""

from collections.abc import Sequence

import torch
from transformers import AutoModel

from ..errors import GlosError
from .pretrained import LOAD_ERRORS, MOST_PIECES, load_pretrained

TEXTS_PER_BATCH = 64


class TextEncoder:
    """`name` is a folder or a name on the Hugging Face Hub. Only training sets `may_download`."""

    def __init__(self, name: str, language: str, device: torch.device, *, may_download: bool = False) -> None:
        try:
            model, self.tokenizer = load_pretrained(AutoModel, name, language, may_download=may_download)
        except LOAD_ERRORS as error:
            if may_download:
                raise GlosError(f"Cannot load the text encoder '{name}': check that name, and the network.") from error
            raise GlosError(
                f"This model's text encoder, '{name}', is not on this machine: fetch it with 'hf download NAME', "
                "or give its folder as text_encoder in model.json."
            ) from error
        self.encoder = (model.get_encoder() if model.config.is_encoder_decoder else model).to(device).eval()
        self.device = device

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> torch.Tensor:
        """(texts, width), of unit length: the mean of the encoder's last layer over each text's word pieces."""
        sums = []
        for start in range(0, len(texts), TEXTS_PER_BATCH):
            batch = list(texts[start : start + TEXTS_PER_BATCH])
            pieces = self.tokenizer(batch, padding=True, truncation=True, max_length=MOST_PIECES, return_tensors="pt")
            ids, mask = pieces.input_ids.to(self.device), pieces.attention_mask.to(self.device)
            states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
            sums.append((states.float() * mask[..., None]).sum(1).cpu())
        return torch.nn.functional.normalize(torch.cat(sums))
