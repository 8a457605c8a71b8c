"""Which signs a request can use: the model's, those of the generator's library, and those of its own."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from ...language.glossary import Glossary
from ...library.contents import NO_LIBRARY, Library
from ...model.folder import ModelInfo
from ..request import Request
from .vocabulary import LibraryVocabulary


class SignSources:
    """It remembers its last answers, as a script's clips share one library and one glossary.

    folder: the generator's own library, if it has one.
    """

    def __init__(self, info: ModelInfo, folder: Path | None) -> None:
        self.info, self.folder, self._of_folder = info, folder, NO_LIBRARY
        self._last_info: tuple[ModelInfo, Library, Library, ModelInfo] = info, NO_LIBRARY, NO_LIBRARY, info
        self._last_glossary: tuple[object, object, Glossary] = None, None, Glossary({})
        self.refresh()

    def refresh(self) -> None:
        """Take in what has been saved to the folder since the last call."""
        if self.folder:
            from ...library.folder import read_library

            self._of_folder = read_library(self.folder)

    def with_library(self, library: Library, info: ModelInfo | None = None) -> ModelInfo:
        """The model, or `info` in its place, with the signs of the folder and of a request's `library`."""
        info, of_folder = info or self.info, self._of_folder
        if not (of_folder or library):
            return info
        last_info, last_of_folder, last_library, answer = self._last_info
        if not (last_info is info and last_of_folder is of_folder and last_library is library):
            answer = replace(info, vocabulary=LibraryVocabulary(info, of_folder | library))
            self._last_info = info, of_folder, library, answer
        return answer

    def glossary(self, request: Request) -> Glossary:
        """The request's words and phrases, with the libraries'. A trained glosser reads only whole sentences."""
        glossary, vocabulary = cast(Glossary, request.glossary).of_words, self.with_library(request.library).vocabulary
        if self.info.has_glosser or not isinstance(vocabulary, LibraryVocabulary):
            return glossary
        last_glossary, last_vocabulary, answer = self._last_glossary
        if not (last_glossary is glossary and last_vocabulary is vocabulary):
            answer = glossary.with_library_words(vocabulary.words())
            self._last_glossary = glossary, vocabulary, answer
        return answer
