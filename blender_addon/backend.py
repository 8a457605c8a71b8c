"""Asking the backend without making Blender wait. Nothing here touches Blender's data."""

import atexit
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from glos_core.backend.client import Client
from glos_core.backend.local import LocalBackend
from glos_core.errors import BackendLost, Cancelled, GlosError
from glos_core.library.contents import Library
from glos_core.model.bundled import FREE
from glos_core.motion.motion import Motion
from glos_core.pipeline.credits import is_free
from glos_core.pipeline.request import Request

Backend = Client | tuple[str, ...]  # a remote one, or the command that starts a local one
FREE_OPTIONS = ("--model", FREE)  # which end the command of the free model's backend
LOCAL, LOCAL_FREE = LocalBackend(), LocalBackend()  # a scene may have takes of both models
SECONDS_BETWEEN_TRIES = 10


def _local(backend: Backend) -> LocalBackend:
    """The process that runs a backend's command. A remote backend takes the place of the usual one."""
    return LOCAL_FREE if isinstance(backend, tuple) and backend[-len(FREE_OPTIONS) :] == FREE_OPTIONS else LOCAL


def _client(backend: Backend) -> Client:
    return backend if isinstance(backend, Client) else _local(backend).client(backend)


class Job:
    """Requests that the backend answers while Blender goes on. A thread waits for the motions.

    choice: the panel's name for the model. If it is the free one, an answer from any other is refused.
    """

    current: "Job | None" = None  # the job whose progress the panel shows

    def __init__(self, requests: Sequence[Request], backend: Backend, choice: str, library: Library) -> None:
        self.requests, self._choice, self._library = requests, choice, library
        self.progress: float | None = None  # None until the backend has begun
        self.cancelled = False
        self._motions: list[Motion] = []
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(backend,), daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        return self.cancelled or not self._thread.is_alive()

    def result(self) -> list[Motion]:
        """Wait for the motions and return them, or raise what went wrong."""
        if self.cancelled:
            raise Cancelled
        self._thread.join()
        if self._error:
            raise self._error
        return self._motions

    def _run(self, backend: Backend) -> None:
        try:
            if self.requests and (client := _client(backend)) and not self.cancelled:
                self._work(client)
        except Exception as error:
            if isinstance(error, BackendLost) and not isinstance(backend, Client) and not self.cancelled:
                _local(backend).stop()  # it may be hanging, or still dying, and the next click must start another
            self._error = error

    def _work(self, client: Client) -> None:
        """What the thread does. It must not touch Blender's data."""
        self._motions = self._answers(client, self.requests, self._report)

    def _answers(self, client: Client, requests: Sequence[Request], progress: Callable[[float], None]) -> list[Motion]:
        motions = client.answer_all(requests, progress, self._library)
        if self._choice == FREE and not is_free(credit := motions[0].provenance.credit):
            raise GlosError(
                f"This needs the free model, but the backend has {credit} "
                "Start it with 'glos serve --model free', or clear the Remote Address in the preferences."
            )
        return motions

    def _report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.progress = share


class Vocabulary:
    """The glosses that a backend knows, each with its number of variants, fetched in the background.

    added: gives the variants that the user's libraries add to each gloss.
    """

    def __init__(self) -> None:
        self._known: dict[Backend, dict[str, int]] = {}
        self._next_try = 0.0
        self.added: Callable[[], Mapping[str, int]] = dict

    def of(self, backend: Backend | None) -> dict[str, int]:
        """Return at once. The result is empty until the backend has answered."""
        if backend and backend not in self._known and time.monotonic() > self._next_try:
            self._next_try = time.monotonic() + SECONDS_BETWEEN_TRIES
            threading.Thread(target=self._fetch, args=(backend,), daemon=True).start()
        if not (known := self._known.get(backend or ())):
            return {}
        return known | {gloss: known.get(gloss, 0) + count for gloss, count in self.added().items()}

    def _fetch(self, backend: Backend) -> None:
        with suppress(GlosError):  # Generate says what is wrong
            variants = _client(backend).vocabulary()
            others = {other: known for other, known in self._known.items() if _local(other) is not _local(backend)}
            self._known = others | {backend: variants}
            self._next_try = 0


VOCABULARY = Vocabulary()


@atexit.register
def shut_down() -> None:
    """Cancel the current job and stop the local backends."""
    if Job.current:
        Job.current.cancelled, Job.current = True, None
    LOCAL.stop()
    LOCAL_FREE.stop()
