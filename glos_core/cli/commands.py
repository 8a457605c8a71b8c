"""`glos generate` and `glos gloss`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..errors import GlosError
from ..export.delivery import Character, Delivery
from ..export.save import PAGE, check_output, save_pages
from ..files import replacing, set_aside, write_json
from ..language.glossary import read_glossary
from ..model.bundled import BUNDLED_MODELS
from ..model.folder import bundled_by_title
from ..motion.spec import SignSpec
from ..pipeline.clips import Clip, file_clips, script_clips
from ..pipeline.generator import Generator
from ..pipeline.notes import combined_notes, summary
from ..pipeline.request import Request
from .outputs import Outputs, check_one_file


def generate(options: Namespace) -> None:
    character, delivery = Character(**_fields_of(Character, options)), Delivery(**_fields_of(Delivery, options))
    check_one_file(options)
    check_output(options.output, character, delivery)
    settings = {name: getattr(options, name) for name in ("seed", "fps", "speed", "face", "mood", "left_handed")}
    clips = _clips(options, options.clips, **settings)
    generator = _generator(options, clips[0].request, options.device)
    requests, outputs = [clip.request for clip in clips], Outputs(options, [clip.id for clip in clips])
    inputs = [options.input, options.glossary, options.rig, options.mapping, options.over, *generator.folder.iterdir()]
    # A timeline that was edited may be brought up to date.
    new_timelines = [path for path in outputs.timelines if path.suffix != ".json" or path != options.input]
    _check_distinct([*outputs.files, *new_timelines, *outputs.stale], inputs)
    with ExitStack() as stack:  # all the files, or none
        drafts = [stack.enter_context(replacing(path)) for path in outputs.timelines]
        motions = generator.answer_all(requests)
        for draft, motion in zip(drafts, motions, strict=False):
            write_json(draft, motion.timeline())
        if options.output.suffix.lower() == PAGE:
            from ..pages.local import performer_of

            pages = dict(zip(outputs.paths, motions, strict=True))
            notes = save_pages(pages, character, delivery, performer_of(generator, requests[0]))
        else:
            notes = outputs.save(motions, character, delivery)
    notes += set_aside(outputs.stale)
    for motion in motions:
        print(*(sign.gloss for sign in motion.signs))
    _report([sign for motion in motions for sign in motion.signs], [*combined_notes(motions), *notes])
    provenance = motions[0].provenance.with_credits(credit for one in motions for credit in one.provenance.credits)
    print(provenance.statement(), *outputs.report(motions), sep="\n", file=sys.stderr)


def gloss(options: Namespace) -> None:
    (whole,) = _clips(options, clips=False)
    glossed = _generator(options, whole.request).gloss_request(whole.request)
    for sentence in glossed.sentences:
        print(*(sign.typed() for sign in sentence))
    _report(glossed.signs, [*glossed.notes, *summary((), glossed.left_out)])


def _generator(options: Namespace, request: Request, device: str = "auto") -> Generator:
    """Unless a model is given, a plan that a bundled model signed goes back to that model."""
    return Generator(
        options.model or BUNDLED_MODELS.get(bundled_by_title(request.script.signed_by)),
        device,
        signs=options.signs,
        translator=options.translator,
        translator_model=options.translator_model,
    )


def _clips(options: Namespace, clips: bool, **settings: Any) -> list[Clip]:
    glossary = read_glossary(options.glossary) if options.glossary else {}
    settings |= {"glosses": options.glosses, "invent": options.invent, "glossary": glossary}
    if options.input:
        return file_clips(options.input, clips, **settings)
    return script_clips(options.text, clips, **settings)


def _fields_of(record: type, options: Namespace) -> dict[str, Any]:
    return {field.name: getattr(options, field.name) for field in fields(record)}


def _check_distinct(written_files: Sequence[Path], read_files: Sequence[Path | None]) -> None:
    taken = {path.resolve() for path in read_files if path}
    for path in written_files:
        if path.resolve() in taken:
            raise GlosError(f"That would replace {path}, which is in use: give each output a name of its own.")
        taken.add(path.resolve())


def _report(signs: Sequence[SignSpec], notes: Sequence[str]) -> None:
    if words := dict.fromkeys(sign.words.lower() for sign in signs if sign.substituted):
        print("Signed with a synonym:", ", ".join(words), file=sys.stderr)
    if words := dict.fromkeys(sign.words.lower() for sign in signs if sign.doubtful):
        print("Doubtful senses:", ", ".join(words), file=sys.stderr)
    for note in dict.fromkeys(notes):
        print(note, file=sys.stderr)
