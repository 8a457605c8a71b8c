"""The token that `glos serve` asks for."""

import os
import secrets
from pathlib import Path

from ..files import read_text, write_private
from .protocol import TOKEN_VARIABLE


def server_token() -> tuple[str, str]:
    """Return the token and its source, which is the environment or else a private file that is made on first use."""
    token, source = os.environ.get(TOKEN_VARIABLE, "").strip(), f"${TOKEN_VARIABLE}"
    if not token:
        path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "glos" / "token"
        if not path.exists():
            write_private(path, secrets.token_urlsafe(32))
        token, source = read_text(path).strip(), str(path)
    return token, source
