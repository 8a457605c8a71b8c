"""A backend that this process starts, and that ends with it."""

import os
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress

from ..errors import GlosError
from .client import Client
from .protocol import READY, TOKEN_VARIABLE


class LocalBackend:
    """The child serves until its standard input closes, so it also ends when this process is killed."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._running: tuple[Sequence[str], Client] | None = None

    def client(self, command: Sequence[str]) -> Client:
        """`command` is `glos serve` with its options. It is started unless it is running; this waits for its model."""
        with self._starting:
            process, running = self._process, self._running
            if not (process and process.poll() is None and running and running[0] == command):
                self.stop()
                running = self._running = (command, self._start(command))
            return running[1]

    def stop(self) -> None:
        process, self._process, self._running = self._process, None, None
        if process:
            process.kill()
            process.wait()
            if process.stdin:
                process.stdin.close()  # reaches the server even if `glos` was a wrapper around it

    def _start(self, command: Sequence[str]) -> Client:
        token = secrets.token_urlsafe(32)
        environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", TOKEN_VARIABLE)}
        with tempfile.TemporaryFile() as errors:
            try:
                process = self._process = subprocess.Popen(
                    [*command, "--port", "0", "--until-input-closes", "--token-from-input"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=environment | {"PYTHONIOENCODING": "utf-8"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise GlosError(
                    f"Cannot run {command[0]} ({error.strerror}): choose the 'glos' program in the preferences."
                ) from error
            assert process.stdin and process.stdout
            with suppress(OSError):  # if it has already stopped, its last words say why
                # Through the pipe, as a process list can show arguments and environments.
                os.write(process.stdin.fileno(), f"{token}\n".encode())
            with process.stdout as output:
                for line in output:
                    if line.startswith(READY.encode()):
                        return Client(line.decode().removeprefix(READY).strip(), token)
            errors.seek(0)
            last_words = errors.read().decode(errors="replace").strip().splitlines()[-1:]
        if last_words and last_words[0].startswith("glos: "):
            raise GlosError(last_words[0].removeprefix("glos: "))
        cause = f" ({last_words[0]})" if last_words else ""
        raise GlosError(f"The backend stopped while starting{cause}: generate again, or run 'glos serve' to see why.")
