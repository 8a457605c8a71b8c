"""What `glos prepare` says of a corpus."""

from .store import DESCRIPTION, SPLITS, TRAIN, Corpus

EXAMPLES = 3
FEW_USES = 3  # of a gloss, on average


def summary(corpus: Corpus) -> str:
    lines = [f"{'':5} {'clips':>7} {'sentences':>10} {'hours':>7} {'glosses':>8} {'unseen':>7} {'with text':>10}"]
    trained = {gloss for clip in corpus.clips if clip.split == TRAIN for gloss in clip.glosses}
    for split in SPLITS:
        clips, texts = [clip for clip in corpus.clips if clip.split == split], corpus.translations(split)
        glosses = {gloss for clip in clips for gloss in clip.glosses}
        hours = sum(clip.frames for clip in clips) / corpus.fps / 3600
        if clips or texts:
            lines.append(
                f"{split:5} {len(clips):7,} {len(corpus.sentences(split)):10,} {hours:7.3f} {len(glosses):8,} "
                f"{len(glosses - trained):7,} {len(texts):10,}"
            )
    places: dict[str, list[str]] = {}
    for place, reason in corpus.skipped.items():
        places.setdefault(reason, []).append(place)
    for reason, own in places.items():
        lines += [f"Skipped {place}: {reason}" for place in own[:EXAMPLES]]
        if len(own) > EXAMPLES:
            lines.append(f"  and {len(own) - EXAMPLES:,} more for that reason, which {DESCRIPTION} lists")
    if sentences := [clip for clip in corpus.clips if clip.sentence]:
        aligned = sum(clip.aligned for clip in sentences)
        lines.append(
            f"Spans were given for {len(sentences) - aligned:,} sentences, and found by alignment for {aligned:,}."
        )
        if aligned and sum(len(clip.signs) for clip in corpus.clips if clip.split == TRAIN) < FEW_USES * len(trained):
            lines.append("Most glosses are used too seldom to be aligned well: add sentences, or give spans.")
    if corpus.unfilmed:
        lines.append(f"The text and glosses of {len(corpus.unfilmed):,} skipped sentences are kept, for the glosser.")
    vocabulary, mirrored = len(trained), sum(clip.mirrored for clip in corpus.clips)
    totals = f"{len(corpus.clips):,} clips, a vocabulary of {vocabulary:,} glosses"
    return "\n".join([*lines, f"{totals}; {mirrored:,} mirrored, {len(corpus.skipped):,} skipped."])
