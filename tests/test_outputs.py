import subprocess
import sys
from contextlib import contextmanager

import pytest

from kikite import KikiteError
from kikite.files.outputs import check_writable, replacing

WRITE_FOREVER = """
import pathlib, sys, time
from kikite.files.outputs import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    print(flush=True)
    time.sleep(600)
"""


@contextmanager
def halfway_through(out):
    command = [sys.executable, "-c", WRITE_FOREVER, out]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            yield writer
        finally:
            writer.terminate()


def write(out, text):
    with replacing(out) as draft:
        draft.write_text(text)


def test_a_terminated_write_leaves_the_old_file_and_nothing_else(tmp_path):
    out = tmp_path / "out.txt"
    out.write_text("old")
    with halfway_through(out) as writer:
        writer.terminate()
        assert writer.wait()
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "old")


def test_the_next_write_removes_a_draft_only_once_its_writer_is_dead(tmp_path):
    out = tmp_path / "out.txt"
    with halfway_through(out) as writer:
        write(out, "first")
        assert [each.read_text() for each in tmp_path.glob("*/**/out.txt")] == ["half"]
        writer.kill()
    write(out, "second")
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "second")


def test_one_process_may_have_two_drafts_in_a_folder(tmp_path):
    with replacing(tmp_path / "mix.wav") as draft:
        draft.write_text("sound")
        write(tmp_path / "report.html", "page")
    assert sorted(each.read_text() for each in tmp_path.iterdir()) == ["page", "sound"]


def test_a_folder_that_is_only_named_like_a_draft_stays(tmp_path):
    notes = tmp_path / ".kikite-notes" / "drafts" / "letter.txt"
    notes.parent.mkdir(parents=True)
    notes.touch()
    write(tmp_path / "out.txt", "new")
    assert notes.exists()


def test_an_output_is_checked_without_making_anything(tmp_path):
    check_writable(tmp_path / "new" / "model")
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(KikiteError, match="Cannot write"):
        check_writable(tmp_path / "file" / "model")
