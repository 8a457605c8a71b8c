"""Fine-tuning the reader, a stage at a time. Each stage has its own mix of sentences."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from tqdm import trange
from transformers import AutoTokenizer

from glos_core.language.english.pieces import WordPieces

from .corpora import Labelled
from .definitions import embedded_definitions, sense_features
from .losses import Objective, batches
from .network import Labels, ReaderNetwork, SenseVectors
from .wordnet import KINDS, WordNet

ENCODER_RATE, HEAD_RATE, OFFSET_RATE = 2.5e-4, 1.5e-3, 1e-2
WARM_UP = 60  # updates
CHECKPOINT_EVERY = 100


@dataclass(frozen=True)
class Stage:
    """diet: each source of sentences, with the words that an update takes from it. final_rate: as a share."""

    name: str
    updates: int
    diet: list[tuple[list[Labelled], int]]
    first_rate: float
    final_rate: float


def new_objective(treebank: list[Labelled], wordnet: WordNet, encoder: str, work: Path) -> Objective:
    """The networks before any training, with the labels that the treebank uses."""
    torch.manual_seed(0)
    labels = Labels(
        tags=sorted({tag for sentence in treebank for tag in sentence.tags}),
        forms=sorted({form for sentence in treebank for form in sentence.forms}),
        relations=sorted({relation for sentence in treebank for relation in sentence.relations}),
        kinds=sorted(set(KINDS)),
    )
    senses = _sense_vectors(wordnet, labels, encoder, work)
    word_pieces = WordPieces(piece_vocabulary(encoder))
    return Objective(ReaderNetwork(labels, encoder), senses, labels, wordnet.inventory(), word_pieces)


def with_more_senses(objective: Objective, before: WordNet, after: WordNet, encoder: str, work: Path) -> Objective:
    """The same networks for a larger inventory. Each sense keeps what it has learnt."""
    senses = _sense_vectors(after, objective.labels, encoder, work)
    rows = {sense.name: row for row, sense in enumerate(after.rows())}
    offsets = torch.zeros_like(senses.offsets.weight)
    offsets[[rows[sense.name] for sense in before.rows()]] = objective.senses.offsets.weight.detach()
    senses.load_state_dict(objective.senses.state_dict() | {"offsets.weight": offsets})
    return replace(objective, senses=senses, inventory=after.inventory())


def piece_vocabulary(encoder: str) -> list[str]:
    numbers = AutoTokenizer.from_pretrained(encoder).get_vocab()
    return sorted(numbers, key=numbers.__getitem__)


def run_stage(objective: Objective, stage: Stage, work: Path) -> None:
    """Train in place. The stage goes on from its checkpoint in `work`, if there is one."""
    modules = torch.nn.ModuleList([objective.network, objective.senses]).train()
    named = [(name, weight) for name, weight in modules.named_parameters() if weight.requires_grad]
    encoder = [weight for name, weight in named if ".encoder." in name]
    heads = [weight for name, weight in named if ".encoder." not in name and ".offsets." not in name]
    optimisers = (
        torch.optim.AdamW([{"params": encoder}, {"params": heads}], betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        torch.optim.SparseAdam(objective.senses.offsets.parameters()),
    )
    parts: list[torch.nn.Module | torch.optim.Optimizer] = [modules, *optimisers]
    checkpoint, done = work / f"{stage.name}.pt", 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    generator = random.Random(f"{stage.name}{done}")
    sources = [batches(sentences, words, generator) for sentences, words in stage.diet]
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    for update in (progress := trange(done, stage.updates, desc=stage.name, mininterval=30)):
        share = stage.first_rate + (stage.final_rate - stage.first_rate) * update / stage.updates
        for group, rate in zip(groups, (ENCODER_RATE, HEAD_RATE, OFFSET_RATE), strict=True):
            group["lr"] = rate * share * min(1, (update + 1) / WARM_UP)
        modules.zero_grad()
        losses = []
        for source in sources:
            loss = objective.loss(next(source), generator) / 500
            loss.backward()
            losses.append(round(loss.item(), 2))
        torch.nn.utils.clip_grad_norm_(encoder + heads, 2.0)
        for optimiser in optimisers:
            optimiser.step()
        progress.set_postfix(losses=losses, refresh=False)
        if (update + 1) % CHECKPOINT_EVERY == 0 or update + 1 == stage.updates:
            torch.save([update + 1, *(part.state_dict() for part in parts)], checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    modules.eval()


def _sense_vectors(wordnet: WordNet, labels: Labels, encoder: str, work: Path) -> SenseVectors:
    senses = wordnet.rows()
    definitions = embedded_definitions(senses, encoder, work / "definitions.pt")
    return SenseVectors(definitions, sense_features(senses, labels.kinds))
