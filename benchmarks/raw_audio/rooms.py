"""How two voices reach two channels."""

import wave
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.signal import oaconvolve

from kikite.audio import RATE, files
from recipes.ears.augmentation import TELEPHONE_RATE, coloured_noise, telephone


@dataclass(frozen=True)
class Room:
    #: How loud each voice is in the other's channel, beside its own.
    bleed_db: float
    delay_s: float = 0.003
    #: How long the bleed's reverberation takes to fall by 60 dB.
    reverberation_s: float = 0.0
    noise_db: float = -30
    right_gain_db: float = 0
    rate: int = RATE


ROOMS = {
    "separate": Room(-120),
    "headsets": Room(-20, reverberation_s=0.3),
    "table": Room(-10, reverberation_s=0.5, noise_db=-25, right_gain_db=-15),
    "close": Room(-6),
    "telephone": Room(-15, delay_s=0.2, right_gain_db=-10, rate=TELEPHONE_RATE),
}
_SPEECH_LEVEL = 0.05


def record(tracks: np.ndarray, room: Room, path: Path, rng: np.random.Generator) -> None:
    channels = []
    for own, other, gain_db in zip(tracks, tracks[::-1], (0, room.right_gain_db), strict=True):
        noise = np.resize(coloured_noise(20 * RATE, 1, rng), len(own))
        noise *= _SPEECH_LEVEL * 10 ** (room.noise_db / 20) / noise.std()
        heard = own + oaconvolve(other, _path_across(room, rng))[: len(own)] + noise
        heard *= 10 ** (gain_db / 20)
        channels.append(heard if room.rate == RATE else telephone(heard))
    with wave.open(str(path), "wb") as wav:
        wav.setparams((2, 2, room.rate, 0, "NONE", ""))
        wav.writeframes(files.as_int16(np.stack(channels, axis=1)).tobytes())


def _path_across(room: Room, rng: np.random.Generator) -> np.ndarray:
    """An impulse response. Any reverberation has as much energy as the direct sound."""
    count = round(room.reverberation_s * RATE)
    tail = rng.standard_normal(count) * np.logspace(0, -3, count)
    response = np.concatenate(
        [np.zeros(round(room.delay_s * RATE)), [1], tail / (np.linalg.norm(tail) or 1)]
    )
    return (response * 10 ** (room.bleed_db / 20) / np.linalg.norm(response)).astype(np.float32)
