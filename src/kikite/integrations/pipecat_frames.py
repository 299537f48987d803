"""From Pipecat's frames to the listener."""

import asyncio

from pipecat.frames import frames
from pipecat.observers.base_observer import BaseObserver, FrameProcessed, FramePushed
from pipecat.processors.aggregators.llm_response_universal import (
    LLMAssistantAggregator,
    LLMUserAggregator,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessorSetup
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.turns.user_start import BaseUserTurnStartStrategy

from kikite.integrations.bridge import Options, RunningTool
from kikite.integrations.pipecat_turns import KikiteStopStrategy, TurnWordsFrame

_RESULTS = (frames.TranscriptionFrame, frames.InterimTranscriptionFrame)


class KikiteStartStrategy(BaseUserTurnStartStrategy):
    """Shows the listener what passes through the user aggregator. Its partner acts."""

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.partner = KikiteStopStrategy(options, self)
        self._bridge = self.partner.bridge
        self._observer: BaseObserver | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def resolves_proposed_turn_start_frames(self) -> bool:
        return True

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        # Pipecat sets its strategies up again when a speech-to-speech service announces itself.
        await super().setup(setup)
        if self._observer is None:
            self._observer = _PipelineWatcher(self)
            setup.pipeline_worker.add_observer(self._observer)
        self._task = self.create_task(self._bridge.run())

    async def cleanup(self) -> None:
        if self._task is not None:
            await self.cancel_task(self._task)
            self._task = None

    async def process_frame(self, frame: frames.Frame) -> None:
        bridge = self._bridge
        if isinstance(frame, frames.InputAudioRawFrame):
            bridge.hear_audio(frame.audio, frame.sample_rate, frame.num_channels)
        elif isinstance(frame, _RESULTS):
            self.hear_result(frame)
        elif isinstance(frame, frames.BotStartedSpeakingFrame):
            bridge.hold_floor("voice")
        elif isinstance(frame, frames.BotStoppedSpeakingFrame):
            bridge.release_floor("voice")
        elif isinstance(frame, frames.FunctionCallsStartedFrame):
            bridge.hold_floor(*(RunningTool(call.tool_call_id) for call in frame.function_calls))
        elif call_id := _call_no_longer_awaited(frame):
            bridge.release_floor(RunningTool(call_id))
        elif isinstance(frame, frames.STTMetadataFrame):
            bridge.expect_words()
        elif isinstance(frame, frames.LLMServiceMetadataFrame) and frame.is_realtime_service:
            bridge.set_speech_to_speech(True)
        elif isinstance(frame, frames.EndFrame | frames.CancelFrame):
            bridge.hang_up()

    def hear_result(
        self, frame: frames.TranscriptionFrame | frames.InterimTranscriptionFrame
    ) -> None:
        if isinstance(frame, TurnWordsFrame):
            return
        if isinstance(frame, frames.TranscriptionFrame):
            self._bridge.hear_text(frame.text, True, self.partner.stt.covered_by(frame))
        else:
            self._bridge.hear_text(frame.text, False)


def _call_no_longer_awaited(frame: frames.Frame) -> str | None:
    if isinstance(frame, frames.FunctionCallResultFrame | frames.FunctionCallCancelFrame):
        return frame.tool_call_id
    # The conversation goes on beside a call that interruptions don't cancel.
    if isinstance(frame, frames.FunctionCallInProgressFrame) and not frame.cancel_on_interruption:
        return frame.tool_call_id
    return None


class _PipelineWatcher(BaseObserver):
    """Sees the frames that the user aggregator shows to no strategy."""

    def __init__(self, start: KikiteStartStrategy) -> None:
        super().__init__(observe_every_push=False)
        self._start, self._turns, self._bridge = start, start.partner, start.partner.bridge

    async def on_push_frame(self, data: FramePushed) -> None:
        frame = data.frame
        if isinstance(frame, _RESULTS):
            # Or the interruption that opens a turn would drop the results that are in a queue.
            frame.interruptible = False
        elif isinstance(frame, frames.TTSTextFrame):
            self._bridge.hear_agent_text(frame.text)
        elif isinstance(frame, frames.UserMuteStartedFrame | frames.UserMuteStoppedFrame):
            await self._turns.set_muted(isinstance(frame, frames.UserMuteStartedFrame))
        elif isinstance(frame, frames.LLMContextFrame) and _runs_llm(data, frame):
            self._turns.note_llm_run()
        elif isinstance(frame, frames.STTMetadataFrame):
            self._turns.stt.segmented = isinstance(data.source, SegmentedSTTService)

    async def on_process_frame(self, data: FrameProcessed) -> None:
        # A mute silences what is said during it, and not the late words of what was said before.
        if (
            self._turns.muted
            and isinstance(data.frame, _RESULTS)
            and isinstance(data.processor, LLMUserAggregator)
            and self._bridge.listener.awaiting_words
        ):
            self._start.hear_result(data.frame)


def _runs_llm(data: FramePushed, frame: frames.LLMContextFrame) -> bool:
    leaves_pipeline = data.direction == FrameDirection.DOWNSTREAM and isinstance(
        data.source, LLMAssistantAggregator
    )
    return not (leaves_pipeline or frame.speculation)
