"""When a pretrained model is downloaded, and what the Hub is told. The Hub here is a small server of the test's own."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from glos_core import GlosError
from glos_core.networks.text_encoder import TextEncoder

NAME, COMMIT = "someone/encoder", "a" * 40
LOADING = f"""
import os, sys, threading, torch, transformers, urllib.request
from glos_core import GlosError
from glos_core.networks.text_encoder import TextEncoder

def load(stage, **options):
    urllib.request.urlopen(f"{{os.environ['HF_ENDPOINT']}}/stage/{{stage}}")
    try:
        print(len(TextEncoder("{NAME}", "en", torch.device("cpu"), **options).embed(["hello", "book"]).unique(dim=0)))
    except GlosError as error:
        print(error)
    for thread in threading.enumerate():
        if "conversion" in thread.name:
            thread.join()

load("signing-before")
load("training", may_download=True)
load("training-again", may_download=True)
load("signing-after")
"""


@pytest.fixture
def hub(tmp_path, text_encoder):
    """Serves the encoder with pickled weights, as mBART has. Yields its address, and the requests of each stage."""
    folder, stages = shutil.copytree(text_encoder, tmp_path / "served"), {}
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name, body = self.path.rpartition("/")[2], None
            if self.path.startswith("/stage/"):
                stages[name], body = [], b""
            else:
                stages[next(reversed(stages))].append((self.path, self.headers["User-Agent"]))
                if "/resolve/" in self.path and (folder / name).is_file():
                    body = (folder / name).read_bytes()
            self.send_response(404 if body is None else 200)
            self.send_header("X-Repo-Commit", COMMIT)
            if body is None:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            if body and self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", stages
        server.shutdown()


def test_only_training_downloads_and_only_once_and_without_telemetry(tmp_path, hub):
    address, requests = hub
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "cache"), "no_proxy": "*", "NO_PROXY": "*"}
    result = subprocess.run([sys.executable, "-c", LOADING], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    refusal, *distinct_embeddings = result.stdout.splitlines()
    assert f"'{NAME}', is not on this machine" in refusal
    assert distinct_embeddings == ["2", "2", "2"]
    assert result.stderr.count(f"Downloading {NAME}") == 1
    assert requests["signing-before"] == requests["training-again"] == requests["signing-after"] == []
    assert any(path.endswith("pytorch_model.bin") for path, _ in requests["training"])
    last_path, _ = requests["training"][-1]
    assert "/resolve/" in last_path  # a request to convert the weights would come after their download
    for path, user_agent in requests["training"]:
        assert NAME in path
        assert "telemetry/off" in user_agent or "torch/" not in user_agent


def test_a_folder_without_its_tokenizer_is_refused(tmp_path, text_encoder):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(Path(text_encoder, name), tmp_path)
    with pytest.raises(GlosError, match="Cannot load the text encoder"):
        TextEncoder(str(tmp_path), "en", torch.device("cpu"), may_download=True)
