"""`kikite train` on recorded calls, judged on simulated calls that it has not seen."""

import json
from math import inf
from random import Random

import numpy as np
import pytest
from engine.talk import Talk

import kikite
from benchmarks.tuning.closed_loop import play_call
from benchmarks.tuning.populations import Population, Reply
from kikite.calls.outcomes import outcomes_of
from kikite.calls.planning import TurnPlan
from kikite.evaluation.call_shelf import CallShelf
from kikite.evaluation.call_waits import SeenSilence, WaitTable
from kikite.evaluation.pause_sounds import audio_before
from kikite.folder import read_parts
from kikite.training import call_turns, tuning

THINGS = ("請求書", "領収書", "保証書", "申込書", "会員証", "説明書", "診察券", "整理券")


def replies(seed, pause_s):
    """Asked what they want, they always add a second sentence. Their last words just trail off."""
    random = Random(seed)
    for _ in range(2):
        said = f"{random.choice(THINGS)}をなくしました", "再発行はできますか"
        if pause_s:
            yield Reply("ご用件をどうぞ。", said, (pause_s * random.uniform(0.9, 1.1),))
        yield Reply("ほかにはございますか。", (f"あとは{random.choice(THINGS)}の",))


def play(model, seeds, pause_s=1.2, **options):
    truths = []
    for seed in seeds:
        listener = model.listener(sample_rate=None, **options)
        truths.append(
            play_call(listener, Population(((), ())), [*replies(seed, pause_s)], [1], seed)
        )
        assert not listener.recording or listener.recording.wait(60)
    waits_s = [wait_s for each in truths for wait_s in each.waits_s]
    return sum(each.cut_offs for each in truths), np.mean(waits_s)


@pytest.fixture(scope="module")
def calls(model, tmp_path_factory):
    play(model, range(12), record=(folder := tmp_path_factory.mktemp("calls")))
    return folder


@pytest.fixture
def train(run, tmp_path):
    def trained(*arguments):
        result = run("train", *arguments, "--out", tmp_path / "out", "--json")
        return json.loads(result.stdout), result.stderr, kikite.load(tmp_path / "out")

    return trained


def test_a_learnt_pace_halves_the_cut_offs_of_unseen_calls(model, calls, train, run):
    result, _, tuned = train(calls)
    assert (result["chosen"], result["recommended"]) == ("pace", str(tuned.folder))
    (cut_before, wait_before), (cut, wait) = (play(m, range(100, 106)) for m in (model, tuned))
    assert 2 * cut <= cut_before == 12
    assert result["held_out"]["pace"]["more_wait_ms"]["value"] <= 0
    # Once no caller is cut off, there is no cause to spend the rest of the wait.
    assert wait < 0.75 * wait_before
    assert "Not a fair test" in run("evaluate", calls, "--model", tuned.folder).stdout
    play(tuned, [0], record=(later := tuned.folder.with_name("later")))
    again = run("train", later, "--out", later / "again", "--json").stdout
    assert json.loads(again)["recommended"] == str(tuned.folder)
    assert kikite.load(later / "again").paces == tuned.paces
    stored = "".join(path.read_text("utf-8") for path in (tuned.folder / "pace").iterdir())
    assert not any(words in stored for words in (*THINGS, "ご用件"))


@pytest.mark.parametrize(
    ("count", "pause_s", "why"),
    [(8, 0, "only 0 cut-offs"), (3, 1.2, "It takes 6 calls")],
)
def test_with_nothing_to_learn_it_recommends_the_starting_model(
    model, train, tmp_path, count, pause_s, why
):
    play(model, range(count), pause_s, record=tmp_path / "calls")
    result, said, written = train(tmp_path / "calls")
    assert (result["chosen"], result["recommended"]) == (None, "bundled")
    assert why in said
    assert "Keep using the starting model" in said
    assert (written.paces, written.score("駅は")) == ({}, model.score("駅は"))


def test_calls_without_a_turn_do_not_count(model, train, tmp_path):
    for _ in range(6):
        talk = Talk(model, sample_rate=None, record=tmp_path / "calls").text("").voice(False)
        talk.say("駅の").wait(0.5).say("近くの").close().listener.recording.wait()
    result, said, _ = train(tmp_path / "calls")
    assert (result["pauses"], "and there are 0" in said) == (6, True)


def test_cut_offs_that_only_a_longer_wait_would_save_need_leave(model, train, run, tmp_path):
    for seed in range(10):
        listener, tosses = model.listener(sample_rate=None, record=tmp_path / "calls"), Random(seed)
        said = [("駅はどこですか",) * tosses.choice((1, 2)) for _ in range(6)]
        own = [Reply("どうぞ。", phrases, (1.0,)) for phrases in said]
        play_call(listener, Population(((), ())), own, [1], seed)
    refused = run("train", tmp_path / "calls", "--out", tmp_path / "same").stdout
    assert "don't support a gain" in refused
    assert "On held-out calls" in refused
    assert train(tmp_path / "calls", "--extra-wait", 1.5)[0]["chosen"] == "pace"


