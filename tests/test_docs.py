import re

import pytest
from conftest import ROOT

ROWS = re.findall(
    r"^\|[^|]+\| ([^|]+) \| ([A-Z0-9fs' -]+) \|$", (ROOT / "docs/glossing.md").read_text("utf-8"), re.MULTILINE
)


@pytest.mark.parametrize(("english", "glosses"), ROWS)
def test_the_glossing_examples(generator, english, glosses):
    assert " ".join(sign.gloss for sign in generator.gloss(english)[0]) == glosses


def test_the_api_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL)[0])
    assert capsys.readouterr().out.split()[::3] == ["BOOK", "WHERE"]
    assert (tmp_path / "book.npz").exists()
