from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from corpora.transcripts import csv_text, write
from engine.talk import FINISHED, FRAGMENT, scripted
from evaluation.dialogues import dialogue, write_dialogues

from kikite import KikiteError, Model, corpora, load
from kikite.audio.files import write_wav
from kikite.evaluation.results import evaluate
from kikite.evaluation.scoring import score_points
from kikite.reporting.document import Table
from kikite.reporting.evaluation_report import report


def turns_in(path):
    return corpora.label(corpora.read_all(path).conversations).turns


@pytest.fixture(scope="module")
def turns(tmp_path_factory):
    return turns_in(write_dialogues(tmp_path_factory.mktemp("talks")))


def test_a_model_that_knows_the_ends_beats_the_timer(turns):
    results = evaluate({"right": scripted()}, turns, lag_s=0)
    pauses = sorted(p.pause for t in turns for p in t.points if p.pause and p.shift is False)
    assert results.replay.pauses == len(pauses) == 40
    timer, own = results.replay.silence_timer.at_budget, results.models[0].turn_ends.at_budget
    assert timer.wait_ms.value == pytest.approx(1000 * pauses[-3])
    assert timer.cutoffs.value == 0.05
    assert timer.wait_ms.interval[0] < timer.wait_ms.interval[1]
    assert own.cutoffs.value <= 0.05
    assert own.wait_ms.value < 0.7 * timer.wait_ms.value


def test_late_words_lengthen_the_wait(turns):
    prompt, late = (
        evaluate({"right": scripted()}, turns, lag_s=lag_s).models[0].turn_ends.default
        for lag_s in (0, 0.9)
    )
    assert late.wait_ms.value >= 900 > prompt.wait_ms.value


def test_models_stand_side_by_side_with_their_errors(turns):
    hasty = scripted({"ですけど": FINISHED})
    right, wrong = evaluate({"right": scripted(), "hasty": hasty}, turns).models
    assert right.summary["shift_auc"].value == 1
    assert wrong.difference["shift_auc"].interval == (-0.5, -0.5)
    assert wrong.turn_ends.default.cutoffs.value > right.turn_ends.default.cutoffs.value
    assert not right.errors["shift"]
    error = wrong.errors["shift"][-1]
    assert (error.truth, error.decided) == ("hold", "shift")
    assert (error.before, error.after) == ("駅まで歩いたんですけど、", "道に迷いました。")


def test_errors_quote_the_transcript_with_its_line(tmp_path):
    rows = [
        ("B", 0, 1, "それで？"),
        ("A", 2, 4, "(F えー)ＪＲで行ったんですけど、"),
        ("A", 5, 6, "迷った。"),
    ]
    turns = turns_in(write(tmp_path / "trip.csv", csv_text([*rows, ("B", 7, 8, "どこで？")])))
    hasty = scripted({"ですけど": FINISHED})
    errors = evaluate({"hasty": hasty}, turns).models[0].errors["shift"]
    (error,) = [each for each in errors if each.truth == "hold" and each.time == 4]
    assert (error.context, error.before, error.after) == tuple(row[3] for row in rows)
    assert (error.file, error.line) == ("trip.csv", 3)


def test_the_trivial_baseline_never_responds_and_waits_as_the_timer_does(turns):
    results = evaluate({"right": scripted()}, turns)
    baseline, timing = results.baseline, results.models[0].timing
    none, points = timing.classes["none"].support, sum(map(sum, timing.confusion))
    assert (baseline.always["timing"], baseline.always["shift"]) == ("none", "shift")
    assert baseline.summary["timing_macro_f1"].value == pytest.approx(none / (none + points))
    assert baseline.summary["shift_auc"].value == 0.5
    assert baseline.summary["wait_ms"] is results.replay.silence_timer.at_budget.wait_ms
    assert baseline.summary.keys() == results.models[0].summary.keys()


@pytest.mark.parametrize(("conversations", "p"), [(1, None), (3, 0.25), (12, 2 / 1001)])
def test_a_difference_is_significant_only_over_enough_conversations(turns, conversations, p):
    many = [
        replace(t, conversation=str(n), ipus=()) for n in range(conversations) for t in turns[:4]
    ]
    models = {"right": scripted(), "hasty": scripted({"ですけど": FINISHED}), "same": scripted()}
    _, hasty, same = evaluate(models, many).models
    assert (hasty.p_values["shift_auc"], same.p_values["shift_auc"]) == (p, p and 1)


