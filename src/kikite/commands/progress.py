"""Progress for long work, on stderr so that results stay clean."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

#: A stage that is over sooner needs no bar.
_QUIET_S = 2.0
_LOG_EVERY_S = 60.0


@contextmanager
def fraction_done(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes how much is done, from 0 to 1."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, highlight=False)
    tenths_logged, logged_at = 0, monotonic()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(title, total=1)

        def report(fraction: float) -> None:
            nonlocal tenths_logged, logged_at
            progress.update(task, completed=fraction)
            # A log file can't redraw a bar, so it gets a line for each tenth, and each minute.
            due = int(fraction * 10) > tenths_logged or monotonic() - logged_at > _LOG_EVERY_S
            if due and not console.is_terminal:
                tenths_logged, logged_at = int(fraction * 10), monotonic()
                console.print(f"{title}: {int(100 * fraction)}%")

        yield report


@contextmanager
def stages_done() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that takes a stage's title and fraction. Only a long stage gets a bar."""
    stage, started, report = "", 0.0, None
    with ExitStack() as bar:

        def progress(title: str, fraction: float) -> None:
            nonlocal stage, started, report
            if title != stage:
                bar.close()
                stage, started, report = title, monotonic(), None
            if monotonic() - started >= _QUIET_S:
                report = report or bar.enter_context(fraction_done(title))
                report(fraction)

        yield progress
