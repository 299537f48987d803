import pytest
from typer.testing import CliRunner

import kikite
from kikite.audio import files
from kikite.commands import app


@pytest.fixture(scope="session")
def model():
    return kikite.load()


@pytest.fixture(scope="session")
def speech(demo):
    """先月、久しぶりに妹と軽井沢に行ったんですよ, which ends at 4.6 s, and 0.6 s of silence."""
    return files.read(demo / "story.ogg")[:84_000]


@pytest.fixture
def run():
    """Runs `kikite`, and raises what it raises."""
    return lambda *words: CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)
