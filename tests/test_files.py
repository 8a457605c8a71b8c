import os
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest

from glos_core import GlosError, files
from glos_core.files import replacing, write_json, write_private


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (tmp_path / "store").mkdir()
    (target := tmp_path / "store" / "take.json").write_text("old")
    target.chmod(0o640)
    (link := tmp_path / "link.json").symlink_to(target)
    with replacing(link) as draft:
        assert (draft.name, draft.parent.parent) == ("link.json", target.parent)  # the link may lead to another disk
        draft.write_text("new")
    assert (link.is_symlink(), target.read_text(), mode_of(target)) == (True, "new", 0o640)
    assert list(target.parent.iterdir()) == [target]


def test_a_secret_is_private_even_where_it_replaces_a_public_file(tmp_path):
    (path := tmp_path / "token").write_text("old")
    path.chmod(0o644)
    write_private(path, "secret")
    assert (path.read_text(), mode_of(path)) == ("secret", 0o600)


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.json")
    with pytest.raises(GlosError, match="give a file name"):
        write_json(pipe, {})
    assert pipe.is_fifo()


@pytest.mark.parametrize(("private", "mode"), [(False, 0o777), (True, 0o700)])
def test_on_windows_only_a_secret_is_drafted_in_a_private_folder(tmp_path, monkeypatch, private, mode):
    """There, Python makes a folder of mode 0o700 owner-only, and a file keeps that when it is moved out."""
    modes, mkdir = [], Path.mkdir
    monkeypatch.setattr(files, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(Path, "mkdir", lambda folder, asked: (modes.append(asked), mkdir(folder)))
    with replacing(tmp_path / "a.txt", private) as draft:
        draft.write_text("text")
    assert modes == [mode]


def test_a_folder_that_denies_writing_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def deny(folder, *_):
        tries.append(folder)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "mkdir", deny)
    with pytest.raises(GlosError, match=r"Cannot write .*Access is denied"):
        write_json(tmp_path / "a.json", {})
    assert len(tries) == 1