def test_a_gain_is_found_where_no_wait_can_be_shortened(model, train, tmp_path):
    for seed in range(8):
        listener = model.listener(sample_rate=None, record=tmp_path / "calls")
        own = [
            Reply("どうぞ。", (f"{each}の", "再発行はできますか"), (2.7,)) for each in THINGS[:3]
        ]
        play_call(listener, Population(((), ())), own, [1], seed)
    compared = train(tmp_path / "calls")[0]["held_out"]["pace"]
    assert (compared["before"]["cut_offs"] > 20, compared["after"]["cut_offs"]) == (True, 0)
    assert compared["more_wait_ms"]["value"] < 0.5


def test_no_time_is_saved_that_the_call_did_not_show():
    plan = TurnPlan(0, kikite.Event("take_turn", 3.0, 0), 0, 9, 0, 3, {}, False)
    table = WaitTable([SeenSilence("a", "chat", 0.0, inf, 1.0, (plan,))])
    waits_s = [table.waits_s(np.array([time]), table.take_times())[0] for time in (4, 2, 0.5)]
    assert waits_s == [4, 3, 2.5]


def silences_with_hidden_pauses(random, longest_s):
    """Unfinished speech gets 2.5 s and doubtful speech 0.5 s. Then half of the callers give way."""
    for number in range(10_000):
        unfinished = number % 2
        wait_s, traits = (2.5, {"unfinished": 1.0}) if unfinished else (0.5, {})
        plan = TurnPlan(0, kikite.Event("take_turn", wait_s, 0), 0, 9, 0, wait_s, traits, False)
        over = random.random() < (0.1 if unfinished else 0.5)
        pause_s, agent_s = random.uniform(0.2, longest_s), wait_s + random.uniform(0.4, 1.2)
        seen = pause_s < agent_s + 0.35 or (pause_s < agent_s + 1 and random.random() < 0.5)
        resumed = pause_s if seen and not over else inf
        yield SeenSilence(str(number % 20), "chat", 0.0, resumed, agent_s, (plan,)), over


@pytest.mark.parametrize(("longest_s", "least_hidden"), [(3.0, 800), (1.0, 0)])
def test_pauses_that_the_agent_cut_short_are_not_taken_for_ends(longest_s, least_hidden):
    silences, over = zip(*silences_with_hidden_pauses(Random(0), longest_s), strict=True)
    table = WaitTable(silences)
    assert table.ends.sum() - sum(over) >= least_hidden
    assert table.finished.sum() == pytest.approx(sum(over), rel=0.06)
    waits_s = table.take_times()
    mean_ms = table.compare(waits_s, waits_s).before.wait_ms.value
    assert mean_ms == pytest.approx(1000 * waits_s[list(over)].mean(), rel=0.04)


@pytest.fixture
def eager(monkeypatch):
    """Networks are trained on few examples, and kept whatever they are worth."""
    pytest.importorskip("torch")
    monkeypatch.setattr(call_turns, "LEAST_EXAMPLES", 5)
    monkeypatch.setattr(tuning, "_WORTH_NETWORKS", inf)
    monkeypatch.setattr(tuning, "_NETWORK_FOLDS", 2)
    monkeypatch.setattr(tuning._Candidate, "gains", lambda own, _: bool(own.networks))


@pytest.mark.parametrize("words", [True, False])
def test_words_and_ears_learn_from_calls_that_have_them(model, speech, tmp_path, eager, words):
    for number in range(6):
        talk = Talk(model, record=tmp_path / "calls", frequency=0, timeout_s=0.5)
        for said in ("先月妹と軽井沢に行きました", "それから温泉に入ったんですよ") * 2:
            talk.audio(speech[40_000 + 99 * number : 75_000])
            talk.events += talk.listener.push_text(said, True) if words else []
            talk.audio(speech[75_000:]).wait(0.2)
            if said.endswith("よ"):
                talk.agent(True, "そうですか").wait(2).agent(False)
        talk.close().listener.recording.wait()
    shelf = CallShelf(sorted((tmp_path / "calls").iterdir()), model)
    plan = tuning.TuningPlan(epochs=1)
    result = tuning.tune(shelf, model, tmp_path / "out", plan, lambda *_: None)
    assert result.chosen == ("pace + words + ears" if words else "pace + ears")
    tuned = kikite.load(tmp_path / "out")
    assert "recorded pauses" in (read_parts(tuned.folder)[1].ears / "README.md").read_text("utf-8")
    assert (tuned.ears.settings.fusion != model.ears.settings.fusion) == words
    assert (tuned.score("行きました") != model.score("行きました")) == words

    outcomes = outcomes_of(shelf.replay(next(iter(shelf.calls)), [], with_sounds=True))
    turns = call_turns.turns_of("a", outcomes, tmp_path / "a.wav")
    assert [turn.ipus[0].point.shift for turn in turns] == [False, True] * 2
    assert [len(turn.text) for turn in turns] == [13 * words, 27 * words] * 2
    heard = audio_before(turns[0].audio, [turn.ipus[0].end + 0.1 for turn in turns], 1.0)
    for sound, outcome in zip(heard, outcomes, strict=True):
        assert sound == pytest.approx(outcome.silence.sound[-16_000:], abs=1e-4)
