"""Only the operator can have streams recorded, and their clients are told."""

import json
import subprocess
import sys

from playwright.sync_api import expect

import kikite
from kikite.audio.files import as_int16
from kikite.calls.call_file import CallFile
from kikite.calls.rerun import rerun
from kikite.reporting.records import event_record


def test_each_stream_is_recorded_however_it_ends(start_server, sentence, tmp_path, open_page):
    server, heard = start_server("--asr", "none", "--record", tmp_path / "calls"), {}
    for _ in range(2):
        with server.connect() as stream:
            name = json.loads(stream.recv())["recording"]
            stream.send(as_int16(sentence).tobytes())
            while (event := json.loads(stream.recv()))["kind"] != "take_turn":
                heard.setdefault(name, []).append(event["time"])
            heard.setdefault(name, []).append(event["time"])
            if len(heard) == 1:
                stream.send(json.dumps({"type": "close"}))
                assert list(stream) == []
    expect(open_page(server.url, locale="en").locator("#recorded")).to_be_visible()
    assert "The files hold speech" in server.stop()[1]
    assert {path.name for path in (tmp_path / "calls").iterdir()} == set(heard)
    for name, times in heard.items():
        call = rerun(CallFile.open(tmp_path / "calls" / name), kikite.load())
        assert ([event_record(each)["time"] for each in call.events], call.lost) == (times, None)


def test_a_client_cannot_ask_for_a_recording(server, tmp_path):
    with server.connect(record=tmp_path) as stream:
        assert json.loads(stream.recv())["type"] == "error"
    with server.connect() as stream:
        assert "recording" not in json.loads(stream.recv())
        stream.send(json.dumps({"type": "configure", "record": str(tmp_path)}))
        assert json.loads(stream.recv())["type"] == "error"
    assert server.http.get("/v1/about").json()["records"] is False


def test_a_bad_folder_stops_the_start():
    command = [sys.executable, "-m", "kikite", "serve", "--port", "0", "--record", __file__]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert "It is a file" in ran.stderr
