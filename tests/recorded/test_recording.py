"""What a listener with `record` leaves on the disk, even when things go wrong."""

import asyncio
import inspect
import signal
import subprocess
import sys
import threading
from enum import StrEnum

import numpy as np
import pytest
from engine.talk import Talk

from benchmarks.calls.conditions import draw_conditions
from benchmarks.calls.playing import play
from kikite import KikiteError, Listener
from kikite.calls import writer
from kikite.calls.call_file import CallFile
from kikite.calls.changes import changes_of
from kikite.calls.recorder import RecordingListener
from kikite.calls.rerun import heard_audio, rerun


def replayed(listener, model):
    assert listener.recording.wait(60)
    return rerun(CallFile.open(listener.recording.path), model)


def whole(events):
    return [(event, event.transcript, event.new_words) for event in events]


def test_nothing_is_recorded_unless_asked_for(model):
    assert model.listener().recording is None


def test_every_call_that_a_listener_takes_is_recorded():
    calls = {name for name, _ in inspect.getmembers(Listener, inspect.isfunction)}
    assert {name for name in calls if name[0] != "_"} <= set(vars(RecordingListener))


def test_a_call_replays_to_the_same_events_and_is_private(model, speech, tmp_path, caplog):
    class Profile(StrEnum):
        LISTENING = "listening"

    answers = iter([None, "ふむ", 1 / 3])
    options = {"review": lambda *_: next(answers), "urgent": iter(["コール"]), "early": np.True_}
    talk = Talk(model, record=tmp_path / "calls", profile=Profile.LISTENING, **options).text("")
    for words in (
        "先月妹と軽井沢に行ったんですけど",
        "朝早く新幹線に乗ったんですけど",
        "着いたらすごい霧で何も見えなかったんですけど",
        "しばらく駅で待っていたんですけど",
    ):
        talk.audio(speech[:75_000]).text(words, until=np.float32(talk.listener.time))
        talk.audio(bytes(30_000))
    talk.events += talk.listener.configure(profile="chat", review=None, patience=np.float32(0.7))
    talk.wait(4).agent(True, "そうですか").voice(True).wait(0.3).voice(False).text("うん")
    talk.events += talk.listener.push_agent(False, expect="phone")
    with pytest.raises(KikiteError):
        talk.listener.advance(-1)
    talk.say("ナースコール\ud83d").wait(1).say("それと")
    talk.events += talk.listener.await_words(99) + talk.listener.end_turn()
    talk.say("やめた").events += talk.listener.clear_turn()
    talk.say("最後に").close().close()

    call = replayed(talk.listener, model)
    assert whole(call.events) == whole(call.recorded) == whole(talk.events)
    assert [each.text for each in talk.responses if each.time < 22] == ["ふむ"]
    assert {"urgent", "requested", "closed"} <= {each.reason for each in talk.turns}
    assert call.asides == list(talk.listener.set_aside)
    assert (call.lost, call.unreviewed, call.call.opening.model.folder) == (None, 0, None)
    assert call.call.path.stat().st_mode & 0o777 == 0o600
    assert call.call.path.parent.stat().st_mode & 0o777 == 0o700
    assert "hold speech" in caplog.text
    assert "軽井沢" not in caplog.text


@pytest.mark.parametrize("seed", range(22, 42, 3))
def test_calls_with_any_recogniser_replay_exactly(model, tmp_path, seed):
    class Recording:
        def listener(self, **options):
            return model.listener(record=tmp_path, **options)

    record, listener = play(Recording(), draw_conditions(seed))
    listener.recording.finish()
    call = replayed(listener, model)
    assert whole(call.events) == whole(call.recorded)
    assert [each.time for each in call.events if each.kind == "take_turn"] == [
        turn.time for turn in record.turns
    ]
    assert not changes_of(call)
    assert call.asides == list(listener.set_aside)


def test_a_replay_has_all_that_was_set_aside_though_a_listener_lists_a_hundred(model, tmp_path):
    talk = Talk(model, sample_rate=None, record=tmp_path).text("").agent(True, "ご説明します")
    for _ in range(120):
        talk.wait(1).sound(0.3).interim("うん").wait(0.1).text("うんうん")
    assert [each.text for each in replayed(talk.close().listener, model).asides] == [
        "うんうん"
    ] * 120


