"""`glos teach`: takes become a library's signs, or those of a copy of a model.

In a model, the new signs are encoded, or else only their learned vectors are trained. No old sign can change.
"""

import math
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from glos_core.errors import GlosError
from glos_core.files import claiming_folder, read_text, replacing, scratch_folder
from glos_core.library.folder import Saved, split_words, store
from glos_core.library.signs import SavedSign
from glos_core.model.folder import CARD, DESCRIPTION, GLOSSER, ModelInfo
from glos_core.model.language import LANGUAGE_FILE
from glos_core.model.track import Segment
from glos_core.motion.motion import ROTATION_FEATURES, Motion
from glos_core.motion.provenance import Credit, Provenance
from glos_core.networks.condition import LearnedCondition
from glos_core.networks.glos import GLOS
from glos_core.networks.runtime import load_networks
from glos_core.pipeline.credits import is_free
from glos_core.pipeline.generator import Generator
from glos_core.pipeline.plan import plan_of_variants

from ..corpus.store import TRAIN, Corpus
from ..importers.entry import Entry
from ..importers.smplx_motion import read_provenance
from ..onnx_export import save_with_graphs
from ..preparing.prepare import Options, prepare
from ..running.checkpoints import Checkpoints
from ..running.loop import Run, run_stage
from ..running.presets import DenoiserSchedule
from ..running.process_group import join_process_group
from .batches import Batches
from .composer import Composer
from .denoiser import denoiser_stage, sign_codes
from .train import MODEL_FILES
from .vocabulary import take_variants

MOST_TAKES = 200
OLD_SIGNS = 300  # performed by the model itself, as the new signs' neighbours
TAUGHT_TERMS = "Its taught signs also have the terms of their takes."
FEWEST_UPDATES, UPDATES_PER_TAKE, LEARNING_RATE = 200, 6, 0.02


def teach(
    generator: Generator, entries: Sequence[Entry], folder: Path, options: Options
) -> tuple[list[str], dict[str, str], list[str]]:
    """Write to `folder` a copy of the generator's model that knows the signs of `entries`.

    Returns the glosses that were taught; the takes that were skipped, each with its reason; and the face channels that
    the takes use and the model cannot move.
    """
    old = generator.info
    if not old.config.condition_kind.can_be_taught:
        raise GlosError("A model with the paper's condition cannot be taught: add the takes to its corpus, and train.")
    if len(entries) > MOST_TAKES:
        raise GlosError(
            f"{len(entries)} takes are too many to teach at once: give up to {MOST_TAKES}, or train on them."
        )
    with (
        claiming_folder(folder, MODEL_FILES, "model"),
        scratch_folder() as scratch,
        join_process_group(generator.device) as group,
    ):
        if (folder / DESCRIPTION).exists():
            raise GlosError(f"{folder} already holds a model: choose another folder for the copy.")
        corpus = _takes(entries, old, options, scratch)
        vocabulary = old.vocabulary.with_variants(take_variants(corpus.clips, old.skeleton, old.config))
        info = replace(old, vocabulary=vocabulary, terms=_taught_terms(generator, _provenances(entries, corpus)))
        takes = [clip.motion.with_channels(info.face_channels) for clip in corpus.clips]
        networks = load_networks(generator.folder, old)
        if old.config.condition_kind.encodes_signs:
            networks = _with_encoded_signs(networks, info, takes)
        else:
            networks = _with_learned_signs(
                _grown(networks, info),
                generator,
                info,
                takes,
                Run(group, Checkpoints(scratch, {}), None, seed=0, mixed_precision=True),
            )
        taught = list(dict.fromkeys(clip.glosses[0] for clip in corpus.clips))
        _save(generator.folder, folder, networks, info, taught)
        used_channels = {name for clip in corpus.clips for name, weights in clip.motion.face.items() if weights.any()}
    return taught, corpus.skipped, sorted(used_channels - _moving_channels(networks, info))


