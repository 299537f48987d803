"""Recordings turned into transcripts on every core, in a way that a stop doesn't undo."""

import os
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

import msgspec

from kikite.asr import DEFAULT_MODEL, Recogniser
from kikite.audio import RATE
from kikite.corpora.raw.bleed import Bleed, Pair
from kikite.corpora.raw.kept_files import Origin, private_as, write_kept
from kikite.corpora.raw.pairing import RawTalk
from kikite.corpora.raw.speech_lines import SpeechLine, speech_lines
from kikite.corpora.raw.stretches import stretches, survey
from kikite.errors import KikiteError
from kikite.files.outputs import printable


@dataclass(frozen=True)
class _DoneStretch:
    """A line of a journal: one stretch's speech."""

    origin: Origin
    span: tuple[int, int]
    lines: list[SpeechLine]


@dataclass
class _Journal:
    """The stretches of one recording that are done, in a hidden file beside its transcript."""

    talk: RawTalk
    transcript: Path
    origin: Origin
    done: dict[tuple[int, int], list[SpeechLine]] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    @property
    def path(self) -> Path:
        return self.transcript.with_name(f".{self.transcript.name}.partial")

    def load(self) -> None:
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            # A stop may have cut the line short.
            with suppress(msgspec.MsgspecError, UnicodeDecodeError):
                if (entry := msgspec.json.decode(line, type=_DoneStretch)).origin == self.origin:
                    self.done[entry.span] = entry.lines

    def add(self, span: tuple[int, int], lines: list[SpeechLine]) -> None:
        with self._lock:
            self.done[span] = lines
            self.path.touch(private_as(self.talk))
            with self.path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(_DoneStretch(self.origin, span, lines)))

    def finish(self, spans: list[tuple[int, int]]) -> None:
        lines = [line for span in spans for line in self.done[span]]
        write_kept(self.transcript, self.talk, self.origin, lines)
        self.path.unlink(missing_ok=True)


def _default_asr() -> str:
    """The same weights either way. OpenAI's own must be converted, which takes PyTorch."""
    convertible = find_spec("torch") and find_spec("transformers")
    return f"openai/whisper-{DEFAULT_MODEL}" if convertible else DEFAULT_MODEL


def recognise_all(
    targets: Mapping[Path, RawTalk],
    asr: str | None,
    on_progress: Callable[[float], object],
    unusable: list[str],
) -> bool:
    """Write each talk's transcript to its path, or add to `unusable` why not.

    Returns whether a stopped run was resumed.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    total_s = sum(talk.duration_s for talk in targets.values())
    run = _Run(asr or _default_asr(), cores or 1, total_s, on_progress)
    try:
        for transcript, talk in targets.items():
            run.start(talk, transcript, unusable)
        run.settle(0)
    finally:
        run.close()
    return run.resumed


class _Run:
    """One thread decodes and writes. The others spend their time in Whisper, without the GIL."""

    def __init__(
        self, asr: str, cores: int, total_s: float, on_progress: Callable[[float], object]
    ) -> None:
        self._pool = ThreadPoolExecutor(cores)
        self.resumed = False
        self._asr, self._cores, self._on_progress = asr, cores, on_progress
        self._total_s, self._done_s = total_s, 0.0
        #: What is left to do on this thread, in order. Each step may wait for a stretch.
        self._steps: deque[Callable[[], None]] = deque()

    @cached_property
    def _recogniser(self) -> Recogniser:
        """Recordings that are refused need no download."""
        return Recogniser(self._asr, self._cores)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        if self._steps:
            self._recogniser.stop()
        self._pool.shutdown()

    def start(self, talk: RawTalk, transcript: Path, unusable: list[str]) -> None:
        try:
            bleed, outline = survey(talk)
        except KikiteError as error:
            unusable.append(str(error))
            self._advance(talk.duration_s)
            return
        if self._recogniser.is_foreign(talk.paths[0]):
            unusable.append(f"{talk} is not in Japanese, and Whisper would only translate it.")
            self._advance(talk.duration_s)
            return
        stem, name, model = map(printable, (transcript.stem, talk.name, Path(self._asr).name))
        origin = Origin(stem, name, talk.digest, outline, model, bleed.audible)
        journal, spans = _Journal(talk, transcript, origin), []
        transcript.parent.mkdir(0o700, parents=True, exist_ok=True)
        journal.load()
        self.resumed |= bool(journal.done)
        for first, samples in stretches(talk):
            spans.append(span := (first, first + samples.shape[1]))
            if span in journal.done:
                self._advance(samples.shape[1] / RATE)
                continue
            work = self._pool.submit(self._hear, journal, bleed, span, samples)
            self._steps.append(partial(self._await, work, samples.shape[1] / RATE))
            self.settle(2 * self._cores)
        self._steps.append(partial(journal.finish, spans))

    def settle(self, leaving: int) -> None:
        while len(self._steps) > leaving:
            self._steps[0]()
            self._steps.popleft()

    def _hear(self, journal: _Journal, bleed: Bleed, span: tuple[int, int], samples: Pair) -> None:
        journal.add(span, speech_lines(self._recogniser, bleed, span[0], samples))

    def _await(self, work: Future[None], seconds: float) -> None:
        while not wait([work], timeout=1).done:
            self._advance(0)
        work.result()
        self._advance(seconds)

    def _advance(self, seconds: float) -> None:
        self._done_s += seconds
        self._on_progress(self._done_s / max(self._total_s, self._done_s, 1))
