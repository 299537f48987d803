"""Talk that was not made to test urgency or holds, as pauses to give to a listener."""

from pathlib import Path

from benchmarks.real_calls.hazumi import Break
from benchmarks.real_calls.rows import FOLDER
from kikite import corpora
from recipes.bundled import written
from recipes.bundled.notation import words

#: A sample is enough, and takes under a minute.
_EVERY = 3


def nucc_pauses(folder: Path) -> list[Break]:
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


def written_ends() -> list[Break]:
    """The turn ends in the dev files of data/spoken. A few of them are true holds or cries."""
    return [
        Break(words(before), words(turn), True)
        for path in written.written_files(dev=True)
        for dialogue in written.read_dialogues(path)
        for before, turn in zip(["", *dialogue.turns], dialogue.turns, strict=False)
    ]
