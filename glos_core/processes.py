"""Child processes that end with their parent: the local backend, and the Blender that exports.

The parent holds a pipe to the child's standard input. The system closes it when the parent ends, however it ends.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

KEY_VARIABLE = "GLOS_TRANSLATOR_KEY"  # the translator's key, which no child inherits
# A program that removes the folders among its arguments once its standard input closes.
_SWEEPER = """
import shutil, sys, time
sys.stdin.buffer.read()
for delay in (0, 1):  # Windows frees a dead process's files a moment after its pipes
    time.sleep(delay)
    for folder in sys.argv[1:]:
        shutil.rmtree(folder, ignore_errors=True)
"""


def start_child(
    command: Sequence[str], environment: Mapping[str, str], stdout: int, stderr: IO[bytes], first_line: str = ""
) -> "subprocess.Popen[bytes]":
    """Start `command` and send `first_line` to its standard input. The caller must pass the result to `end_child`.

    The child is in a session or a hidden console of its own, so Ctrl-C reaches only the parent, which then ends it.
    """
    child = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        env=environment,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert child.stdin
    with suppress(OSError):  # it has already stopped, which the caller will find
        os.write(child.stdin.fileno(), f"{first_line}\n".encode())
    return child


def wait_for_child(child: "subprocess.Popen[bytes]") -> None:
    """Wait until the child ends. Windows runs signal handlers only between waits, so there the waits are short."""
    while child.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.1 if os.name == "nt" else None)


def end_child(child: "subprocess.Popen[bytes]") -> None:
    """Kill the child if it still runs, and wait for it. If it is a wrapper script, the program inside ends too."""
    if sys.platform != "win32" and child.poll() is None:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
    if child.stdin:
        child.stdin.close()


def last_line(output: IO[bytes]) -> str:
    """Return the last line in the file that a child printed to, which says why it stopped."""
    output.seek(0)
    return output.read().decode(errors="replace").strip().rpartition("\n")[2]


def when_input_closes(action: Callable[[], object]) -> None:
    """Call `action` on another thread once standard input closes. Nothing else can read that input afterwards.

    On Windows, a library such as SciPy hangs as it loads while a thread waits on standard input. So the thread waits on
    a private copy, and standard input becomes the null device.
    """
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        with suppress(OSError):
            while os.read(pipe, 1024):
                pass
        action()

    threading.Thread(target=watch, daemon=True).start()


def end_with_parent(leftovers: Sequence[Path]) -> None:
    """In a child from `start_child`: exit when the parent is gone, and remove the folders that it would have removed.

    Another process removes them, after this one has stopped writing to them and has closed their files.
    """

    def abandon() -> None:
        command = [sys.executable, "-I", "-c", _SWEEPER, *map(str, leftovers)]
        with suppress(OSError):
            # The name keeps the sweeper's input open until the exit below.
            _sweeper = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
        os._exit(1)

    if os.read(0, 1):  # without the parent's first line, a wrapper script has cut the pipe, and its end means nothing
        when_input_closes(abandon)
