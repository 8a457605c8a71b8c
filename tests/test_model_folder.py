"""A model's folder: what is refused as damaged, what may be changed, and what names its tokens."""

import json
import shutil
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file, save_file

from glos_core import Generator, GlosError, save
from glos_core.cli.main import main
from glos_core.model.fingerprint import model_fingerprint
from glos_core.model.folder import ModelInfo
from glos_core.networks.runtime import TorchRuntime, load_networks
from glos_core.networks.translator import Translator
from glos_core.pipeline.onnx_runtime import OnnxRuntime
from glos_training.onnx_export import export_graphs
from glos_training.stages import teach

RELEASED = Path(__file__).with_name("released")
GRAPHS = ["condition.onnx", "step.onnx", "decode.onnx"]


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(RELEASED / "model", tmp_path / "model")


def sign(folder):
    return Generator(folder, "cpu").generate("HALLO MUTTER", glosses=True)


def overwrite_the_end(path):
    """Damage that keeps the file's size, and leaves it readable."""
    path.write_bytes(path.read_bytes()[:-200] + b"\x01" * 200)


def edit_json(path, change):
    content = json.loads(path.read_text(encoding="utf-8"))
    change(content)
    path.write_text(json.dumps(content, indent=2, sort_keys=True), encoding="utf-8")


def replace_with_a_true_checksum(path, content):
    path.write_bytes(content)
    edit_json(path.with_name("checksums.json"), lambda stored: stored["crc32"].update({path.name: zlib.crc32(content)}))