def recorded(folder):
    """Each utterance is a tone, which falls where the turn ends."""
    talk = dialogue(0)
    samples = np.zeros(round(16000 * (talk[-1][2] + 1)), np.float32)
    for _, start, end, text in talk:
        hertz = np.linspace(180, 120 if text[-1] in "。？" else 200, round(16000 * (end - start)))
        samples[round(16000 * start) :][: len(hertz)] = 0.2 * np.sin(hertz.cumsum() / 2546)
    write_wav(folder / "talk.wav", samples)
    return turns_in(write(folder / "talk.csv", csv_text(talk))), samples


def test_recorded_pauses_get_the_scores_of_a_user_who_gives_audio(tmp_path):
    (turns, samples), model = recorded(tmp_path), load()
    heard = [each for each in score_points(model, turns, "chat", bool) if each.by_ear]
    assert len(heard) == sum(len(turn.ipus) for turn in turns)
    for each in heard[:4]:
        audio = samples[: round(16000 * (each.point.time + 0.1))]
        both = model.score(each.turn.heard(each.point), each.turn.context, audio=audio)
        assert each.scores.shift == pytest.approx(both.shift, abs=0.01)
        assert each.by_ear.shift == pytest.approx(model.score("", audio=audio).shift, abs=0.01)


def test_the_ears_are_shown_apart_beside_a_model_that_has_none(tmp_path):
    turns, _ = recorded(tmp_path)
    results = evaluate({"deaf": scripted(), "ears": load()}, turns)
    deaf, hearing = results.models
    assert "shift_auc_by_ear" in hearing.summary.keys() - deaf.summary.keys()
    assert "deaf has no ears." in results.caveats
    summary = next(block for block in report(results, "").blocks if isinstance(block, Table))
    assert [row[2] for row in summary.rows if row[0] == "Shift AUC, ears alone"] == [None]


def test_the_ears_do_not_hear_a_pause_in_which_the_next_speaker_starts(tmp_path):
    recorded(tmp_path)
    rows = [("A", 0, 1, "着きました。"), ("B", 1.05, 2, "どこに"), ("B", 2.5, 3, "ですか")]
    turns = turns_in(write(tmp_path / "talk.csv", csv_text(rows)))
    results = evaluate({"m": load()}, turns)
    assert any("heard 2 of 3 pauses" in caveat for caveat in results.caveats)


def test_a_model_that_lacks_the_profile_runs_as_chat(turns):
    clinic = scripted()
    clinic.turn.profiles = ("clinic",)
    results = evaluate({"clinic": clinic, "plain": scripted()}, turns[:4], profile="clinic")
    assert [each.profile for each in results.models] == ["clinic", "chat"]
    with pytest.raises(KikiteError, match="Unknown profile"):
        evaluate({"plain": scripted()}, turns, profile="clinic")


class LoudEndings:
    """Calls a turn finished if the last sample that it hears is loud."""

    profiles, audio_s = ("chat",), 0.5

    def predict(self, queries):
        loud = [query.audio is not None and query.audio[-1] > 0.3 for query in queries]
        return np.array([FINISHED if each else FRAGMENT for each in loud], np.float32)


def test_audio_reaches_a_model_that_hears_it_and_stops_at_the_decision(tmp_path):
    talk = dialogue(0)
    samples = np.zeros(round(16000 * (talk[-1][2] + 1)), np.float32)
    for _, _, end, text in talk:
        # What follows the decision says the opposite.
        cut, finished = round(16000 * end), text.endswith(("。", "？"))
        samples[slice(cut - 160, cut) if finished else slice(cut, cut + 160)] = 0.5
    write_wav(tmp_path / "talk.wav", samples)
    heard = turns_in(write(tmp_path / "talk.csv", csv_text(talk)))
    model = Model(Path(), scripted().timing, LoudEndings(), (1, 1, 1))

    result = evaluate({"ears": model}, heard, lag_s=0).models[0]
    assert result.summary["shift_auc"].value == 1
    assert result.turn_ends.default.wait_ms.value < 600
    deaf = evaluate({"ears": model}, [replace(turn, audio=None) for turn in heard], lag_s=0)
    assert deaf.models[0].summary["shift_auc"].value == 0.5
    assert any("also hears audio" in caveat for caveat in deaf.caveats)
