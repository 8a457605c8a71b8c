"""Named takes in FBX and GLB files, which the core writes without Blender. Readers that are not ours read them back."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from browser import chromium, opened
from conftest import ROOT
from scipy.spatial import KDTree

from glos_core import GlosError, Motion, save
from glos_core.cli.clip_files import clip_paths, take_names
from glos_core.cli.main import main
from glos_core.export.delivery import ENGINES
from glos_core.export.fbx_document import FbxDocument, name_of, property_of
from glos_core.export.signer_files import FOLDER, signer_glb
from glos_core.motion.looks import SIGNERS
from glos_core.motion.signer import Signer
from glos_core.motion.skeleton import JOINTS
from glos_core.pipeline.clips import file_clips
from glos_training.landmarks.front_view import places

READERS, MODULES = Path(__file__).with_name("readers"), ROOT / "build" / "node_modules"
TABLE = 'id;text\r\nask;Are you deaf?\r\nżółw/1;"Thank you, mother. Hello."\r\n'
FPS, FRAME = 24, 18


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It has the table's clips in lines.fbx and in lines.glb."""
    folder = tmp_path_factory.mktemp("takes")
    (folder / "lines.csv").write_text(TABLE, encoding="utf-8-sig", newline="")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOS_BLENDER", "no-such-program")
        for name in ("lines.fbx", "lines.glb"):
            arguments = ["--input", folder / "lines.csv", "--clips", "--one-file", "--fps", FPS, "-o", folder / name]
            assert main(["generate", *map(str, arguments)]) == 0
    return folder


@pytest.fixture(scope="module")
def motions(folder, generator):
    clips = file_clips(folder / "lines.csv", clips=True, fps=FPS)
    return dict(zip(["ask", "żółw/1"], generator.answer_all([clip.request for clip in clips]), strict=True))


