"""Recorded calls, and the models that made them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kikite.calls.call_file import CallFile, EmptyCall
from kikite.calls.rerun import Rerun, rerun
from kikite.errors import KikiteError
from kikite.folder import BUNDLED, folder_digest
from kikite.model import Model, load


class CallModels:
    """Finds the model that a call was recorded with, by its digest. Nothing is downloaded."""

    def __init__(self, *at_hand: Model) -> None:
        self._models: dict[str, Model | None] = {each.identity.digest: each for each in at_hand}

    def of(self, call: CallFile) -> Model | None:
        wanted = call.opening.model
        if wanted.digest and wanted.digest not in self._models:
            folders = (BUNDLED, Path(wanted.folder or BUNDLED))
            found = next((each for each in folders if folder_digest(each) == wanted.digest), None)
            self._models[wanted.digest] = load(found) if found else None
        return self._models.get(wanted.digest)


class CallShelf:
    """Its calls are replayed one at a time, each to its own model, or else to `stand_in`."""

    def __init__(self, paths: Sequence[Path], stand_in: Model, skip_broken: bool = False) -> None:
        #: Why each file that is left out could not be read.
        self.skipped: list[str] = []
        #: By id, so that copies count once. One that was made during its call is the shorter.
        self.calls: dict[str, CallFile] = {}
        self._stand_in, self._skip_broken = stand_in, skip_broken
        self._models = CallModels(stand_in)
        for path in paths:
            try:
                call = CallFile.open(path)
            except KikiteError as error:
                self._skip(error)
            else:
                copies = self.calls.get(call.opening.id, call), call
                self.calls[call.opening.id] = max(copies, key=lambda c: c.path.stat().st_size)

    def latest_model(self) -> Model:
        """The one that took the latest call, and so is presumably in use."""
        latest = max(self.calls.values(), key=lambda call: call.opening.started, default=None)
        return (latest and self._models.of(latest)) or self._stand_in

    def replay(self, call_id: str, judges: Sequence[Model], with_sounds: bool = False) -> Rerun:
        """The call's own model is the first judge of each silence, and `judges` follow."""
        call = self.calls[call_id]
        model = self._models.of(call) or self._stand_in
        return rerun(call, model, judges=[model, *judges], with_sounds=with_sounds)

    def replay_all(
        self,
        judges: Sequence[Model],
        on_progress: Callable[[float], object],
        with_sounds: bool = False,
    ) -> Iterator[Rerun]:
        ids = list(self.calls)
        for done, call_id in enumerate(ids, 1):
            try:
                yield self.replay(call_id, judges, with_sounds)
            except KikiteError as error:
                self._skip(error)
                del self.calls[call_id]
            on_progress(done / len(ids))
        if not self.calls:
            raise KikiteError(f"None of the calls could be read. {self.skipped[0]}")

    def _skip(self, error: KikiteError) -> None:
        if not (self._skip_broken or isinstance(error, EmptyCall)):
            raise KikiteError(f"{error} To go on without it, add --skip-broken.") from error
        self.skipped.append(f"Left out: {error}")
