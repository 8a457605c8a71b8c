"""Stage three: a sequence-to-sequence model learns to turn the corpus's text into its glosses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    PreTrainedTokenizerFast,
)

from glos_core.errors import GlosError
from glos_core.language.any_language import CJK, normalised, words_of
from glos_core.language.glosses import as_words
from glos_core.networks.text_encoder import load_tokenizer
from glos_core.networks.translator import Lexicon, Translator

from ..corpus.store import Translation
from ..evaluation.text_scores import bleu
from ..reading.reader import IGNORED
from ..running.loop import Losses, Stage
from ..running.presets import FROM_SCRATCH, GlosserSchedule

MOST_EPOCHS = 100  # a small corpus is learnt by heart long before a preset's updates are spent
BATCHES_A_SORT = 8
MOST_VALIDATED = 600


def new_translator(pairs: Sequence[Translation], language: str, schedule: GlosserSchedule) -> Translator:
    """The named model, with a token added for each gloss, and for each character of the text that it lacks."""
    texts = [normalised(pair.text, language) for pair in pairs]
    words = sorted({word for text in texts for word in words_of(text)})
    glosses = sorted({gloss for pair in pairs for gloss in pair.glosses})
    model, tokenizer = _untrained(words) if schedule.model == FROM_SCRATCH else _pretrained(schedule.model, language)
    characters = sorted({character for word in words for character in word})
    if schedule.model != FROM_SCRATCH:
        tokenizer.add_tokens([own for own in characters if tokenizer.unk_token_id in tokenizer(own).input_ids])

    known = model.get_input_embeddings().num_embeddings
    first_gloss = max(known, len(tokenizer))
    model.resize_token_embeddings(first_gloss + len(glosses), mean_resizing=False)
    spellings = tokenizer([as_words([gloss]) for gloss in glosses], add_special_tokens=False).input_ids
    with torch.no_grad():
        for rows in {model.get_input_embeddings().weight: 0, model.get_output_embeddings().weight: 0}:
            torch.manual_seed(0)
            rows[known:] = rows[:known].mean(0) + rows[:known].std(0) * torch.randn_like(rows[known:]) / 2
            for number, pieces in enumerate(spellings):  # a gloss starts near the word that names it
                rows[first_gloss + number].lerp_(rows[pieces or [0]].mean(0), 0.7)
    longest = max(len(pair.glosses) for pair in pairs)
    return Translator(model, tokenizer, Lexicon(language, glosses, words, longest, schedule.beams))


def glosser_stage(
    translator: Translator, pairs: Sequence[Translation], held_out: Sequence[Translation], schedule: GlosserSchedule
) -> Stage:
    """With nothing held out, it is validated on its training text."""
    number = {gloss: number for number, gloss in enumerate(translator.lexicon.glosses)}
    device = translator.outputs.device

    def loss(random: np.random.Generator, size: int) -> tuple[Tensor, Losses]:
        # Sentences of one length share a batch, which spares padding.
        drawn = sorted(random.integers(len(pairs), size=BATCHES_A_SORT * size), key=lambda n: len(pairs[n].text))
        batch = [pairs[own] for own in np.split(np.array(drawn), BATCHES_A_SORT)[random.integers(BATCHES_A_SORT)]]
        rows = [torch.tensor([*(number[gloss] for gloss in pair.glosses), len(number)]) for pair in batch]
        wanted = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=IGNORED).to(device)
        logits = translator([pair.text for pair in batch], wanted[:, :-1].clamp(0, len(number) - 1))
        total = F.cross_entropy(
            logits.float().flatten(0, 1), wanted.flatten(), label_smoothing=schedule.label_smoothing
        )
        return total, {}

    def validate() -> dict[str, float]:
        chosen = (held_out or pairs)[:MOST_VALIDATED]
        score = bleu(translator.translate([pair.text for pair in chosen]), [pair.glosses for pair in chosen])
        return {"score": 100 - score, "bleu4": score}

    updates = min(schedule.updates, MOST_EPOCHS * -(-len(pairs) // schedule.batch))
    return Stage("glosser", replace(schedule, updates=updates), translator, loss, validate)


def check_model(name: str) -> None:
    """Refuse a name that `new_translator` would, without fetching any weights."""
    try:
        if name != FROM_SCRATCH and not AutoConfig.from_pretrained(name, trust_remote_code=False).is_encoder_decoder:
            raise _cannot_load(name)
    except (OSError, ValueError) as error:
        raise _cannot_load(name) from error


def _cannot_load(name: str) -> GlosError:
    return GlosError(
        f"Cannot load '{name}' as a sequence-to-sequence model: check the network, or --set glosser.model=FOLDER."
    )


def _pretrained(name: str, language: str) -> tuple[Any, Any]:
    try:
        model = AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False).float()
        tokenizer = load_tokenizer(name, language)
    except (OSError, ValueError) as error:
        raise _cannot_load(name) from error
    return model, tokenizer


def _untrained(words: list[str]) -> tuple[Any, Any]:
    """A very small mBART on whole words, which needs no download."""
    pieces = Tokenizer(models.WordLevel({own: n for n, own in enumerate(["<pad>", "</s>", "<unk>", *words])}, "<unk>"))
    each_character = pre_tokenizers.Split(Regex(f"[{CJK}]"), "isolated")
    pieces.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), each_character])
    pieces.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="<pad>", eos_token="</s>", unk_token="<unk>")
    layers = {"layers": 1, "ffn_dim": 128, "attention_heads": 4}
    sizes: dict[str, Any] = {f"{side}_{name}": own for side in ("encoder", "decoder") for name, own in layers.items()}
    sizes |= {"vocab_size": len(tokenizer), "d_model": 64, "init_std": 0.08, "pad_token_id": 0, "eos_token_id": 1}
    return AutoModelForSeq2SeqLM.from_config(AutoConfig.for_model("mbart", **sizes)), tokenizer