def with_ufbx(path, seconds=FRAME / FPS):
    command = [sys.executable, READERS / "with_ufbx.py", path, str(seconds)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def assert_takes_are(takes, motions, generator):
    """`takes` are as a reader found them at FRAME, in metres with Y up."""
    assert list(takes) == list(motions)
    for take, motion in zip(takes.values(), motions.values(), strict=True):
        assert take["seconds"] == pytest.approx((len(motion) - 1) / FPS)
        assert take["joints"].keys() == set(JOINTS)
        wanted = places(motion, generator.info.skeleton, JOINTS)[FRAME]
        np.testing.assert_allclose([take["joints"][joint] for joint in JOINTS], wanted, atol=2e-4)
        assert len(take["morphs"]) == 52
        for name, weight in take["morphs"].items():
            assert weight == pytest.approx(motion.face[name][FRAME] if name in motion.face else 0, abs=1e-4), name
    assert takes["ask"]["morphs"]["browInnerUp"] > 0.3


def assert_glosses_are(listed, motion):
    assert [(sign["gloss"], round(sign["start"] * FPS), round(sign["end"] * FPS)) for sign in listed["signs"]] == [
        (sign.gloss, sign.start, sign.end) for sign in motion.signs
    ]


def test_ufbx_finds_each_take_with_its_face_and_its_glosses(folder, motions, generator):
    found, beside = with_ufbx(folder / "lines.fbx"), json.loads((folder / "lines.glosses.json").read_bytes())
    assert (found["fps"], found["warnings"]) == (FPS, [])
    assert_takes_are(found["takes"], motions, generator)
    for name, motion in motions.items():
        assert_glosses_are(found["takes"][name]["extras"]["glos"], motion)
        assert_glosses_are(beside["clips"][name], motion)


@pytest.mark.skipif(not (MODULES / "three").exists(), reason="needs three.js")
def test_three_js_plays_each_take_at_the_signers_size(folder, motions, generator):
    three = (MODULES / "three").resolve().as_uri()
    imports = json.dumps({"imports": {"three": f"{three}/build/three.module.js", "three/": f"{three}/"}})
    script = (READERS / "with_three.js").as_uri()
    (folder / "three.html").write_text(
        f'<script type="importmap">{imports}</script><script type="module" src="{script}"></script>'
    )
    with chromium(read_local_files=True) as browser, opened(browser, folder / "three.html") as page:
        for name in ("lines.fbx", "lines.glb"):
            found = page.evaluate("(given) => read(...given)", [(folder / name).as_uri(), FRAME / FPS])
            assert found["height"] == pytest.approx(np.ptp(Signer().mesh().vertices[:, 1]), abs=0.03)
            assert_takes_are(found["takes"], motions, generator)
    for name, motion in motions.items():
        assert_glosses_are(found["takes"][name]["extras"]["glos"], motion)


@pytest.mark.skipif(not ((MODULES / "gltf-validator").exists() and shutil.which("node")), reason="needs the validator")
def test_a_glb_of_takes_passes_the_khronos_validator(folder):
    script = "require(process.argv[1]).validateBytes(fs.readFileSync(process.argv[2]))"
    script += ".then(report => console.log(JSON.stringify(report)))"
    command = ["node", "-e", script, MODULES / "gltf-validator", folder / "lines.glb"]
    report = json.loads(subprocess.run(command, capture_output=True).stdout)
    assert (report["issues"]["numErrors"], report["info"]["animationCount"]) == (0, 2), report["issues"]


@pytest.mark.skipif(not shutil.which("assimp"), reason="assimp is not installed")
def test_assimp_finds_each_take(folder):
    report = subprocess.run(["assimp", "info", folder / "lines.fbx", "--raw"], capture_output=True, check=True).stdout
    assert all(f"'{name}'".encode() in report for name in ("ask", "żółw/1"))


@pytest.mark.parametrize("signer", SIGNERS)
def test_the_exported_signers_are_up_to_date(signer):
    """If this fails, run `python -m tools.export_signers`."""
    document, mesh = signer_glb({}, Signer(signer, "dark")), Signer(signer, "dark").mesh()
    corners, content = [], document.content
    for primitive in (primitive for exported in content["meshes"] for primitive in exported["primitives"]):
        accessor = content["accessors"][primitive["attributes"]["POSITION"]]
        start = content["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        corners.append(np.frombuffer(document.binary, "f4", 3 * accessor["count"], start).reshape(-1, 3))
    assert KDTree(np.concatenate(corners)).query(mesh.vertices[np.unique(mesh.quads)])[0].max() < 1e-5
    looks = dict(zip(mesh.material_names, mesh.material_looks, strict=True))
    for material in content["materials"]:
        look = material["pbrMetallicRoughness"]
        wanted = looks[material["name"].removeprefix("Signer ")]
        assert [*look["baseColorFactor"][:3], look.get("roughnessFactor", 1)] == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(("engine", "fps"), list(zip(ENGINES, (30 / 1.001, 7, 240), strict=True)))
def test_an_fbx_has_its_frame_rate_and_its_skin_tone(tmp_path, motions, engine, fps):
    motion = motions["ask"].cut(0, 5).retimed(fps)
    save(motion, tmp_path / "a.fbx", engine=engine, signer="woman", skin="brown")
    found = with_ufbx(tmp_path / "a.fbx", 0)
    assert found["fps"] == pytest.approx(fps, abs=1e-3)
    assert found["takes"]["Signing"]["seconds"] == pytest.approx((len(motion) - 1) / fps)
    (skin,) = (material for material in FbxDocument(tmp_path / "a.fbx").find("Material") if "skin" in name_of(material))
    assert property_of(skin, "DiffuseColor") == list(Signer("woman", "brown").looks()["skin"][:3])


def test_a_take_keys_the_morphs_that_only_another_moves(tmp_path):
    still = np.zeros((3, 55, 3), np.float32)
    save({"plain": Motion(FPS, still), "asking": Motion(FPS, still, {"browInnerUp": np.ones(3)})}, tmp_path / "a.fbx")
    assert (tmp_path / "a.fbx").read_bytes().count(b"DeformPercent\x00\x01AnimCurveNode") == 2
    with pytest.raises(GlosError, match="one frame rate"):
        save({"slow": Motion(24, still), "fast": Motion(30, still)}, tmp_path / "a.glb")


def test_files_are_named_by_id(tmp_path):
    (tmp_path / "lines.csv").write_text("id,text\nhalt,Stop.\n../up,Hello\n")
    arguments = ["--input", tmp_path / "lines.csv", "--clips", "--animation-only", "-o", tmp_path / "{id}.fbx"]
    assert main(["generate", *map(str, arguments)]) == 0
    assert {path.name for path in tmp_path.iterdir()} == {"lines.csv", "halt.fbx", "_up.fbx", "clips.glosses.json"}
    assert list(with_ufbx(tmp_path / "_up.fbx")["takes"]) == ["../up"]
    assert json.loads((tmp_path / "clips.glosses.json").read_bytes())["clips"]["../up"]["file"] == "_up.fbx"
    (tmp_path / "lines.csv").write_text("id,text\nbye,Goodbye\n")
    assert main(["generate", *map(str, arguments)]) == 0
    assert list(json.loads((tmp_path / "clips.glosses.json").read_bytes())["clips"]) == ["halt", "../up", "bye"]


def test_any_ids_give_safe_and_distinct_names():
    ids = ["a/b", "a_b", "A_B", "a_b-2", "", "005", "nul", "..", "é", "e\u0301", "x" * 300, "x" * 301, "C:\\a\0"]
    names = [path.name for path in clip_paths(Path("{id}.glb"), ids)]
    assert names[:8] == [f"{name}.glb" for name in ("a_b-4", "a_b", "A_B-3", "a_b-2", "005-2", "005", "nul+", "008")]
    assert len({name.casefold() for name in names}) == len(ids)
    assert all(len(name.encode()) < 120 and not set(name) & set('\\/:*?"<>|\0') for name in names)
    assert clip_paths(Path("out/line.fbx"), ["halt", ""]) == [Path("out/line-halt.fbx"), Path("out/line-002.fbx")]
    assert take_names(Path("line.fbx"), ["a\0", "a_", ""]) == ["a_-2", "a_", "line-003"]


def test_an_fbx_is_written_again_as_it_was_read(tmp_path, folder):
    FbxDocument(folder / "lines.fbx").write(tmp_path / "again.fbx")
    assert (tmp_path / "again.fbx").read_bytes() == (folder / "lines.fbx").read_bytes()


def test_a_damaged_fbx_is_read_or_refused(tmp_path):
    whole, random, refused = np.fromfile(FOLDER / "bones-unity.fbx", np.uint8), np.random.default_rng(0), 0
    for trial in range(150):
        data = whole[: random.integers(len(whole))].copy() if trial % 5 == 0 else whole.copy()
        data[random.integers(len(data), size=2)] = random.choice([0, 255, random.integers(256)])
        data.tofile(tmp_path / "damaged.fbx")
        try:
            document = FbxDocument(tmp_path / "damaged.fbx")
        except ValueError:
            refused += 1
            continue
        assert all(name_of(model) is not None for model in document.find("Model", "LimbNode"))
        assert (document.morphs(), type(document.setting("UpAxis", 2))) == ([], int)
    assert 30 < refused < 150
