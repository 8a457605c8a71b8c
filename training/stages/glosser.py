"""Stage three: a sequence-to-sequence model learns to turn the corpus's text into its glosses."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoConfig, AutoModelForSeq2SeqLM, PreTrainedTokenizerFast

from glos_core.errors import GlosError
from glos_core.language.any_language import CJK, normalised, words_of
from glos_core.language.glosses import as_words
from glos_core.networks.pretrained import LOAD_ERRORS, load_pretrained, load_pretrained_config
from glos_core.networks.translator import Lexicon, Translator

from ..corpus.store import Translation
from ..running.loop import Losses, Stage
from ..running.presets import FROM_SCRATCH, GlosserSchedule
from ..text_scores import bleu

MOST_EPOCHS = 100  # a small corpus is learnt by heart long before a preset's updates are spent
BATCHES_PER_SORT = 8
MOST_VALIDATED = 600
PADDING = -1  # among the wanted glosses


def new_translator(pairs: Sequence[Translation], language: str, schedule: GlosserSchedule) -> Translator:
    """The named model, with a token added for each gloss, and for each character of the text that it lacks."""
    texts = [normalised(pair.text, language) for pair in pairs]
    words = sorted({word for text in texts for word in words_of(text)})
    glosses = sorted({gloss for pair in pairs for gloss in pair.glosses})
    if schedule.model == FROM_SCRATCH:
        model, tokenizer = _untrained(words)
    else:
        model, tokenizer = _pretrained(schedule.model, language)
        characters = sorted({character for word in words for character in word})
        tokenizer.add_tokens([each for each in characters if tokenizer.unk_token_id in tokenizer(each).input_ids])

    known = model.get_input_embeddings().num_embeddings
    first_gloss = max(known, len(tokenizer))
    model.resize_token_embeddings(first_gloss + len(glosses), mean_resizing=False)
    spellings = tokenizer([as_words([gloss]) for gloss in glosses], add_special_tokens=False).input_ids
    with torch.no_grad():
        # The two tables may be tied, and are then one.
        for rows in dict.fromkeys([model.get_input_embeddings().weight, model.get_output_embeddings().weight]):
            torch.manual_seed(0)
            rows[known:] = rows[:known].mean(0) + rows[:known].std(0) * torch.randn_like(rows[known:]) / 2
            for number, pieces in enumerate(spellings):  # a gloss starts near the word that names it
                rows[first_gloss + number].lerp_(rows[pieces or [0]].mean(0), 0.7)
    longest = max(len(pair.glosses) for pair in pairs)
    return Translator(model, tokenizer, Lexicon(language, glosses, words, longest, schedule.beams))


def glosser_stage(
    translator: Translator, pairs: Sequence[Translation], held_out: Sequence[Translation], schedule: GlosserSchedule
) -> Stage:
    """The glosser's stage. With nothing held out, it is validated on its training text."""
    class_of = {gloss: number for number, gloss in enumerate(translator.lexicon.glosses)}
    device = translator.outputs.device

    def loss(random: np.random.Generator, size: int) -> tuple[Tensor, Losses]:
        # Sentences of one length share a batch, which spares padding.
        drawn = sorted(random.integers(len(pairs), size=BATCHES_PER_SORT * size), key=lambda n: len(pairs[n].text))
        start = size * random.integers(BATCHES_PER_SORT)
        batch = [pairs[number] for number in drawn[start : start + size]]
        rows = [torch.tensor([*(class_of[gloss] for gloss in pair.glosses), len(class_of)]) for pair in batch]
        wanted = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PADDING).to(device)
        logits = translator([pair.text for pair in batch], wanted[:, :-1].clamp(0, len(class_of) - 1))
        total = F.cross_entropy(
            logits.float().flatten(0, 1),
            wanted.flatten(),
            ignore_index=PADDING,
            label_smoothing=schedule.label_smoothing,
        )
        return total, {}

    def validate() -> dict[str, float]:
        chosen = (held_out or pairs)[:MOST_VALIDATED]
        score = bleu(translator.translate([pair.text for pair in chosen]), [pair.glosses for pair in chosen])
        return {"score": 100 - score, "bleu4": score}

    updates = min(schedule.updates, MOST_EPOCHS * math.ceil(len(pairs) / schedule.batch))
    return Stage("glosser", replace(schedule, updates=updates), translator, loss, validate)


def check_model(name: str) -> None:
    """Refuse a name that `new_translator` would, without fetching any weights."""
    try:
        if name != FROM_SCRATCH and not load_pretrained_config(name).is_encoder_decoder:
            raise _cannot_load(name)
    except LOAD_ERRORS as error:
        raise _cannot_load(name) from error


def _cannot_load(name: str) -> GlosError:
    return GlosError(
        f"Cannot load '{name}' as a sequence-to-sequence model: check the network, or --set glosser.model=FOLDER."
    )


def _pretrained(name: str, language: str) -> tuple[Any, Any]:
    try:
        model, tokenizer = load_pretrained(AutoModelForSeq2SeqLM, name, language, may_download=True)
    except LOAD_ERRORS as error:
        raise _cannot_load(name) from error
    return model.float(), tokenizer


def _untrained(words: list[str]) -> tuple[Any, Any]:
    """A very small mBART on whole words, which needs no download."""
    ids = {word: number for number, word in enumerate(["<pad>", "</s>", "<unk>", *words])}
    pieces = Tokenizer(models.WordLevel(ids, "<unk>"))
    each_character = pre_tokenizers.Split(Regex(f"[{CJK}]"), "isolated")
    pieces.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), each_character])
    pieces.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="<pad>", eos_token="</s>", unk_token="<unk>")
    layers = {"layers": 1, "ffn_dim": 128, "attention_heads": 4}
    sizes: dict[str, Any] = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in layers.items()}
    sizes |= {"vocab_size": len(tokenizer), "d_model": 64, "init_std": 0.08, "pad_token_id": 0, "eos_token_id": 1}
    return AutoModelForSeq2SeqLM.from_config(AutoConfig.for_model("mbart", **sizes)), tokenizer
