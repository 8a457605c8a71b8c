"""Settings, checkpoints, logs and several processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from glos_core import GlosError
from glos_core.model.config import ModelConfig
from glos_training.running import loop
from glos_training.running.checkpoints import Checkpoints
from glos_training.running.loop import Run, Stage, run_stage
from glos_training.running.presets import Schedule
from glos_training.running.process_group import ProcessGroup
from glos_training.running.settings import read_settings
from glos_training.stages.codebook_usage import codebook_usage
from glos_training.stages.train import train

STAGES = ("codec", "denoiser", "glosser")
SHORT = [f"{stage}.{setting}" for stage in STAGES for setting in ("updates=6", "validations=2")]
SHORT += ["model.codes=[8,8,8,8]"]
SAVING_ALWAYS = (
    "import sys; from glos_training.running import loop; from glos_core.cli.main import main;"
    "loop.SECONDS_BETWEEN_CHECKPOINTS, loop.SHARE_SPENT_SAVING = 0, 99; sys.exit(main())"
)


def weights(folder):
    return [(folder / name).read_bytes() for name in ("weights.safetensors", "glosser/model.safetensors")]


@pytest.fixture
def saving_always(monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop, "SHARE_SPENT_SAVING", 1e9)


@pytest.fixture(scope="module")
def short(text_encoder):
    return read_settings("tiny", None, [*SHORT, f"text_encoder={text_encoder}"])


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, sentence_corpus, short):
    folder = tmp_path_factory.mktemp("unbroken")
    train(sentence_corpus, folder, short)
    return folder


def test_a_file_changes_its_preset_and_options_change_the_file(tmp_path):
    (tmp_path / "run.toml").write_text('\ufeffpreset = "paper"\n[model]\nlayers = 6\nheads = 8\n', encoding="utf-8")
    changes = ["model.layers=2", "model.ipa=[body-to-face, hands-to-body]", "glosser.model=google/mt5-base"]
    preset = read_settings(None, tmp_path / "run.toml", [*changes, "codec.learning_rate=1"])
    assert (preset.model.layers, preset.model.heads, preset.model.width) == (2, 8, 512)
    assert (preset.model.ipa, preset.glosser.model) == (("body-to-face", "hands-to-body"), "google/mt5-base")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("model.layer=2", "Did you mean 'model.layers'"),
        ("model.layers=two", "whole number"),
        ("codec.learning_rate=nan", "a number"),
        ("model.heads=5", "multiple"),
        ("model.fusion=cross-attention", "whole_sentences"),
        ("model=3", "section"),
        ("seed", "no value"),
    ],
)
def test_a_wrong_setting_is_named(change, message):
    with pytest.raises(GlosError, match=message):
        read_settings("cpu", None, [change])


@pytest.mark.parametrize("stop_at", [2, 6, 10, 16])
def test_a_stopped_run_resumes_to_the_same_weights(
    tmp_path, sentence_corpus, short, unbroken, monkeypatch, saving_always, stop_at
):
    allowed, update, updates = iter(range(stop_at)), loop._Training._update, []
    monkeypatch.setattr(loop._Training, "_update", lambda training: (next(allowed), update(training))[1])
    with pytest.raises(StopIteration):
        train(sentence_corpus, tmp_path, short)
    with pytest.raises(GlosError, match="other settings"):
        train(sentence_corpus, tmp_path, read_settings("tiny", None, []))
    monkeypatch.setattr(loop._Training, "_update", lambda training: (updates.append(1), update(training))[1])
    train(sentence_corpus, tmp_path, short)
    assert len(updates) == 18 - stop_at
    assert weights(tmp_path) == weights(unbroken)
    assert not (tmp_path / "checkpoints").exists()


def test_a_stage_that_diverged_is_repeated_without_those_before_it(tmp_path, sentence_corpus, short, unbroken):
    with pytest.raises(GlosError, match="denoiser's loss stopped being a number"):
        train(sentence_corpus, tmp_path, replace(short, denoiser=replace(short.denoiser, learning_rate=1e18)))
    saved = (tmp_path / "checkpoints" / "codec.pt").stat().st_mtime_ns
    train(sentence_corpus, tmp_path, short)
    assert max(log.stat().st_mtime_ns for log in (tmp_path / "logs" / "codec").iterdir()) <= saved
    assert weights(tmp_path) == weights(unbroken)


def test_a_damaged_codec_is_not_borrowed(tmp_path, sentence_corpus, short, unbroken):
    stored = shutil.copytree(unbroken, tmp_path / "lender") / "weights.safetensors"
    stored.write_bytes(stored.read_bytes()[:-100] + b"\x01" * 100)
    with pytest.raises(GlosError, match="damaged"):
        train(sentence_corpus, tmp_path / "model", short, codec_from=stored.parent)


def test_logs_and_the_record(unbroken):
    events = EventAccumulator(str(unbroken / "logs" / "denoiser")).Reload()
    scores = events.Scalars("denoiser validation/score")
    assert [event.step for event in scores] == [3, 6]
    best = json.loads((unbroken / "training.json").read_text())["best_validations"]["denoiser"]
    assert best["score"] == pytest.approx(min(event.value for event in scores))


def test_each_codebooks_usage_is_logged(unbroken):
    events = EventAccumulator(str(unbroken / "logs" / "codec")).Reload()
    for part in ("body", "left_hand", "right_hand", "face"):
        usage, perplexity = (events.Scalars(f"codec validation/{part}_{name}") for name in ("usage", "perplexity"))
        assert [event.step for event in usage] == [3, 6]
        assert 1 <= perplexity[-1].value <= 8 * usage[-1].value + 1e-4 <= 8.001
    assert events.Scalars("codec validation/right_hand_perplexity")[-1].value > 2


def test_usage_tells_a_collapsed_codebook_from_a_healthy_one():
    tokens = torch.tensor([[0, 1, 2, 3], [5, 5, 5, 5], [0, 0, 1, 1], [0, 0, 0, 1]]).T[None]
    figures = list(codebook_usage(tokens, ModelConfig(codes=(4, 8, 8, 2))).values())
    assert figures == pytest.approx([1, 4, 1 / 8, 1, 2 / 8, 2, 1, 4 / 3**0.75])
    on_a_grid = codebook_usage(tokens[..., [0, 1, 2, 2, 2]], ModelConfig(digits=(2, 1, 1, 1), levels=8))
    assert (on_a_grid["body_usage"], on_a_grid["body_perplexity"]) == pytest.approx((2.5 / 8, 2.5))


def descend(folder, loss, updates=10):
    """One weight, from 0, whose best validation lies at 1."""
    weight = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(weight.weight)
    schedule = Schedule(updates, 1, 0.5, validations=updates)
    stage = Stage(
        "toy",
        schedule,
        weight,
        lambda *_: (loss(weight.weight.sum()), {}),
        lambda: {"score": abs(weight.weight.item() - 1)},
    )
    run_stage(stage, Run(ProcessGroup(torch.device("cpu")), Checkpoints(folder, {}), None, 0, False))
    return weight.weight.item()


def test_the_best_weights_are_kept_and_not_the_last(tmp_path):
    assert descend(tmp_path, lambda weight: -weight) == pytest.approx(1, abs=0.25)


def test_a_nan_loss_stops_with_the_last_good_checkpoint(tmp_path, saving_always):
    with pytest.raises(GlosError, match=r"stopped being a number at update 4.*intact"):
        descend(tmp_path, lambda weight: (1 - weight).sqrt())
    assert Checkpoints(tmp_path, {}).read("toy")["update"] == 3


def command(corpus, folder, text_encoder, *changes):
    options = [f"--set={setting}" for setting in (*SHORT, *changes)]
    return ["train", corpus.file.path.parent, "-o", folder, "--preset=tiny", "--text-encoder", text_encoder, *options]


def test_a_full_disk_stops_it_and_loses_nothing(tmp_path, sentence_corpus, text_encoder, unbroken):
    """A limit on file size fails a write midway, as a full disk does."""

    filling = (
        "import resource; from glos_training.running.checkpoints import Checkpoints; write = Checkpoints.write\n"
        "def fill(self, name, **content):\n"
        "    write(self, name, **content)\n"
        "    if content.get('update') == 2: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))\n"
        "Checkpoints.write = fill\n"
    )

    def run(prelude):
        arguments = [sys.executable, "-c", prelude + SAVING_ALWAYS, *command(sentence_corpus, tmp_path, text_encoder)]
        return subprocess.run(arguments, capture_output=True, text=True)

    stopped = run(filling)
    assert stopped.returncode == 1
    assert "checkpoint is intact" in stopped.stderr.splitlines()[-1]
    assert "Traceback" not in stopped.stderr
    assert torch.load(tmp_path / "checkpoints" / "codec.pt")["update"] == 2
    assert run("").returncode == 0
    assert weights(tmp_path) == weights(unbroken)


def test_two_processes_train_one_model_and_survive_a_kill(tmp_path, sentence_corpus, text_encoder):
    script = tmp_path / "run.py"
    script.write_text(
        "import os, sys, torch; from pathlib import Path; from glos_training.stages import train\n"
        "saving = train.denoiser_stage\n"
        "def spy(networks, *rest):\n"
        f"    torch.save(networks.codec.state_dict(), {str(tmp_path)!r} + '/codec' + os.environ['RANK'])\n"
        "    return saving(networks, *rest)\n"
        "def leave(status, leave=sys.exit):  # a Gloo thread that outlives Python aborts the process, now and then\n"
        "    threads = [name.read_text() for name in Path('/proc/self/task').glob('*/comm')]\n"
        "    leave(f'left running: {threads}' if 'gloo' in ''.join(threads) else status)\n"
        f"train.denoiser_stage, sys.exit = spy, leave\n{SAVING_ALWAYS}"
    )

    def start(name):
        """As torchrun starts them on two machines."""
        arguments = [
            sys.executable,
            script,
            *command(sentence_corpus, tmp_path / name, text_encoder, "codec.updates=30"),
        ]
        launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
        launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        return subprocess.Popen([*launcher, *arguments], env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})

    assert start("whole").wait(200) == 0
    leader, other = (torch.load(tmp_path / f"codec{rank}") for rank in (0, 1))
    assert leader["codebooks.1.vectors"].std(0).mean() > 0.01
    assert all(leader[name].equal(other[name]) for name in leader)

    killed = start("killed")
    while not (tmp_path / "killed" / "checkpoints" / "codec.pt").exists():
        assert killed.poll() is None
        time.sleep(0.01)
    with open(f"/proc/{killed.pid}/task/{killed.pid}/children") as children:  # noqa: PTH123
        for child in children.read().split():
            os.kill(int(child), signal.SIGKILL)
    assert killed.wait(60) != 0
    assert start("killed").wait(200) == 0
    assert weights(tmp_path / "killed") == weights(tmp_path / "whole")
