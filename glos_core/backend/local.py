"""A backend that this process starts, and that ends with it."""

import os
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from queue import Empty, SimpleQueue
from typing import IO

from ..errors import GlosError
from ..language.translator.settings import checked_key
from ..processes import KEY_VARIABLE, end_child, last_line, start_child
from .client import Client
from .protocol import READY, TOKEN_VARIABLE

START_SECONDS = 180  # enough to load PyTorch and a large model from a slow disk


class LocalBackend:
    """Runs `glos serve` as a child. It serves until its standard input closes, so it ends if this process is killed."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._running: tuple[Sequence[str], Client] | None = None  # the command that was started, and its client

    def client(self, command: Sequence[str]) -> Client:
        """Return a client of `command`, which is `glos serve` with its options.

        Unless that command is running already, this starts it and waits until it has loaded its model.
        """
        with self._starting:
            process, running = self._process, self._running
            if process and process.poll() is None and running:
                running_command, client = running
                if running_command == command:
                    return client
            self.stop()
            client = self._start(command)
            self._running = (command, client)
            return client

    def stop(self) -> None:
        process, self._process, self._running = self._process, None, None
        if process:
            end_child(process)

    def _start(self, command: Sequence[str]) -> Client:
        token = secrets.token_urlsafe(32)  # it goes through the pipe, as a process list shows arguments and variables
        arguments = [*command, "--port", "0", "--until-input-closes", "--token-from-input"]
        lines = [token]
        if "--translator" in command and (key := os.environ.get(KEY_VARIABLE, "").strip()):
            arguments.append("--translator-key-from-input")
            lines.append(checked_key(key))
        withheld = ("PYTHONHOME", TOKEN_VARIABLE, KEY_VARIABLE)
        environment = {name: value for name, value in os.environ.items() if name not in withheld}
        environment["PYTHONIOENCODING"] = "utf-8"
        with tempfile.TemporaryFile() as errors:
            try:
                process = self._process = start_child(arguments, environment, subprocess.PIPE, errors, "\n".join(lines))
            except OSError as error:
                raise GlosError(
                    f"Cannot run {command[0]} ({error.strerror}): choose the 'glos' program in the preferences."
                ) from error
            addresses: SimpleQueue[str] = SimpleQueue()
            threading.Thread(target=_read_address, args=(process.stdout, addresses), daemon=True).start()
            try:
                if address := addresses.get(timeout=START_SECONDS):
                    return Client(address, token)
            except Empty:
                self.stop()
                raise GlosError(
                    f"The backend did not start in {START_SECONDS} s: generate again, or run 'glos serve' to see why."
                ) from None
            complaint = last_line(errors)
        if complaint.startswith("glos: "):
            raise GlosError(complaint.removeprefix("glos: "))
        cause = f" ({complaint})" if complaint else ""
        raise GlosError(f"The backend stopped while starting{cause}: generate again, or run 'glos serve' to see why.")


def _read_address(output: IO[bytes], addresses: SimpleQueue[str]) -> None:
    """Put the address that the backend prints into `addresses`, or an empty string if its output ends first."""
    with output:
        lines = (line.decode(errors="replace") for line in output)
        addresses.put(next((line.removeprefix(READY).strip() for line in lines if line.startswith(READY)), ""))
