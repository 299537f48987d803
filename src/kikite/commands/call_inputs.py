"""Recorded calls as a command's input."""

from collections.abc import Sequence
from pathlib import Path

from kikite.commands.data_options import show_notes
from kikite.errors import KikiteError


def find_calls(paths: Sequence[Path]) -> list[Path]:
    """Empty if none of `paths` is or holds a recorded call."""
    from kikite.calls.call_file import calls_in

    found = {path: calls_in(path) for path in paths}
    if any(found.values()) and (other := next((p for p in paths if not found[p]), None)):
        raise KikiteError(f"{other} holds no recorded call. Give calls and other data separately.")
    calls = list(dict.fromkeys(call for own in found.values() for call in own))
    if calls:
        show_notes([f"Recorded calls: {len(calls):,}. No other kind of file is read with them."])
    return calls


def refuse_for_calls(**options: object) -> None:
    """Each is an option's name and its value, where one that was left out is false."""
    if given := [name for name, value in options.items() if value]:
        raise KikiteError(f"--{given[0].replace('_', '-')} doesn't apply to recorded calls.")