def teach_library(
    info: ModelInfo, entries: Sequence[Entry], folder: Path, options: Options, words: str = ""
) -> tuple[list[Saved], dict[str, str]]:
    """Save the takes in the library in `folder`. Several takes of one gloss become its variants.

    Returns the signs that were saved, and the takes that were skipped, each with its reason.
    """
    if words and len({entry.glosses for entry in entries}) > 1:
        raise GlosError("--words are those of one sign: teach each sign by itself.")
    signs, counts = [], Counter[str]()
    with scratch_folder() as scratch:
        corpus = _takes(entries, info, options, scratch)
        for clip, provenance in zip(corpus.clips, _provenances(entries, corpus), strict=True):
            counts[gloss := clip.glosses[0]] += 1
            phrases = split_words(words) if counts[gloss] == 1 else ()
            take = replace(clip.motion, provenance=provenance)
            signs.append(SavedSign.of(take, f"{gloss}#{counts[gloss]}", phrases, keyed=False))
    return [store(sign, folder) for sign in signs], corpus.skipped


def _takes(entries: Sequence[Entry], info: ModelInfo, options: Options, scratch: Path) -> Corpus:
    """The entries as takes of single signs, fitted, cut and mirrored, at the model's frame rate."""
    options = replace(
        options, fps=info.fps, signed_language=info.signed_language, described_language=info.described_language
    )
    return prepare([_as_take(entry) for entry in entries], scratch / "corpus", options)


def _provenances(entries: Sequence[Entry], corpus: Corpus) -> list[Provenance]:
    """For each of the corpus's clips, the models that signed its file."""
    credits = defaultdict[str, list[Credit]](list)  # files in different folders may share a name
    for entry in entries:
        credits[entry.name] += read_provenance(entry.file).credits if entry.file else ()
    return [Provenance().with_credits(credits[clip.source]) for clip in corpus.clips]


def _taught_terms(generator: Generator, takes: Sequence[Provenance]) -> str:
    """The model's terms, and those of any other model that signed a take."""
    terms = generator.info.terms
    others = (credit for take in takes for credit in take.credits if credit != generator.credit and not is_free(credit))
    additions = [*([TAUGHT_TERMS] if terms else []), *(f"A taught sign is from {credit}" for credit in others)]
    return " ".join([terms, *(addition for addition in dict.fromkeys(additions) if addition not in terms)]).strip()


def _moving_channels(networks: GLOS, info: ModelInfo) -> set[str]:
    """The face channels that moved in the model's corpus. Its codec holds the others still."""
    ranges = (networks.codec.highest - networks.codec.lowest)[ROTATION_FEATURES:].tolist()
    return {name for name, extent in zip(info.face_channels, ranges, strict=True) if extent > 0}


def _with_encoded_signs(old: GLOS, info: ModelInfo, takes: Sequence[Motion]) -> GLOS:
    """A copy of the networks with the takes' codes. They are the last variants of `info`."""
    first_new = len(info.vocabulary.variants) - len(takes)
    composer = Composer([*[None] * (first_new - 1), *takes], info)
    segments = (Segment(number, info.vocabulary.variants[number].steps, 0) for number in composer.takes)
    codes = [sign_codes(old, [composer.features([segment])]) for segment in segments]
    networks, weights = GLOS(info), old.state_dict()
    networks.load_state_dict(weights | {"condition.codes": torch.cat([weights["condition.codes"], *codes])})
    return networks


def _with_learned_signs(
    networks: GLOS, generator: Generator, info: ModelInfo, takes: Sequence[Motion], run: Run
) -> GLOS:
    """Train the new signs' vectors through the frozen denoiser, among old signs that the model performs itself."""
    networks = networks.to(run.group.device)
    composer = Composer([*_performed_signs(generator), *takes], info)
    first_new = len(generator.info.vocabulary.variants)
    new = list(range(first_new, len(info.vocabulary.variants)))
    composer.drawn += new * math.ceil(2 * len(composer.drawn) / len(new))  # at least two in three signs are new
    schedule = DenoiserSchedule(FEWEST_UPDATES + UPDATES_PER_TAKE * len(new), 8, LEARNING_RATE, validations=2)
    batches = Batches(info, composer, run.group.device)
    stage = denoiser_stage(networks, batches, batches, schedule)
    run_stage(replace(stage, name="teaching", begin=lambda: _first_guess(networks, composer, first_new)), run)
    return networks


