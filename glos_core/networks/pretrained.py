"""Loading pretrained `transformers` models. The network is used only for a download that the caller allows."""

import os
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import constants, try_to_load_from_cache
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from ..model.language import language_code

MOST_PIECES = 256  # of a text; any more are cut off
LOAD_ERRORS = (OSError, ValueError)

logging.disable_progress_bar()
# The Hub's client read its variable when it was imported, so it is told directly too.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
constants.HF_HUB_DISABLE_TELEMETRY = True
# Without this, `transformers` asks a service on the Hub to convert the weights of any model that it loads as a pickle.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"


def load_pretrained(model_class: Any, name: str, language: str, *, may_download: bool) -> tuple[Any, Any]:
    """A model and its tokenizer, from a folder, or else from the Hugging Face cache, or else from the Hub.

    Raises one of LOAD_ERRORS if there is no such model.
    """
    try:
        folder = _local_folder(name)
        model = model_class.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        tokenizer = _local_tokenizer(folder)
    except LOAD_ERRORS:
        if not may_download or Path(name).exists():
            raise
        print(f"Downloading {name} from the Hugging Face Hub.", file=sys.stderr)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = model_class.from_pretrained(name, trust_remote_code=False)
    _set_source_language(tokenizer, language)
    return model, tokenizer


def load_pretrained_config(name: str) -> Any:
    """A model's configuration without its weights. It is downloaded if this machine lacks it."""
    try:
        source: Path | str = _local_folder(name)
    except FileNotFoundError:
        source = name
    return AutoConfig.from_pretrained(source, trust_remote_code=False)


def _local_folder(name: str) -> Path:
    """Given a name in place of a folder, `transformers` would ask the Hub about it even when it has every file."""
    if Path(name).is_dir():
        return Path(name)
    cached_config = try_to_load_from_cache(name, "config.json")
    if not isinstance(cached_config, str):
        raise FileNotFoundError(name)
    return Path(cached_config).parent


def _local_tokenizer(folder: Path) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    file_names = list(tokenizer.vocab_files_names.values())
    # Without its files, a tokenizer may load all the same, and then reads every word as unknown.
    if file_names and not any((folder / file_name).is_file() for file_name in (*file_names, "tokenizer.json")):
        raise FileNotFoundError(folder / file_names[0])
    return tokenizer


def _set_source_language(tokenizer: Any, language: str) -> None:
    """Some tokenizers must be told the language, in their own terms: mBART calls German 'de_DE', and M2M 'de'."""
    if not hasattr(tokenizer, "src_lang"):
        return
    for code in getattr(tokenizer, "lang_code_to_id", None) or tokenizer.all_special_tokens:
        if language_code(code) == language_code(language):
            tokenizer.src_lang = tokenizer.init_kwargs["src_lang"] = code
            return
