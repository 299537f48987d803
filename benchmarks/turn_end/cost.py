"""What Kikite and Smart Turn cost. They take turns on the same input, to meet the same load."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import ThreadpoolController

import kikite
from benchmarks.turn_end import smart_turn
from benchmarks.turn_end.comparison import MAIN_WORDS
from benchmarks.turn_end.recordings import Recording
from kikite.audio import RATE

_CLIPS = 150
_STARTS = 5
#: The silence after each clip, in which the agent would answer.
_TAIL_S = 1.0
#: As WebRTC and Pipecat deliver audio; and as Silero takes it.
_CHUNK, _SILERO_CHUNK = 320, 512
_THREAD_POOLS = ThreadpoolController()


@dataclass(frozen=True)
class Cost:
    measure: str
    unit: str
    kikite: float
    smart_turn: float


def measure(recordings: Sequence[Recording]) -> list[Cost]:
    chosen = recordings[:: max(1, len(recordings) // _CLIPS)]
    return [_streams(chosen), *_processes(chosen[0])]


def cpu_ms(call: Callable[..., object], *arguments: object) -> float:
    # Smart Turn's spectra would wake BLAS's threads, whose idle spinning counts as CPU time.
    with _THREAD_POOLS.limit(limits=1):
        started = time.process_time()
        call(*arguments)
        return 1000 * (time.process_time() - started)


def _streams(recordings: Sequence[Recording]) -> Cost:
    from pipecat.audio.vad.silero import SileroVADAnalyzer

    model, silero = kikite.load(), SileroVADAnalyzer(sample_rate=RATE)
    silero.set_sample_rate(RATE)

    def listen(recording: Recording, pcm: np.ndarray) -> None:
        listener = model.listener()
        results = MAIN_WORDS.results(recording.clip)[::-1]
        for start in range(0, len(pcm), _CHUNK):
            listener.push_audio(pcm[start : start + _CHUNK].tobytes())
            while results and results[-1][0] + MAIN_WORDS.lag_s <= start / RATE:
                until, text = results.pop()
                listener.push_text(text, until=until)

    def detect(recording: Recording, pcm: np.ndarray) -> None:
        for end in range(_SILERO_CHUNK, len(pcm) + 1, _SILERO_CHUNK):
            silero.voice_confidence(pcm[end - _SILERO_CHUNK : end].tobytes())
        for audio in smart_turn.heard(recording, pcm / np.float32(32768)):
            smart_turn.probability(audio, RATE)

    ours = theirs = seconds = 0.0
    for recording in recordings:
        pcm = _pcm(recording)
        ours += cpu_ms(listen, recording, pcm)
        theirs += cpu_ms(detect, recording, pcm)
        seconds += len(pcm) / RATE
    return Cost("A stream, for each second of audio (CPU)", "ms", ours / seconds, theirs / seconds)


def _processes(recording: Recording) -> list[Cost]:
    script = Path(__file__).with_name("first_decision.py")
    runs: dict[str, list[dict[str, float]]] = {"kikite": [], "smart_turn": []}
    with TemporaryDirectory() as folder:
        audio = Path(folder) / "clip.pcm"
        _pcm(recording).tofile(audio)
        for _ in range(_STARTS):
            for system, found in runs.items():
                command = [sys.executable, script, system, audio, recording.clip.sentence]
                found.append(json.loads(subprocess.check_output(command)))
    return [
        Cost(title, unit, *(median(run[key] for run in found) for found in runs.values()))
        for title, unit, key in (
            ("Import, load and first decision", "s", "seconds"),
            ("Private memory after it (`RssAnon`)", "MB", "private_mb"),
            ("With the mapped files that processes share (`VmRSS`)", "MB", "resident_mb"),
            ("Private memory of each further stream", "MB", "further_mb"),
        )
    ]


def _pcm(recording: Recording) -> np.ndarray:
    return (recording.clip.audio(_TAIL_S).clip(-1, 1) * 32767).astype(np.int16)
