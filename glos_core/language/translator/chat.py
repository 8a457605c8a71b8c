"""Asking an OpenAI-compatible server for one reply, within limits of time and size.

It uses no proxy and follows no redirect, as they would see the text and the key. A fault never quotes the server,
which may repeat the key in its refusal.
"""

import json
import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from queue import Empty, SimpleQueue
from typing import Any

from ...errors import GlosError
from ...processes import KEY_VARIABLE
from .settings import SECONDS_VARIABLE, Endpoint, checked_key, seconds_for_passage

CONNECT_SECONDS = 10
TICK_SECONDS = 0.5
USUAL_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 2, 30  # before a busy server is asked once more
MOST_RESPONSE_BYTES = 1_000_000
MOST_REPLY_TOKENS = 4096  # a passage needs a few hundred, but some models first think aloud
BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
NOT_UNDERSTOOD = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.NOT_IMPLEMENTED)
NOT_A_CHAT_SERVER = "did not answer as a chat server does (check its URL)"

Tick = Callable[[], None]


class ServerFault(Exception):
    """The server gave no reply. The message completes 'The server ...'."""


@dataclass(frozen=True)
class Response:
    status: int
    retry_after: str
    body: bytes


class ChatServer:
    """`key`: if None, it is read from the environment or its file at each request, so a new one needs no restart."""

    def __init__(self, url: str, model: str = "", key: str | None = None) -> None:
        if not isinstance(model, str):
            raise GlosError("The translator's model must be a name.")
        self._endpoint, self._model, self._key = Endpoint.of(url), model.strip(), key
        self._seconds = seconds_for_passage()
        self._takes_options = True
        checked_key(key)

    def reply(self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any], tick: Tick) -> str:
        """The model's reply, which is asked to fit a JSON `schema`.

        `tick` is called twice a second meanwhile, and cancels the request if it raises.
        """
        plain: dict[str, Any] = {"messages": messages, "stream": False} | (
            {"model": self._model} if self._model else {}
        )
        options = {
            "temperature": 0,
            "max_tokens": MOST_REPLY_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": {"name": "glosses", "schema": schema}},
        }
        response = self._post_patiently(plain | options if self._takes_options else plain, tick)
        if response.status in NOT_UNDERSTOOD and self._takes_options:  # each option is one that some server refuses
            response = self._post_patiently(plain, tick)
            self._takes_options = response.status != HTTPStatus.OK
        if response.status != HTTPStatus.OK:
            raise ServerFault(self._refusal(response.status))
        try:
            content = json.loads(response.body)["choices"][0]["message"].get("content")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ServerFault(NOT_A_CHAT_SERVER) from None
        return content if isinstance(content, str) else ""

    def _post_patiently(self, body: Mapping[str, Any], tick: Tick) -> Response:
        """A busy server is asked once more, after the wait that it names."""
        response = self._post(body, tick)
        if response.status not in BUSY:
            return response
        try:
            seconds = float(response.retry_after)
        except ValueError:
            seconds = USUAL_WAIT_SECONDS
        if not seconds <= LONGEST_WAIT_SECONDS:
            return response
        deadline = time.monotonic() + seconds
        while (remaining := deadline - time.monotonic()) > 0:
            tick()
            time.sleep(min(remaining, TICK_SECONDS))
        return self._post(body, tick)

    def _post(self, body: Mapping[str, Any], tick: Tick) -> Response:
        """The exchange runs on a thread, as a socket's timeout bounds neither a name's look-up nor a slow trickle."""
        headers = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "glos"}
        if self._endpoint.may_carry_key and (key := checked_key(self._key)):
            headers["Authorization"] = f"Bearer {key}"
        exchange = _Exchange(self._endpoint, headers, json.dumps(body))
        deadline = time.monotonic() + self._seconds
        with closing(exchange):
            while (remaining := deadline - time.monotonic()) > 0:
                tick()
                try:
                    outcome = exchange.outcomes.get(timeout=min(remaining, TICK_SECONDS))
                except Empty:
                    continue
                if isinstance(outcome, ServerFault):
                    raise outcome
                return outcome
        raise ServerFault(f"did not answer in {self._seconds:g} s (raise ${SECONDS_VARIABLE}, or use a smaller model)")

    def _refusal(self, status: int) -> str:
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            if not self._endpoint.may_carry_key:
                return "wants a key, which is never sent to another machine over plain http (use https)"
            if checked_key(self._key):
                return f"refused the key (status {status}: check it)"
            return f"wants a key (set ${KEY_VARIABLE}, or the add-on's Translator Key)"
        if 300 <= status < 400:
            return "redirects, which is never followed (give the URL that it has moved to)"
        if status in BUSY:
            return f"is busy or over its quota (status {status}: try again later)"
        if status >= 500:
            return f"failed (status {status}: see its log)"
        advice = "check its URL and its model's name" if self._model else "check its URL, and name its model"
        return f"refused the request (status {status}: {advice})"


class _Exchange:
    """One request on a thread of its own, which puts one item in `outcomes`. Closing it hangs up."""

    def __init__(self, endpoint: Endpoint, headers: Mapping[str, str], body: str) -> None:
        self.outcomes: SimpleQueue[Response | ServerFault] = SimpleQueue()
        self._socket: socket.socket | None = None
        self._is_closed = False
        threading.Thread(target=self._run, args=(endpoint, headers, body), daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _run(self, endpoint: Endpoint, headers: Mapping[str, str], body: str) -> None:
        try:
            with closing(_connected(endpoint)) as connection:
                self._socket = connection.sock
                if self._is_closed:
                    return
                connection.sock.settimeout(None)
                connection.request("POST", endpoint.path, body, headers)
                with connection.getresponse() as response:
                    content = response.read(MOST_RESPONSE_BYTES + 1) if response.status == HTTPStatus.OK else b""
                    if len(content) > MOST_RESPONSE_BYTES:
                        raise ServerFault(f"sent over {MOST_RESPONSE_BYTES:,} bytes (check its URL)")
                    self.outcomes.put(Response(response.status, response.getheader("Retry-After", ""), content))
        except ServerFault as fault:
            self.outcomes.put(fault)
        except OSError:
            self.outcomes.put(ServerFault("hung up before it had answered (see its log, and check http or https)"))
        except (HTTPException, ValueError):
            self.outcomes.put(ServerFault(NOT_A_CHAT_SERVER))


def _connected(endpoint: Endpoint) -> HTTPConnection:
    connection = (
        HTTPSConnection(endpoint.host, endpoint.port, timeout=CONNECT_SECONDS, context=_tls_context())
        if endpoint.is_encrypted
        else HTTPConnection(endpoint.host, endpoint.port, timeout=CONNECT_SECONDS)
    )
    try:
        connection.connect()
    except OSError as error:
        connection.close()
        if isinstance(error, ssl.SSLCertVerificationError):
            raise ServerFault("has a certificate that is not trusted (name its authority in $SSL_CERT_FILE)") from None
        raise ServerFault("cannot be reached (start it, or check its URL)") from None
    return connection


@cache
def _tls_context() -> ssl.SSLContext:
    """The system's certificates are trusted. A Python that finds none, as Blender's may not, takes certifi's."""
    context, paths = ssl.create_default_context(), ssl.get_default_verify_paths()
    if not (paths.cafile or paths.capath or context.get_ca_certs()):
        with suppress(ImportError):
            import certifi

            context.load_verify_locations(certifi.where())
    return context
