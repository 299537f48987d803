"""Streaming voice activity: samples in, a decision every 32 ms out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE
from kikite.audio.detector import CONTEXT, Detector, Verdict
from kikite.audio.resampling import FRAME, history_needed, resample_frame, samples_needed
from kikite.errors import KikiteError

Samples = NDArray[np.floating] | NDArray[np.int16] | bytes | bytearray | memoryview

MIN_RATE, MAX_RATE = 8000, 48000
FRAME_S = FRAME / RATE
#: A silence this long ends an inter-pausal unit (IPU).
IPU_GAP_S = 0.2
#: Shorter dips, such as the closure of a consonant, don't count as stopping.
_DIP_S = 0.08
#: Overshoot from a codec or a gain stage is fine; int16 values in a float array are not.
_MAX_AMPLITUDE = 16.0
_INT16_STEP = np.float32(1 / 32768)


@dataclass(frozen=True, slots=True)
class Frame:
    """What is known at `time`, the end of a frame. Times are seconds into the stream."""

    time: float
    speaking: bool
    #: The onset of the current or latest IPU, dated back to its first sound. None before any.
    speech_start: float | None
    #: When speech was last heard.
    speech_end: float | None
    #: What this frame alone holds.
    verdict: Verdict = "silence"

    @property
    def silence_s(self) -> float:
        return self.time - (self.speech_end or 0.0)


@dataclass(frozen=True, slots=True)
class Ipu:
    """Speech between silences of `IPU_GAP_S`."""

    start: float
    end: float


def as_samples(samples: Samples) -> NDArray[np.float32]:
    """Check mono audio, and give it as float32 with a full scale of 1."""
    if isinstance(samples, bytes | bytearray | memoryview):
        if isinstance(samples, memoryview) and samples.itemsize > 1:
            return as_samples(np.asarray(samples))
        data = bytes(samples)
        if len(data) % 2:
            raise KikiteError(f"PCM16 audio ends in half a sample: {len(data)} bytes is odd.")
        samples = np.frombuffer(data, "<i2")
    if not isinstance(samples, np.ndarray):
        raise KikiteError(
            f"Audio must be a float32 or int16 array, or PCM16 bytes, not {type(samples).__name__}."
        )
    if samples.ndim != 1:
        raise KikiteError(
            f"Audio must be mono, in one dimension, but its shape is {samples.shape}. "
            "Choose one channel of stereo audio, or mix them."
        )
    if samples.dtype.kind == "i" and samples.itemsize == 2:
        return samples.astype(np.float32) * _INT16_STEP
    if samples.dtype.kind != "f":
        raise KikiteError(f"Audio samples must be float32 or int16, not {samples.dtype}.")
    peak = np.abs(samples).max(initial=0)
    if not peak <= _MAX_AMPLITUDE:
        if not np.isfinite(peak):
            raise KikiteError("Audio holds NaN or infinite samples.")
        raise KikiteError(f"Float audio must lie in the range -1 to 1, but reaches {peak:.0f}.")
    return np.asarray(samples, np.float32)


class VoiceStream:
    """One speaker's audio. Its frames are the same however the samples are divided."""

    def __init__(self, sample_rate: int, keep_s: float = 4.0) -> None:
        if sample_rate not in range(MIN_RATE, MAX_RATE + 1):
            raise KikiteError(
                f"The sample rate must be a whole number from {MIN_RATE} to {MAX_RATE} Hz, "
                f"not {sample_rate!r}."
            )
        self.sample_rate = int(sample_rate)
        self._detector = Detector()
        self._history = history_needed(self.sample_rate)
        self._pending = np.zeros(self._history, np.float32)
        self._ring = np.zeros((int(keep_s / FRAME_S) + 2, FRAME), np.float32)
        self._pushed = 0
        self._frames = 0
        self._skipped_s = 0.0
        self._speech_start: float | None = None
        self._speech_end: float | None = None

    @property
    def time(self) -> float:
        """All the seconds pushed and skipped, whole frames or not."""
        return self._pushed / self.sample_rate + self._skipped_s

    def push(self, samples: Samples) -> Iterator[Frame]:
        """Check and take `samples` now; judge each frame when the caller asks for it.

        So `recent` always ends at the frame in hand, however long the chunk is.
        """
        checked = as_samples(samples)
        self._pending = np.concatenate((self._pending, checked))
        self._pushed += len(checked)
        return self._drain()

    def skip(self, seconds: float) -> None:
        """Let time pass without audio."""
        if not 0 <= seconds < float("inf"):
            raise KikiteError(f"Time must be finite and not negative, but got {seconds}.")
        self._skipped_s += seconds

    def recent(self, seconds: float) -> NDArray[np.float32]:
        """16 kHz audio up to the latest frame: fewer seconds if fewer were heard or kept."""
        count = round(seconds * RATE)
        frames = min(-(-count // FRAME), self._frames, len(self._ring))
        rows = np.arange(self._frames - frames, self._frames)
        return self._ring.take(rows, axis=0, mode="wrap").ravel()[-count:]

    def _drain(self) -> Iterator[Frame]:
        rate = self.sample_rate
        while self._pushed >= (needed := samples_needed(self._frames + 1, rate)):
            own = needed - samples_needed(self._frames, rate)
            samples = resample_frame(self._pending[: self._history + own], self._frames, rate)
            self._pending = self._pending[own:]
            yield self._judge(samples)
        if self._pending.base is not None:
            # A view would keep the whole of a long chunk in memory.
            self._pending = self._pending.copy()

    def _judge(self, samples: NDArray[np.float32]) -> Frame:
        row = self._frames % len(self._ring)
        self._ring[row] = samples
        window = np.concatenate((self._ring[row - 1, -CONTEXT:], samples))
        self._frames += 1
        time = self._frames * FRAME / RATE + self._skipped_s
        verdict = self._detector.judge(window)
        if verdict in ("speech", "new_speaker"):
            earliest = 0.0 if self._speech_end is None else self._speech_end + IPU_GAP_S
            if time - FRAME_S > earliest - 1e-6:
                self._speech_start = max(
                    earliest, time - max(self._detector.onset_frames(), 1) * FRAME_S
                )
            self._speech_end = time
        speaking = self._speech_end is not None and time - self._speech_end < _DIP_S
        return Frame(time, speaking, self._speech_start, self._speech_end, verdict)


def find_ipus(blocks: Iterable[Samples], sample_rate: int = RATE) -> list[Ipu]:
    """The IPUs of a whole recording, as a live stream would find them."""
    stream = VoiceStream(sample_rate, keep_s=0)
    ends = {
        frame.speech_start: frame.speech_end for block in blocks for frame in stream.push(block)
    }
    return [Ipu(start, end) for start, end in ends.items() if start is not None and end is not None]
