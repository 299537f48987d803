"""`kikite evaluate` on recorded calls whose faults are known."""

import json
import shutil

import pytest
from engine.talk import Talk

from kikite import KikiteError

QUESTION, LINE = "駅はどこですか", "この道をまっすぐ進んでください"


def begin(model, folder):
    return Talk(model, sample_rate=None, frequency=0, record=folder).text("").voice(False)


def ask(talk, lag_s=0.0):
    """The question, and 0.9 s after its end."""
    return talk.sound(1).wait(lag_s).text(QUESTION).wait(0.9 - lag_s)


def reply(talk):
    return talk.agent(True, LINE).wait(2).agent(False).wait(0.5)


def hold(talk):
    talk.agent(True, "会員番号をお願いします").wait(2).agent(False).wait(0.5)
    return talk.say("ちょっと待ってください").wait(8)


def interrupt(talk, after_s, words, length_s=1.2):
    talk.agent(True, LINE).wait(after_s).sound(length_s).text(words).agent(False).wait(1.5)
    return reply(talk)


@pytest.fixture
def measure(run, tmp_path):
    def figures(*talks, options=()):
        for talk in talks:
            talk.close().listener.recording.wait()
        return json.loads(run("evaluate", tmp_path, "--json", *options).stdout)

    return figures


def faults(figures):
    names = ("cut_offs", "heard_cut_offs", "dead_air", "false_stops")
    return {name: count for name in names if (count := figures[name]["count"])}


@pytest.mark.parametrize(
    ("then", "wanted"),
    [
        (reply, {}),
        (lambda t: interrupt(t, 0.3, "地図もください"), {"cut_offs": 1, "heard_cut_offs": 1}),
        (lambda t: reply(ask(t)), {"cut_offs": 1}),
        (lambda t: interrupt(t, 1.5, "地図もください"), {}),
        (lambda t: reply(t.agent(True, LINE).wait(0.3).sound(0.3).text("はい")), {}),
        (lambda t: reply(t.agent(True, LINE).wait(0.3).sound(0.3).wait(2)), {}),
        (lambda t: reply(ask(t.agent(True, "え").wait(0.3).agent(False).wait(0.3))), {}),
        (lambda t: interrupt(t, 0.3, "うんうんうん"), {"false_stops": 1}),
        (lambda t: reply(t.wait(3)), {"dead_air": 1}),
        (lambda t: reply(hold(t).say(QUESTION).wait(1)), {}),
    ],
    ids=[
        *("an answer", "going on over the agent", "going on before it", "an interruption"),
        *("a backchannel", "a cough", "a reply to a short line", "long backchannels"),
        *("a slow agent", "a hold"),
    ],
)
def test_each_fault_is_counted_and_nothing_else(model, tmp_path, measure, then, wanted):
    assert faults(measure(then(ask(begin(model, tmp_path))))) == wanted


def test_times_are_those_of_the_call(model, tmp_path, measure):
    talk = begin(model, tmp_path)
    for lag_s in (0.5, 0.7):
        reply(ask(talk, lag_s))
    figures = measure(talk)
    assert (figures["calls"], figures["turns"]) == (1, 2)
    means = [
        figures[name]["mean"]["value"] for name in ("wait_ms", "reply_ms", "recogniser_lag_ms")
    ]
    assert means == pytest.approx([600, 900, 600], abs=1)
    assert figures["by_reason"]["question"]["held_for_words"] == 2
    worst = figures["worst"]["waits"][0]
    assert (worst["file"], worst["words"]) == (str(talk.listener.recording.path), f"{QUESTION}▌")
    assert worst["time"] == pytest.approx(5.4)


def test_a_call_that_never_reports_its_agent_shows_no_cut_off(model, tmp_path, measure):
    figures = measure(ask(ask(begin(model, tmp_path))))
    assert (faults(figures), figures["turns"]) == ({}, 2)
    assert "never say when the agent spoke" in figures["caveats"][0]


def test_the_calls_own_model_would_have_done_just_what_it_did(model, tmp_path, measure):
    talk = reply(ask(interrupt(ask(begin(model, tmp_path), 0.5), 0.3, "地図もください")))
    figures = measure(talk, options=["--model", "bundled"])
    again = figures["models"]["bundled"]["after"]
    assert again["cut_offs"] == figures["cut_offs"]["count"] == 1
    assert again["wait_ms"]["value"] == pytest.approx(figures["wait_ms"]["mean"]["value"])


def test_a_copy_counts_once_and_a_damaged_file_is_named(model, tmp_path, measure, run):
    talk = reply(ask(begin(model, tmp_path)))
    measure(talk)
    shutil.copy(talk.listener.recording.path, tmp_path / "copy.kikite")
    (tmp_path / "bad.kikite").write_bytes(b"nothing")
    with pytest.raises(KikiteError, match=r"bad\.kikite.*--skip-broken"):
        measure()
    assert measure(options=["--skip-broken"])["calls"] == 1
    with pytest.raises(KikiteError, match="--tier doesn't apply"):
        measure(options=["--tier", "A"])
    with pytest.raises(KikiteError, match="separately"):
        run("evaluate", tmp_path, __file__)


def test_what_a_crash_or_an_early_copy_leaves_hides_no_call(model, tmp_path, measure):
    talk = reply(ask(reply(ask(begin(model, tmp_path)))))
    measure(talk)
    whole = talk.listener.recording.path.rename(tmp_path / "CALL.KIKITE").read_bytes()
    (tmp_path / "A copy.kikite").write_bytes(whole[:700])
    (tmp_path / "empty.kikite").touch()
    (tmp_path / ".Trash").mkdir()
    (tmp_path / ".Trash" / "old.kikite").write_bytes(b"nothing")
    figures = measure()
    assert (figures["calls"], figures["turns"]) == (1, 2)
    assert "empty.kikite was cut short" in figures["caveats"][0]


def test_a_stray_call_does_not_take_the_place_of_a_corpus(model, tmp_path, measure, run):
    measure(reply(ask(begin(model, tmp_path))))
    (tmp_path / "mix.wav").touch()
    assert "not read: mix.wav" in run("evaluate", tmp_path).stderr
    for number in range(5):
        (tmp_path / f"{number}.eaf").touch()
    with pytest.raises(KikiteError, match="6 transcripts and recordings here, and also recorded"):
        run("train", tmp_path, "--out", tmp_path / "model")


def test_the_terminal_and_the_page_point_to_the_worst_moments(model, tmp_path, measure, run):
    measure(talk := interrupt(ask(begin(model, tmp_path)), 0.3, "<b>地図もください"))
    shown = run("evaluate", tmp_path, "--report", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text("utf-8")
    assert f"{QUESTION}▌<b>地図も" in shown
    assert f"{QUESTION}▌&lt;b&gt;地図も" in page
    assert talk.listener.recording.path.name in page
    assert (tmp_path / "page.html").stat().st_mode & 0o777 == 0o600
