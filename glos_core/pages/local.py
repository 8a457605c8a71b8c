"""Performers that run in this process."""

from ..model.folder import BUNDLED_MODEL, model_name
from ..motion.motion import Motion
from ..pipeline.generator import Generator
from ..pipeline.request import Request
from .clips import Performer


def performer_of(generator: Generator, like: Request) -> Performer:
    variants = {gloss: len(numbers) for gloss, numbers in generator.lexicon().vocabulary.by_gloss.items()}
    return Performer(generator.answer_all, variants, like)


def performer_for(motion: Motion, generator: Generator | None) -> Performer | None:
    """One that signs as `motion` was signed. Without a `generator`, only the bundled model's signs are known."""
    uses_library = any(sign.library_sign for sign in motion.signs)
    if not generator and (uses_library or motion.provenance.model != model_name(BUNDLED_MODEL)):
        return None
    return performer_of(generator or Generator(), Request("a", left_handed=motion.provenance.left_handed))
