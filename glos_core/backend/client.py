"""Asking a backend for motion."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import SplitResult, urlsplit

from ..errors import BackendLost, GlosError
from ..language.translator.settings import is_this_machine
from ..library.contents import NO_LIBRARY, Library
from ..limits import MOST_REQUEST_BYTES
from ..motion.motion import Motion
from ..pipeline.request import Request
from . import DEFAULT_PORT
from .protocol import GENERATE_PATH, LONGEST_LINE, MODEL_PATH, encode_requests, is_sendable, read_answer

CONNECT_SECONDS, SILENCE_SECONDS = 10, 120


@dataclass(frozen=True)
class Client:
    """A client of the backend at `address`. It uses no proxy and follows no redirect, as they would see the token."""

    address: str
    token: str = field(repr=False)

    @property
    def is_on_this_machine(self) -> bool:
        return is_this_machine(self._url().hostname or "")

    def generate(self, request: Request, progress: Callable[[float], None] = lambda _: None) -> Motion:
        """Sign one request. `progress` is called with the share that is done, and cancels the work if it raises."""
        return self.answer_all([request], progress)[0]

    def answer_all(
        self, requests: Sequence[Request], progress: Callable[[float], None], library: Library = NO_LIBRARY
    ) -> list[Motion]:
        """Sign several requests in one exchange, and return a motion for each. They share the `library`."""
        with self._asking("POST", GENERATE_PATH, encode_requests(requests, library)) as response:
            return [read_answer(response, progress) for _ in requests]

    def vocabulary(self) -> dict[str, int]:
        """Fetch the model's glosses, each with its number of variants."""
        with self._asking("GET", MODEL_PATH, None) as response:
            answer = json.loads(response.readline(LONGEST_LINE))
            if "error" in answer:
                raise GlosError(str(answer["error"]))
            return dict(answer["variants"])

    @contextmanager
    def _asking(self, method: str, path: str, body: str | None) -> Iterator[HTTPResponse]:
        """Send a request and yield its response. An answer that breaks off inside the block raises BackendLost."""
        url = self._url()
        if not is_sendable(self.token):
            raise GlosError("The backend's token is missing or mistyped: copy it from where 'glos serve' keeps it.")
        if len(body or "") > MOST_REQUEST_BYTES:
            raise GlosError(f"A request may have {MOST_REQUEST_BYTES:,} bytes: split the text, plan or library.")
        connection_class, default_port = (
            (HTTPSConnection, None) if url.scheme == "https" else (HTTPConnection, DEFAULT_PORT)
        )
        connection = connection_class(url.hostname or "", url.port or default_port, timeout=CONNECT_SECONDS)
        with closing(connection):
            try:
                connection.connect()
            except (OSError, UnicodeError) as error:
                raise BackendLost(
                    f"No backend answers at {self.address}: start 'glos serve' there, or mend the address."
                ) from error
            try:
                connection.sock.settimeout(SILENCE_SECONDS)
                headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
                connection.request(method, url.path.rstrip("/") + path, body, headers)
                with connection.getresponse() as response:
                    yield response
            except (OSError, HTTPException, ValueError, KeyError) as error:
                raise BackendLost(
                    "The backend stopped before it had answered: generate again, or restart it."
                ) from error

    def _url(self) -> SplitResult:
        try:
            url = urlsplit(self.address if "://" in self.address else f"http://{self.address}")
            if url.scheme in ("http", "https") and url.hostname and url.port != 0 and " " not in self.address:
                return url
        except ValueError:
            pass
        raise GlosError(f"'{self.address}' is not a backend's address: write it as http://localhost:{DEFAULT_PORT}.")
