"""The dictionary, as text and as a page on which every sign can be watched."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple

from ..model.vocabulary import LIBRARY, RECORDED, WRITTEN, Vocabulary
from ..motion.signer import Signer
from ..motion.spec import SPELLING_PREFIX, SignSpec
from .clips import Performer
from .document import write_page
from .lookup import Dictionary, Match
from .packing import Footage

SCRIPTS = ("search", "dictionary")
FPS = 30
LONGEST_LINE = 110


class Source(NamedTuple):
    """Where a variant comes from. kind: as in the timeline. details: its data set, and whose sign it shares."""

    kind: str
    details: str

    def __str__(self) -> str:
        return f"{self.kind} ({self.details})" if self.details else self.kind


Sources = Mapping[str, Sequence[Source]]  # by gloss, one for each variant


def sources_of(vocabulary: Vocabulary) -> dict[str, list[Source]]:
    sources: dict[str, list[Source]] = {}
    for gloss, numbers in sorted(vocabulary.by_gloss.items()):
        for variant in (vocabulary.variants[number] for number in numbers):
            kind = WRITTEN if variant.origin == WRITTEN else RECORDED
            if variant.source == LIBRARY:
                kind = LIBRARY
            data_set, is_in_set, _ = variant.source.partition("/")
            details = [data_set] if is_in_set and data_set not in ("", WRITTEN) else []
            if variant.gloss != gloss:
                details.append(f"the sign of {variant.gloss}")
            sources.setdefault(gloss, []).append(Source(kind, ", ".join(details)))
    return sources


def listing(dictionary: Dictionary, sources: Sources) -> Iterator[str]:
    """A line for each sign, with tabs between its gloss, its variants' sources and its meaning."""
    for gloss, variants in sources.items():
        yield "\t".join([gloss, ", ".join(source.kind for source in variants), dictionary.meanings.get(gloss, "")])


def description(match: Match, dictionary: Dictionary, sources: Sources) -> Iterator[str]:
    """The lines that tell a reader about one match."""
    glosses = match.glosses.split()
    if match.glosses in sources:
        yield f"{match.glosses}  {dictionary.meanings.get(match.glosses, '')}".rstrip()
    else:
        yield f"{match.glosses}  ({'a paraphrase' if len(glosses) > 1 else 'spelled'})"
    if senses := dict.fromkeys(f"{sense.english} ({sense.word_class})" for sense in match.senses):
        yield f"    Senses:   {', '.join(senses)}"
    searched = {sense.english for sense in match.senses}
    if others := [word for word in dictionary.english_by_sign.get(match.glosses, ()) if word not in searched]:
        yield f"    Also for: {shorten(', '.join(others), LONGEST_LINE, placeholder=' ...')}"
    if variants := sources.get(match.glosses):
        named = (
            f"{SignSpec(match.glosses, variant=n).typed()}, {source}" for n, source in enumerate(variants, start=1)
        )
        yield f"    Variants: {'; '.join(named)}"


def write_dictionary(
    path: Path,
    dictionary: Dictionary,
    sources: Sources,
    performer: Performer,
    signer: Signer,
    search: str = "",
    progress: Callable[[float], None] = lambda _: None,
) -> int:
    """Write a page of all the signs, or of those that `search` finds. Return how many it has."""
    glosses = list(sources)
    if search:
        found = [gloss for match in dictionary.search(search) for gloss in match.glosses.split()]
        letters = [letter for gloss in found if gloss not in sources for letter in gloss.removeprefix(SPELLING_PREFIX)]
        glosses = sorted(sources.keys() & {*found, *letters})
    specs = [SignSpec(gloss, variant=number) for gloss in glosses for number in range(1, len(sources[gloss]) + 1)]
    footage, opening = Footage(), performer.perform([(specs[0],)], FPS)
    footage.add(opening.cut(0, 1))  # the pose of rest
    variants: dict[str, list[dict[str, Any]]] = {gloss: [] for gloss in glosses}
    for done, (spec, clip) in enumerate(zip(specs, performer.clips([(spec,) for spec in specs], FPS), strict=True)):
        first_frame, source = footage.add(clip), sources[spec.gloss][spec.variant - 1]
        frames = (first_frame, first_frame + len(clip))
        variants[spec.gloss].append({"frames": frames, "source": source.kind, "details": source.details})
        progress((done + 1) / len(specs))

    def is_shown(phrase: str) -> bool:
        spelled = (gloss for gloss in phrase.split() if gloss not in variants)
        return all(
            gloss.startswith(SPELLING_PREFIX) and set(gloss[len(SPELLING_PREFIX) :]) <= variants.keys()
            for gloss in spelled
        )

    data = {
        "search": search,
        "signs": [[gloss, dictionary.meanings.get(gloss, ""), variants[gloss]] for gloss in glosses],
        "senses": [
            [sense.english, sense.word_class, sense.glosses, int(sense.is_usual)]
            for senses in dictionary.senses.values()
            for sense in senses
            if is_shown(sense.glosses)
        ],
        "irregular": [[form, entries[: entries.index(".")]] for form, entries in dictionary.irregular_forms.items()],
        "footage": footage.packed_with(signer.mesh()),
    }
    write_page(path, "dictionary", SCRIPTS, "Sign dictionary", opening.provenance.with_credits(footage.credits), data)
    return len(glosses)
