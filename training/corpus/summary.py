"""What `glos prepare` says of a corpus."""

from glos_core.model.vocabulary import GUIDED, WRITTEN

from .folder import DESCRIPTION
from .store import SPLITS, TRAIN, Corpus

EXAMPLES = 3  # skipped clips that are named for each reason
FEW_USES = 3  # of a gloss, on average, below which alignment is unreliable


def summary(corpus: Corpus) -> str:
    vocabulary = {gloss for clip in corpus.clips if clip.split == TRAIN for gloss in clip.glosses}
    lines = [*_table_of_splits(corpus, vocabulary), *_skipped_lines(corpus), *_span_lines(corpus, vocabulary)]
    if written := {clip.glosses[0] for clip in corpus.clips if clip.origin == WRITTEN}:
        described = [clip for clip in corpus.takes() if clip.origin != WRITTEN and clip.glosses[0] in written]
        guided = sum(clip.origin == GUIDED for clip in described)
        lines.append(
            f"{len(written):,} glosses are written. Of their {len(described):,} takes, {guided:,} were guided."
        )
    if corpus.unfilmed:
        lines.append(f"The text and glosses of {len(corpus.unfilmed):,} skipped sentences are kept, for the glosser.")
    if corpus.signed_language:
        lines.append(f"The signed language is {corpus.signed_language}.")
    else:
        lines.append("The signed language is not recorded: give --signed-language, as in --signed-language ASL.")
    mirrored = sum(clip.mirrored for clip in corpus.clips)
    lines.append(
        f"{len(corpus.clips):,} clips, a vocabulary of {len(vocabulary):,} glosses; "
        f"{mirrored:,} mirrored, {len(corpus.skipped):,} skipped."
    )
    return "\n".join(lines)


def _table_of_splits(corpus: Corpus, vocabulary: set[str]) -> list[str]:
    lines = [f"{'':5} {'clips':>7} {'sentences':>10} {'hours':>7} {'glosses':>8} {'unseen':>7} {'with text':>10}"]
    for split in SPLITS:
        clips = [clip for clip in corpus.clips if clip.split == split]
        translations = corpus.translations(split)
        glosses = {gloss for clip in clips for gloss in clip.glosses}
        hours = sum(clip.frames for clip in clips) / corpus.fps / 3600
        if clips or translations:
            lines.append(
                f"{split:5} {len(clips):7,} {len(corpus.continuous(split)):10,} {hours:7.3f} {len(glosses):8,} "
                f"{len(glosses - vocabulary):7,} {len(translations):10,}"
            )
    return lines


def _skipped_lines(corpus: Corpus) -> list[str]:
    places_by_reason: dict[str, list[str]] = {}
    for place, reason in corpus.skipped.items():
        places_by_reason.setdefault(reason, []).append(place)
    lines = []
    for reason, places in places_by_reason.items():
        lines += [f"Skipped {place}: {reason}" for place in places[:EXAMPLES]]
        if len(places) > EXAMPLES:
            lines.append(f"  and {len(places) - EXAMPLES:,} more for that reason, which {DESCRIPTION} lists")
    return lines


def _span_lines(corpus: Corpus, vocabulary: set[str]) -> list[str]:
    sentences = [clip for clip in corpus.clips if clip.sentence]
    if not sentences:
        return []
    if not any(clip.signs for clip in sentences):
        return ["No row has a gloss, so each is taken for a sentence. They serve 'glos train --transitions-from'."]
    aligned = sum(clip.aligned for clip in sentences)
    lines = [f"Spans were given for {len(sentences) - aligned:,} sentences, and found by alignment for {aligned:,}."]
    uses = sum(len(clip.signs) for clip in corpus.clips if clip.split == TRAIN)
    if aligned and uses < FEW_USES * len(vocabulary):
        lines.append("Most glosses are used too seldom to be aligned well: add sentences, or give spans.")
    return lines
