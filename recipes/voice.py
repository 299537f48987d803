"""Synthetic speech from Open JTalk's voice Mei. Needs `pip install pyopenjtalk-plus`."""

import numpy as np
import pyopenjtalk
import soxr
from numpy.typing import NDArray

RATE = 24000
_FADE = RATE // 100
_PAUSE = RATE // 10


def speak(
    text: str, speed: float, half_tones: float, loudness: float, before: str = ""
) -> NDArray[np.float32]:
    """`text` with no silence around it, at an RMS level of `loudness`.

    With `before`, it sounds as it would before those words, which are then cut off.
    """
    whole = f"{text}、{before}" if before else text
    samples, rate = pyopenjtalk.tts(whole, speed=speed, half_tone=half_tones)
    samples = trimmed(soxr.resample(samples, rate, RATE), at_first_pause=bool(before))
    gain = min(loudness / np.sqrt(np.mean(samples**2)), 0.8 / np.abs(samples).max())
    return (samples * gain).astype(np.float32)


def trimmed(samples: NDArray, at_first_pause: bool = False) -> NDArray:
    """Without the silence around the speech, and faded in and out."""
    audible = np.flatnonzero(np.abs(samples) > 0.015 * np.abs(samples).max())
    if at_first_pause:
        audible = audible[: np.flatnonzero(np.diff(audible) > _PAUSE)[0] + 1]
    samples = samples[max(audible[0] - _FADE, 0) : audible[-1] + _FADE].copy()
    samples[:_FADE] *= np.linspace(0, 1, _FADE)
    samples[-_FADE:] *= np.linspace(1, 0, _FADE)
    return samples
