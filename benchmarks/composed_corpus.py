"""Write English sentences, with their glosses, motion and true spans, from a corpus of ASL takes.

python -m benchmarks.composed_corpus TAKES_CORPUS FOLDER [SENTENCES]

`glos prepare amass FOLDER` reads the result. Each gloss is signed by its first take, at varying lengths.
"""

import csv
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import glos_core
from glos_core.language.asl.glosser import AslGlosser
from glos_core.language.glossary import Glossary
from glos_core.language.lexicon import Lexicon
from glos_core.model.config import ModelConfig
from glos_core.model.folder import ModelInfo
from glos_core.motion.motion import Motion
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.plan import make_plan
from glos_training.corpus.store import Corpus
from glos_training.stages.composer import Composer
from glos_training.stages.vocabulary import corpus_vocabulary

PEOPLE = (
    "mother father sister brother teacher student doctor friend boy girl man woman child baby nurse aunt uncle cousin"
)
VERBS = "want need like see buy find have make take bring love sell remember forget choose send show use"
THINGS = (
    "book car house apple coffee chair table computer hat shirt ball bed door window paper pizza cake flower key "
    "bicycle bird dog cat horse fish letter picture money milk bread egg candy"
)
QUALITIES = "new old big small red blue green black white good bad cold hot yellow dirty clean"
TIMES = "today tomorrow now tonight"
LONGEST = 180


def english(random: np.random.Generator) -> str:
    person, verb, thing, quality, time = (
        random.choice(own.split()) for own in (PEOPLE, VERBS, THINGS, QUALITIES, TIMES)
    )
    subject = random.choice([f"the {person} {verb}s", f"my {person} {verb}s", f"the {person} does not {verb}"])
    words = f"{subject} the {f'{quality} ' * (random.random() < 0.5)}{thing}{f' {time}' * (random.random() < 0.5)}"
    return words.replace("haves", "has")


def sentences(corpus: Corpus, count: int, seed: int = 0) -> Iterator[tuple[str, Motion]]:
    """No text comes twice. Each motion runs from its first sign to its last."""
    config, random, seen = ModelConfig(), np.random.default_rng(seed), set[str]()
    info = ModelInfo(
        config, corpus_vocabulary(corpus, config), corpus.fps, corpus.face_channels, corpus.skeleton, corpus.rest
    )
    lexicon = Lexicon(info.vocabulary, info.language)
    glosser, composer = AslGlosser(lexicon), Composer(corpus.takes(), info)
    while len(seen) < count:
        ((glosses,),) = glosser.gloss([text := english(random)], lexicon, Glossary({}))
        if text in seen or any(gloss.name not in info.vocabulary for gloss in glosses):
            continue
        plan = make_plan([[SignSpec(own.name, length=random.uniform(0.75, 1.3)) for own in glosses]], info)
        motion = Motion.from_features(info.fps, composer.features(plan.segments), info.face_channels)
        motion = replace(motion, signs=plan.signs).cut(plan.signs[0].start, plan.signs[-1].end)
        if len(motion) <= LONGEST:
            seen.add(text)
            yield text, motion


def main(takes: Path, folder: Path, count: int) -> None:
    folder.mkdir(parents=True)
    with (folder / "index.csv").open("w", newline="", encoding="utf-8") as file:
        index = csv.writer(file)
        index.writerow(["path", "text", "glosses", "spans", "split", "spoken_language"])
        for number, (text, motion) in enumerate(sentences(Corpus.load(takes), count)):
            glos_core.save(motion, folder / f"{number}.npz")
            glosses, spans = zip(*((own.gloss, f"{own.start}-{own.end}") for own in motion.signs), strict=True)
            split = {0: "test", 1: "dev"}.get(number % 10, "train")
            index.writerow([f"{number}.npz", text, " ".join(glosses), " ".join(spans), split, "en"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 3000)
