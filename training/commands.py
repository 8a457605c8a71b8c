"""`glos prepare`, `glos train`, `glos choose` and `glos evaluate`."""

from argparse import Namespace
from dataclasses import fields

from glos_core.errors import GlosError
from glos_core.files import claim_folder
from glos_core.limits import LARGEST_SEED
from glos_core.pipeline.generator import Generator

from .corpus.store import FILES, Corpus

RANGES = {"seed": (0, LARGEST_SEED), "epochs": (1, 10_000), "sentence_length": (1, 10_000)}


def prepare(options: Namespace) -> None:
    from .corpus.from_pose import prepare_pose
    from .fitting.hints import read_asl_lex

    hints = read_asl_lex(options.asl_lex) if options.asl_lex else None
    claim_folder(options.output, FILES, "corpus")
    corpus = prepare_pose(options.sources, hints)
    corpus.save(options.output)
    for name, reason in corpus.skipped.items():
        print(f"Skipped {name}: {reason}")
    glosses = {sign.gloss for clip in corpus.clips for sign in clip.motion.signs}
    minutes = sum(len(clip.motion) for clip in corpus.clips) / corpus.fps / 60
    print(
        f"Wrote {options.output}: {len(corpus.clips)} takes of {len(glosses)} glosses, {minutes:.1f} minutes; "
        f"{sum(clip.mirrored for clip in corpus.clips)} mirrored, {len(corpus.skipped)} skipped."
    )


def train(options: Namespace) -> None:
    from .stages import train as training
    from .stages.presets import PRESETS, TEXT_ENCODER

    _check_ranges(options)
    info = training.train(
        Corpus.load(options.corpus),
        options.output,
        PRESETS[options.preset],
        seed=options.seed,
        device=options.device,
        text_encoder=options.text_encoder or TEXT_ENCODER,
        terms=options.terms,
    )
    print(f"Wrote {options.output}: {len(info.vocabulary.by_gloss)} glosses.")


def choose(options: Namespace) -> None:
    from .evaluation.choosing import choose_defaults

    _check_ranges(options)
    if not (options.signers or options.prefer):
        raise GlosError("There is nothing to choose by: give --signers, --prefer or both.")
    generator = Generator(options.model, options.device)
    info = choose_defaults(generator, options.signers, options.prefer, options.epochs)
    info.save(generator.folder)
    print(f"Wrote {generator.folder}: {len(info.vocabulary.choices)} glosses do not default to their first take.")


def evaluate(options: Namespace) -> None:
    from .evaluation import report
    from .evaluation.evaluate import Settings, evaluate_model

    _check_ranges(options)
    generator, corpus = Generator(options.model, options.device), Corpus.load(options.corpus)
    claim_folder(options.output, report.FILES, "report")
    settings = Settings(**{field.name: getattr(options, field.name) for field in fields(Settings)})
    evaluation = evaluate_model(generator, corpus, settings)
    report.write(evaluation, options.output)
    print(report.as_text(evaluation))
    print(f"Wrote {options.output / report.FILES[1]}")


def _check_ranges(options: Namespace) -> None:
    for name, (low, high) in RANGES.items():
        if not low <= getattr(options, name, low) <= high:
            raise GlosError(f"--{name.replace('_', '-')} must be a whole number from {low} to {high}.")
