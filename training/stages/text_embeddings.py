"""Gloss embeddings from a pretrained text encoder."""

from collections.abc import Sequence

import torch

from glos_core.errors import GlosError


@torch.no_grad()
def embed_glosses(glosses: Sequence[str], encoder_name: str) -> torch.Tensor:
    """(glosses, width), of unit length: the mean of the encoder's last layer over each gloss's word pieces."""
    from transformers import AutoModel, AutoTokenizer  # slow to import, and a resumed run does not need it

    try:
        tokenizer, model = AutoTokenizer.from_pretrained(encoder_name), AutoModel.from_pretrained(encoder_name)
    except (OSError, ValueError) as error:
        raise GlosError(
            f"Cannot load the text encoder '{encoder_name}': check the network, or give --text-encoder a local folder."
        ) from error
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    words = [gloss.replace("-", " ").lower() for gloss in glosses]
    sums = []
    for start in range(0, len(words), 256):
        pieces = tokenizer(words[start : start + 256], padding=True, return_tensors="pt")
        states = encoder(input_ids=pieces.input_ids, attention_mask=pieces.attention_mask).last_hidden_state
        sums.append((states.float() * pieces.attention_mask[..., None]).sum(1))
    return torch.nn.functional.normalize(torch.cat(sums))
