import pytest

from kikite.asr.whisper import Attempt, Recogniser
from kikite.word import Word


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Where transcripts go that can't lie beside their recordings."""
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "user" / name)
    return tmp_path / "user" / "kikite" / "transcripts"


@pytest.fixture
def heard(monkeypatch):
    """Stands in for Whisper, and lists the length of every sound that it was given."""
    lengths = []

    def attempt(self, sounds, window_s, hint="", no_repeats=0, timed=False):
        lengths.extend(map(len, sounds))
        return [_made_up(len(sound) / 16000, window_s) for sound in sounds]

    monkeypatch.setattr(Recogniser, "__init__", lambda self, model, workers: None)
    monkeypatch.setattr(Recogniser, "is_foreign", lambda self, path: False)
    monkeypatch.setattr(Recogniser, "attempt", attempt)
    return lengths


def _made_up(seconds, window_s):
    if window_s < 10:
        return Attempt("うん", -0.1, False)
    words = [Word("あちらへ", at / 2, at / 2 + 0.5) for at in range(int(2 * seconds))]
    return Attempt("".join(word.text for word in words), -0.1, False, tuple(words))
