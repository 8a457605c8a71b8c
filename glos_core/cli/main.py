"""The `glos` command line. Each command's code is imported only when it runs."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from .. import __version__
from ..backend import DEFAULT_PORT
from ..errors import GlosError
from ..export.delivery import ENGINES, FORMATS, RIG_FORMATS
from ..motion.looks import DEFAULT_SIGNER, DEFAULT_SKIN, SIGNERS, SKINS
from ..motion.spec import MOODS
from ..signals import cleaning_up_on_signals
from .model_option import typed_model
from .training_options import add_training_commands
from .video_options import add_video_options, frame_rate

SHORT_COMMANDS = ("generate", "gloss")
SIGNING, SERVING, TRAINING = "glos_core.cli.commands", "glos_core.cli.serve", "glos_training.commands"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="glos", description="Text to 3D sign language.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(module: str, name: str, summary: str, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        """Add a command. The function of that name in `module` runs it."""
        command_parser = commands.add_parser(name, help=summary, description=summary, parents=parents)
        command_parser.set_defaults(module=module)
        return command_parser

    model, device, text, translator = (argparse.ArgumentParser(add_help=False) for _ in range(4))
    model.add_argument(
        "--model",
        type=typed_model,
        help="recorded (the default: non-commercial), free (for any use), or a model's folder",
    )
    model.add_argument("--signs", type=Path, metavar="FOLDER", help="a library of your own signs")
    device.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    source = text.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="one or more sentences")
    source.add_argument(
        "--input",
        type=Path,
        metavar="FILE",
        help="plain text, Markdown, a .csv table, subtitles (.srt, .vtt, .ass, .ttml), or a .json timeline",
    )
    text.add_argument("--glosses", action="store_true", help="the text is glosses, such as 'MY NAME fs-ANA'")
    text.add_argument("--glossary", type=Path, metavar="FILE.csv", help="your own glosses for words and phrases")
    text.add_argument("--invent", action="store_true", help="guess signs for unseen glosses, as the paper's model does")
    option = translator.add_argument_group("a language model as the translator").add_argument
    option("--translator", metavar="URL", help="an OpenAI-compatible server, to which the text is then sent")
    option("--translator-model", default="", metavar="NAME", help="its model. A key goes in $GLOS_TRANSLATOR_KEY")
    signing = (model, device, translator)

    generate = command(SIGNING, "generate", "Sign text into an animation file or a video.", text, *signing)
    generate.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=", ".join(FORMATS))
    generate.add_argument("--timeline", type=Path, metavar="FILE.json", help="also write each sign's frames")
    generate.add_argument("--seed", type=int, default=0, metavar="N")
    generate.add_argument("--fps", type=frame_rate, default=30, metavar="N", help="such as 25 or 29.97 (default: 30)")
    generate.add_argument("--speed", type=float, default=1, metavar="X", help="2 is twice as fast (default: 1)")
    generate.add_argument("--no-face", dest="face", action="store_false", help="no marks, moods, gaze or sway")
    generate.add_argument("--mood", default="", metavar="NAME[:STRENGTH]", help=f"{', '.join(MOODS)}; as in angry:0.6")
    generate.add_argument("--left-handed", action="store_true")
    generate.add_argument("--clips", action="store_true", help="a file for each line, cue or table's row")
    generate.add_argument("--one-file", action="store_true", help="the clips are named takes in one FBX or GLB")
    _add_signer_options(generate)
    option = generate.add_argument_group("your own character").add_argument
    option("--rig", type=Path, metavar="FILE", help=", ".join(RIG_FORMATS))
    option("--armature", default="", metavar="NAME", help="which, if the file has several")
    option("--mapping", type=Path, metavar="FILE.json", help="its bones, as the panel saves them")
    option("--layer", action="store_true", help="sign over the file's own animation, with the upper body")
    option("--layer-over", default="", metavar="NAME", help="the same, over its animation of this name")
    option("--correctives", action="store_true", help="key an SMPL-X body's pose correctives")
    option = generate.add_argument_group("delivery").add_argument
    option("--engine", choices=ENGINES, default=ENGINES[0], help="whose scale and axes an FBX gets")
    option("--animation-only", action="store_true", help="no meshes, in an FBX or a GLB")
    option("--no-face-curves", dest="face_curves", action="store_false", help="no shape-key animation in them")
    add_video_options(generate)

    command(SIGNING, "gloss", "Print one line of glosses for each sentence.", text, model, translator)

    keep = command("glos_core.cli.keep", "keep", "Keep a review's choices and approved sentences in a glossary.")
    keep.add_argument("review", type=Path, metavar="REVIEW", help="a saved review (.json), or a sheet (.csv)")
    keep.add_argument("--glossary", type=Path, required=True, metavar="FILE.csv", help="it is made if there is none")
    keep.add_argument("--model", type=typed_model, help="the model that signed it, if it is one of your own")

    signs = command("glos_core.cli.signs", "signs", "List the model's signs, or find them by meaning.", model, device)
    signs.add_argument("words", nargs="*", metavar="WORD", help="an English word or expression, or a gloss")
    signs.add_argument("-o", "--output", type=Path, metavar="FILE.html", help="write a page on which to watch them")
    signs.add_argument("--left-handed", action="store_true")
    _add_signer_options(signs)

    serve = command(SERVING, "serve", "Run the backend that the Blender add-on talks to.", *signing)
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    serve.add_argument("--port", type=int, default=DEFAULT_PORT, help=f"default: {DEFAULT_PORT}; 0 picks a free one")
    serve.add_argument("--until-input-closes", action="store_true", help="stop when standard input does")
    serve.add_argument("--token-from-input", action="store_true", help="the token is standard input's first line")
    serve.add_argument("--translator-key-from-input", action="store_true", help="the key is its next line")

    add_training_commands(partial(command, TRAINING), model, device)
    return parser


def _add_signer_options(command: argparse.ArgumentParser) -> None:
    option = command.add_argument_group("the built-in signer").add_argument
    option("--signer", choices=SIGNERS, default=DEFAULT_SIGNER, help=f"default: {DEFAULT_SIGNER}")
    option("--skin", choices=SKINS, default=DEFAULT_SKIN, help=f"with a top that contrasts (default: {DEFAULT_SKIN})")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A fault that the user can mend is printed as one line."""
    parser = build_parser()
    options = parser.parse_args(arguments)
    if options.version:
        print("glos", __version__)
        return 0
    if not options.command:
        parser.error('give a command, as in: glos generate "Hello" -o hello.fbx')
    try:
        with cleaning_up_on_signals():
            if arguments is None and options.command in SHORT_COMMANDS:  # it is the program, and no caller's function
                import_module("glos_core.cli.head_start").give_head_start(options)
            getattr(import_module(options.module), options.command)(options)
        sys.stdout.flush()
    except GlosError as error:
        print("glos:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        extra = "[training]" if options.module == TRAINING else ""
        print(
            f"glos: The package {error.name} is missing: in GLOS's folder, run pip install '.{extra}'", file=sys.stderr
        )
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush complains
    except OSError as error:
        print(
            f"glos: Cannot use {error.filename or 'a file'} ({error.strerror or error}): choose another.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def print_any_text() -> None:
    """Make the standard streams able to print every gloss and file name.

    Files and pipes get UTF-8, where Windows would give them a code page. A terminal keeps its encoding, and shows what
    that lacks as escapes.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def run() -> None:
    """The `glos` program. Short commands skip garbage collection and Python's shutdown, which take longer than they."""
    print_any_text()
    command = "".join(sys.argv[1:2])
    if command in (*SHORT_COMMANDS, "serve", "signs"):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin beside the networks'
    if command not in SHORT_COMMANDS:
        sys.exit(main())
    gc.disable()
    status = main()
    sys.stderr.flush()
    os._exit(status)
