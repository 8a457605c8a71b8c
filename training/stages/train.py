"""`glos train`: a corpus to a model folder."""

import hashlib
import math
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch import Tensor

from glos_core.errors import GlosError
from glos_core.files import claiming_folder, replacing, write_json
from glos_core.language.glosses import as_words
from glos_core.model.checksums import CHECKED_FILES, CHECKSUMS
from glos_core.model.folder import CARD, DESCRIPTION, GLOSSER, ModelInfo
from glos_core.model.language import LANGUAGE_FILE, language_code
from glos_core.motion.spec import Sign
from glos_core.networks.glos import GLOS
from glos_core.networks.runtime import load_networks
from glos_core.pipeline.conditions import sentence_texts

from ..corpus.store import DEV, TRAIN, Clip, Corpus
from ..onnx_export import save_with_graphs
from ..running import checkpoints
from ..running.loop import Run, run_stage
from ..running.presets import Preset
from ..running.process_group import join_process_group
from .batches import Batches
from .codec import codec_stage
from .composer import Composer
from .denoiser import denoiser_stage
from .hiding import HiddenStretches
from .vocabulary import corpus_vocabulary

LOGS, RECORD = "logs", "training.json"
MODEL_FILES = (DESCRIPTION, *CHECKED_FILES, CHECKSUMS, CARD, GLOSSER, LANGUAGE_FILE, LOGS, RECORD, checkpoints.FOLDER)


def train(
    corpus: Corpus,
    folder: Path,
    preset: Preset,
    *,
    device: str = "auto",
    terms: str = "",
    codec_from: Path | None = None,
    start_from: Path | None = None,
    transitions_from: Corpus | None = None,
) -> ModelInfo:
    """Train into `folder`, from its checkpoints if it has any. A finished model is never overwritten.

    `codec_from` is a model whose codec is used as it is. `start_from` is one whose weights are trained further.
    `transitions_from` has continuous signing, from which the denoiser learns its transitions.
    """
    with join_process_group(device) as group, claiming_folder(folder, MODEL_FILES, "model"):
        if (folder / DESCRIPTION).exists():
            raise GlosError(f"{folder} already holds a finished model: choose another folder, or delete that one.")
        if not preset.model.condition_kind.learns_from_takes:  # so it must not claim their signs
            corpus = replace(corpus, clips=[clip for clip in corpus.clips if clip.sentence])
        sentences = {split: _usable_sentences(corpus, split, preset) for split in (TRAIN, DEV)}
        info = _described(corpus, preset, sentences[TRAIN], terms)
        for split, clips in sentences.items():
            sentences[split] = [clip for clip in clips if all(gloss in info.vocabulary for gloss in clip.glosses)]
        hidden = _hidden_stretches(transitions_from, info) if transitions_from else {}
        lender = codec_from or start_from
        borrowed = _borrowed_weights(info, lender) if lender else {}
        launch = (group.size, codec_from and codec_from.resolve(), start_from and start_from.resolve())
        fingerprints = group.on_leader(lambda: _fingerprints(corpus, preset, launch, transitions_from))
        run = Run(
            group, checkpoints.Checkpoints(folder, fingerprints), folder / LOGS, preset.seed, preset.mixed_precision
        )
        group.on_leader(lambda: _embed(info, sentences, preset, run))
        embedded = run.checkpoints.read("embeddings")
        if not group.agrees(bool(embedded)) or not embedded:
            raise GlosError(f"Every machine must see the same {folder}: put it on a shared disk.")

        info = replace(info, config=replace(info.config, text_width=embedded["glosses"].shape[1]))
        torch.manual_seed(preset.seed)
        networks = GLOS(info).to(group.device)
        _load_matching(
            networks, {name: value for name, value in borrowed.items() if start_from or name.startswith("codec.")}
        )
        _load_matching(networks, {"condition.text": embedded["glosses"]})
        composer, figures = Composer(corpus.takes(), info), {}
        batches = Batches(info, composer, group.device, sentences[TRAIN], embedded.get(TRAIN))
        held_out = batches  # with no dev sentences, validation draws its own from the training data
        if sentences[DEV]:
            held_out = Batches(info, composer, group.device, sentences[DEV], embedded.get(DEV), composing=False)
        if not codec_from:
            stage = codec_stage(networks.codec, batches, held_out, preset.codec, group, is_trained=bool(start_from))
            figures["codec"] = run_stage(stage, run)
        stage = denoiser_stage(networks, batches, held_out, preset.denoiser, hidden.get(TRAIN), hidden.get(DEV))
        figures["denoiser"] = run_stage(stage, run)
        group.on_leader(lambda: save_with_graphs(folder, networks))
        if info.has_glosser:
            networks.cpu()
            figures["glosser"] = _train_glosser(corpus, folder, preset, run)
        group.on_leader(lambda: _finish(folder, info, corpus, preset, figures))
        group.on_leader(run.checkpoints.remove)
        return info


