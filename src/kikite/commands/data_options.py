"""The options with which every command reads and labels conversations."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kikite.errors import KikiteError
from kikite.files.outputs import printable

if TYPE_CHECKING:
    from kikite.corpora import Dataset, Party, ReadOptions

_PANEL = "Reading the data"

Paths = Annotated[
    list[Path],
    typer.Argument(
        metavar="DATA", help="Transcripts or recordings, or folders or archives of them."
    ),
]
Tiers = Annotated[
    list[str] | None,
    typer.Option(
        "--tier",
        metavar="NAME",
        help="A tier that holds speech; * matches anything. Repeat for each. Inferred if left out.",
        rich_help_panel=_PANEL,
    ),
]
TrpTiers = Annotated[
    list[str] | None,
    typer.Option(
        "--trp-tier",
        metavar="NAME",
        help="A tier or column of TRP labels. If left out, any with TRP in its name.",
        rich_help_panel=_PANEL,
    ),
]
ClassTiers = Annotated[
    list[str] | None,
    typer.Option(
        "--class-tier",
        metavar="NAME",
        help="A tier or column of response classes, such as 相槌 and 感心. Inferred if left out.",
        rich_help_panel=_PANEL,
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=TITLE",
        help="The title or number of a table's column of text, speaker, start, end, duration, "
        "conversation, trp or class. Repeat for each. Inferred if left out.",
        rich_help_panel=_PANEL,
    ),
]
ListenerName = Annotated[
    str | None,
    typer.Option(
        "--listener",
        metavar="NAME",
        help="A speaker who only gives listening responses; or 'all', to pool several.",
        rich_help_panel=_PANEL,
    ),
]
Speakers = Annotated[
    list[str] | None,
    typer.Option(
        "--speaker",
        metavar="NAME",
        help="Predict in this speaker's turns alone; * matches anything. Repeat for each.",
        rich_help_panel=_PANEL,
    ),
]
Agents = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        metavar="NAME",
        help="Predict for this party alone: in everyone's turns but its own.",
        rich_help_panel=_PANEL,
    ),
]
SplitsFile = Annotated[
    Path | None,
    typer.Option(
        "--splits",
        metavar="FILE",
        help="JSON that lists file names under train, dev and test. If left out, split by speaker.",
        rich_help_panel=_PANEL,
    ),
]
Channels = Annotated[
    str | None,
    typer.Option(
        "--channels",
        metavar="LEFT,RIGHT",
        help="The speakers on a stereo recording. If left out, told by who is loud when.",
        rich_help_panel=_PANEL,
    ),
]
SkipBroken = Annotated[
    bool,
    typer.Option(
        "--skip-broken",
        help="Name the files that can't be read, and go on without them.",
        rich_help_panel=_PANEL,
    ),
]
Asr = Annotated[
    str | None,
    typer.Option(
        "--asr",
        metavar="NAME_OR_FOLDER",
        help="The local Whisper model for recordings that have no transcript. Else small.",
        rich_help_panel=_PANEL,
    ),
]
TranscriptsFolder = Annotated[
    Path | None,
    typer.Option(
        "--transcripts",
        metavar="FOLDER",
        help="Where to keep the transcripts that are made. Else beside their recordings.",
        rich_help_panel=_PANEL,
    ),
]


def read_options(
    tier: Sequence[str] | None = None,
    trp_tier: Sequence[str] | None = None,
    channels: str | None = None,
    skip_broken: bool = False,
    *,
    column: Sequence[str] | None = None,
    class_tier: Sequence[str] | None = None,
) -> "ReadOptions":
    from kikite.corpora import ReadOptions

    speakers = _names([channels] if channels else None)
    return ReadOptions(
        _names(tier), _names(trp_tier), speakers, skip_broken, _columns(column), _names(class_tier)
    )


def party(speaker: Sequence[str] | None, agent: Sequence[str] | None) -> "Party":
    from kikite.corpora import Party

    return Party(_names(speaker), _names(agent))


def _columns(values: Sequence[str] | None) -> dict[str, str]:
    columns = {}
    # A title may have a comma of its own.
    for pair in (pair for value in values or () for pair in re.split(r",(?= *\w+=)", value)):
        field, equals, title = pair.replace("＝", "=").partition("=")
        if not equals:
            raise KikiteError(f"--column takes FIELD=TITLE, such as text={pair}.")
        columns[field.strip().lower()] = title.strip()
    return columns


def _names(values: Sequence[str] | None) -> tuple[str, ...]:
    return tuple(name.strip() for value in values or () for name in value.split(","))


def load(
    paths: Iterable[Path],
    *,
    tier: Sequence[str] | None = None,
    trp_tier: Sequence[str] | None = None,
    class_tier: Sequence[str] | None = None,
    column: Sequence[str] | None = None,
    listener: str | None = None,
    speaker: Sequence[str] | None = None,
    agent: Sequence[str] | None = None,
    splits: Path | None = None,
    channels: str | None = None,
    skip_broken: bool = False,
    asr: str | None = None,
    transcripts: Path | None = None,
    parts: Collection[str] = ("train", "dev", "test"),
) -> "Dataset":
    """Read, split and label, and tell the user how."""
    from kikite.commands.progress import stages_done
    from kikite.corpora import TranscriptMaker, load_dataset

    options = read_options(
        tier, trp_tier, channels, skip_broken, column=column, class_tier=class_tier
    )
    with stages_done() as on_progress:
        maker = TranscriptMaker(asr, transcripts, on_progress)
        dataset = load_dataset(
            paths, options, listener, splits, parts, party(speaker, agent), (), maker
        )
    show_notes(dataset.notes)
    return dataset


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        typer.echo(printable(note), err=True)
