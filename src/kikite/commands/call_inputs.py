"""Recorded calls as a command's input."""

from collections.abc import Sequence
from pathlib import Path

from kikite.errors import KikiteError


def find_calls(paths: Sequence[Path]) -> list[Path]:
    """Empty if none of `paths` is or holds a recorded call."""
    from kikite.calls.call_file import calls_in

    found = {path: calls_in(path) for path in paths}
    if any(found.values()) and (other := next((p for p in paths if not found[p]), None)):
        raise KikiteError(f"{other} holds no recorded call. Give calls and other data separately.")
    return list(dict.fromkeys(call for calls in found.values() for call in calls))


def refuse_for_calls(**options: object) -> None:
    """Each is an option's name and its value, where one that was left out is false."""
    if given := [name for name, value in options.items() if value]:
        raise KikiteError(f"--{given[0].replace('_', '-')} doesn't apply to recorded calls.")
