"""Turn ends, interruptions and spoken listening responses for LiveKit Agents."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable
from functools import partial
from typing import Any, TypeVar
from weakref import WeakSet

from kikite.audio import RATE
from kikite.errors import KikiteError, require_extra
from kikite.integrations.bridge import Bridge, Options, RunningTool

require_extra("livekit", "livekit", "livekit.agents")

from livekit.agents import Agent, AgentSession, ModelSettings
from livekit.agents.voice import SpeechHandle, events

from kikite.integrations.livekit_checks import check_session, is_speech_to_speech
from kikite.integrations.livekit_hearing import AudioTap, node_output
from kikite.integrations.livekit_turns import POLL_S, SessionTurns

__all__ = ["Options", "TurnDetector"]

AnyAgent = TypeVar("AnyAgent", bound=Agent)


class TurnDetector:
    """Drives one `AgentSession`, which must be made with `**detector.session_options`.

    LiveKit's own detector interface only picks one of two delays, so this commits turns itself.
    """

    def __init__(self, options: Options | None = None) -> None:
        self._options = options or Options()
        # Loading the model now keeps that out of the call, and shows a bad option at once.
        self._options.listener(RATE)
        self._watcher: _SessionWatcher | None = None

    @property
    def session_options(self) -> dict[str, Any]:
        """Keyword arguments for `AgentSession`."""
        return {
            "turn_handling": {
                "turn_detection": "manual",
                "endpointing": {"min_delay": 0.0},
                "interruption": {"mode": "vad", "discard_audio_if_uninterruptible": False},
            },
            # This too would replace the user's audio with silence while the agent speaks.
            "aec_warmup_duration": None,
        }

    def attach(self, session: AgentSession[Any], agent: AnyAgent) -> AnyAgent:
        """Listen through `agent` and any that follow it, and return it. Call before it starts.

        Raises `KikiteError` if the two can't work with Kikite.
        """
        check_session(session, agent)
        if self._watcher is None:
            self._watcher = _SessionWatcher(self._options, session)
        elif session is not self._watcher.session:
            raise KikiteError("A TurnDetector serves one session. Make a new one for each.")
        self._watcher.wrap(agent)
        return agent

    def expect(self, expect: str | None) -> None:
        """Say what the agent asks for in its present or next turn, as `push_agent` takes it."""
        self._attached().expect(expect)

    def configure(self, **options: Any) -> None:
        """Change the listener's options in mid-call, as `Listener.configure` does."""
        self._attached().configure(**options)

    def _attached(self) -> Bridge:
        if self._watcher is None:
            raise KikiteError("This TurnDetector has no session yet. Call attach first.")
        return self._watcher.bridge


class _SessionWatcher:
    """Tells the listener what the session's agent does."""

    def __init__(self, options: Options, session: AgentSession[Any]) -> None:
        self.session = session
        self._turns = turns = SessionTurns(options, session)
        self.bridge = turns.bridge
        self._wrapped = WeakSet[Agent]()
        self._tap: AudioTap | None = None
        self._task = task = asyncio.create_task(self.bridge.run())
        vars(session).update(
            commit_user_turn=turns.commit_user_turn, clear_user_turn=turns.clear_user_turn
        )
        session.on("agent_state_changed", self._on_agent_state)
        session.on("conversation_item_added", self._on_item)
        session.on("speech_created", self._on_speech)
        session.on("tool_execution_updated", self._on_tool)
        session.on("close", lambda _: task.cancel())
        session.on("close", lambda _: self.bridge.hang_up())

    def wrap(self, agent: Agent) -> None:
        """Wrapping the instance keeps whatever nodes the agent's own class defines."""
        if agent not in self._wrapped:
            self._wrapped.add(agent)
            vars(agent).update(
                stt_node=partial(self._turns.relay.node, agent.stt_node),
                transcription_node=partial(self._transcription_node, agent.transcription_node),
            )

    @property
    def _responding(self) -> bool:
        speech = self.session.current_speech
        return speech is not None and speech is self._turns.response

    async def _transcription_node(
        self, own_node: Callable[..., Any], text: AsyncIterable[str], settings: ModelSettings
    ) -> AsyncIterator[str]:
        is_turn = not self._responding
        async for piece in node_output(own_node(text, settings)):
            if is_turn:
                self.bridge.hear_agent_text(piece)
            yield piece

    def _on_item(self, event: events.ConversationItemAddedEvent) -> None:
        item = event.item
        if item.type == "agent_handoff":
            self._follow(self.session.current_agent)
        elif item.type == "message" and item.role == "user" and item.content == [""]:
            # With manual turns, a session commits one as it closes, even if nothing was said.
            self.session.history.items.remove(item)

    def _follow(self, agent: Agent) -> None:
        """Each agent, the first included, is announced just before it starts or resumes."""
        self.wrap(agent)
        self.bridge.set_speech_to_speech(is_speech_to_speech(self.session, agent))
        self._tap_audio()
        # A tool that awaits an AgentTask runs for as long as that agent's whole conversation.
        self.bridge.release_tools()
        check_session(self.session, agent)

    def _tap_audio(self) -> None:
        source = self.session.input.audio
        if self.bridge.speech_to_speech and source is not None and source is not self._tap:
            self.session.input.audio = self._tap = AudioTap(self.bridge, source)

    def _on_agent_state(self, event: events.AgentStateChangedEvent) -> None:
        self._tap_audio()
        if event.new_state != "speaking":
            self.bridge.release_floor("voice")
        elif not self._responding:
            self.bridge.hold_floor("voice")

    def _on_speech(self, event: events.SpeechCreatedEvent) -> None:
        if event.source == "say":
            # By then `say` has returned, and a listening response is known for one.
            asyncio.get_running_loop().call_soon(self._hold_for_line, event.speech_handle)

    def _hold_for_line(self, line: SpeechHandle) -> None:
        """A turn that ended while the app's line is synthesised would cancel the line."""
        if line is self._turns.response or line.done():
            return
        if self.bridge.listener.speaking:
            # The session may keep the line back until the user pauses.
            asyncio.get_running_loop().call_later(POLL_S, self._hold_for_line, line)
        else:
            self.bridge.hold_floor(line)
            line.add_done_callback(self.bridge.release_floor)

    def _on_tool(self, event: events.ToolExecutionUpdatedEvent) -> None:
        update = event.update
        if isinstance(update, events.ToolCallStarted):
            self.bridge.hold_floor(RunningTool(update.function_call.call_id))
        # After an update the tool goes on in the background, beside the conversation.
        elif isinstance(update, events.ToolCallEnded | events.ToolCallUpdated):
            self.bridge.release_floor(RunningTool(update.call_id))
