"""The same pause from another voice, room, microphone or line, whatever its class."""

from collections.abc import Sequence

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy import fft

from kikite.audio import RATE
from kikite.audio.spectrum import BINS, HOP, WINDOW, power_spectra, samples_for
from recipes.ears.examples import AFTER_S, EarExample

UNKNOWN_PHONEME = -100
TELEPHONE_RATE = 8000
_MU = 255
_SNR_DB = (6, 36)
#: Detectors disagree on where speech ends, and find it earlier in noise.
_DECIDED_S = (0.04, AFTER_S)

Samples = NDArray[np.float32]


def telephone(samples: Samples) -> Samples:
    """16 kHz samples at 8 kHz, companded to 8-bit µ-law."""
    narrow = soxr.resample(samples, RATE, TELEPHONE_RATE).clip(-1, 1)
    code = np.rint(127 * np.log1p(_MU * np.abs(narrow)) / np.log1p(_MU)) / 127
    return (np.sign(narrow) * ((1 + _MU) ** code - 1) / _MU).astype(np.float32)


def through_telephone(samples: Samples) -> Samples:
    return soxr.resample(telephone(samples), TELEPHONE_RATE, RATE)


def coloured_noise(count: int, slope: float, rng: np.random.Generator) -> Samples:
    """Its power falls as frequency ** `slope`: 0 is white and 1 pink."""
    spectrum = fft.rfft(rng.standard_normal(count, np.float32))
    hertz = np.linspace(0, RATE / 2, len(spectrum), dtype=np.float32).clip(50)
    return fft.irfft(spectrum * hertz ** (-slope / 2), count)


def with_noise(samples: Samples, noise: Samples, snr_db: float) -> Samples:
    return samples + noise * np.float32(samples.std() / (noise.std() + 1e-9) / 10 ** (snr_db / 20))


class Augmenter:
    def __init__(self, voices: Sequence[EarExample], rows: int) -> None:
        """`voices` are heard in the background."""
        rng = np.random.default_rng(0)
        self._rows = rows
        count = 20 * RATE
        self._noises = [coloured_noise(count, slope, rng) for slope in (0, 0, 0.5, 1, 1, 1.5, 2)]
        for talkers in (2, 4, 8):
            picks = rng.integers(len(voices), size=(talkers, 10))
            tracks = (np.concatenate([voices[each].samples for each in row]) for row in picks)
            self._noises.append(sum(np.resize(each, count).astype(np.float32) for each in tracks))

    def __call__(self, example: EarExample, rng: np.random.Generator) -> tuple[Samples, NDArray]:
        """Power spectra, and the phoneme in each row."""
        samples, hop, phonemes = self._respoken(example, rng)
        return self._recorded(samples, hop, rng), phonemes

    def pair(self, example: EarExample, rng: np.random.Generator) -> tuple[Samples, Samples]:
        """Power spectra of the same voice and pace, clean and degraded."""
        samples, hop, _ = self._respoken(example, rng)
        return power_spectra(samples, self._rows, hop), self._recorded(samples, hop, rng)

    def _recorded(self, samples: Samples, hop: int, rng: np.random.Generator) -> Samples:
        return power_spectra(self._degrade(samples, rng), self._rows, hop) * _microphone(rng)

    def _respoken(
        self, example: EarExample, rng: np.random.Generator
    ) -> tuple[Samples, int, NDArray]:
        # Resampling changes the voice and the pace; the hop then changes the pace alone.
        voice, hop = rng.uniform(0.88, 1.12), round(HOP * rng.uniform(0.9, 1.25))
        dropped = round((AFTER_S - rng.uniform(*_DECIDED_S)) * RATE)
        kept = round(samples_for(self._rows, hop) * voice)
        if example.own_samples and rng.random() < 0.7:
            kept = min(kept, example.own_samples - dropped)
        elif rng.random() < 0.2:
            # Or a short utterance would always be the start of a sentence.
            kept = min(kept, round(rng.uniform(0.6, 3) * RATE))
        samples = example.samples[: len(example.samples) - dropped][-kept:].astype(np.float32)
        samples = soxr.resample(samples, RATE * voice, RATE, "LQ")
        if rng.random() < 0.6:
            samples = np.pad(samples, (max(0, samples_for(self._rows, hop) - len(samples)), 0))

        ago = dropped + (np.arange(self._rows)[::-1] * hop + WINDOW / 2) * voice
        rows_ago = np.where(ago < dropped + kept, ago // HOP, np.inf).clip(0, len(example.phonemes))
        phonemes = np.append(example.phonemes[::-1], UNKNOWN_PHONEME)[rows_ago.astype(int)]
        return samples, hop, phonemes

    def _degrade(self, samples: Samples, rng: np.random.Generator) -> Samples:
        if rng.random() < 0.35:
            samples = _in_room(samples, rng)
        if rng.random() < 0.8:
            noise = self._noises[rng.integers(len(self._noises))]
            start = rng.integers(len(noise) - len(samples))
            samples = with_noise(
                samples, noise[start : start + len(samples)], rng.uniform(*_SNR_DB)
            )
        if rng.random() < 0.2:
            peak = np.float32(10 ** rng.uniform(-1.3, 0))
            samples = through_telephone(samples * (peak / (np.abs(samples).max() + 1e-9)))
        return samples


def _in_room(samples: Samples, rng: np.random.Generator) -> Samples:
    count = round(rng.uniform(0.1, 0.5) * RATE)
    echoes = rng.standard_normal(count, np.float32) * np.logspace(0, -3, count, dtype=np.float32)
    echoes *= 10 ** rng.uniform(-0.9, 0) / np.linalg.norm(echoes)
    echoes[0] = 1
    size = fft.next_fast_len(len(samples) + count, real=True)
    return fft.irfft(fft.rfft(samples, size) * fft.rfft(echoes, size), size)[: len(samples)]


def _microphone(rng: np.random.Generator) -> Samples:
    """A gain for each frequency."""
    decibels = np.interp(np.arange(BINS), (0, 4, 10, 25, 50, 100, 200), rng.normal(0, 4, 7))
    return (10 ** (decibels / 10)).astype(np.float32)
