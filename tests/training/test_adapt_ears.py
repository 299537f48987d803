import json
import shutil
from pathlib import Path

import numpy as np
from turns.dialogues import CONTOURS, hum, write_prosodic, write_worded
from typer.testing import CliRunner

import kikite
from kikite.commands import app


def train(folder, *options):
    arguments = [folder / "talks", "--out", folder / "m", "--epochs", 1, *options]
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)


def test_the_ears_learn_what_the_words_do_not_tell(tmp_path):
    write_prosodic(tmp_path / "talks", length=30)
    ears = json.loads(train(tmp_path, "--profile", "tour", "--json").stdout)["ears"]
    assert ears["dev_loss"] < ears["dev_loss_before"] / 2
    model = kikite.load(tmp_path / "m")
    noise = np.random.default_rng(0).normal(0, 0.001, 9600)
    for (trp, shift), glide in CONTOURS.items():
        audio = np.pad(hum(glide, 180), (0, 1600)) + noise
        by_ear, both = (model.score(text, "", "tour", audio) for text in ("", "切符と地図"))
        assert (by_ear.trp > 0.5, by_ear.shift > 0.5) == (trp, shift)
        assert (both.shift > 0.5) == shift
    assert "recorded pauses" in (tmp_path / "m" / "README.md").read_text("utf-8")


def test_without_audio_the_ears_are_kept_and_it_says_so(tmp_path):
    write_worded(tmp_path / "talks", "を見せて", conversations=6, length=20)
    assert "no audio" in train(tmp_path).stderr
    kept, bundled = (kikite.load(each).hear(hum(1, 180)) for each in (tmp_path / "m", None))
    assert kept.shift == bundled.shift


def test_a_model_without_ears_says_that_it_left_the_audio_unused(tmp_path):
    write_prosodic(tmp_path / "talks", length=12)
    shutil.unpack_archive(Path(__file__).parents[1] / "model" / "format-1.zip", tmp_path / "old")
    assert "has no ears" in train(tmp_path, "--from", tmp_path / "old").stderr
    assert not kikite.load(tmp_path / "m").has_ears


def test_the_ears_get_a_bounded_sample_of_the_pauses(tmp_path, monkeypatch):
    monkeypatch.setattr("kikite.training.adapt._MAX_EAR_PAUSES", (20, 20))
    write_prosodic(tmp_path / "talks", length=30)
    result = json.loads(train(tmp_path, "--json").stdout)
    assert (
        5 < result["ears"]["train_pauses"] < 40 < sum(result["counts"]["train"]["shift"].values())
    )
