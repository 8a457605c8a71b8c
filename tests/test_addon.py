"""Installs the built zip into each real Blender in GLOS_TEST_BLENDERS, and runs addon_scenarios.py there."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

PYTHONS = os.environ.get("GLOS_TEST_BLENDERS", sys.executable).split(os.pathsep)
SCRIPT = Path(__file__).with_name("addon_scenarios.py")
SCENARIOS = [line[4:].partition("(")[0] for line in SCRIPT.read_text().splitlines() if line.startswith("def check_")]


@pytest.fixture(scope="module", params=PYTHONS, ids=lambda path: Path(path).parent.parent.name)
def outcomes(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("blender")
    subprocess.run([sys.executable, ROOT / "build_addon.py", "-o", folder], check=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile"), "PATH": path}
    result = subprocess.run(
        [request.param, SCRIPT, *folder.glob("*.zip")],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (folder / "outcomes.json").exists(), result.stdout + result.stderr
    return json.loads((folder / "outcomes.json").read_text())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_blender(outcomes, scenario):
    assert outcomes[scenario] == "passed", outcomes[scenario]
