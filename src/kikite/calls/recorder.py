"""A listener that notes all that it is given, and all that it decides."""

import asyncio
import weakref
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from kikite.audio.voice import Samples, as_samples
from kikite.calls import entries
from kikite.calls.call_file import pack
from kikite.calls.writer import CallWriter, announce_folder
from kikite.events import Event
from kikite.listener import Listener
from kikite.listener_options import ListenerOptions
from kikite.policy.scheduling import Review
from kikite.scores import Scorer

#: Longer audio is taken in pieces, so that the disk can keep up with a whole recording at once.
_PIECE = 1 << 16
#: The listener reads far less than this of the agent's text.
_AGENT_CHARS = 100_000
_CLOSE_WAIT_S = 1.0


class RecordingListener(Listener):
    """A call that raises changes nothing, and so is not noted."""

    recording: CallWriter

    def __init__(
        self,
        model: Scorer,
        identify: Callable[[], entries.ModelId],
        record: str | PathLike[str],
        sample_rate: int | None,
        **options: Any,
    ) -> None:
        self._reviews: list[entries.Reviewed] = []
        super().__init__(model, sample_rate, **options)
        rate, stored = None if sample_rate is None else int(sample_rate), _stored(self._options)
        self.recording = CallWriter(
            announce_folder(record),
            lambda call_id, started: entries.CallOpening(
                call_id, started, version("kikite"), identify(), rate, stored
            ),
        )
        weakref.finalize(self, self.recording.finish)

    def configure(self, **options: Any) -> list[Event]:
        events = super().configure(**options)
        return self._note(entries.ConfigureStep(_stored(self._options)), events)

    def push_audio(self, samples: Samples) -> list[Event]:
        self._check_open()
        checked, events = as_samples(samples), []
        for start in range(0, len(checked) or 1, _PIECE):
            piece = checked[start : start + _PIECE]
            step, stored = _smallest_exact(piece)
            events += self._note(step, super().push_audio(piece), stored, len(piece) > 0)
        return events

    def push_text(self, text: str, final: bool = False, until: float | None = None) -> list[Event]:
        events = super().push_text(text, final, until)
        step = entries.TextStep(_plain(text), bool(final), None if until is None else float(until))
        return self._note(step, events, from_caller=bool(text))

    def await_words(self, until: float) -> list[Event]:
        events = super().await_words(until)
        return self._note(entries.AwaitStep(float(until)), events)

    def push_voice(self, speaking: bool) -> list[Event]:
        events = super().push_voice(speaking)
        return self._note(entries.VoiceStep(bool(speaking)), events, from_caller=bool(speaking))

    def push_agent(self, speaking: bool, text: str = "", expect: str | None = None) -> list[Event]:
        events = super().push_agent(speaking, text, expect)
        said, asked = _plain(text)[-_AGENT_CHARS:], expect and _plain(expect)
        return self._note(entries.AgentStep(bool(speaking), said, asked), events)

    def end_turn(self) -> list[Event]:
        return self._note(entries.EndTurnStep(), super().end_turn())

    def clear_turn(self) -> list[Event]:
        return self._note(entries.ClearTurnStep(), super().clear_turn())

    def advance(self, seconds: float) -> list[Event]:
        events = super().advance(seconds)
        return self._note(entries.AdvanceStep(float(seconds)), events)

    def close(self) -> list[Event]:
        """Also waits a moment for the file, unless that would hold up an event loop."""
        events = self._note(entries.CloseStep(), super().close())
        self.recording.finish()
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            self.recording.wait(_CLOSE_WAIT_S)
        return events

    def _reviewer(self, options: ListenerOptions) -> Review | None:
        return options.review and _noting(options.review, self._reviews)

    def _note(
        self,
        step: entries.Step,
        events: list[Event],
        samples: bytes = b"",
        from_caller: bool = False,
    ) -> list[Event]:
        if self.recording.active:
            if events or self._reviews:
                decided = tuple(map(_with_plain_fields, events))
                step = structs.replace(step, events=decided, reviews=tuple(self._reviews))
            self.recording.add(pack(step, samples), from_caller)
        self._reviews.clear()
        return events


def _noting(review: Review, reviews: list[entries.Reviewed]) -> Review:
    def noted(response: Event, transcript: str) -> str | None:
        answer = None
        try:
            answer = review(response, transcript)
            return answer
        finally:
            said = _plain(answer) if isinstance(answer, str) else None
            reviews.append(entries.Reviewed(float(response.time), response.text, said))

    return noted


def _smallest_exact(samples: NDArray[np.float32]) -> tuple[entries.AudioStep, bytes]:
    scaled = samples * 32768
    whole = scaled.astype(np.int32).astype("<i2")
    if (whole == scaled).all():
        return entries.AudioStep(), whole.tobytes()
    return entries.AudioStep("float32"), samples.astype("<f4").tobytes()


def _stored(options: ListenerOptions) -> entries.CallOptions:
    return entries.CallOptions(
        _plain(options.profile),
        "casual" if options.register == "casual" else "polite",
        float(options.frequency),
        float(options.patience),
        None if options.timeout_s is None else float(options.timeout_s),
        bool(options.early),
        tuple(options.urgent),
        float(options.hold_s),
        options.review is not None,
    )


def _with_plain_fields(event: Event) -> Event:
    return replace(event, time=float(event.time), probability=float(event.probability))


def _plain(text: str) -> str:
    """Frameworks give subclasses, such as enums and timed strings, which can't be stored."""
    return "".join(text)
