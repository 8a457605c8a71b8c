"""`glos train`: a corpus to a model folder."""

import hashlib
from dataclasses import replace
from pathlib import Path

import torch

from glos_core.errors import GlosError
from glos_core.files import claim_folder, replacing
from glos_core.model.folder import CARD, DESCRIPTION, WEIGHTS, ModelInfo
from glos_core.networks.glos import GLOS
from glos_core.networks.runtime import choose_device, save_networks

from ..corpus.store import Corpus
from .codec import codec_stage
from .composer import Composer, corpus_vocabulary
from .denoiser import denoiser_stage
from .loop import CHECKPOINT, read_checkpoint, run_stages
from .presets import TEXT_ENCODER, Preset
from .text_embeddings import embed_glosses


def train(
    corpus: Corpus,
    folder: Path,
    preset: Preset,
    *,
    seed: int = 0,
    device: str = "auto",
    text_encoder: str = TEXT_ENCODER,
    terms: str = "",
) -> ModelInfo:
    """Train into `folder`, from its checkpoint if it has one. A finished model is never overwritten."""
    hardware = choose_device(device)
    claim_folder(folder, (DESCRIPTION, WEIGHTS, CARD, CHECKPOINT), "model")
    if (folder / DESCRIPTION).exists():
        raise GlosError(f"{folder} already holds a finished model: choose another folder, or delete that one.")
    vocabulary = corpus_vocabulary(corpus, preset.model.frames_per_step)
    fingerprint = hashlib.sha256(repr((preset, seed, text_encoder, list(vocabulary.trained))).encode())
    for clip in corpus.clips:
        fingerprint.update(clip.motion.features().tobytes())
    checkpoint = read_checkpoint(folder, fingerprint.hexdigest())
    text = (
        checkpoint["networks"]["condition.text"]
        if checkpoint
        else embed_glosses(list(vocabulary.trained), text_encoder)
    )

    info = ModelInfo(
        replace(preset.model, text_width=text.shape[1]),
        vocabulary,
        corpus.fps,
        corpus.face_channels,
        corpus.skeleton,
        corpus.rest,
        corpus.spoken_language,
        corpus.signed_language,
        Path(text_encoder).name if Path(text_encoder).is_dir() else text_encoder,
        terms,
    )
    torch.manual_seed(seed)
    networks = GLOS(info).to(hardware)
    networks.condition.text.copy_(text)
    composer = Composer(corpus, info)
    stages = [
        codec_stage(networks.codec, composer, corpus.skeleton, preset.codec),
        denoiser_stage(networks, composer, preset.denoiser),
    ]
    run_stages(networks, stages, folder, fingerprint.hexdigest(), seed, checkpoint)

    save_networks(folder, networks)
    if not (folder / CARD).exists():
        with replacing(folder / CARD) as draft:
            draft.write_text(_card(info, corpus), encoding="utf-8")
    info.save(folder)  # last, as its presence marks the model as finished
    (folder / CHECKPOINT).unlink()
    return info


def _card(info: ModelInfo, corpus: Corpus) -> str:
    sources = sorted({clip.source.partition("/")[0] for clip in corpus.clips})
    return (
        f"# GLOS model\n\n{len(info.vocabulary.by_gloss)} glosses, from {len(corpus.clips)} takes in: "
        f"{', '.join(sources)}.\n\nGloss embeddings: {info.text_encoder}.\n\n"
        f"Terms: {info.terms or 'those of the recordings that it learnt from.'}\n"
    )
