import io
import json
import os
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import fields
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_stopping import has_ended, wait_until

from glos_core import GlosError, Motion, Sign
from glos_core.backend.client import Client
from glos_core.backend.local import LocalBackend
from glos_core.backend.protocol import encode_motion, read_answer, read_requests
from glos_core.backend.server import Backend
from glos_core.errors import Cancelled
from glos_core.motion.spec import SPEC_FIELDS
from glos_core.pipeline.request import Request

PLANNED = ("gloss", *SPEC_FIELDS)
SERVE = [sys.executable, "-m", "glos_core", "serve"]


@pytest.fixture(scope="module")
def backend(generator):
    with Backend(generator, "secret", "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def ask(backend, method, path, body=None, **headers):
    connection = HTTPConnection(*backend.server_address)
    connection.request(method, path, body, headers)
    with connection.getresponse() as response:
        return response.status, json.loads(response.readline())


def test_it_names_its_model_and_the_terms(backend, generator):
    _, described = ask(backend, "GET", "/v1/model", Authorization="Bearer secret")
    assert (described["model"], described["terms"]) == generator.credit


def test_clients_at_once_each_get_what_the_api_gives(backend, generator):
    texts = ["Hello.", "My name is Ana.", "Where is the book?", "I love you. Thank you."]
    with ThreadPoolExecutor(4) as pool:
        motions = pool.map(
            lambda text: Client(backend.address, "secret").generate(Request(text, seed=5, fps=24)), texts
        )
    for text, motion in zip(texts, motions, strict=True):
        direct = generator.generate(text, seed=5, fps=24)
        np.testing.assert_allclose(motion.features(), direct.features(), atol=1e-5)
        assert motion.signs == direct.signs


def test_clips_in_one_request_are_as_they_are_alone(backend, generator):
    requests = [Request("Hello.", fps=24), Request("My name is Ana.", fps=24, speed=2), Request("Hello.", fps=24)]
    motions = Client(backend.address, "secret").answer_all(requests, lambda _: None)
    for request, motion in zip(requests, motions, strict=True):
        np.testing.assert_allclose(motion.features(), generator.generate(**request.to_json()).features(), atol=1e-4)


def test_clips_are_checked_only_as_far_as_the_limit(monkeypatch):
    checked = []
    monkeypatch.setattr(Request, "_check_options", lambda request: checked.append(request))
    with pytest.raises(GlosError, match="300,000 characters"):
        read_requests(json.dumps({"signs": [{"gloss": "A" * 99}] * 1000, "clips": [{}] * 1000}))
    assert len(checked) == 4


def test_a_clip_that_cannot_be_signed_is_named_or_rests(backend):
    client = Client(backend.address, "secret")
    with pytest.raises(GlosError, match="In clip 2: "):
        client.answer_all([Request("Hello"), Request("你好", glosses=True)], lambda _: None)
    _, empty = client.answer_all([Request("Hello"), Request(cues=[{"text": "你好", "start": 1, "end": 2}])], print)
    assert (empty.signs, empty.left_out[0].text) == ((), "你好")


def test_clips_share_the_limit_on_frames_and_are_refused_before_any_is_signed(backend):
    clips, shares = [Request("I love books.", fps=240, speed=0.25)] * 600, []
    with pytest.raises(GlosError, match="900,000 frames"):
        Client(backend.address, "secret").answer_all(clips, shares.append)
    assert not shares


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer \xe9"}])
def test_nobody_is_answered_without_the_token(backend, headers):
    assert ask(backend, "GET", "/v1/model", **headers)[0] == 401
    assert ask(backend, "POST", "/v1/generate", '{"text": "hi"}', **headers)[0] == 401
    assert ask(backend, "OPTIONS", "/v1/generate", Origin="http://localhost", **headers)[0] == 401


@pytest.mark.parametrize(
    "body",
    ["", "[]", "{", '{"text": 1}', '{"text": "a", "model": "/etc"}', '{"text": "a", "fps": "x"}']
    + [f'{{"text": "a", "clips": {clips}}}' for clips in ("[]", "1", '"ab"', "[1]", '{"a": 1}', '[{"seed": 1}]')],
)
def test_bad_requests_are_refused(backend, body):
    status, answer = ask(backend, "POST", "/v1/generate", body, Authorization="Bearer secret")
    assert status == 400
    assert answer["error"]


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(["BOOK", "wh"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*PLANNED, "text", "start", "end"]), inner)
    ),
    max_leaves=6,
)


@given(
    st.dictionaries(st.sampled_from([field.name for field in fields(Request)]), json_values, max_size=2),
    json_values,
    st.sampled_from(PLANNED),
)
def test_any_request_gives_motion_or_a_clear_error(generator, options, value, key):
    for arguments in ({"text": "book"} | options, {"signs": [{"gloss": "BOOK", key: value}]}, options):
        with suppress(GlosError):
            assert np.isfinite(generator.generate(**arguments).features()).all()


def test_a_killed_parent_leaves_no_backend():
    script = f"from glos_core.backend.local import *; b = LocalBackend(); b.client({SERVE})\n"
    script += "print(b._process.pid, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    wait_until(lambda: has_ended(child), seconds=5)


