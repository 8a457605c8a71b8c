"""`glos keep`."""

from argparse import Namespace

from ..files import check_writable
from ..language.glossary import read_glossary
from ..model.folder import ModelInfo
from ..pipeline.corrections import read_corrections


def keep(options: Namespace) -> None:
    check_writable(options.glossary)
    glossary = read_glossary(options.glossary) if options.glossary.exists() else {}
    corrections = read_corrections(options.review, ModelInfo.load(options.model).language, glossary)
    for line in corrections.keep(options.glossary):
        print("".join(character if character.isprintable() else " " for character in line))
