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
MOST_FRAMES = 180


def english(random: np.random.Generator) -> str:
    person, verb, thing, quality, time = (
        random.choice(words.split()) for words in (PEOPLE, VERBS, THINGS, QUALITIES, TIMES)
    )
    subject = random.choice([f"the {person} {verb}s", f"my {person} {verb}s", f"the {person} does not {verb}"])
    if random.random() < 0.5:
        thing = f"{quality} {thing}"
    text = f"{subject} the {thing}"
    if random.random() < 0.5:
        text += f" {time}"
    return text.replace("haves", "has")


def sentences(corpus: Corpus, count: int, seed: int = 0) -> Iterator[tuple[str, Motion]]:
    """Yield `count` different texts, each with a motion that runs from its first sign to its last."""
    config, random, seen = ModelConfig(), np.random.default_rng(seed), set[str]()
    info = ModelInfo(
        config, corpus_vocabulary(corpus, config), corpus.fps, corpus.face_channels, corpus.skeleton, corpus.rest
    )
    lexicon = Lexicon(info.vocabulary, info.language)
    glosser, composer = AslGlosser(lexicon), Composer(corpus.takes(), info)
    while len(seen) < count:
        ((specs,),) = glosser.gloss([text := english(random)], lexicon, Glossary({}))
        if text in seen or any(spec.gloss not in info.vocabulary for spec in specs):
            continue
        plan = make_plan([[SignSpec(spec.gloss, length=random.uniform(0.75, 1.3)) for spec in specs]], info)
        motion = Motion.from_features(info.fps, composer.features(plan.segments), info.face_channels)
        motion = replace(motion, signs=plan.signs).cut(plan.signs[0].start, plan.signs[-1].end)
        if len(motion) <= MOST_FRAMES:
            seen.add(text)
            yield text, motion


def main(takes: Path, folder: Path, count: int) -> None:
    folder.mkdir(parents=True)
    with (folder / "index.csv").open("w", newline="", encoding="utf-8") as file:
        index = csv.writer(file)
        index.writerow(["path", "text", "glosses", "spans", "split", "spoken_language"])
        for number, (text, motion) in enumerate(sentences(Corpus.load(takes), count)):
            glos_core.save(motion, folder / f"{number}.npz")
            glosses, spans = zip(*((sign.gloss, f"{sign.start}-{sign.end}") for sign in motion.signs), strict=True)
            split = {0: "test", 1: "dev"}.get(number % 10, "train")
            index.writerow([f"{number}.npz", text, " ".join(glosses), " ".join(spans), split, "en"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 3000)
