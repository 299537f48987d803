"""`kikite listen` on a recorded call."""

import json
import shutil

import pytest
from engine.talk import Talk
from playwright.sync_api import expect

import kikite
from kikite.audio import files
from kikite.folder import BUNDLED, read_parts, write_model

HARMFUL = "</script><img src=x onerror=alert(1)>"


def record(model, folder, speech):
    talk = Talk(model, record=folder, frequency=0).text("").audio(speech[:75_000])
    talk.text("軽井沢はどこですか", until=4.6).audio(speech[75_000:]).wait(0.3)
    talk.agent(True, "長野県です").wait(0.5).sound(0.3).text("うん").wait(2).agent(False).wait(1)
    talk.say("それと駅の").wait(0.5).say("近くに宿はありますか").answer().say(HARMFUL)
    talk.events += talk.listener.clear_turn()
    talk.close().listener.recording.wait()
    return talk.listener.recording.path, talk


@pytest.fixture(scope="module")
def call(model, speech, tmp_path_factory):
    return record(model, tmp_path_factory.mktemp("calls"), speech)


def turns(result):
    events = map(json.loads, result.stdout.splitlines())
    return [(each["time"], each["transcript"]) for each in events if each["kind"] == "take_turn"]


def test_it_gives_the_calls_events_with_each_wait_and_all_that_was_set_aside(run, call):
    path, talk = call
    result = run("listen", path, "--json")
    assert turns(result) == [(round(each.time, 3), each.transcript) for each in talk.turns]
    assert f"the same {len(talk.events)} events" in result.stderr
    log = run("listen", path).stdout
    assert "うん (backchannel)" in log
    assert "(long_pause); the silence ended after 0.50 s" in log
    assert "CHANGED" not in log


def test_another_setting_shows_what_would_have_changed(run, call):
    path, talk = call
    result = run("listen", path, "--patience", 8, "--json")
    # The agent had begun before the first turn was due, and its words are in no later one.
    assert [words for _, words in turns(result)] == talk.answers
    assert turns(result)[0][0] > 5.55
    assert "don't react" in result.stderr
    assert run("listen", path, "--patience", 8).stdout.count("CHANGED") == 2


def test_it_finds_the_calls_own_model_or_says_that_it_is_gone(run, speech, tmp_path):
    timing, turn, _ = read_parts()
    write_model(tmp_path / "own", timing, turn, (1, 1, 1))
    path, _ = record(kikite.load(tmp_path / "own"), tmp_path, speech)
    assert "--model" not in run("listen", path).stderr
    shutil.move(tmp_path / "own", tmp_path / "moved")
    shutil.copytree(BUNDLED, tmp_path / "own")
    assert "own, which has changed or gone" in run("listen", path).stderr


def test_a_call_that_was_cut_short_says_so(run, call, tmp_path):
    (tmp_path / "cut.kikite").write_bytes(call[0].read_bytes()[:-900])
    assert "The recording stops at" in run("listen", tmp_path / "cut.kikite").stderr


def test_options_for_other_input_are_refused(run, call):
    with pytest.raises(kikite.KikiteError, match="--asr doesn't apply"):
        run("listen", call[0], "--asr", "small")


def test_the_report_explains_waits_asides_and_changes(run, call, tmp_path, open_page):
    path, talk = call
    report, mix = tmp_path / "call.html", tmp_path / "call.wav"
    run("listen", path, "--patience", 2, "--report", report, "--mix", mix)
    assert [each.stat().st_mode & 0o777 for each in (report, mix)] == [0o600, 0o600]
    assert files.describe(mix).duration_s == pytest.approx(talk.listener.time, abs=0.01)
    page = open_page(report.as_uri(), locale="en")
    for text in ("「うん」 went into no turn", "take turn. This was a question", "onerror"):
        expect(page.locator("#call")).to_contain_text(text)
    page.locator("#story button.take_turn").last.click()
    expect(page.locator("#why-text")).to_contain_text("the wait after a question")
    page.evaluate("inspector.select(timeline.marks.findLast((m) => m.kind === 'waiting'))")
    expect(page.locator("#why-text")).to_contain_text("The silence ended after 0.50 s")
    page.locator("#language").click()
    expect(page.locator("#call")).to_contain_text("あいづちでした")
