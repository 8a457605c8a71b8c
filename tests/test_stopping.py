"""A signal during an export ends its child process, and leaves no temporary folder and no draft."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import pytest

from glos_core import save

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

LONG_TEXT = "I love books. " * 10  # its video takes far longer than these tests wait
COMMAND_LINE = ["-m", "glos_core", "generate", LONG_TEXT, "-o", "kept.mp4", "--timeline", "a.json"]
SAVING = f"from glos_core import Generator, save; save(Generator(device='cpu').generate('{LONG_TEXT}'), 'kept.mp4')"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def names_in(folder):
    return sorted(os.listdir(folder))  # noqa: PTH208


def with_default_signals():
    """A test run that was started in the background, or by nohup, ignores some of them."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def exporting(folder, arguments):
    """Run Python on `arguments`, and yield that process and its child. The export must then leave nothing."""
    (folder / "kept.mp4").write_text("earlier work")
    (temporary := folder / "temporary").mkdir()
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        preexec_fn=with_default_signals,
    ) as parent:
        try:
            wait_until(lambda: psutil.Process(parent.pid).children())
            (child,) = psutil.Process(parent.pid).children()
            wait_until(lambda: child.cpu_times().user > 0.2)
            yield parent, child
            assert parent.communicate(timeout=20)[1] == b""
        finally:
            parent.kill()
    wait_until(lambda: has_ended(child) and names_in(folder) == ["kept.mp4", "temporary"], seconds=20)
    wait_until(lambda: not names_in(temporary), seconds=5)
    assert (folder / "kept.mp4").read_text() == "earlier work"


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", -15), ("SIGHUP", -1), ("SIGINT", 130)])
def test_the_command_line_cleans_up_before_it_ends(tmp_path, name, status):
    with exporting(tmp_path, COMMAND_LINE) as (parent, child):
        parent.send_signal(getattr(signal, name))
        assert parent.wait(20) == status
        assert has_ended(child)
        assert not names_in(tmp_path / "temporary")


def test_save_cleans_up_and_its_program_still_dies_of_the_signal(tmp_path):
    with exporting(tmp_path, ["-c", SAVING]) as (parent, child):
        parent.terminate()
        assert parent.wait(20) == -signal.SIGTERM
        assert has_ended(child)


def test_a_programs_own_handler_runs_during_save(tmp_path):
    handling = "import signal, sys; signal.signal(signal.SIGTERM, lambda *_: sys.exit(7)); "
    with exporting(tmp_path, ["-c", handling + SAVING]) as (parent, _):
        parent.terminate()
        assert parent.wait(20) == 7


def test_a_rendering_child_ends_and_cleans_up_when_its_parent_is_killed(tmp_path):
    with exporting(tmp_path, ["-c", SAVING]) as (parent, _):
        wait_until(lambda: any(files for _, _, files in os.walk(next(tmp_path.glob(".glos-*")))))
        parent.kill()


def test_a_handler_that_c_code_installed_is_left_alone():
    script = """
import faulthandler, signal
from glos_core.signals import cleaning_up_on_signals
faulthandler.register(signal.SIGTERM)
with cleaning_up_on_signals():
    signal.raise_signal(signal.SIGTERM)
signal.raise_signal(signal.SIGTERM)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("most recent call first")) == (0, 2)


def test_a_signal_waits_for_a_child_to_be_started_and_a_second_one_for_the_cleaning():
    script = """
import signal
from glos_core.signals import cleaning_up_on_signals, postponing_signals
with cleaning_up_on_signals():
    try:
        with postponing_signals():
            signal.raise_signal(signal.SIGTERM)
            print("started", flush=True)
        print("went on", flush=True)
    finally:
        signal.raise_signal(signal.SIGTERM)
        print("cleaned", flush=True)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (-signal.SIGTERM, "started\ncleaned\n")


def test_save_leaves_the_handlers_as_they_were_and_works_on_any_thread(tmp_path, generator):
    motion = generator.generate("Hello")
    handlers = [signal.getsignal(number) for number in signal.Signals]
    save(motion, tmp_path / "main.npz")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(save, motion, tmp_path / "worker.npz").result()
    assert [signal.getsignal(number) for number in signal.Signals] == handlers
    assert names_in(tmp_path) == ["main.npz", "worker.npz"]
