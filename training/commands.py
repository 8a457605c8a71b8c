"""`glos prepare` and `glos train`."""

from argparse import Namespace

from glos_core.errors import GlosError
from glos_core.files import claim_folder
from glos_core.limits import LARGEST_SEED

from .corpus.store import FILES, Corpus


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

    if not 0 <= options.seed <= LARGEST_SEED:
        raise GlosError(f"The seed must be a whole number from 0 to {LARGEST_SEED}.")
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
