"""Each IPU gets its own words, whatever Whisper drops or invents."""

import json

import numpy as np
import pytest
from raw.voices import RATE, mixed, read, tracks, write
from typer.testing import CliRunner

from kikite import KikiteError
from kikite.asr.ipu_texts import cut_at_joins, ipu_texts
from kikite.asr.whisper import Attempt, Recogniser
from kikite.audio import files
from kikite.audio.voice import Ipu
from kikite.commands import app
from kikite.word import Word

SOUND = np.random.default_rng(0).normal(0, 0.1, 60 * RATE).astype(np.float32)


class Scripted:
    """Gives its answers in order, and notes the sounds of each call."""

    def __init__(self, *answers):
        self.answers, self.calls = list(answers), []

    def attempt(self, sounds, window_s, *options):
        assert max(map(len, sounds)) <= window_s * RATE
        self.calls.append(len(sounds))
        return [self.answers.pop(0) for _ in sounds]


def timed(*words):
    return Attempt("".join(w[0] for w in words), -0.3, False, tuple(Word(*w) for w in words))


@pytest.mark.parametrize(
    "words",
    [
        [
            ("同", 0.4, 0.56),
            ("時", 0.56, 0.7),
            ("に", 0.7, 1.36),
            ("社", 1.36, 1.5),
            ("会", 1.5, 2),
        ],
        [("同", 0.4, 0.5), ("時", 0.5, 0.6), ("に", 0.6, 0.64), ("社", 0.64, 1.3), ("会", 1.3, 2)],
    ],
)
def test_a_word_that_was_given_the_silence_stays_with_its_bunsetsu(words):
    assert cut_at_joins(timed(*words).words, [1.0]) == ["同時に", "社会"]


def test_far_apart_speech_shares_a_window_and_what_was_skipped_is_tried_again():
    packed = timed(("駅に着いて、", 0.1, 2.2), ("帰りました。", 5.4, 7.4))
    whisper = Scripted(packed, Attempt("切符を買って", -0.3, False))
    found = ipu_texts(whisper, SOUND, [Ipu(1, 3), Ipu(20, 22), Ipu(50, 52)])
    assert [each.text for each in found] == ["駅に着いて、", "切符を買って", "帰りました。"]
    assert whisper.calls == [1, 1]


def test_speech_that_runs_on_is_cut_to_fit_the_windows():
    whisper = Scripted(*[timed(("ずっと長い話を続けていて" * 3, 0, 9))] * 6)
    (found,) = ipu_texts(whisper, SOUND, [Ipu(0, 40)])
    assert found.text.count("ずっと") == 3 * sum(whisper.calls) >= 12


@pytest.mark.parametrize(
    ("first", "second", "text", "doubtful"),
    [
        (("いいえ", -0.5), ("ええ。", -0.4), "いいえ", False),
        (("バイバイ", -1.4), ("はい。", -1.3), "はい。", False),
        (
            ("ご視聴ありがとうございました", -0.2),
            ("うん。うん。うん。うん。うん。", -0.9),
            "うん。",
            False,
        ),
        (("天使", -1.7), ("千日。", -1.4), "天使", True),
    ],
)
def test_a_brief_sound_is_taken_for_an_aizuchi_only_in_doubt(first, second, text, doubtful):
    whisper = Scripted(Attempt(*first, False), Attempt(*second, False))
    (found,) = ipu_texts(whisper, SOUND, [Ipu(1, 1.3)])
    assert (found.text, found.doubtful) == (text, doubtful)


@pytest.mark.parametrize(
    ("before", "brief", "confidence", "written"),
    [
        ("あちらへ", "天使", -1.7, "(? うん,天使)"),
        ("あちらへ", "文", -0.4, "(? うん,文)"),
        ("あちらへ", "ん?", -0.4, "(? うん,ん)"),
        ("あちらへ", "へえ", -0.4, "へえ"),
        ("どれですか?", "赤", -0.4, "赤"),
    ],
)
def test_a_misheard_aizuchi_is_marked_as_a_guess(
    tmp_path, heard, monkeypatch, before, brief, confidence, written
):
    def attempt(self, sounds, window_s, *options):
        said = [(before, at, at + 1) for at in range(int(len(sounds[0]) / RATE))]
        return [Attempt(brief, confidence, False) if window_s < 10 else timed(*said)] * len(sounds)

    monkeypatch.setattr(Recogniser, "attempt", attempt)
    write(tmp_path / "talk.wav", mixed(tracks()))
    response = read(tmp_path).conversations[0].utterances[1]
    assert response.as_written == written
    assert response.text == ("うん" if written.startswith("(") else brief)


def test_another_language_is_refused(tmp_path, whisper, demo):
    english = files.read(demo.parent / "tests" / "listen" / "english.ogg")
    quiet = np.zeros_like(english)
    write(tmp_path / "talk.wav", mixed(np.block([[english, quiet], [quiet, english]]), bleed=0))
    with pytest.raises(KikiteError, match="not in Japanese"):
        read(tmp_path, asr=str(whisper))


def test_one_recording_alone_trains_and_evaluates_words_and_ears(tmp_path, whisper):
    def run(command, *options):
        arguments = [command, tmp_path / "talks", "--json", *options]
        result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        return json.loads(result.stdout)

    write(tmp_path / "talks" / "talk.wav", mixed(tracks(times=4)))
    trained = run("train", "--out", tmp_path / "m", "--asr", whisper, "--epochs", 1)
    assert trained["parts"] == ["timing", "turn"]
    assert trained["ears"]["train_pauses"] >= 10
    assert "行った" in (tmp_path / "talks" / "talk.eaf").read_text("utf-8")
    measured = run("evaluate", "--model", tmp_path / "m")
    assert measured["models"][0]["heard_pauses"] > 0
    assert "Split in time" in " ".join(measured["notes"])
