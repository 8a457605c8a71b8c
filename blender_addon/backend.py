"""Asking the backend without making Blender wait. Nothing here touches Blender's data."""

import atexit
import threading
from collections.abc import Sequence

from glos_core.backend.client import Client
from glos_core.backend.local import LocalBackend
from glos_core.errors import Cancelled
from glos_core.motion.motion import Motion
from glos_core.pipeline.request import Request

LOCAL = LocalBackend()


class Job:
    """One generation, on its own thread. `backend` is a remote one, or the command that starts a local one."""

    current: "Job | None" = None  # the one that the panel shows

    def __init__(self, request: Request, backend: Client | Sequence[str]) -> None:
        self.request = request
        self.progress: float | None = None  # None until the backend has begun
        self.cancelled = False
        self._outcome: Motion | BaseException = Cancelled()
        self._thread = threading.Thread(target=self._run, args=(backend,), daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        return self.cancelled or not self._thread.is_alive()

    def result(self) -> Motion:
        """Waits for the motion, or raises what went wrong."""
        if self.cancelled:
            raise Cancelled
        self._thread.join()
        if isinstance(self._outcome, BaseException):
            raise self._outcome
        return self._outcome

    def _run(self, backend: Client | Sequence[str]) -> None:
        try:
            client = backend if isinstance(backend, Client) else LOCAL.client(backend)
            if not self.cancelled:
                self._outcome = client.generate(self.request, self._report)
        except Exception as error:
            self._outcome = error

    def _report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.progress = share


@atexit.register
def shut_down() -> None:
    if Job.current:
        Job.current.cancelled, Job.current = True, None
    LOCAL.stop()
