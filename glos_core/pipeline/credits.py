"""Which models a take's motion comes from, and telling the user when that is not the one that they expect."""

from collections.abc import Mapping, Sequence

from ..model.bundled import FREE
from ..model.folder import bundled_by_title
from ..motion.provenance import Credit, Provenance
from .library_signs.vocabulary import LibraryVocabulary
from .notes import some_of
from .plan import Plan


def borrowed_signs(plans: Sequence[Plan]) -> dict[Credit, list[str]]:
    """For each model from whose takes any of the plans' own signs were saved, the glosses of those signs."""
    glosses: dict[Credit, list[str]] = {}
    for plan in plans:
        if isinstance(vocabulary := plan.vocabulary, LibraryVocabulary):
            for segment in plan.segments:
                for credit in vocabulary.made_from(segment.variant):
                    glosses.setdefault(credit, []).append(vocabulary.variants[segment.variant].gloss)
    return glosses


def borrowing_notes(borrowed: Mapping[Credit, Sequence[str]], signer: Credit) -> list[str]:
    """A note for each model but the `signer` that brings terms of its own."""
    return [
        f"This take has your own {some_of(glosses)}, saved from {credit}"
        for credit, glosses in borrowed.items()
        if credit != signer and not is_free(credit)
    ]


def mixing_notes(takes: Mapping[str, Provenance], means_to_be_free: bool = False) -> list[str]:
    """Notes for a file of these takes, which are by name, if they come from several models.

    means_to_be_free: the user has chosen the free model, so even one other model is worth a note.
    """
    names: dict[Credit, list[str]] = {}
    for name, provenance in takes.items():
        for credit in provenance.credits:
            names.setdefault(credit, []).append(f"'{name}'")
    if len(names) < 2 and not means_to_be_free:
        return []
    return [
        f"In {some_of(its_takes)}, this file holds motion from {credit}"
        for credit, its_takes in names.items()
        if not is_free(credit)
    ]


def is_free(credit: Credit) -> bool:
    """Whether it is GLOS's free model, which puts no terms on a take."""
    return bundled_by_title(credit.model) == FREE
