"""`glos generate`, `glos gloss` and `glos serve`."""

import os
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import Any

from ..backend.protocol import READY
from ..errors import GlosError
from ..export.save import check_output, save
from ..files import read_text, replacing, write_json
from ..language.glossary import read_glossary
from ..language.glosses import Gloss, written
from ..motion.motion import Sign
from ..pipeline.generator import Generator
from ..pipeline.request import Request


def generate(options: Namespace) -> None:
    check_output(options.output)
    generator = Generator(options.model, options.device)
    in_use = [options.output, options.input, options.glossary, *generator.folder.iterdir()]
    if options.timeline and options.timeline.resolve() in [own.resolve() for own in in_use if own]:
        raise GlosError(f"The timeline would replace {options.timeline}: give it a name of its own.")
    settings = {name: getattr(options, name) for name in ("seed", "fps", "speed", "face")}
    with replacing(options.timeline) if options.timeline else nullcontext() as timeline:  # both files, or neither
        motion = generator.generate(**_text(options), **settings)
        if timeline:
            write_json(timeline, motion.timeline())
        save(motion, options.output)
    print(*(sign.gloss for sign in motion.signs))
    _report(motion.signs, motion.notes)
    print(f"Wrote {options.output}: {len(motion)} frames, {len(motion) / motion.fps:.1f} s.", file=sys.stderr)


def gloss(options: Namespace) -> None:
    generator, text = Generator(options.model), _text(options)
    sentences = generator.gloss(**text)
    print(*map(written, sentences), sep="\n")
    _report([gloss for sentence in sentences for gloss in sentence], generator.notes(Request(**text)))


def serve(options: Namespace) -> None:
    from ..backend.server import Backend
    from ..backend.token import server_token

    if options.until_input_closes:
        threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    generator = Generator(options.model, options.device)
    token, source = server_token()
    with Backend(generator, token, options.host, options.port) as backend:
        with suppress(GlosError):  # a model with no glosser that can run here still takes glosses
            generator.gloss("a")
        _ = generator.runtime  # both are loaded now, so that the first request is as quick as the rest
        print(f"Clients need the token in {source}", file=sys.stderr)
        print(READY + backend.address, flush=True)
        backend.serve_forever()


def _exit_when_input_closes() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(0)


def _text(options: Namespace) -> dict[str, Any]:
    if options.input and options.input.suffix.lower() in (".srt", ".vtt"):
        raise GlosError(f"{options.input.name} holds subtitles, whose times would be signed too: give plain text.")
    return {
        "text": read_text(options.input) if options.input else options.text,
        "glosses": options.glosses,
        "invent": options.invent,
        "glossary": read_glossary(options.glossary) if options.glossary else {},
    }


def _report(signs: Sequence[Sign | Gloss], notes: Sequence[str]) -> None:
    if words := dict.fromkeys(sign.words.lower() for sign in signs if sign.substituted):
        print("Signed with a synonym:", ", ".join(words), file=sys.stderr)
    for note in notes:
        print(note, file=sys.stderr)
