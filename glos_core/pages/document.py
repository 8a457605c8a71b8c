"""One HTML file, from the templates, styles and scripts in data/pages/ and the data that they show."""

import base64
import hashlib
import html
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from ..motion.provenance import Provenance
from ..word_tables import DATA

SOURCES = DATA / "pages"
# Scripts share one scope, and each uses only those before it.
PLAYER_SCRIPTS = ("elements", "unpacking", "geometry", "body", "shaders", "view", "reel", "player", "stage")


def write_page(
    path: Path, kind: str, scripts: Sequence[str], title: str, provenance: Provenance, data: Mapping[str, Any]
) -> None:
    """Write the page `kind`, which has an .html and a .css file of that name. Its `scripts` follow the player's."""
    script = "\n".join(_source(f"{name}.js") for name in (*PLAYER_SCRIPTS, *scripts))
    style = _source("page.css") + _source(f"{kind}.css")
    body = Template(_source(f"{kind}.html")).substitute(stage=_source("stage.html"), title=html.escape(title))
    page = Template(_source("page.html")).substitute(
        policy=_policy(script, style),
        title=html.escape(title),
        style=style,
        body=body,
        credit=html.escape(provenance.statement()),
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),  # so that no text can end its element
        script=script,
    )
    path.write_bytes(page.encode("utf-8", "replace"))


def _source(name: str) -> str:
    return (SOURCES / name).read_text(encoding="utf-8")


def _policy(script: str, style: str) -> str:
    """A Content-Security-Policy under which only this script and this style apply, and nothing is ever fetched."""
    script_hash, style_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (script, style)
    )
    return (
        f"default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
