"""The options of the commands that the 'training' extra runs."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from .model_option import typed_model

DATASETS, INDEXED = ("phoenix", "csl-daily"), ("pose", "video", "mocap", "soke", "signavatars", "amass")


def add_training_commands(
    command: Callable[..., ArgumentParser], model: ArgumentParser, device: ArgumentParser
) -> None:
    """`command` adds a command, given its name, its summary and the parsers whose options it shares."""
    importing, judged = _importing_options(), _judged_options()
    _add_prepare(command("prepare", "Turn recordings and their annotations into a corpus.", importing, device))
    _add_train(command("train", "Train a model. Repeat the command to resume.", device))
    _add_teach(
        command("teach", "Teach a few new signs to a library, or to a copy of a model.", model, importing, device)
    )
    _add_choose(command("choose", "Set which take is each gloss's default in a model.", judged, device))
    _add_evaluate(command("evaluate", "Measure a model beside real motion and baselines.", judged, device))


def _importing_options() -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    option = parser.add_argument
    option("--asl-lex", type=Path, metavar="signdata.csv", help="tells which signs touch what")
    option("--smplx", type=Path, metavar="SMPLX_NEUTRAL.npz", help="your SMPL-X model: its skeleton and mean hands")
    option("--hands", choices=("flat", "relaxed"), help="the files' zero hand pose (default: each format's own)")
    option("--mapping", type=Path, metavar="FILE.json", help="which bone is which in motion capture")
    return parser


def _add_prepare(parser: ArgumentParser) -> None:
    option = parser.add_argument
    formats = f"{', '.join(DATASETS)}, written; or, with an index.csv, {', '.join(INDEXED)}"
    option("format", choices=(*DATASETS, *INDEXED, "written"), metavar="FORMAT", help=formats)
    option("sources", nargs="+", type=Path, metavar="SOURCE", help="folders of annotations and of motion")
    option("-o", "--output", type=Path, required=True, metavar="CORPUS")
    option("--fps", type=float, metavar="N", help="of the corpus, and of .pkl fits (default: 25 for phoenix, else 30)")
    option("--language", default="", metavar="CODE", help="of the text, such as de, if the annotations do not say")
    option("--signed-language", default="", metavar="CODE", help="of the signs: ASL, DGS or an ISO 639-3 code")
    option("--written", nargs="+", type=Path, metavar="SIGNS", help="written signs to add, which also guide the fit")
    option("--replace", action="store_true", help="replace a corpus that is already in CORPUS")


def _add_train(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("corpus", type=Path, metavar="CORPUS")
    option("-o", "--output", type=Path, required=True, metavar="MODEL")
    option("--preset", choices=("tiny", "cpu", "paper"), help="default: cpu")
    option("--config", type=Path, metavar="FILE.toml", help="settings that change the preset's")
    option("--set", action="append", default=[], metavar="KEY=VALUE", help="one more, as in denoiser.updates=5000")
    option("--seed", type=int, metavar="N")
    option("--text-encoder", metavar="NAME", help="a transformers model's name or folder")
    borrowing = parser.add_mutually_exclusive_group().add_argument
    borrowing("--codec-from", type=typed_model, metavar="MODEL", help="reuse that model's codec, as for an ablation")
    borrowing("--start-from", type=typed_model, metavar="MODEL", help="train that model's weights further")
    option("--transitions-from", type=Path, metavar="CORPUS", help="sentences, glossed or not, to learn transitions on")
    option("--terms", default="", metavar="TEXT", help="the model's terms of use, in one line")


def _add_teach(parser: ArgumentParser) -> None:
    option = parser.add_argument
    takes = "a video, .pose, .fbx, .bvh or .glb named after its gloss, GLOSS=FILE, a folder of them, or a .signs file"
    option("sources", nargs="+", type=Path, metavar="TAKE", help=takes)
    option("-o", "--output", type=Path, metavar="MODEL", help="where the model's copy goes. Or else give --signs")
    option("--words", default="", metavar="WORDS", help="those that lead to a library's new sign, as in 'Ana, Ana Lee'")


def _judged_options() -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    option = parser.add_argument
    option("model", type=typed_model, metavar="MODEL")
    option("--signers", type=Path, metavar="FOLDER", help="other signers' .pose takes, to train a recogniser on")
    option("--epochs", type=int, metavar="N", help="of the judge's training (default: 150 on signs, 30 on sentences)")
    return parser


def _add_choose(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("--prefer", type=Path, metavar="FILE.csv", help="rows of a gloss and a take, which override")


def _add_evaluate(parser: ArgumentParser) -> None:
    option = parser.add_argument
    option("corpus", type=Path, metavar="CORPUS")
    option("-o", "--output", type=Path, default=Path("evaluation"), metavar="DIR", help="default: evaluation")
    option("--seed", type=int, default=0, metavar="N")
    option = parser.add_argument_group("on a corpus of single signs").add_argument
    option("--landmarks", type=Path, metavar="FOLDER", help="the source .pose takes, to score as well")
    option("--sentences", type=Path, metavar="FOLDER", help="fluent .pose sentences, to compare movement with")
    option("--first-takes", action="store_true", help="ignore what 'glos choose' chose")
    option("--sentence-length", type=int, default=8, metavar="N", help="signs a sentence (default: 8)")
    option = parser.add_argument_group("on a corpus of sentences").add_argument
    option("--split", choices=("train", "dev", "test"), help="default: the last of these that has motion")
    option("--glosses", choices=("reference", "predicted"), default="reference", help="the corpus's, or the glosser's")
    option("--lengths", choices=("train", "test"), default="train", help="each gloss's mean, or the clip's own")
    option("--length-offset", type=int, default=0, metavar="FRAMES", help="added to each gloss's length")
    option("--invent", action="store_true", help="as the paper does, guess signs for glosses that training never saw")