@pytest.mark.parametrize("form", [np.float32, np.float64, np.int16, bytes])
def test_audio_is_kept_without_loss(model, tmp_path, form):
    noise = np.random.default_rng(0).uniform(-1, 1, 70_000)
    pcm16 = (noise * 32768).astype("<i2")
    given = {np.int16: pcm16, bytes: pcm16.tobytes()}.get(form)
    listener = model.listener(8000, record=tmp_path)
    listener.push_audio(np.array(1.5 * noise, form) if given is None else given)
    listener.advance(0.5)
    listener.close()
    listener.recording.wait()
    heard = np.concatenate([*heard_audio(CallFile.open(listener.recording.path))])
    wanted = (1.5 * noise if given is None else pcm16 / 32768).astype(np.float32)
    assert np.array_equal(heard, np.pad(wanted, (0, 4000)))
    assert listener.recording.path.stat().st_size < (4.1 if given is None else 2.1) * len(noise)


def test_a_listener_that_heard_nobody_leaves_no_file(model, tmp_path):
    Talk(model, record=tmp_path).text("").agent(True, "もしもし").wait(1).close()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("record", [True, "", 3, b"calls", "a\0b", __file__, f"{__file__}/calls"])
def test_a_bad_folder_is_refused_at_the_start(model, record):
    with pytest.raises(KikiteError, match="record"):
        model.listener(record=record)


def test_a_stalled_disk_costs_the_end_of_the_file_and_not_the_call(
    model, speech, tmp_path, monkeypatch, caplog
):
    disk, append = threading.Event(), writer._append
    monkeypatch.setattr(writer, "_append", lambda *given: disk.wait() and append(*given))
    monkeypatch.setattr(writer, "MAX_BACKLOG_BYTES", 400_000)
    monkeypatch.setattr(writer, "_HUNG_S", 0)

    async def call(**options):
        talk = Talk(model, **options)
        for _ in range(3):
            talk.audio(speech).text("駅はどこですか").answer()
        return talk.close()

    talk = asyncio.run(call(record=tmp_path))
    assert whole(talk.events) == whole(asyncio.run(call()).events)
    assert talk.listener.recording.lost == "slow_disk"
    assert caplog.text.count("did not keep up") == 1
    later = Talk(model, record=tmp_path).text("もしもし").listener.recording
    assert (later.lost, later.wait(0)) == ("slow_disk", True)
    disk.set()
    kept = replayed(talk.listener, model)
    assert kept.lost == "slow_disk"
    assert kept.call.path.stat().st_size < 800_000
    assert 0 < len(kept.events) < len(talk.events)
    assert kept.events == kept.recorded == talk.events[: len(kept.events)]


PROGRAM = """
import os, resource, signal, sys, time, kikite
listener = kikite.load().listener(sample_rate=None, record=sys.argv[1])
{before}
for _ in range(40):
    turns = listener.push_text("駅はどこですか", final=True) + listener.advance(3)
    assert turns[-1].kind == "take_turn"
    listener.push_agent(True, "あちらです"), listener.advance(2), listener.push_agent(False)
{after}
"""
UNTIL_WRITTEN = """
path = listener.recording.path
while not path.exists() or path.read_bytes().count(b"take_turn") < 40:
    time.sleep(0.05)
os.kill(os.getpid(), signal.SIGKILL)
"""
FULL_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"


@pytest.mark.parametrize(
    ("before", "after", "status", "lost"),
    [
        ("", "raise SystemError", 1, None),
        ("", UNTIL_WRITTEN, -signal.SIGKILL, "unfinished"),
        (FULL_DISK, "listener.close()", 0, "write_failed"),
    ],
    ids=["crash", "kill", "full disk"],
)
def test_the_file_is_readable_whatever_ends_it(model, tmp_path, before, after, status, lost):
    program = PROGRAM.format(before=before, after=after)
    ran = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert ran.returncode == status
    assert ("The call goes on" in ran.stderr) == (lost == "write_failed")
    (path,) = tmp_path.iterdir()
    call = rerun(CallFile.open(path), model)
    assert (call.lost, call.events) == (lost, call.recorded)
    assert 0 < len(call.events) < 40 if lost == "write_failed" else len(call.events) == 40
