"""A call's entries, taken to the disk by a thread, so that the call never waits for it."""

import atexit
import logging
import os
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from io import FileIO
from math import inf
from pathlib import Path
from secrets import token_hex
from time import monotonic

from kikite.calls import SUFFIX
from kikite.calls.call_file import FIRST_LINE, MAX_ENTRY_BYTES, pack
from kikite.calls.entries import LOSSES, CallEnd, CallOpening, Loss
from kikite.errors import KikiteError

#: What may wait for the disk: four minutes of 16 kHz PCM16.
MAX_BACKLOG_BYTES = 8 << 20
#: The most that a kill can lose, in time; and in size, where a call runs faster than real time.
_FLUSH_S, _FLUSH_BYTES = 0.1, 1 << 18
#: A file that is still open this long after its call is on a disk that has hung.
_HUNG_S = 5.0

_log = logging.getLogger(__name__)
#: Those whose threads are running.
_writers: set["CallWriter"] = set()


def check_folder(record: str | os.PathLike[str]) -> Path:
    """The folder to record in, made if need be."""
    folder = _absolute(record)
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        why = "It is a file" if isinstance(error, FileExistsError) else _cause(error)
        raise KikiteError(f"Cannot record calls in {folder}: {why}.") from error
    if not os.access(folder, os.W_OK | os.X_OK):
        raise KikiteError(f"Cannot record calls in {folder}: It is not writable.")
    return folder


def announce_folder(record: str | os.PathLike[str]) -> Path:
    """Checks it and says what it will hold. Only once, since later calls must not touch a disk."""
    return _announced(_absolute(record))


@cache
def _announced(folder: Path) -> Path:
    _log.warning("Kikite is recording calls in %s. The files hold speech.", check_folder(folder))
    return folder


def _absolute(record: str | os.PathLike[str]) -> Path:
    if not isinstance(record, str | os.PathLike) or not os.fspath(record):
        raise KikiteError("record must be the path of a folder, or None.")
    return Path(record).expanduser().absolute()


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or type(error).__name__


class CallWriter:
    """One call's file. After any loss it takes no more, so what it holds replays exactly."""

    def __init__(self, folder: Path, opening: Callable[[str, str], CallOpening]) -> None:
        """`opening` gets the call's id and its time. It runs on the thread, so it may be slow."""
        started, call_id = datetime.now(UTC), token_hex(8)
        self.path = folder / f"{started:%Y%m%d-%H%M%S}-{call_id}{SUFFIX}"
        #: Why the rest of the call is not in the file; None while all of it is.
        self.lost: Loss | None = None
        self._opening = lambda: opening(call_id, started.isoformat(timespec="seconds"))
        self._backlog = deque[bytes]()
        # Each count has a single writer, so they need no lock.
        self._added = self._written = 0
        self._finished = False
        self._hung_at = inf
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def active(self) -> bool:
        return not self._finished

    def add(self, entry: bytes, from_caller: bool) -> None:
        """The file is made once there is anything `from_caller`, so an idle listener has none."""
        if self._finished:
            return
        waiting = self._added - self._written
        if waiting > MAX_BACKLOG_BYTES or len(entry) > MAX_ENTRY_BYTES:
            self._lose("slow_disk" if waiting > MAX_BACKLOG_BYTES else "write_failed")
            return
        self._backlog.append(entry)
        self._added += len(entry)
        if self._thread is None and (from_caller or waiting > _FLUSH_BYTES):
            self._start()
        if waiting > _FLUSH_BYTES:
            self._wake.set()

    def finish(self) -> None:
        """Record no more. The file is whole a moment later."""
        self._finished, self._hung_at = True, min(self._hung_at, monotonic() + _HUNG_S)
        self._wake.set()

    def wait(self, timeout_s: float | None = None) -> bool:
        """After `finish`: whether the file was closed within that time."""
        if self._thread is not None:
            self._thread.join(timeout_s)
        return self._thread is None or not self._thread.is_alive()

    def _start(self) -> None:
        beside = (each for each in list(_writers) if each.path.parent == self.path.parent)
        if any(each._hung_at < monotonic() for each in beside):
            # Or each further call would leave a thread and a backlog behind.
            self._lose("slow_disk")
            return
        thread = threading.Thread(target=self._write, name="kikite-recording", daemon=True)
        _writers.add(self)
        try:
            thread.start()
        except RuntimeError as error:
            _writers.discard(self)
            self._lose("write_failed", _cause(error))
        else:
            self._thread = thread

    def _lose(self, loss: Loss, cause: str = "") -> None:
        self.lost = loss
        self.finish()
        _log.error("The call goes on, but %s ends here: %s.", self.path, cause or LOSSES[loss])

    def _write(self) -> None:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with FileIO(self.path, "x", opener=partial(os.open, mode=0o600)) as file:
                self._fill(file)
        except OSError as error:
            self._lose("write_failed", _cause(error))
        finally:
            self._backlog.clear()
            _writers.discard(self)

    def _fill(self, file: FileIO) -> None:
        #: Where the latest entries end: enough of them to make room for the mark of a loss.
        ends = deque[int](maxlen=8)
        try:
            _append(file, [FIRST_LINE + pack(self._opening())], ends)
            finished = False
            while not finished:
                # Read first, or an entry that came just before the finish could be missed.
                finished = self._finished
                entries = [self._backlog.popleft() for _ in range(len(self._backlog))]
                self._written += _append(file, entries, ends)
                if not finished:
                    self._wake.wait(_FLUSH_S)
                    self._wake.clear()
            _append(file, [pack(CallEnd(self.lost))], ends)
        except OSError:
            with suppress(OSError):
                self._mark_failure(file, ends)
            raise

    def _mark_failure(self, file: FileIO, ends: deque[int]) -> None:
        """A full disk has no room for the mark, so it takes the place of the last entry."""
        mark, size = pack(CallEnd("write_failed")), file.tell()
        if not ends:
            self.path.unlink()
            return
        file.seek(max((end for end in ends if end + len(mark) <= size), default=ends[-1]))
        file.write(mark)
        file.truncate()


def _append(file: FileIO, entries: list[bytes], ends: deque[int]) -> int:
    """Gives how many bytes they are. Even if it fails, `ends` has each that is whole."""
    end, joined = file.tell(), b"".join(entries)
    rest = memoryview(joined)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    finally:
        size = end + len(joined) - len(rest)
        for entry in entries:
            if (end := end + len(entry)) <= size:
                ends.append(end)
    return len(joined)


@atexit.register
def _finish_all() -> None:
    writers, deadline = list(_writers), monotonic() + _HUNG_S
    for writer in writers:
        writer.finish()
    for writer in writers:
        writer.wait(max(deadline - monotonic(), 0))