def test_waiting_requests_are_limited(backend):
    with backend.worker, ThreadPoolExecutor(18) as pool:
        refused = threading.Event()

        def ask_until_refused(_):
            def wait(share):
                if refused.is_set():
                    raise Cancelled

            with pytest.raises(GlosError) as error:
                Client(backend.address, "secret").generate(Request("hello"), wait)
            refused.set()
            return str(error.value)

        assert any("busy" in message for message in list(pool.map(ask_until_refused, range(18))))
    time.sleep(1.1)  # until the hung-up requests have noticed


def test_a_huge_request_is_refused_unread(backend):
    assert ask(backend, "POST", "/v1/generate", Authorization="Bearer secret", **{"Content-Length": "9" * 10})[0] == 413


def test_hanging_up_stops_the_work(backend, monkeypatch):
    def cancel(_):
        raise Cancelled

    decoded, decode = [], backend.generator.runtime.decode
    monkeypatch.setattr(backend.generator.runtime, "decode", lambda tokens: (decoded.append(1), decode(tokens))[1])
    client = Client(backend.address, "secret")
    with pytest.raises(Cancelled):
        client.generate(Request("I love books. " * 500), cancel)
    assert client.generate(Request("hello")).signs[0].gloss == "HELLO"
    assert len(decoded) == 1


def test_a_local_backend_that_dies_is_reported_and_started_again():
    local = LocalBackend()
    try:
        first = local.client(SERVE)
        assert first.is_on_this_machine
        assert local.client(SERVE) is first
        with pytest.raises(GlosError, match="stopped before it had answered"):
            first.generate(Request("I love books. " * 500), lambda _: (local._process.kill(), local._process.wait()))
        with pytest.raises(GlosError, match="No backend answers"):
            first.generate(Request("hello"))
        assert local.client(SERVE).generate(Request("hello")).signs
    finally:
        local.stop()


def test_two_local_backends_run_at_once_and_stop_apart():
    first_backend, second_backend = LocalBackend(), LocalBackend()
    try:
        first, second = first_backend.client(SERVE), second_backend.client(SERVE)
        assert first.generate(Request("hello")).signs
        with pytest.raises(GlosError, match="refused the token"):
            Client(second.address, first.token).generate(Request("hello"))
        first_backend.stop()
        assert second.generate(Request("hello")).signs
    finally:
        first_backend.stop()
        second_backend.stop()


def test_a_backend_that_hangs_as_it_starts_is_ended_with_its_wrapper(tmp_path, monkeypatch):
    monkeypatch.setattr("glos_core.backend.local.START_SECONDS", 0.5)
    pid_file = tmp_path / "pid"
    with pytest.raises(GlosError, match=r"did not start in 0\.5 s"):
        LocalBackend().client(["sh", "-c", 'sleep 60 & echo $! > "$0"; wait', str(pid_file)])
    with suppress(psutil.NoSuchProcess):
        wrapped = psutil.Process(int(pid_file.read_text()))
        wait_until(lambda: has_ended(wrapped), seconds=5)


def test_nothing_waits_on_standard_input_while_the_parent_is_watched():
    """On Windows, loading SciPy would hang if something did."""
    script = "import os, time; from glos_core.processes import when_input_closes\n"
    script += "when_input_closes(lambda: os._exit(5)); print(os.read(0, 1), flush=True); time.sleep(20)"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"b''"
        assert child.poll() is None
    assert child.returncode == 5


def test_the_backend_imports_no_exporter():
    script = "import sys; from glos_core.backend import client, local, protocol, server, token; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "glos_core.backend.server" in modules
    assert "glos_core.export" not in modules


def test_a_refusal_reaches_a_client_that_is_still_sending(backend):
    assert ask(backend, "POST", "/v1/generate", b" " * 30_000_000, Authorization="Bearer secret")[0] == 413


def test_serve_makes_a_private_token_and_ends_with_its_input():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SERVE, "--port", "0", "--until-input-closes"], text=True, **pipes) as server:
        address = server.stdout.readline().split()[-1]
        path = Path(os.environ["XDG_CONFIG_HOME"]) / "glos" / "token"
        assert address.startswith("http://127.0.0.1:")
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert Client(address, path.read_text()).generate(Request("hello")).signs
        assert path.read_text() not in "".join(server.communicate(timeout=20))


@given(st.integers(1, 9), st.lists(st.text(), max_size=3, unique=True), st.text(), st.integers(1, 600))
def test_motion_survives_the_wire_and_a_cut_is_noticed(frames, channels, gloss, lost):
    features = np.random.default_rng(frames).normal(size=(frames, 165 + len(channels))).astype(np.float32)
    motion = Motion.from_features(29.97, features, channels, (Sign(gloss, 0, frames, words=gloss, marks=("wh",)),))
    sent = encode_motion(motion)
    received = read_answer(io.BytesIO(sent))
    assert np.array_equal(received.features(), features)
    assert (received.fps, received.signs, list(received.face)) == (29.97, motion.signs, channels)
    with pytest.raises(ValueError):
        read_answer(io.BytesIO(sent[:-lost]))
