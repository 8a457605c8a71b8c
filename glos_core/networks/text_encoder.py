"""Embeddings of glosses and sentences, from a pretrained text encoder."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from ..errors import GlosError
from ..language.any_language import language_code

TEXTS_A_BATCH, MOST_PIECES = 64, 256

logging.disable_progress_bar()


def load_tokenizer(name: str, language: str) -> Any:
    """Told its language, if it asks for one: mBART calls German 'de_DE', and M2M 'de'."""
    tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if hasattr(tokenizer, "src_lang"):
        names = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.all_special_tokens
        if own := next((own for own in names if language_code(own) == language_code(language)), None):
            tokenizer.src_lang = tokenizer.init_kwargs["src_lang"] = own
    return tokenizer


class TextEncoder:
    def __init__(self, name: str, language: str, device: torch.device) -> None:
        try:
            self.tokenizer = load_tokenizer(name, language)
            model = AutoModel.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise GlosError(f"Cannot load the text encoder '{name}': check that name, and the network.") from error
        self.encoder = (model.get_encoder() if model.config.is_encoder_decoder else model).to(device).eval()
        self.device = device

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> torch.Tensor:
        """(texts, width), of unit length: the mean of the encoder's last layer over each text's word pieces."""
        sums = []
        for start in range(0, len(texts), TEXTS_A_BATCH):
            batch = list(texts[start : start + TEXTS_A_BATCH])
            pieces = self.tokenizer(batch, padding=True, truncation=True, max_length=MOST_PIECES, return_tensors="pt")
            ids, mask = pieces.input_ids.to(self.device), pieces.attention_mask.to(self.device)
            states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
            sums.append((states.float() * mask[..., None]).sum(1).cpu())
        return torch.nn.functional.normalize(torch.cat(sums))
