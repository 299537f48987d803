"""Ordinary talk among friends, as pauses to give to a listener."""

from pathlib import Path

from benchmarks.real_calls.hazumi import Break
from benchmarks.real_calls.rows import FOLDER
from kikite import corpora

#: A sample is enough, and takes under a minute.
_EVERY = 3


def read_pauses(folder: Path) -> list[Break]:
    """The transcribers' marks in the test split."""
    splits = corpora.split(
        corpora.read_all(folder).conversations, FOLDER.parent / "nucc-splits.json"
    )
    return [
        Break(turn.context, turn.text[: point.offset], point.shift)
        for turn in corpora.label(splits.test).turns
        for point in turn.points
        if point.shift is not None
    ][::_EVERY]