def _usable_sentences(corpus: Corpus, split: str, preset: Preset) -> list[Clip]:
    """The split's sentences that these settings can learn from.

    A sentence longer than `most_frames` is cut between its signs. Dropping it could lose a gloss that only it has.
    """
    usable = []
    for clip in corpus.sentences(split):
        pieces: list[list[Sign]] = []
        for sign in clip.signs:
            if not pieces or sign.end - pieces[-1][0].start > (preset.most_frames or clip.frames):
                pieces.append([])
            pieces[-1].append(sign)
        usable += [clip] if len(pieces) == 1 else [replace(clip, signs=tuple(piece), text="") for piece in pieces]
    return [clip for clip in usable if clip.text or not preset.model.condition_kind.needs_text]


def _hidden_stretches(corpus: Corpus, info: ModelInfo) -> dict[str, HiddenStretches]:
    """The corpus's continuous signing, for each split that has any."""
    if not info.config.condition_kind.encodes_signs:
        raise GlosError("--transitions-from needs signs that are held as codes: add --set model.condition=encoded.")
    if corpus.fps != info.fps:
        raise GlosError(f"The two corpora's frame rates differ: prepare the sentences again, with --fps {info.fps:g}.")
    if not corpus.continuous():
        raise GlosError("The corpus of --transitions-from has no training sentence: check its index and its splits.")
    return {split: HiddenStretches(clips, info) for split in (TRAIN, DEV) if (clips := corpus.continuous(split))}


def _described(corpus: Corpus, preset: Preset, sentences: list[Clip], terms: str) -> ModelInfo:
    """The description of the model that is about to be trained."""
    if not any(clip.signs for clip in corpus.clips) and corpus.continuous():
        raise GlosError("The corpus has no glosses: give it as --transitions-from, beside a corpus that has them.")
    if not sentences and not corpus.takes():
        raise GlosError(
            "The corpus has no training sentence that these settings can use: check its splits, its text, "
            "most_frames and model.condition."
        )
    # A dictionary of English words is served better by the rules than by a glosser that saw a few sentences.
    by_rules = len(corpus.takes()) > len(corpus.translations()) and language_code(corpus.spoken_language) in ("", "en")
    encoder = Path(preset.text_encoder)
    # Only the paper's conditions need the encoder again, so only they keep the path of a local one.
    local_name = str(encoder.resolve()) if preset.model.condition_kind.needs_text_encoder else encoder.name
    encoder_name = local_name if encoder.is_dir() else preset.text_encoder
    if preset.model.condition_kind.encodes_signs:
        encoder_name = ""
    return ModelInfo(
        preset.model,
        corpus_vocabulary(corpus, preset.model, sentences),
        corpus.fps,
        corpus.face_channels,
        corpus.skeleton,
        corpus.rest,
        corpus.spoken_language,
        corpus.signed_language,
        encoder_name,
        terms,
        has_glosser=bool(corpus.translations() and preset.glosser.updates and not by_rules),
    )


def _fingerprints(corpus: Corpus, preset: Preset, launch: object, transitions_from: Corpus | None) -> dict[str, str]:
    """For each stage, a digest of the corpus, of its settings and of those of the stages before it.

    So a later stage's settings can be changed without repeating the earlier stages.
    """
    digest = _digest_of_frames(corpus)
    hidden = transitions_from and (_digest_of_frames(transitions_from).hexdigest(), transitions_from.clips)
    data_and_design = (
        corpus.clips,
        corpus.unfilmed,
        corpus.spoken_language,
        preset.most_frames,
        preset.model,
        preset.text_encoder,
    )
    stages = {
        "embeddings": data_and_design,
        "codec": (launch, preset.seed, preset.mixed_precision, preset.codec),
        "denoiser": (preset.denoiser, hidden) if hidden else preset.denoiser,
        "glosser": preset.glosser,
    }
    fingerprints = {}
    for name, settings in stages.items():
        digest.update(repr(settings).encode())
        fingerprints[name] = digest.hexdigest()
    return fingerprints


