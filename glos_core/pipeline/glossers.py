"""Choosing the glosser that turns a model's spoken language into its signs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import GlosError
from ..language.asl.glosser import AslGlosser
from ..language.glosser import Glosser
from ..language.lexicon import Lexicon
from ..language.trained import TrainedGlosser
from ..model.folder import GLOSSER, ModelInfo
from ..model.language import language_code

if TYPE_CHECKING:
    from ..language.translator.chat import ChatServer

# By the name that a language's file gives as its `grammar`: the spoken language that the rules read, and their glosser.
GRAMMARS: dict[str, tuple[str, Callable[[Lexicon, Sequence[str]], Glosser]]] = {"asl": ("en", AslGlosser)}


def load_glosser(folder: Path, info: ModelInfo, device: str) -> Glosser:
    """The model's own trained glosser, or else its language's rules. No language gets the rules of another."""
    if info.has_glosser:
        return _trained_glosser(folder / GLOSSER, device)
    if info.language.grammar not in GRAMMARS:
        language = info.signed_language or info.spoken_language
        raise GlosError(f"This model is for '{language}', and has no glosser: type glosses, or train it with one.")
    spoken_language, glosser_of = GRAMMARS[info.language.grammar]
    if language_code(info.spoken_language) not in ("", spoken_language):
        raise GlosError(f"This model is for '{info.spoken_language}', and has no glosser: type glosses.")
    notes = []
    if info.language.is_assumed:
        notes.append(
            "This model does not name its signed language, so ASL's grammar is used. For another, type glosses."
        )
    return glosser_of(Lexicon(info.vocabulary, info.language), notes)


def translator_server(info: ModelInfo, url: str | None, model: str, key: str | None) -> "ChatServer | None":
    """The language model's server, if one is named. Nothing is sent yet, and without one its code is not loaded."""
    if not url:
        if model:
            raise GlosError("The translator's model is named, but not its server: give the translator's URL too.")
        return None
    if info.has_glosser or info.language.grammar != "asl":
        raise GlosError("A translator works only with a model of ASL that has no glosser of its own: leave it out.")
    from ..language.translator.chat import ChatServer

    return ChatServer(url, model, key)


def _trained_glosser(folder: Path, device: str) -> TrainedGlosser:
    try:
        from ..networks.runtime import choose_device
        from ..networks.translator import Translator
    except ModuleNotFoundError as error:
        raise GlosError(
            "This model's glosser needs PyTorch: use a GLOS that has the 'torch' extra, or type glosses."
        ) from error
    translator = Translator.load(folder).to(choose_device(device))
    return TrainedGlosser(translator, translator.lexicon.language, translator.lexicon.words)
