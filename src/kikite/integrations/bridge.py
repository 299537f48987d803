"""What every adapter needs: a listener on an event loop, and its events as things to do."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from os import PathLike
from typing import Any, Protocol, TypeVar

import numpy as np

from kikite import clips
from kikite.audio import RATE
from kikite.errors import log_failure
from kikite.events import Event, SetAside
from kikite.listener import Listener
from kikite.listener_options import ListenerOptions
from kikite.model import Model, load
from kikite.policy.profiles import HOLD_S
from kikite.policy.scheduling import Review
from kikite.text.expectation import read_expectation
from kikite.text.responses import Register

_TICK_S = 0.1
#: Audio is taken to have stopped after this many ticks without any; fewer are network jitter.
_IDLE_TICKS = 4

_News = TypeVar("_News")
_log = logging.getLogger(__name__)
_bundled = cache(load)


@dataclass(frozen=True, slots=True)
class Options:
    """The fields from `profile` to `timeout_s`, and from `early` on, go to `Model.listener`."""

    #: None: the bundled model, loaded once for all sessions.
    model: Model | None = None
    profile: str = "chat"
    register: Register = "polite"
    frequency: float = 1.0
    patience: float = 1.0
    timeout_s: float | None = None
    #: Mono PCM16 for a response's text at a sample rate. It runs on the event loop, so cache it.
    voice: Callable[[str, int], bytes] = clips.pcm16
    on_event: Callable[[Event], object] | None = None
    on_set_aside: Callable[[SetAside], object] | None = None
    early: bool = False
    urgent: Iterable[str] = ()
    hold_s: float = HOLD_S
    review: Review | None = None
    #: A folder in which to save each call, the user's speech included.
    record: str | PathLike[str] | None = None

    def listener(self, sample_rate: int) -> Listener:
        chosen = {each.name: getattr(self, each.name) for each in fields(ListenerOptions)}
        return (self.model or _bundled()).listener(sample_rate, record=self.record, **chosen)


@dataclass(frozen=True, slots=True)
class RunningTool:
    """Holds the floor, so that a はい doesn't cancel it and a real request does."""

    call_id: str


class TurnActions(Protocol):
    """What a framework is asked to do. Each action ends before the next begins."""

    async def open_turn(self) -> None:
        """The user's turn begins, so drop any reply that is being prepared."""

    async def interrupt(self) -> None:
        """The same, while the agent holds the floor."""

    async def show_words(self, words: str) -> None:
        """These words wait for an answer. They belong in the context if the call ends now."""

    async def respond(self, text: str) -> None:
        """Play a listening response."""

    async def stay_patient(self) -> None:
        """The user has asked for time, so put off any prompt for an idle user."""

    async def prepare(self, words: str) -> None:
        """The turn has probably ended with `words`."""

    async def resume(self) -> None:
        """It hadn't."""

    async def answer(self, words: str, revised: bool) -> None:
        """The turn is over, and adds `words` to the context. With none, restart what it dropped."""


