"""Text to glosses with a fine-tuned sequence-to-sequence model (paper, section 4.2).

Each gloss is one token, in rows added to the model's own. Nothing else can be produced, so no gloss is ever made up.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig, LogitsProcessorList

from ..files import read_versioned_json, write_json
from ..language.any_language import normalised
from ..model.checksums import checksums_of
from ..model.folder import damaged
from .pretrained import MOST_PIECES

DESCRIPTION, VERSION = "glosser.json", 1
SENTENCES_PER_BATCH = 32


@dataclass(frozen=True)
class Lexicon:
    """What the model learnt from. longest: the most glosses in one of its sentences."""

    language: str
    glosses: list[str]
    words: list[str]
    longest: int
    beams: int


class Translator(nn.Module):
    """A sequence-to-sequence model whose only outputs are glosses, which are the last rows of its embeddings."""

    outputs: Tensor

    def __init__(self, model: Any, tokenizer: Any, lexicon: Lexicon) -> None:
        super().__init__()
        self.model, self.tokenizer, self.lexicon = model, tokenizer, lexicon
        rows, self.end = model.get_input_embeddings().num_embeddings, model.config.eos_token_id
        start = getattr(model.config, "decoder_start_token_id", None)
        self.start, self.first_gloss = self.end if start is None else start, rows - len(lexicon.glosses)
        self.register_buffer("outputs", torch.tensor([*range(self.first_gloss, rows), self.end]), persistent=False)
        model.generation_config = GenerationConfig(
            decoder_start_token_id=self.start, eos_token_id=self.end, pad_token_id=self.end
        )

    def forward(self, texts: Sequence[str], glosses: Tensor) -> Tensor:
        """glosses (batch, length), as numbers -> logits (batch, length + 1, glosses + 1). The last class ends it."""
        before = nn.functional.pad(self.first_gloss + glosses, (1, 0), value=self.start)
        return self.model(**self._pieces(texts), decoder_input_ids=before, use_cache=False).logits[..., self.outputs]

    @torch.no_grad()
    def translate(self, texts: Sequence[str]) -> list[list[str]]:
        order = sorted(range(len(texts)), key=lambda number: len(texts[number]))
        glossed: dict[int, list[str]] = {}
        for start in range(0, len(texts), SENTENCES_PER_BATCH):
            numbers = order[start : start + SENTENCES_PER_BATCH]
            rows = self.model.generate(
                **self._pieces([texts[number] for number in numbers]),
                num_beams=self.lexicon.beams,
                min_new_tokens=1,
                max_new_tokens=2 * self.lexicon.longest,
                logits_processor=LogitsProcessorList([self._glosses_only]),
            )
            for number, row in zip(numbers, (rows - self.first_gloss).tolist(), strict=True):
                glossed[number] = [self.lexicon.glosses[gloss] for gloss in row if gloss >= 0]
        return [glossed[number] for number in range(len(texts))]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        content = {"format": "glos-glosser", "version": VERSION, "crc32": _weights_checksums(folder)}
        write_json(folder / DESCRIPTION, content | asdict(self.lexicon), indent=None)

    @classmethod
    def load(cls, folder: Path) -> "Translator":
        content = read_versioned_json(folder / DESCRIPTION, "glosser", VERSION)
        del content["format"], content["version"]
        # GLOS 0.1.0 stored no checksums for a glosser.
        if "crc32" in content and content.pop("crc32") != _weights_checksums(folder):
            raise damaged(folder.parent)
        no_code: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        try:
            model = AutoModelForSeq2SeqLM.from_pretrained(folder, use_safetensors=True, **no_code)
            return cls(model, AutoTokenizer.from_pretrained(folder, **no_code), Lexicon(**content)).eval()
        except (OSError, SafetensorError, RuntimeError, TypeError, ValueError) as error:
            raise damaged(folder.parent) from error

    def _pieces(self, texts: Sequence[str]) -> dict[str, Tensor]:
        plain = [normalised(text, self.lexicon.language) for text in texts]
        pieces = self.tokenizer(plain, padding=True, truncation=True, max_length=MOST_PIECES, return_tensors="pt")
        return {name: pieces[name].to(self.outputs.device) for name in ("input_ids", "attention_mask")}

    def _glosses_only(self, _: Tensor, scores: Tensor) -> Tensor:
        return torch.full_like(scores, -torch.inf).index_copy(1, self.outputs, scores[:, self.outputs].log_softmax(-1))


def _weights_checksums(folder: Path) -> dict[str, int]:
    return checksums_of(folder, [path.name for path in sorted(folder.glob("model*.safetensors"))])
