"""Performers that run in this process."""

from ..model.bundled import BUNDLED_MODELS
from ..model.folder import bundled_by_title
from ..motion.motion import Motion
from ..pipeline.generator import Generator
from ..pipeline.request import Request
from .clips import Performer


def performer_of(generator: Generator, like: Request) -> Performer:
    variants = {gloss: len(numbers) for gloss, numbers in generator.lexicon().vocabulary.by_gloss.items()}
    return Performer(generator.answer_all, variants, like)


def performer_for(motion: Motion, generator: Generator | None) -> Performer | None:
    """One that signs as `motion` was signed. Without a `generator`, only a bundled model's signs are known."""
    if not generator:
        folder = BUNDLED_MODELS.get(bundled_by_title(motion.provenance.model))
        if not folder or any(sign.library_sign for sign in motion.signs):
            return None
        generator = Generator(folder)
    return performer_of(generator, Request("a", left_handed=motion.provenance.left_handed))
