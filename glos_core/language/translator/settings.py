"""Where a translator's server is, its key, and how long it may take. No message here quotes what may be a secret."""

import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ...checks import check_number
from ...errors import GlosError
from ...files import read_text
from ...processes import KEY_VARIABLE

SECONDS_VARIABLE = "GLOS_TRANSLATOR_SECONDS"
USUAL_SECONDS, ALLOWED_SECONDS = 120, (0.1, 3600)  # for one passage
CHAT_PATH = "/chat/completions"


@dataclass(frozen=True)
class Endpoint:
    """The chat endpoint of an OpenAI-compatible server."""

    is_encrypted: bool
    host: str
    port: int
    path: str

    @staticmethod
    def of(url: str) -> "Endpoint":
        """From a base URL, with or without its /v1, or from the endpoint's own. Without a scheme, another machine is
        reached by https.
        """
        if not isinstance(url, str):
            raise GlosError("The translator must be a URL, such as http://localhost:8080.")
        url = url.strip()
        if url != without_secrets(url):
            raise GlosError(f"The translator's URL cannot have a password or a query: put the key in {key_file()}.")
        try:
            parts = urlsplit(url if "://" in url else f"//{url}")
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
            scheme = parts.scheme or ("http" if is_this_machine(host) else "https")
            if (
                scheme not in ("http", "https")
                or not host
                or port == 0
                or not re.fullmatch("[!-~]+", host + parts.path)
            ):
                raise ValueError
        except ValueError:
            raise GlosError("The translator's URL is mistyped: write it as http://localhost:8080.") from None
        path = parts.path.rstrip("/")
        if not path.endswith(CHAT_PATH):
            path += CHAT_PATH if re.search(r"/v\d", path) else f"/v1{CHAT_PATH}"
        return Endpoint(scheme == "https", host, port or (443 if scheme == "https" else 80), path)

    @property
    def may_carry_key(self) -> bool:
        return self.is_encrypted or is_this_machine(self.host)


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def without_secrets(url: str) -> str:
    """The URL without its user, password, query and fragment, any of which may hold a key."""
    return re.split("[?#]", re.sub(r"^(\w+://)?.*@", r"\1", url.strip(), flags=re.DOTALL))[0]


def key_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "glos" / "translator-key"


def stored_key() -> str:
    return read_text(key_file()).strip() if key_file().exists() else ""


def checked_key(given: str | None) -> str:
    """The key that was given, or else the environment's, or else the file's. It is empty if there is none."""
    key = (os.environ.get(KEY_VARIABLE, "").strip() or stored_key()) if given is None else given
    if not isinstance(key, str) or not re.fullmatch("[!-~]*", key.strip()):
        raise GlosError(f"The translator's key must be one word of ASCII: mend it in ${KEY_VARIABLE} or {key_file()}.")
    return key.strip()


def seconds_for_passage() -> float:
    try:
        seconds = float(os.environ.get(SECONDS_VARIABLE) or USUAL_SECONDS)
    except ValueError:
        seconds = 0
    check_number(f"${SECONDS_VARIABLE}", seconds, ALLOWED_SECONDS)
    return seconds
