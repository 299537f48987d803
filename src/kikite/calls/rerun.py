"""A recorded call, played to a new listener. The caller and the agent do just as they did."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from kikite.audio.voice import FRAME_S, as_samples
from kikite.calls import entries
from kikite.calls.call_file import CallFile
from kikite.calls.watching import CallerSound, CallerWords, OpenSilence, WatchedListener
from kikite.errors import KikiteError
from kikite.events import Event, SetAside
from kikite.listener_options import ListenerOptions
from kikite.replay import AgentTurn
from kikite.scores import Scorer
from kikite.tracking import NEVER

#: Gets the listener after each call to it, and the events that the call returned.
Observer = Callable[[WatchedListener, Sequence[Event]], object]


@dataclass(frozen=True, slots=True)
class Rerun:
    call: CallFile
    #: What was decided in the call, and what is decided now.
    recorded: Sequence[Event]
    events: Sequence[Event]
    #: When the agent began to answer a turn that was still to come, and that turn's event.
    overtaken: Sequence[tuple[float, Event]]
    sounds: Sequence[CallerSound]
    words: Sequence[CallerWords]
    agent_turns: Sequence[AgentTurn]
    silences: Sequence[OpenSilence]
    asides: Sequence[SetAside]
    has_recogniser: bool
    has_audio: bool
    #: Responses that the call's `review` never saw, and that therefore stand.
    unreviewed: int
    duration_s: float
    lost: entries.Loss | None


def rerun(
    call: CallFile,
    model: Scorer,
    changes: Mapping[str, Any] | None = None,
    judges: Sequence[Scorer] | None = None,
    observer: Observer | None = None,
    with_sounds: bool = False,
) -> Rerun:
    """`changes` are options that hold throughout. The silences get a plan from each of `judges`.

    With the call's own model and options, the events are exactly those that were recorded.
    """
    changes = changes or {}
    ListenerOptions(**changes)
    if "profile" in changes:
        model.check_profile(changes["profile"])
    return _CallPlayer(call, model, changes, judges or [model], observer, with_sounds).play()


def heard_audio(call: CallFile) -> Iterator[NDArray[np.float32]]:
    """At the call's rate, with silence wherever time passed without audio."""
    rate, owed = call.opening.sample_rate or 0, 0.0
    for step, samples in call.steps():
        if isinstance(step, entries.AdvanceStep):
            owed += step.seconds * rate
            while owed >= 1:
                yield (silence := np.zeros(min(int(owed), rate), np.float32))
                owed -= len(silence)
        elif isinstance(step, entries.AudioStep):
            yield _samples(step, samples)


def _samples(step: entries.AudioStep, stored: bytes) -> NDArray[np.float32]:
    form = np.dtype(step.form).newbyteorder("<")
    if len(stored) % form.itemsize:
        raise KikiteError("Its audio ends in part of a sample.")
    return as_samples(np.frombuffer(stored, form))


@dataclass
class _Answers:
    """Stands in for the call's `review`."""

    given: dict[tuple[float, str], str | None] = field(default_factory=dict)
    unreviewed: int = 0

    def __call__(self, response: Event, _: str) -> str | None:
        self.unreviewed += (response.time, response.text) not in self.given
        return self.given.get((response.time, response.text), response.text)


class _CallPlayer:
    def __init__(
        self,
        call: CallFile,
        model: Scorer,
        changes: Mapping[str, Any],
        judges: Sequence[Scorer],
        observer: Observer | None,
        with_sounds: bool,
    ) -> None:
        self._call, self._changes, self._observer = call, changes, observer
        self._answers = _Answers()
        self._recorded: list[Event] = []
        self._events: list[Event] = []
        self._overtaken: list[tuple[float, Event]] = []
        self._taken_in_call = self._taken_here = NEVER
        self._has_audio = False
        opening = call.opening
        self._listener = self._checked(
            lambda: WatchedListener(
                model, judges, with_sounds, opening.sample_rate, **self._options(opening.options)
            )
        )

    def play(self) -> Rerun:
        listener, lost = self._listener, None
        for step, samples in self._call.steps():
            if isinstance(step, entries.CallEnd):
                lost = step.lost
                continue
            self._answers.given = {(each.time, each.offered): each.answer for each in step.reviews}
            self._checked(self._give, step, samples)
            self._recorded += step.events
            self._taken_in_call = _last_turn(step.events, self._taken_in_call)
        listener.stop_watching()
        return Rerun(
            self._call,
            self._recorded,
            self._events,
            self._overtaken,
            listener.sounds,
            listener.words,
            listener.agent_turns,
            listener.silences,
            listener.asides,
            listener.has_recogniser,
            self._has_audio,
            self._answers.unreviewed,
            listener.time,
            lost,
        )

    def _checked(self, call: Callable[..., Any], *arguments: object) -> Any:
        try:
            return call(*arguments)
        except KikiteError as error:
            raise KikiteError(f"{self._call.path} can't be replayed. {error}") from error

    def _options(self, stored: entries.CallOptions) -> dict[str, Any]:
        review = self._answers if stored.review else None
        return {**structs.asdict(stored), "review": review, **self._changes}

    def _give(self, step: entries.Step, samples: bytes) -> None:
        listener = self._listener
        match step:
            case entries.AudioStep():
                self._give_audio(_samples(step, samples))
            case entries.TextStep():
                self._note(listener.push_text(step.text, step.final, step.until))
            case entries.AwaitStep():
                self._note(listener.await_words(step.until))
            case entries.VoiceStep():
                self._note(listener.push_voice(step.speaking))
            case entries.AgentStep():
                if step.speaking or step.text:
                    self._keep_up_with_agent()
                self._note(listener.push_agent(step.speaking, step.text, step.expect))
            case entries.AdvanceStep():
                self._note(listener.advance(step.seconds))
            case entries.ConfigureStep():
                self._note(listener.configure(**self._options(step.options)))
            case entries.EndTurnStep():
                self._note(listener.end_turn())
            case entries.ClearTurnStep():
                self._note(listener.clear_turn())
            case entries.CloseStep():
                self._note(listener.close())

    def _give_audio(self, samples: NDArray[np.float32]) -> None:
        self._has_audio |= len(samples) > 0
        # An observer would miss a pause that began and ended within one piece.
        size = round(FRAME_S * (self._listener.sample_rate or 0)) if self._observer else 0
        pieces = np.split(samples, range(size, len(samples), size)) if size else [samples]
        for piece in pieces:
            self._note(self._listener.push_audio(piece))

    def _keep_up_with_agent(self) -> None:
        """A more patient listener would otherwise carry answered words into the next turn."""
        if self._taken_here < self._taken_in_call and (planned := self._listener.planned_turn()):
            silent_since, take = planned
            if self._taken_here < silent_since <= self._taken_in_call:
                self._listener.end_turn()
                self._overtaken.append((self._listener.time, take))
                self._taken_here = self._listener.time

    def _note(self, events: list[Event]) -> None:
        self._events += events
        self._taken_here = _last_turn(events, self._taken_here)
        if self._observer:
            self._observer(self._listener, events)


def _last_turn(events: Sequence[Event], before: float) -> float:
    return max((each.time for each in events if each.kind == "take_turn"), default=before)
