"""A pace in a model folder changes the waits of its listeners."""

import json
from dataclasses import replace
from math import log

import pytest
from engine.talk import Talk

import kikite
from kikite.folder import StoredPace, read_parts, write_model, write_pace

QUESTION = "駅はどこですか"


@pytest.fixture
def paced(tmp_path):
    def write(weights):
        timing, turn, class_weights = read_parts()
        write_pace(tmp_path / "pace", StoredPace({"chat": weights}), "A test's pace.\n")
        write_model(tmp_path / "m", timing, replace(turn, pace=tmp_path / "pace"), class_weights)
        return kikite.load(tmp_path / "m")

    return write


def waited(model, text, **options):
    return Talk(model, sample_rate=None, **options).say(text).wait(30).waited


def test_a_pace_changes_the_waits_of_its_own_profile_and_kind_of_ending(paced):
    bundled, model = kikite.load(), paced({"reason:question": log(3)})
    assert waited(model, QUESTION) == pytest.approx(3 * waited(bundled, QUESTION), abs=1e-4)
    assert waited(model, QUESTION, patience=2) == pytest.approx(2 * waited(model, QUESTION), 1e-4)
    assert waited(model, "昨日は駅の") == waited(bundled, "昨日は駅の")
    interview = {"profile": "interview"}
    assert waited(model, QUESTION, **interview) == waited(bundled, QUESTION, **interview)


@pytest.mark.parametrize(("weight", "wait_s"), [(100, 4.0), (-100, 0.2)])
def test_no_pace_passes_the_limits_or_changes_a_cry_or_a_hold(paced, weight, wait_s):
    model = paced({"all": weight})
    assert waited(model, QUESTION) == wait_s <= model.listener().longest_wait_s
    assert waited(model, QUESTION, timeout_s=3) == min(wait_s, 3)
    for text in ("助けて", "少々お待ちください"):
        assert waited(model, text) == waited(kikite.load(), text)


def test_a_folder_with_a_pace_has_a_format_that_older_releases_refuse(paced, tmp_path):
    model = paced({"all": 1.0})
    assert json.loads((model.folder / "model.json").read_text())["format"] == 3
    assert model.has_ears
    timing, turn, weights = read_parts(model.folder)
    write_model(tmp_path / "kept", read_parts()[0], turn, weights)
    write_model(tmp_path / "dropped", timing, read_parts()[1], weights)
    assert kikite.load(tmp_path / "kept").paces == model.paces
    assert kikite.load(tmp_path / "dropped").paces == {}