def _as_take(entry: Entry) -> Entry:
    """The entry as a training take of one sign. An entry with several glosses is marked to be skipped."""
    if len(entry.glosses) > 1 and not entry.fault:
        entry = replace(entry, fault="a take has one gloss, as in THANK-YOU")
    return replace(entry, split=TRAIN, sentence=False)


def _grown(old: GLOS, info: ModelInfo) -> GLOS:
    """A copy of the networks with rows for the new signs, and all else frozen. New rows start at the old ones' mean."""
    networks, weights = GLOS(info), old.state_dict()
    known = len(weights["condition.learned"])
    for name in ("condition.text", "condition.learned"):
        added = len(networks.state_dict()[name]) - len(weights[name])
        weights[name] = torch.cat([weights[name], weights[name].mean(0).expand(added, -1)])
    networks.load_state_dict(weights)
    networks.requires_grad_(False)
    assert isinstance(networks.condition, LearnedCondition)
    networks.condition.learned.requires_grad_().register_hook(
        lambda gradient: gradient * (torch.arange(len(gradient), device=gradient.device) >= known)[:, None]
    )
    return networks


def _performed_signs(generator: Generator) -> list[Motion | None]:
    """For each variant after the resting pose, the model's motion for it. All but OLD_SIGNS of them are None."""
    count = len(generator.info.vocabulary.variants)
    chosen = np.random.default_rng(0).permutation(np.arange(1, count))[:OLD_SIGNS].tolist()
    (motion,) = generator.perform([plan_of_variants(chosen, generator.info)])
    signs = {variant: motion.cut(sign.start, sign.end) for variant, sign in zip(chosen, motion.signs, strict=True)}
    return [signs.get(variant) for variant in range(1, count)]


@torch.no_grad()
def _first_guess(networks: GLOS, composer: Composer, first_new: int) -> None:
    """Start the new signs' vectors at a linear map of their codes. The map is fitted on the old signs."""
    vocabulary, learned = composer.vocabulary, networks.condition.get_parameter("learned")

    def codes_and_rows(variants: list[int]) -> tuple[torch.Tensor, list[int]]:
        takes = (composer.features([Segment(number, vocabulary.variants[number].steps, 0)]) for number in variants)
        codes = torch.cat([sign_codes(networks, [take]) for take in takes])
        rows = [row for number in variants for row in range(*vocabulary.first_vector[number : number + 2])]
        return torch.nn.functional.pad(codes, (0, 1), value=1), rows

    known, rows = codes_and_rows([number for number in composer.takes if number < first_new])
    ridge = torch.eye(known.shape[1], device=known.device)
    mapping = torch.linalg.solve(known.T @ known + ridge, known.T @ learned[rows])
    codes, rows = codes_and_rows([number for number in composer.takes if number >= first_new])
    learned[rows] = codes @ mapping


def _save(source: Path, folder: Path, networks: GLOS, info: ModelInfo, taught: list[str]) -> None:
    save_with_graphs(folder, networks)
    if info.has_glosser:
        shutil.copytree(source / GLOSSER, folder / GLOSSER, dirs_exist_ok=True)
    if info.described_language:
        shutil.copyfile(source / LANGUAGE_FILE, folder / LANGUAGE_FILE)
    card = read_text(source / CARD) if (source / CARD).is_file() else "# GLOS model\n"
    addition = f"This copy was also taught: {', '.join(taught)}. {info.terms or TAUGHT_TERMS}"
    with replacing(folder / CARD) as draft:
        draft.write_text(f"{card}\n{addition}\n", encoding="utf-8")
    info.save(folder)