def _digest_of_frames(corpus: Corpus) -> "hashlib._Hash":
    with corpus.file.path.open("rb") as frames:
        return hashlib.file_digest(frames, "sha256")


def _embed(info: ModelInfo, sentences: dict[str, list[Clip]], preset: Preset, run: Run) -> None:
    """Embed the glosses, and any sentences that the condition reads, into the checkpoint 'embeddings'."""
    if run.checkpoints.read("embeddings"):
        return
    if info.has_glosser:
        from .glosser import check_model

        check_model(preset.glosser.model)  # now, and not after hours of the other stages
    if info.config.condition_kind.encodes_signs:  # which reads no text
        run.checkpoints.write("embeddings", glosses=torch.zeros(0, 1))
        return
    from glos_core.networks.text_encoder import TextEncoder  # slow to import, and a resumed run does not need it

    encoder = TextEncoder(preset.text_encoder, info.spoken_language, run.group.device, may_download=True)
    embedded: dict[str, Tensor] = {"glosses": encoder.embed([as_words([gloss]) for gloss in info.vocabulary.trained])}
    for split, clips in sentences.items():
        if texts := [text for clip in clips for text in sentence_texts(info, clip.text, clip.glosses)]:
            embedded[split] = encoder.embed(texts)
    run.checkpoints.write("embeddings", **embedded)


def _load_matching(networks: GLOS, weights: dict[str, Tensor]) -> None:
    """Load those of the weights for which the networks have a place of the same name and shape."""
    places = networks.state_dict()
    matching = {name: value for name, value in weights.items() if name in places and value.shape == places[name].shape}
    networks.load_state_dict(matching, strict=False)


def _borrowed_weights(info: ModelInfo, folder: Path) -> dict[str, Tensor]:
    """The weights of the model in `folder`, whose codec must fit the model that `info` describes."""
    lender = ModelInfo.load(folder)
    sizes = ("frames_per_step", "part_digits", "mask", "codes", "codec_width", "codec_blocks")
    same_sizes = all(getattr(info.config, name) == getattr(lender.config, name) for name in sizes)
    if not (same_sizes and info.fps == lender.fps and info.face_channels == lender.face_channels):
        raise GlosError(f"The codec in {folder} has other sizes, or is for another corpus: train without it.")
    return load_networks(folder, lender).state_dict()


def _train_glosser(corpus: Corpus, folder: Path, preset: Preset, run: Run) -> dict[str, float]:
    from safetensors import SafetensorError

    from .glosser import glosser_stage, new_translator

    torch.manual_seed(preset.seed)
    translator = new_translator(corpus.translations(), corpus.spoken_language, preset.glosser).to(run.group.device)
    figures = run_stage(glosser_stage(translator, corpus.translations(), corpus.translations(DEV), preset.glosser), run)

    def save() -> None:
        shutil.rmtree(folder / GLOSSER, ignore_errors=True)  # no model uses it until the description is written
        try:
            translator.save(folder / GLOSSER)
        except (OSError, SafetensorError) as error:
            raise checkpoints.cannot_write(folder, error) from error

    run.group.on_leader(save)
    return figures


def _finish(
    folder: Path, info: ModelInfo, corpus: Corpus, preset: Preset, figures: dict[str, dict[str, float]]
) -> None:
    settings = asdict(replace(preset, model=info.config, text_encoder=info.text_encoder))
    figures = {stage: best for stage, best in figures.items() if math.isfinite(best["score"])}  # if it had any updates
    write_json(folder / RECORD, {"settings": settings, "best_validations": figures})
    if not (folder / CARD).exists():
        with replacing(folder / CARD) as draft:
            draft.write_text(_card(info, corpus), encoding="utf-8")
    info.save(folder)  # last, as its presence marks the model as finished


def _card(info: ModelInfo, corpus: Corpus) -> str:
    return (
        f"# GLOS model\n\n{len(info.vocabulary.by_gloss)} glosses, from {len(corpus.takes())} takes and "
        f"{len(corpus.sentences())} sentences.\n\nGloss embeddings: {Path(info.text_encoder).name or 'none'}.\n\n"
        f"Terms: {info.terms or 'those of the recordings that it learnt from.'}\n"
    )
