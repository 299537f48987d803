"""Recorded calls as a command's input, and the models that made them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kikite.commands.data_options import show_notes
from kikite.errors import KikiteError
from kikite.folder import BUNDLED, folder_digest
from kikite.model import Model, load

if TYPE_CHECKING:
    from kikite.calls.call_file import CallFile
    from kikite.calls.rerun import Observer, Rerun


def find_calls(paths: Sequence[Path]) -> list[Path]:
    """Empty if none of `paths` is or holds a recorded call."""
    from kikite.calls.call_file import calls_in

    found = {path: list(calls_in(path)) for path in paths}
    if any(found.values()) and (other := next((p for p in paths if not found[p]), None)):
        raise KikiteError(f"{other} holds no recorded call. Give calls and other data separately.")
    return list(dict.fromkeys(call for calls in found.values() for call in calls))


def refuse_for_calls(**options: object) -> None:
    """Each is an option's name and its value, where one that was left out is false."""
    if given := [name for name, value in options.items() if value]:
        raise KikiteError(f"--{given[0].replace('_', '-')} doesn't apply to recorded calls.")


class CallModels:
    """Finds the model that a call was recorded with, by its digest. Nothing is downloaded."""

    def __init__(self, *at_hand: Model) -> None:
        self._models: dict[str, Model | None] = {each.identity.digest: each for each in at_hand}

    def of(self, call: "CallFile") -> Model | None:
        wanted = call.opening.model
        if wanted.digest and wanted.digest not in self._models:
            folders = (BUNDLED, Path(wanted.folder or BUNDLED))
            found = next((each for each in folders if folder_digest(each) == wanted.digest), None)
            self._models[wanted.digest] = load(found) if found else None
        return self._models.get(wanted.digest)


class CallShelf:
    """Calls that are replayed one at a time, each to its own model, so that memory stays flat."""

    def __init__(self, paths: Sequence[Path], stand_in: Model, skip_broken: bool) -> None:
        from kikite.calls.call_file import CallFile

        self._stand_in, self._skip_broken = stand_in, skip_broken
        self._models = CallModels(stand_in)
        #: By id, so that a copy counts once.
        self._calls: dict[str, CallFile] = {}
        for path in paths:
            try:
                call = CallFile.open(path)
            except KikiteError as error:
                self._skip(error)
            else:
                self._calls.setdefault(call.opening.id, call)

    @property
    def calls(self) -> "list[CallFile]":
        return list(self._calls.values())

    def replay(
        self, call: "CallFile", judges: Sequence[Model], observer: "Observer | None" = None
    ) -> "Rerun":
        from kikite.calls.rerun import rerun

        model = self._models.of(call) or self._stand_in
        return rerun(call, model, judges=judges, observer=observer)

    def replay_all(
        self, judges: Sequence[Model], on_progress: Callable[[float], object]
    ) -> "Iterator[Rerun]":
        """With no `judges`, each call's own model is its judge."""
        calls = self.calls
        for done, call in enumerate(calls, 1):
            try:
                yield self.replay(call, judges)
            except KikiteError as error:
                self._skip(error)
                del self._calls[call.opening.id]
            on_progress(done / len(calls))
        if not self._calls:
            raise KikiteError("None of the calls could be read.")

    def _skip(self, error: KikiteError) -> None:
        if not self._skip_broken:
            raise KikiteError(f"{error} To go on without it, add --skip-broken.") from error
        show_notes([f"Left out: {error}"])
