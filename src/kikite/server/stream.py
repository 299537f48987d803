"""One WebSocket: audio and JSON in, events out. Every decision is its Listener's."""

import asyncio
from time import monotonic

from pydantic import ValidationError
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import Message
from starlette.websockets import WebSocket

from kikite.errors import KikiteError
from kikite.events import Event
from kikite.listener import Listener
from kikite.pauses import PauseWatcher
from kikite.reporting.records import aside_record, pause_record, scores_record
from kikite.server import limits, protocol
from kikite.server.monitoring import Monitor
from kikite.server.outbox import Outbox, StreamEnded
from kikite.server.recognition import Recognition
from kikite.server.transcription import Transcription

#: Other streams get their turn after this much of one stream's audio.
_SLICE_S = 0.1
_TICK_S = 0.02
#: Audio that is this late has stopped, as when a microphone is muted.
_STALL_S = 0.5


class Stream:
    def __init__(
        self,
        socket: WebSocket,
        listener: Listener,
        options: protocol.StreamOptions,
        recognition: Recognition,
        metrics: Monitor,
    ) -> None:
        self._socket = socket
        self._listener = listener
        self._options = options
        self._metrics = metrics
        self._outbox = Outbox(socket, metrics)
        recorded = {"recording": listener.recording.path.name} if listener.recording else {}
        self._outbox.send("ready", {"protocol": 1, "sample_rate": options.sample_rate, **recorded})
        self._pauses = PauseWatcher(listener) if options.pauses else None
        self._transcription: Transcription | None = None
        if options.recognise:
            self._transcription = Transcription(
                listener, options.sample_rate, recognition, self._push_text, self._outbox, metrics
            )
        self._messages = limits.Allowance(limits.STREAM_MESSAGES)
        self._audio = limits.Allowance(limits.STREAM_AUDIO_S)
        self._keeps_time = options.clock == "server"
        self._busy = False
        #: On the wall clock: the last message, and when the stream's time last moved.
        self._heard_at = monotonic()
        self._moved_at: float | None = None
        self._stall_s = 0.0

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._outbox.write())
                clock = tasks.create_task(self._keep_time())
                if self._transcription:
                    last_words = tasks.create_task(self._transcription.run())
                await self._read()
                clock.cancel()
                if self._transcription:
                    self._transcription.finish()
                    tasks.create_task(self._watch_for_hang_up())
                    await last_words
                self._report(self._listener.close())
                await self._outbox.flush()
                raise StreamEnded
        except* StreamEnded as endings:
            ending = endings.exceptions[0]
            assert isinstance(ending, StreamEnded)
            await self._outbox.close(ending)

    async def _receive(self) -> Message:
        received = await self._socket.receive()
        if received["type"] == "websocket.disconnect":
            raise StreamEnded
        return received

    async def _watch_for_hang_up(self) -> None:
        """A client that leaves before its last words must not keep its place, or Whisper busy."""
        while True:
            await self._receive()
            await asyncio.sleep(self._messages.spend(1))

    async def _read(self) -> None:
        """Until the client says close."""
        while True:
            self._busy = False
            received = await self._receive()
            self._busy, self._heard_at = True, monotonic()
            debt_s = self._messages.spend(1)
            try:
                if (audio := received.get("bytes")) is not None:
                    debt_s = max(debt_s, await self._hear(audio))
                elif not self._obey(protocol.MESSAGE.validate_json(received["text"])):
                    return
            except (ValidationError, KikiteError) as error:
                self._metrics.problems.labels("bad_message").inc()
                self._outbox.send("error", {"message": protocol.describe(error)})
            self._metrics.handling.observe(monotonic() - self._heard_at)
            if debt_s:
                self._metrics.problems.labels("rate").inc()
            # Even with no debt: a queue of messages would otherwise never let other streams in.
            await asyncio.sleep(debt_s)

    async def _hear(self, pcm16: bytes) -> float:
        """Returns how long the client must now wait."""
        if len(pcm16) % 2:
            raise KikiteError(f"PCM16 audio ends in half a sample: {len(pcm16)} bytes is odd.")
        listener, rate = self._listener, self._options.sample_rate
        size = 2 * round(_SLICE_S * rate)
        for start in range(0, len(pcm16), size):
            if start:
                await asyncio.sleep(0)
            piece = pcm16[start : start + size]
            self._report(listener.push_audio(piece))
            if self._transcription:
                self._transcription.hear(piece)
        seconds = len(pcm16) / 2 / rate
        if seconds:
            self._moved_at, self._stall_s = monotonic(), seconds + _STALL_S
        self._metrics.audio.inc(seconds)
        return self._audio.spend(seconds)

    def _obey(self, message: protocol.Message) -> bool:
        """Returns whether the stream goes on."""
        listener = self._listener
        match message:
            case protocol.Close():
                return False
            case protocol.Ping():
                pong = {"time": listener.time}
                if self._transcription:
                    pong["words_behind_s"] = round(self._transcription.behind_s, 3)
                self._outbox.send("pong", pong)
                return True
            case protocol.AskSetAside():
                segments = [aside_record(each) for each in listener.set_aside]
                self._outbox.send("set_aside", {"segments": segments})
                return True
            case protocol.Advance(seconds=seconds):
                self._keeps_time = False
                self._advance(seconds)
            case protocol.Text(text=text, final=final, until=until):
                self._push_text(text, final, until)
            case protocol.AwaitWords(until=until):
                self._report(listener.await_words(until))
            case protocol.EndTurn():
                self._report(listener.end_turn())
            case protocol.ClearTurn():
                self._report(listener.clear_turn())
            case protocol.Voice(speaking=speaking):
                self._report(listener.push_voice(speaking))
            case protocol.Agent(speaking=speaking, text=text, expect=expect):
                self._report(listener.push_agent(speaking, text, expect))
            case protocol.Configure():
                self._report(listener.configure(**message.for_listener()))
        self._moved_at = self._moved_at or monotonic()
        return True

    def _report(self, events: list[Event]) -> None:
        for note in self._pauses.look(events) if self._pauses else ():
            self._outbox.send("pause", pause_record(note))
        self._outbox.send_events(events)

    def _advance(self, seconds: float) -> None:
        if self._transcription and seconds:
            self._transcription.cut()
        self._report(self._listener.advance(seconds))

    def _push_text(self, text: str, final: bool, until: float | None) -> None:
        self._report(self._listener.push_text(text, final, until))
        if self._options.scores and (scores := self._listener.scores):
            self._outbox.send("scores", scores_record(until or self._listener.time, scores))

    async def _keep_time(self) -> None:
        """Let stream time pass while no audio moves it, so that no turn is left hanging."""
        overdue = False
        while (now := monotonic()) - self._heard_at < limits.MAX_IDLE_S:
            if not self._keeps_time:
                await asyncio.sleep(1)
                continue
            waited_s = 0.0 if self._moved_at is None or self._busy else now - self._moved_at
            # Only on a second look, since after a hiccup the audio may be here but still unread.
            if overdue and waited_s > self._stall_s:
                self._moved_at, self._stall_s = now, 0.0
                self._advance(waited_s)
            overdue = waited_s > self._stall_s
            await asyncio.sleep(min(max(self._stall_s - waited_s, _TICK_S), _STALL_S))
        raise StreamEnded(WS_1008_POLICY_VIOLATION, f"No message came for {limits.MAX_IDLE_S:g} s.")
