"""Recorded calls as a command's input."""

from collections.abc import Sequence
from pathlib import Path

from kikite.commands.data_options import show_notes
from kikite.errors import KikiteError

_STRAY_FILES = 2


def find_calls(paths: Sequence[Path]) -> list[Path]:
    """Empty if none of `paths` is or holds a recorded call."""
    from kikite.calls.call_file import is_call
    from kikite.corpora.folders import list_files
    from kikite.corpora.selection import is_data, some

    given = (path.expanduser() for path in paths)
    found = {path: list_files(path) if path.is_dir() else [path] for path in given}
    files = dict.fromkeys(file for own in found.values() for file in own)
    calls, others = list(filter(is_call, files)), [file.name for file in files if is_data(file)]
    if not calls:
        return []
    if other := next((path for path in found if not any(map(is_call, found[path]))), None):
        raise KikiteError(f"{other} holds no recorded call. Give calls and other data separately.")
    # A mix and a few notes may lie among calls. With more than that, the calls may be the strays.
    if len(others) > len(calls) + _STRAY_FILES:
        raise KikiteError(
            f"There are {len(others):,} transcripts and recordings here, and also recorded calls: "
            f"{some([*map(str, calls)])}. Name the files of one kind, or keep the kinds apart."
        )
    if others:
        show_notes([f"Not recorded calls, so not read: {some(others)}."])
    return calls


def refuse_for_calls(**options: object) -> None:
    """Each is an option's name and its value, where one that was left out is false."""
    if given := [name for name, value in options.items() if value]:
        raise KikiteError(f"--{given[0].replace('_', '-')} doesn't apply to recorded calls.")
