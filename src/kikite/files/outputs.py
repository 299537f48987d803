"""Output that does no harm: files that replace no input and appear whole, and inert text."""

import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from kikite.errors import KikiteError

#: A scratch folder's writer takes the lock, and only then makes the folder for its draft.
_SCRATCH, _LOCK, _UNFINISHED = ".kikite-", "writer.lock", "unfinished-output"


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse before the work starts what would fail, or lose data, after it."""
    taken = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs]
    for path in outputs:
        if any(_same(path, other) for other in taken):
            raise KikiteError(f"{path} is also an input or another output. Choose another name.")
        if path.exists() and not path.is_file():
            raise KikiteError(f"Cannot write {path}: it is a folder or a device, not a file.")
        check_writable(path)
        taken.append(path)


def check_writable(path: Path) -> None:
    """Whether `path` could be made, with its missing parents. Nothing is left behind."""
    with _writing(path):
        folder = next(each for each in path.resolve().parents if each.exists())
        TemporaryFile(dir=folder).close()


def check_report(path: Path | None) -> None:
    """A page may replace an earlier one, but no other kind of file."""
    if path and path.is_file() and path.suffix.lower() not in (".html", ".htm"):
        raise KikiteError(f"--report writes HTML, and would destroy {path}. Choose another name.")


@contextmanager
def replacing(path: Path, overwrite: bool = True) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is whole.

    It may be a file or a folder. Without `overwrite`, whatever got to `path` first stays.
    """
    from filelock import FileLock

    target = path.resolve()
    with _exiting_on_signals(), ExitStack() as stack:
        with _writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_drafts(target.parent)
            scratch = TemporaryDirectory("", _SCRATCH, target.parent, ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch))
            stack.enter_context(FileLock(folder / _LOCK))
            (folder / _UNFINISHED).mkdir()
        draft = folder / _UNFINISHED / target.name
        yield draft
        if overwrite or not target.exists():
            draft.replace(target)


def printable(text: str) -> str:
    """One line with no control characters, which could steer a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def _remove_abandoned_drafts(folder: Path) -> None:
    """A writer that is killed outright leaves its draft, but the system releases its lock."""
    from filelock import FileLock

    for unfinished in folder.glob(f"{_SCRATCH}*/{_UNFINISHED}"):
        # Refused if its writer is still at work, or is another user.
        with suppress(OSError):
            with FileLock(unfinished.with_name(_LOCK), timeout=0):
                pass
            shutil.rmtree(unfinished.parent)


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KikiteError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Left to themselves, `kill` and a closed terminal end Python with no cleaning up."""
    endings = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    may_handle = threading.current_thread() is threading.main_thread()
    unhandled = [
        each for each in endings if may_handle and signal.getsignal(each) == signal.SIG_DFL
    ]
    for each in unhandled:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in unhandled:
            signal.signal(each, signal.SIG_DFL)
