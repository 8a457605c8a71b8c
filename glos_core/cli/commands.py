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
from ..export.save import check_output, save_all
from ..files import replacing, write_json
from ..language.glossary import read_glossary
from ..language.glosses import Gloss, written
from ..motion.motion import Sign
from ..pipeline.generator import Generator
from ..pipeline.request import Request
from ..pipeline.scripts import read_script, script_requests


def generate(options: Namespace) -> None:
    character, delivery = Character(**_fields_of(Character, options)), Delivery(**_fields_of(Delivery, options))
    check_output(options.output, character, delivery)
    generator = Generator(options.model, options.device)
    settings = {name: getattr(options, name) for name in ("seed", "fps", "speed", "face", "left_handed")}
    requests = _requests(options, options.clips, **settings)
    outputs, timelines = (_numbered(own, len(requests) * options.clips) for own in (options.output, options.timeline))
    read = [options.input, options.glossary, options.rig, options.mapping, *generator.folder.iterdir()]
    # A timeline that was edited may be brought up to date.
    _check_distinct([*outputs, *(own for own in timelines if own.suffix != ".json" or own != options.input)], read)
    with ExitStack() as stack:  # all the files, or none
        drafts = [stack.enter_context(replacing(path)) for path in timelines]
        motions = generator.answer_all(requests)
        for draft, motion in zip(drafts, motions, strict=False):
            write_json(draft, motion.timeline())
        notes = save_all(dict(zip(outputs, motions, strict=True)), character, delivery)
    for motion in motions:
        print(*(sign.gloss for sign in motion.signs))
    _report([sign for own in motions for sign in own.signs], [*(note for own in motions for note in own.notes), *notes])
    for path, motion in zip(outputs, motions, strict=True):
        print(f"Wrote {path}: {len(motion)} frames, {len(motion) / motion.fps:.1f} s.", file=sys.stderr)


def gloss(options: Namespace) -> None:
    generator, (request,) = Generator(options.model), _requests(options, clips=False)
    sentences = generator.gloss(**vars(request))
    print(*map(written, sentences), sep="\n")
    _report([gloss for sentence in sentences for gloss in sentence], generator.notes(request))


def _requests(options: Namespace, clips: bool, **settings: Any) -> list[Request]:
    text, name = (read_script(options.input), options.input.name) if options.input else (options.text, "The text")
    glossary = read_glossary(options.glossary) if options.glossary else {}
    return script_requests(
        text, name, clips, glosses=options.glosses, invent=options.invent, glossary=glossary, **settings
    )


def _fields_of(kind: type, options: Namespace) -> dict[str, Any]:
    return {own.name: getattr(options, own.name) for own in fields(kind)}


def _numbered(path: Path | None, clips: int) -> list[Path]:
    if not path:
        return []
    return [path.with_stem(f"{path.stem}-{number + 1:03}") for number in range(clips)] or [path]


def _check_distinct(written_files: Sequence[Path], read_files: Sequence[Path | None]) -> None:
    taken = {own.resolve() for own in read_files if own}
    for path in written_files:
        if path.resolve() in taken:
            raise GlosError(f"That would replace {path}, which is in use: give each output a name of its own.")
        taken.add(path.resolve())


def _report(signs: Sequence[Sign | Gloss], notes: Sequence[str]) -> None:
    if words := dict.fromkeys(sign.words.lower() for sign in signs if sign.substituted):
        print("Signed with a synonym:", ", ".join(words), file=sys.stderr)
    for note in dict.fromkeys(notes):
        print(note, file=sys.stderr)