class Bridge:
    """One session. Its calls never block, and `run` carries out the actions that follow."""

    def __init__(self, options: Options, actions: TurnActions) -> None:
        self.options = options
        self.listener = options.listener(RATE)
        self.has_recogniser = False
        #: The service hears the audio itself, and its transcripts come too late to be of use.
        self.speech_to_speech = False
        self._actions = actions
        self._due = asyncio.Queue[Callable[[], Awaitable[None]]]()
        self._idle_ticks = 0
        self._floor_holders: set[Hashable] = set()
        self._agent_text = ""
        #: What the app says that the agent asks for, and whether the agent has begun to ask.
        self._expect: str | None = None
        self._agent_spoke_last = False
        self._told_of_turn = False
        self._told_of_asides: tuple[SetAside, ...] = ()

    async def run(self) -> None:
        """Until cancelled."""
        clock = asyncio.create_task(self._keep_time())
        try:
            while True:
                action = await self._due.get()
                try:
                    await action()
                except Exception as error:  # One failed response must not end all turn-taking.
                    log_failure(_log, error)
                finally:
                    self._due.task_done()
        finally:
            clock.cancel()

    async def settle(self) -> None:
        """Wait for the actions so far."""
        await self._due.join()

    def hear_audio(self, pcm16: bytes | memoryview, sample_rate: int, channels: int) -> None:
        # Frameworks tell the rate only with the audio, so this is usually the first frame.
        if sample_rate != self.listener.sample_rate:
            self._renew_listener(sample_rate)
        samples = np.frombuffer(pcm16, "<i2")
        if channels > 1:
            samples = samples.reshape(-1, channels).mean(axis=1).astype(np.int16)
        self._idle_ticks = 0
        self._follow(self.listener.push_audio(samples))

    def expect_words(self) -> None:
        if not (self.has_recogniser or self.speech_to_speech):
            self.has_recogniser = True
            self._follow(self.listener.push_text(""))

    def set_speech_to_speech(self, speech_to_speech: bool) -> None:
        self.speech_to_speech = speech_to_speech
        if speech_to_speech and self.has_recogniser:
            self.has_recogniser = False
            self._renew_listener(self.listener.sample_rate or RATE)

    def hear_text(self, text: str, final: bool, until: float | None = None) -> None:
        if not self.speech_to_speech:
            self.has_recogniser = True
            self._follow(self.listener.push_text(text, final, until))
            waiting = self.listener.new_words if self._told_of_turn else ""
            self._queue(self._actions.show_words, waiting)

    def await_words(self, until: float) -> None:
        self._follow(self.listener.await_words(until))

    def hold_floor(self, *holders: Hashable) -> None:
        """The agent's voice, a tool call and a mute all keep the user from being answered."""
        was_held = bool(self._floor_holders)
        self._floor_holders.update(holders)
        if self._floor_holders and not was_held:
            self._agent_spoke_last = True
            self._report_agent(self._agent_text)

    def release_floor(self, *holders: Hashable) -> None:
        was_held = bool(self._floor_holders)
        self._floor_holders.difference_update(holders)
        if was_held and not self._floor_holders:
            text, self._agent_text = self._agent_text, ""
            self._report_agent(text)

    def release_tools(self) -> None:
        self.release_floor(*(each for each in self._floor_holders if isinstance(each, RunningTool)))

    def hear_agent_text(self, text: str) -> None:
        """More of what the agent says, or is about to."""
        self._agent_text += text
        if self._floor_holders:
            self._report_agent(self._agent_text)

    def expect(self, expect: str | None) -> None:
        """What the agent asks for in its present or next turn. It lasts until the user answers."""
        read_expectation(expect)
        self._expect = expect
        if self._agent_spoke_last:
            self._report_agent("")

    def configure(self, **changes: Any) -> None:
        events = self.listener.configure(**changes)
        self.options = replace(self.options, **changes)
        self._follow(events)

    def end_turn(self) -> None:
        self._follow(self.listener.end_turn())

    def clear_turn(self) -> None:
        self._told_of_turn = False
        self._queue(self._actions.resume)
        self._follow(self.listener.clear_turn())

    def hang_up(self) -> None:
        """The session is over, and any recording ends with it."""
        if self.listener.recording:
            self.listener.recording.finish()

    async def _keep_time(self) -> None:
        # Counting ticks, and not reading a clock, keeps a busy loop from looking like silence.
        while True:
            await asyncio.sleep(_TICK_S)
            if self._told_of_turn and not self.listener.speaking and self.listener.holding:
                self._queue(self._actions.stay_patient)
            self._idle_ticks += 1
            if self._idle_ticks >= _IDLE_TICKS:
                ticks = _IDLE_TICKS if self._idle_ticks == _IDLE_TICKS else 1
                self._follow(self.listener.advance(ticks * _TICK_S))

    def _report_agent(self, text: str) -> None:
        self._follow(self.listener.push_agent(bool(self._floor_holders), text, self._expect))

    def _follow(self, events: list[Event]) -> None:
        for event in events:
            self._translate(event)
            _tell(self.options.on_event, event)
        if not self._floor_holders:
            if self.listener.turn_open:
                self._open_turn()
            else:
                self._close_turn("")
        if self.options.on_set_aside is not None:
            told, self._told_of_asides = self._told_of_asides, self.listener.set_aside
            for aside in self._told_of_asides if told != self._told_of_asides else ():
                if aside not in told:
                    _tell(self.options.on_set_aside, aside)

    def _translate(self, event: Event) -> None:
        if event.kind in ("aizuchi", "response"):
            self._queue(self._actions.respond, event.text)
        elif event.kind == "yield_turn":
            self._told_of_turn = True
            self._queue(self._actions.interrupt)
        elif event.kind == "prepare":
            self._queue(self._actions.prepare, event.new_words)
        elif event.kind == "resume":
            self._queue(self._actions.resume)
        elif event.kind == "take_turn":
            if self._agent_spoke_last and event.new_words:
                self._expect = None
            self._agent_spoke_last = False
            # A short sound that the recogniser made nothing of is not worth a dropped reply.
            if event.new_words or not self.has_recogniser:
                self._open_turn()
            self._close_turn(event.new_words, revised=event.reason == "revised")

    def _open_turn(self) -> None:
        if not self._told_of_turn:
            self._told_of_turn, self._agent_text = True, ""
            self._queue(self._actions.open_turn)

    def _close_turn(self, words: str, revised: bool = False) -> None:
        if self._told_of_turn:
            self._told_of_turn = False
            self._queue(self._actions.answer, words, revised)

    def _queue(self, action: Callable[..., Awaitable[None]], *arguments: object) -> None:
        self._due.put_nowait(partial(action, *arguments))

    def _renew_listener(self, sample_rate: int) -> None:
        fresh = self.options.listener(sample_rate)
        self._follow(self.listener.close())
        self.listener = fresh
        if self._floor_holders:
            fresh.push_agent(True, self._agent_text, self._expect)
        if self.has_recogniser:
            fresh.push_text("")


def _tell(callback: Callable[[_News], object] | None, news: _News) -> None:
    try:
        if callback is not None:
            callback(news)
    except Exception as error:  # The events after this one may hold the user's words.
        log_failure(_log, error)
