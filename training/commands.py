"""`glos prepare`, `glos train`, `glos teach`, `glos choose` and `glos evaluate`.

Each imports its code when it runs, so that none waits for another's libraries to load.
"""

import os
from argparse import Namespace
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from glos_core.errors import GlosError
from glos_core.files import claiming_folder
from glos_core.limits import LARGEST_SEED
from glos_core.model.bundled import check_changeable

from .corpus.folder import check_vacant
from .corpus.store import Corpus

if TYPE_CHECKING:
    from .preparing.prepare import Options

RANGES = {
    "seed": (0, LARGEST_SEED),
    "epochs": (1, 10_000),
    "sentence_length": (1, 10_000),
    "length_offset": (-100, 100),
    "fps": (5, 240),
}


def prepare(options: Namespace) -> None:
    from .corpus.summary import summary
    from .importers.entry import allowing_unglossed
    from .importers.formats import format_named
    from .importers.languages import ASL
    from .importers.written import read_written
    from .preparing import prepare as preparing

    _check_ranges(options)
    if not options.replace:
        check_vacant(options.output)
    source_format = format_named(options.format, options.sources)
    entries = source_format.read(options.sources) + (read_written(options.written) if options.written else [])
    signed_language = options.signed_language
    if options.asl_lex and not (signed_language or any(entry.signed_language for entry in entries)):
        signed_language = ASL
    settings = replace(
        _import_options(options),
        fps=options.fps or source_format.fps,
        language=options.language,
        signed_language=signed_language,
        replace=options.replace,
    )
    print(summary(preparing.prepare(allowing_unglossed(entries), options.output, settings)))
    print(f"Wrote {options.output}")


def train(options: Namespace) -> None:
    from .running.settings import read_settings
    from .stages import train as training

    _check_ranges(options)
    shorthands = {name: getattr(options, name) for name in ("seed", "text_encoder")}
    preset = read_settings(options.preset, options.config, options.set)
    preset = replace(preset, **{name: value for name, value in shorthands.items() if value is not None})
    corpus = Corpus.load(options.corpus)
    info = training.train(
        corpus,
        options.output,
        preset,
        device=options.device,
        terms=options.terms,
        codec_from=options.codec_from,
        start_from=options.start_from,
        transitions_from=Corpus.load(options.transitions_from) if options.transitions_from else None,
    )
    if os.environ.get("RANK", "0") == "0":
        glosser = ", and a glosser" if info.has_glosser else ""
        print(f"Wrote {options.output}: {len(info.vocabulary.by_gloss)} glosses{glosser}.")


def teach(options: Namespace) -> None:
    from glos_core.pipeline.generator import Generator

    from .importers.index import read_named_takes
    from .stages import teach as teaching

    if bool(options.output) == bool(options.signs) or (options.words and options.output):
        raise GlosError("Give either --signs FOLDER and any --words, for a library, or -o MODEL, for a model's copy.")
    generator = Generator(options.model, options.device)
    entries = [entry for source in options.sources for entry in read_named_takes(source)]
    if options.signs:
        saved, skipped = teaching.teach_library(
            generator.info, entries, options.signs, _import_options(options), options.words
        )
        for place, reason in skipped.items():
            print(f"Skipped {place}: {reason}")
        for outcome in saved:
            print(outcome.report(), f"It is in {outcome.path}")
        return
    taught, skipped, lacking = teaching.teach(generator, entries, options.output, _import_options(options))
    for place, reason in skipped.items():
        print(f"Skipped {place}: {reason}")
    if lacking:
        print(
            f"The model has learnt no face channel for {', '.join(lacking)}: "
            "to keep those, teach a library with --signs, or train a model on the takes."
        )
    if replaced := [gloss for gloss in taught if gloss in generator.info.vocabulary]:
        print(f"The new take is now the default of: {', '.join(replaced)}. The old ones remain, as variants.")
    print(f"Wrote {options.output}, which has learnt: {', '.join(taught)}")


def choose(options: Namespace) -> None:
    from glos_core.pipeline.generator import Generator

    from .evaluation.choosing import choose_defaults
    from .evaluation.signs import EPOCHS

    _check_ranges(options)
    if not (options.signers or options.prefer):
        raise GlosError("There is nothing to choose by: give --signers, --prefer or both.")
    check_changeable(options.model)
    generator = Generator(options.model, options.device)
    info = choose_defaults(generator, options.signers, options.prefer, options.epochs or EPOCHS)
    info.save(generator.folder)
    print(f"Wrote {generator.folder}: {len(info.vocabulary.choices)} glosses do not default to their first take.")


def evaluate(options: Namespace) -> None:
    from glos_core.pipeline.generator import Generator

    from .evaluation import report
    from .evaluation.evaluation import Settings
    from .evaluation.sentences import evaluate_sentences
    from .evaluation.signs import evaluate_signs

    _check_ranges(options)
    generator, corpus = Generator(options.model, options.device), Corpus.load(options.corpus)
    if corpus.fps != (fps := generator.info.fps):
        raise GlosError(f"The corpus has another frame rate than the model: prepare it again, with --fps {fps:g}.")
    settings = Settings(**{field.name: getattr(options, field.name) for field in fields(Settings)})
    given = {field.name for field in fields(Settings) if getattr(settings, field.name) != field.default}
    for_signs = given & {"signers", "landmarks", "sentences", "first_takes", "sentence_length"}
    for_sentences = given & {"glosses", "lengths", "length_offset", "invent"}
    if for_signs and for_sentences:
        sign_flag, sentence_flag = _flag(min(for_signs)), _flag(min(for_sentences))
        raise GlosError(
            f"{sign_flag} is for single signs, and {sentence_flag} for sentences: evaluate them in two runs."
        )
    of_signs = for_signs or not (for_sentences or any(clip.sentence for clip in corpus.clips))
    with claiming_folder(options.output, report.FILES, "report"):
        evaluation = (evaluate_signs if of_signs else evaluate_sentences)(generator, corpus, settings)
        report.write(evaluation, options.output)
    print(report.as_text(evaluation))
    print(f"Wrote {options.output / report.FILES[1]}")


def _import_options(options: Namespace) -> "Options":
    from .fitting.hints import read_asl_lex
    from .importers.smplx_model import read_smplx_model
    from .preparing.prepare import Options

    return Options(
        hints=read_asl_lex(options.asl_lex) if options.asl_lex else {},
        smplx=read_smplx_model(options.smplx) if options.smplx else None,
        hands=options.hands,
        mapping=options.mapping,
        device=options.device,
    )


def _check_ranges(options: Namespace) -> None:
    for name, (low, high) in RANGES.items():
        if (value := getattr(options, name, None)) is not None and not low <= value <= high:
            raise GlosError(f"{_flag(name)} must be a number from {low} to {high}.")


def _flag(option_name: str) -> str:
    return "--" + option_name.replace("_", "-")