def test_an_empty_folder_and_a_newer_model_are_named(tmp_path):
    with pytest.raises(GlosError, match="no model"):
        Generator(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": "glos-model", "version": 99}))
    with pytest.raises(GlosError, match="newer GLOS"):
        Generator(tmp_path)


@pytest.mark.parametrize("name", ["weights.safetensors", *GRAPHS])
def test_a_file_that_is_damaged_but_keeps_its_size_is_refused(model, name):
    overwrite_the_end(model / name)
    with pytest.raises(GlosError, match="damaged"):
        sign(model)


@pytest.mark.parametrize("name", ["checksums.json", "weights.safetensors", *GRAPHS])
def test_a_missing_file_is_named(model, name):
    (model / name).unlink()
    with pytest.raises(GlosError, match=f"lacks {name}"):
        sign(model)


@pytest.mark.parametrize("loss", ["file", "entry", "table"])
@pytest.mark.parametrize("load", [lambda folder, _: OnnxRuntime(folder), load_networks], ids=["onnx", "torch"])
def test_damaged_weights_do_not_load_when_their_checksum_is_lost_too(model, loss, load):
    overwrite_the_end(model / "weights.safetensors")
    if loss == "file":
        (model / "checksums.json").unlink()
    elif loss == "entry":
        edit_json(model / "checksums.json", lambda stored: stored["crc32"].pop("weights.safetensors"))
    else:
        edit_json(model / "checksums.json", lambda stored: stored.pop("crc32"))
    with pytest.raises(GlosError, match=r"damaged|lacks checksums"):
        load(model, ModelInfo.load(model))


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("fault", ["cut short", "another graph", "another model's", "an unknown operator"])
def test_a_damaged_graph_that_passes_its_checksum_is_refused(model, name, fault):
    graph = (model / name).read_bytes()
    replace_with_a_true_checksum(model / name, graph + onnx.ModelProto(doc_string="harmless").SerializeToString())
    assert sign(model).signs  # so a changed graph does get past the checksum
    if fault == "cut short":
        graph = graph[:999]
    elif fault == "another graph":
        graph = (model / ("step.onnx" if name != "step.onnx" else "decode.onnx")).read_bytes()
    elif fault == "another model's":
        graph = (RELEASED / "paper-model" / name).read_bytes()
    else:
        parsed = onnx.load_from_string(graph)
        parsed.graph.node[-1].op_type = "NoSuchOperator"
        graph = parsed.SerializeToString()
    replace_with_a_true_checksum(model / name, graph)
    with pytest.raises(GlosError, match="damaged"):
        sign(model)


def test_weights_that_were_saved_cut_short_are_refused(model):
    replace_with_a_true_checksum(model / "weights.safetensors", (model / "weights.safetensors").read_bytes()[:-200])
    with pytest.raises(GlosError, match="damaged"):
        sign(model)
    with pytest.raises(GlosError, match="damaged"):
        load_networks(model, ModelInfo.load(model))


def test_a_glossers_damaged_weights_are_refused(model):
    Translator.load(RELEASED / "model" / "glosser").save(model / "glosser")
    assert Translator.load(model / "glosser").translate(["hallo mutter"]) == [["HALLO", "MUTTER"]]
    overwrite_the_end(model / "glosser" / "model.safetensors")
    with pytest.raises(GlosError, match="damaged"):
        Generator(model, "cpu").generate("Hallo, Mutter.")


@pytest.mark.parametrize("key", ["vocabulary", "face_channels", "travel", "rest"])
@pytest.mark.parametrize("keeps_checksum", [True, False])
def test_a_description_that_lost_an_entry_is_refused(model, key, keeps_checksum):
    edit_json(model / "model.json", lambda content: content[key].pop(1))
    if not keeps_checksum:
        edit_json(model / "model.json", lambda content: content.pop("checksum"))
    with pytest.raises(GlosError, match="damaged"):
        Generator(model)


def test_the_sampling_settings_and_the_terms_may_be_changed_by_hand(model):
    edit_json(model / "model.json", lambda content: content["config"].update(sampling_steps=3, temperature=0.5))
    edit_json(model / "model.json", lambda content: content.update(terms="Ours alone."))
    info = ModelInfo.load(model)
    assert (info.config.sampling_steps, info.config.temperature, info.terms) == (3, 0.5, "Ours alone.")
    assert sign(model).signs


@pytest.mark.parametrize("name", ["model", "paper-model"])
def test_released_weights_sign_alike_on_pytorch_and_on_graphs_exported_today(tmp_path, name):
    folder, released = shutil.copytree(RELEASED / name, tmp_path / name), sign(RELEASED / name).features()
    generator = Generator(folder, "cpu")
    generator.runtime = TorchRuntime(folder, generator.info, "cpu")
    np.testing.assert_allclose(generator.generate("HALLO MUTTER", glosses=True).features(), released, atol=1e-4)
    export_graphs(folder, generator.runtime.networks)
    np.testing.assert_allclose(sign(folder).features(), released, atol=1e-4)


def test_a_taught_copy_keeps_the_glosser_the_language_and_the_fingerprint(tmp_path, model, performances, monkeypatch):
    (model / "language.toml").write_text('question_signs = ["WO"]\n')
    save(performances["HOUSE"], tmp_path / "haus.npz")
    monkeypatch.setattr(teach, "FEWEST_UPDATES", 0)
    assert main(["teach", str(tmp_path / "haus.npz"), "--model", str(model), "-o", str(tmp_path / "taught")]) == 0
    taught = Generator(tmp_path / "taught", "cpu")
    assert "HAUS" in taught.info.vocabulary
    assert [sign.gloss for sign in taught.generate("Hallo, Mutter.").signs] == ["HALLO", "MUTTER"]
    assert taught.info.language.question_signs == ["WO"]
    assert model_fingerprint(taught.folder, taught.info) == model_fingerprint(model, ModelInfo.load(model))


def test_the_fingerprint_changes_with_the_codec_alone(model):
    info, path = ModelInfo.load(model), model / "weights.safetensors"
    weights, released = load_file(path), "b10a988b6e34"  # stored tokens hold it, so it must never change
    assert model_fingerprint(model, info) == released
    save_file(weights | {"condition.learned": weights["condition.learned"] + 1}, path)
    assert model_fingerprint(model, replace(info, vocabulary=info.vocabulary.choosing({"BUCH": [1]}))) == released
    assert model_fingerprint(model, replace(info, fps=30)) != released
    save_file(weights | {"codec.decoders.1.leave.bias": weights["codec.decoders.1.leave.bias"] + 0.01}, path)
    assert model_fingerprint(model, info) != released
