"""What the network is told of each sense before it trains: its definition's embedding, and four numbers."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from .wordnet import Sense

LONGEST_DEFINITION = 20  # pieces


def embedded_definitions(senses: list[Sense], encoder: str, cache: Path) -> Tensor:
    """The pretrained encoder's embeddings (senses, width), standardised. They take minutes, and so are cached."""
    texts = [f"{', '.join(sense.synonyms[:2])}: {sense.definition}" for sense in senses]
    embeddings: dict[str, Tensor] = torch.load(cache) if cache.exists() else {}
    if missing := sorted(set(texts) - set(embeddings), key=len):
        tokenizer = AutoTokenizer.from_pretrained(encoder)
        network = torch.ao.quantization.quantize_dynamic(AutoModel.from_pretrained(encoder), {torch.nn.Linear})
        for start in tqdm(range(0, len(missing), 64), "definitions", mininterval=20):
            batch = missing[start : start + 64]
            inputs = tokenizer(batch, padding=True, truncation=True, max_length=LONGEST_DEFINITION, return_tensors="pt")
            with torch.no_grad():
                sums = (network(**inputs)[0] * inputs["attention_mask"][..., None]).sum(1)
            embeddings.update(zip(batch, torch.nn.functional.normalize(sums), strict=True))
        torch.save(embeddings, cache)
    stacked = torch.stack([embeddings[text] for text in texts])
    return (stacked - stacked.mean(0)) * 0.3 * np.sqrt(stacked.shape[1])


def sense_features(senses: list[Sense], kinds: list[str]) -> Tensor:
    """(senses, 4): the kind, the class, the rank and the count. A sense that WordNet lacks has rank 0."""
    return torch.tensor(
        [[kinds.index(sense.kind), "nvar".index(sense.name.split(".")[1]), sense.rank, sense.count] for sense in senses]
    )
