"""The backend: one loaded model behind HTTP and a token."""

import hmac
import os
import socket
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any

from ..errors import GlosError
from ..limits import MOST_REQUEST_BYTES, MOST_WAITING_REQUESTS
from ..pipeline.generator import Generator
from ..pipeline.request import Request
from .protocol import GENERATE_PATH, MODEL_PATH, encode_line, encode_motion, read_requests

HEARTBEAT_SECONDS = 0.5
LINGER_SECONDS = 1


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Backend(ThreadingHTTPServer):
    """Generates one request at a time, while others wait."""

    request_queue_size = 64
    allow_reuse_address = os.name != "nt"  # there it would let two servers share a port

    def __init__(self, generator: Generator, token: str, host: str, port: int) -> None:
        self.generator, self.token = generator, token
        self.worker = threading.Lock()
        self.places = threading.BoundedSemaphore(MOST_WAITING_REQUESTS + 1)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._host = f"[{host}]" if ":" in host else host
        try:
            super().__init__((host, port), Handler)
        except (OSError, OverflowError) as error:
            raise GlosError(
                f"Cannot listen on {host} port {port} ({error}): choose another --host or --port."
            ) from error

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's also looks up the host's name, which can take seconds

    @property
    def address(self) -> str:
        return f"http://{self._host}:{self.server_address[1]}"


class Handler(BaseHTTPRequestHandler):
    server: Backend
    timeout = 30
    server_version, sys_version = "glos", ""
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._answer(MODEL_PATH, self._describe_model)

    def do_POST(self) -> None:
        self._answer(GENERATE_PATH, self._sign)

    def do_OPTIONS(self) -> None:
        """A browser asks this before it lets a web page send a token, and is refused."""
        self._answer(None, lambda: None)

    def _answer(self, path: str | None, respond: Callable[[], None]) -> None:
        with suppress(OSError):  # the client has gone
            try:
                offered = self.headers.get("Authorization", "").encode(errors="replace")
                if not hmac.compare_digest(offered, f"Bearer {self.server.token}".encode()):
                    raise Refusal(
                        HTTPStatus.UNAUTHORIZED, "The backend refused the token: use the one it was started with."
                    )
                if self.path != path:
                    raise Refusal(
                        HTTPStatus.NOT_FOUND, "The backend has no such request: check its address and version."
                    )
                respond()
            except Refusal as refusal:
                self._begin(refusal.status, "application/json")
                self.wfile.write(encode_line(error=str(refusal)))
                self._linger()

    def _linger(self) -> None:
        """Closing on an unread body would reset the connection, and the client would lose the refusal."""
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(LINGER_SECONDS)
        deadline = time.monotonic() + LINGER_SECONDS
        while self.connection.recv(1 << 16) and time.monotonic() < deadline:
            pass

    def _describe_model(self) -> None:
        credit = self.server.generator.credit
        try:
            vocabulary = self.server.generator.lexicon().vocabulary
        except GlosError as error:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from error
        variants = {gloss: len(numbers) for gloss, numbers in sorted(vocabulary.by_gloss.items())}
        self._begin(HTTPStatus.OK, "application/json")
        self.wfile.write(encode_line(**credit._asdict(), glosses=list(variants), variants=variants))

    def _sign(self) -> None:
        requests = self._read_requests()
        if not self.server.places.acquire(blocking=False):
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The backend is busy: try again in a moment.")
        try:
            self._begin(HTTPStatus.OK, "application/octet-stream")
            self.wfile.writelines(self._generate(requests))
        finally:
            self.server.places.release()

    def _read_requests(self) -> list[Request]:
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 <= length <= MOST_REQUEST_BYTES:
                raise Refusal(
                    HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request may have {MOST_REQUEST_BYTES:,} bytes: send less."
                )
            return read_requests(self.rfile.read(length))
        except GlosError as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, str(error)) from error
        except (ValueError, TypeError, RecursionError, OverflowError) as error:
            keys = ", ".join(option.name for option in fields(Request))
            raise Refusal(
                HTTPStatus.BAD_REQUEST, f"Send a JSON object, with its length, and keys among: {keys}, clips."
            ) from error

    def _generate(self, requests: list[Request]) -> Iterable[bytes]:
        """A client cancels by hanging up, which makes the next report of progress fail."""

        def report(share: float) -> None:
            self.wfile.write(encode_line(progress=round(share, 3)))

        while not self.server.worker.acquire(timeout=HEARTBEAT_SECONDS):
            report(0)
        try:
            return map(encode_motion, self.server.generator.answer_all(requests, report))
        except GlosError as error:
            return [encode_line(error=str(error))]
        except OSError:
            raise
        except Exception as error:
            traceback.print_exc()
            return [encode_line(error=f"The backend failed ({type(error).__name__}): reword it, and report this.")]
        finally:
            self.server.worker.release()

    def _begin(self, status: HTTPStatus, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing that a client sends is logged."""
