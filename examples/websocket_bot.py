"""A Pipecat bot that can be called: `python examples/websocket_bot.py [--record calls]`.

It listens on this machine only, with a local Whisper and no keys. Call it with
`examples/websocket_caller.py`. For a real agent, put your own LLM and TTS in place of
`ListeningLlm` and `ClipTts`.

- `/pcm` carries 16 kHz mono PCM16 in binary messages.
- `/mulaw` carries 8 kHz µ-law in the `media` messages of Twilio's Media Streams.

Both also tell the caller, in JSON, what Whisper recognised and what the LLM was asked.
"""

import argparse
import asyncio
import json
from collections.abc import Callable

import numpy as np
import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.utils.time import time_now_iso8601
from pipecat.workers.runner import WorkerRunner

import kikite
from kikite import clips
from kikite.asr import DEFAULT_MODEL, Recogniser
from kikite.integrations.pipecat import Options, turn_strategies

HOST, PORT = "127.0.0.1", 8765
RATE = 16000
#: The bundled clips are the only voice that needs no download, so the reply is made of them.
REPLY = ("なるほど", "そうだったんですね")
THINKING_S = 0.5


def make_app(
    recogniser: Recogniser, strategies: Callable[[], UserTurnStrategies] = turn_strategies
) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.websocket("/{line}")
    async def answer(websocket: WebSocket, line: str) -> None:
        # Only browsers send an Origin, and no web page has any business here.
        if line not in SERIALIZERS or "origin" in websocket.headers:
            await websocket.close()
            return
        await websocket.accept()
        params = FastAPIWebsocketParams(
            audio_in_enabled=True, audio_out_enabled=True, serializer=SERIALIZERS[line]()
        )
        await converse(FastAPIWebsocketTransport(websocket, params), recogniser, strategies())

    return app


async def converse(
    transport: FastAPIWebsocketTransport, recogniser: Recogniser, strategies: UserTurnStrategies
) -> None:
    # Pipecat's voice detector cuts the segments for Whisper. Kikite decides the turns.
    user, assistant = LLMContextAggregatorPair(
        LLMContext(),
        user_params=LLMUserAggregatorParams(
            user_turn_strategies=strategies, vad_analyzer=SileroVADAnalyzer()
        ),
    )
    stt, llm, tts = WhisperStt(recogniser), ListeningLlm(), ClipTts()
    worker = PipelineWorker(
        Pipeline([transport.input(), stt, user, llm, tts, transport.output(), assistant]),
        params=PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE),
        enable_rtvi=False,
    )

    @transport.event_handler("on_client_disconnected")
    async def hang_up(transport, websocket):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


def news(event: str, **details) -> frames.Frame:
    return frames.OutputTransportMessageUrgentFrame({"event": event, **details})


class WhisperStt(SegmentedSTTService):
    """All calls share one model, where Pipecat's own Whisper service would load one for each."""

    def __init__(self, recogniser: Recogniser):
        super().__init__(settings=STTSettings(model=None, language=None), ttfs_p99_latency=2.0)
        self._recogniser = recogniser

    @property
    def wants_wav_segments(self):
        return False

    async def run_stt(self, audio):
        yield news("recognising")
        text = await asyncio.to_thread(self._recogniser.text, np.frombuffer(audio, "<i2"))
        yield news("recognised", text=text)
        if text:
            yield frames.TranscriptionFrame(text, "caller", time_now_iso8601())


class ListeningLlm(FrameProcessor):
    """Stands in for an LLM: it tells the caller what it was given, and always says the same."""

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
            return
        said = [each["content"] for each in frame.context.messages if each["role"] == "user"]
        await self.push_frame(news("asked", messages=said))
        await asyncio.sleep(THINKING_S)
        await self.push_frame(frames.LLMFullResponseStartFrame())
        await self.push_frame(frames.LLMTextFrame("、".join(REPLY) + "。"))
        await self.push_frame(frames.LLMFullResponseEndFrame())


class ClipTts(TTSService):
    def __init__(self):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)

    async def run_tts(self, text, context_id):
        yield news("replying")
        for form in text.rstrip("。").split("、"):
            yield frames.TTSAudioRawFrame(clips.pcm16(form, RATE), RATE, 1, context_id=context_id)


class PcmSerializer(FrameSerializer):
    async def serialize(self, frame):
        if isinstance(frame, frames.OutputAudioRawFrame):
            return frame.audio
        if isinstance(frame, frames.InterruptionFrame):
            return json.dumps({"event": "clear"})
        if isinstance(frame, frames.OutputTransportMessageUrgentFrame):
            return json.dumps(frame.message)
        return None

    async def deserialize(self, data):
        whole_samples = isinstance(data, bytes) and len(data) % 2 == 0
        return frames.InputAudioRawFrame(data, RATE, 1) if whole_samples else None


SERIALIZERS = {
    "pcm": PcmSerializer,
    # Hanging up would call Twilio's service.
    "mulaw": lambda: TwilioFrameSerializer(
        "local", params=TwilioFrameSerializer.InputParams(auto_hang_up=False)
    ),
}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A Pipecat bot that can be called.")
    parser.add_argument("--whisper", default=DEFAULT_MODEL, help="a size, a hub name or a folder")
    parser.add_argument("--port", type=int, default=PORT)
    parser.add_argument("--model", help="a Kikite model folder, as from kikite train")
    parser.add_argument("--record", metavar="FOLDER", help="save each call, speech included")
    arguments = parser.parse_args()
    options = Options(model=kikite.load(arguments.model), record=arguments.record)
    # Shows a bad folder now, and not in the first call.
    options.listener(RATE)
    # Pipecat's debug log quotes speech.
    logger.disable("pipecat")
    app = make_app(Recogniser(arguments.whisper), lambda: turn_strategies(options))
    uvicorn.run(app, host=HOST, port=arguments.port)
