"""Is this frame speech? Silero says whether it is a voice, and its loudness says when.

Both hear only the telephone band, at a steady level, so neither the sample rate nor the gain of
the microphone changes the answer.
"""

from collections import deque
from functools import cache
from itertools import islice, takewhile
from math import log10
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE
from kikite.audio.foreground import Foreground

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

#: `new_speaker` is speech that shows the voice before it to have been the background.
Verdict = Literal["speech", "new_speaker", "background", "silence"]

_SILERO = Path(__file__).parents[1] / "bundled" / "silero" / "silero_8k.onnx"
_SILERO_OUTPUTS = ["probability", "next"]
_SILERO_CONTEXT = 32
_FRESH_STATE = np.zeros((2, 128), np.float32)

_TAPS = 31
_BAND = 2 * 3300 / RATE
_LOW_PASS = (_BAND * np.sinc(_BAND * (np.arange(_TAPS) - _TAPS // 2)) * np.hamming(_TAPS)).astype(
    np.float32
)
#: How many 16 kHz samples from before a frame `judge` needs.
CONTEXT = 2 * _SILERO_CONTEXT + _TAPS - 1

_VOICE_ON, _VOICE_OFF = 0.5, 0.35
_MAYBE_VOICE, _SURELY_VOICE = 0.2, 0.8
#: Periods of 60 to 500 Hz, in samples.
_PERIODS = slice(16, 134)
_MIN_PERIODICITY = 0.55
#: After this many frames without a voice, one frame of it may be a click, so it takes two.
_PAUSE_FRAMES = 7
#: After this many, Silero rests until there is a sound.
_RESTING_FRAMES = 10
#: Its state is dropped this often, since long non-speech can leave it deaf.
_IDLE_FRAMES = 32
_NOISE_FRAMES = 96
#: How long Silero may take to recognise a sound as speech.
_MAX_ONSET_FRAMES = 7

# All levels but the first two are relative.
_SILENCE_DB = -120.0
_SILERO_PEAK_DB = -24
_PEAK_FALL_A_FRAME_DB = 0.1
_MAX_PEAK_FALL_DB = 15
_MIN_PEAK_OVER_NOISE_DB = 20
_SPEECH_RANGE_DB = 36
_SURE_SPEECH_RANGE_DB = 15
_ONSET_RANGE_DB = 28
_LOUD_OVER_NOISE_DB = 5
_AUDIBLE_OVER_NOISE_DB = 2


@cache
def _silero() -> "InferenceSession":
    from kikite.runtime import open_session

    return open_session(_SILERO)


def _has_pitch(band: NDArray[np.float32]) -> bool:
    # Differencing removes rumble, which is like itself at any short lag.
    slope = np.diff(band)
    correlation = np.correlate(slope, slope, "full")[len(slope) - 1 :]
    return bool(correlation[_PERIODS].max() > _MIN_PERIODICITY * correlation[0])


class Detector:
    """One stream's state. The network is shared by all streams."""

    def __init__(self) -> None:
        self._foreground = Foreground()
        self._state = _FRESH_STATE
        self._voice = self._candidate = False
        self._idle_frames = _IDLE_FRAMES
        self._peak_db = self._voice_peak_db = self._threshold_db = _SILENCE_DB
        self._levels_db = deque[float](maxlen=_NOISE_FRAMES)

    def judge(self, window: NDArray[np.float32]) -> Verdict:
        """What a frame holds, given after its `CONTEXT`."""
        count = (len(window) - _TAPS) // 2 + 1
        band = np.vecdot(np.ndarray((count, _TAPS), np.float32, window, strides=(8, 4)), _LOW_PASS)
        band -= np.add.reduce(band) / count
        frame = band[_SILERO_CONTEXT:]
        level_db = 10 * log10(float(frame.dot(frame)) / len(frame) + 10 ** (_SILENCE_DB / 10))
        self._levels_db.append(level_db)
        noise_db = min(self._levels_db)
        # The peak stays near the speaker's, or a long silence would turn up distant voices.
        self._peak_db = max(
            level_db,
            self._peak_db - _PEAK_FALL_A_FRAME_DB,
            self._voice_peak_db - _MAX_PEAK_FALL_DB,
        )
        self._threshold_db = max(
            self._peak_db - _SPEECH_RANGE_DB,
            noise_db + _AUDIBLE_OVER_NOISE_DB,
            min(noise_db + _LOUD_OVER_NOISE_DB, self._voice_peak_db - _SURE_SPEECH_RANGE_DB),
        )
        loud = level_db > self._threshold_db
        if not loud and self._idle_frames >= _RESTING_FRAMES:
            self._candidate = False
            if self._idle_frames < _IDLE_FRAMES:
                self._count_idle_frame()
            self._foreground.admits(False, level_db)
            return "silence"
        gain_db = _SILERO_PEAK_DB - max(self._peak_db, noise_db + _MIN_PEAK_OVER_NOISE_DB)
        speech = self._hears_voice(band * 10 ** (gain_db / 20), loud) and loud
        if speech:
            self._voice_peak_db = self._peak_db
        if self._foreground.admits(speech, level_db):
            return "new_speaker" if self._foreground.found_speaker else "speech"
        return "background" if speech else "silence"

    def onset_frames(self) -> int:
        """How many of the latest frames belong to the sound that was just found to be speech."""
        floor_db = max(
            self._threshold_db, self._foreground.floor_db, self._levels_db[-1] - _ONSET_RANGE_DB
        )
        latest = islice(reversed(self._levels_db), _MAX_ONSET_FRAMES)
        return sum(1 for _ in takewhile(lambda level_db: level_db > floor_db, latest))

    def _hears_voice(self, band: NDArray[np.float32], loud: bool) -> bool:
        output, self._state = _silero().run(_SILERO_OUTPUTS, {"band": band, "state": self._state})
        probability = output.item()
        pausing = not self._voice and self._idle_frames >= _PAUSE_FRAMES
        if pausing and _MAYBE_VOICE <= probability < _SURELY_VOICE:
            # Silero is as unsure of a click as of a short うん, but only a voice has a pitch.
            candidate = loud and _has_pitch(band)
        else:
            candidate = loud and probability >= _VOICE_ON
        if self._voice:
            self._voice = probability >= _VOICE_OFF
        else:
            self._voice = candidate and (self._candidate or not pausing)
        self._candidate = candidate
        if self._voice and loud:
            self._idle_frames = 0
        else:
            self._count_idle_frame()
        return self._voice

    def _count_idle_frame(self) -> None:
        self._idle_frames += 1
        if self._idle_frames % _IDLE_FRAMES == 0 and not self._candidate:
            self._state, self._voice = _FRESH_STATE, False
