"""Each voice's trace in the other's channel: measuring it, and taking it out.

Only the power in each band is modelled, never the waveform. That survives reverberation, codecs
and two recorders' clocks, and needs no knowledge of the microphones' gains.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kikite.audio import RATE

#: Arrays have a row for each of the two sides.
Pair = NDArray[np.float32]

HOP = 256
_WINDOW = np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP)).astype(np.float32)
#: The first bin of each band. The bins are 31 Hz apart, and the lowest band is hum and rumble.
_BANDS = np.array([0, 3, 7, 11, 15, 20, 25, 31, 38, 46, 55, 65, 77, 91, 107, 125, 160, 205])
SPEECH_BANDS = slice(1, 15)
_SILENT, _MUTED_DB = 1e-9, -70

#: A telephone's echo may come this late.
_LAGS = range(round(0.8 * RATE / HOP))
_REVERBERATION_FALL_DB = 1.5
#: A syllable's peak stands this far over the noise, and this near the loudest frame around it.
_PEAK_OVER_NOISE_DB, _PEAK_RANGE_DB, _PEAK_FRAMES = 12, 6, 41
_LEAST_PEAKS = 8
_SPEECH_RANGE_DB = 25
#: The balance between the channels must move this far from one speaker to the other.
_LEAST_SWING_DB = 6
_AUDIBLE_DB = -40
_MARGIN_DB, _MARGIN_SPREADS, _MAX_SPREAD_DB = 3, 1.5, 4
_LEAST_ROUND_TRIP_DB = 12
#: A frame has its side's own voice if bleed and noise leave this much of its power unexplained.
_OWN_SHARE = 0.2
_NOISE_SWELL = 2


class SameVoices(Exception):
    """Both channels have the same sound."""


class SilentSide(Exception):
    """Nobody has the channel `args[0]` to themselves."""


@dataclass(frozen=True)
class Bleed:
    """From the other channel into each side's."""

    lags: tuple[int, ...]
    #: In each band: the usual share of the other's power, and as much as it may be.
    usual: Pair
    most: Pair
    #: How far the balance between the channels moves from one speaker to the other.
    swing_db: float

    @property
    def audible(self) -> bool:
        """The two channels' gains cancel in the mean."""
        return bool(_decibels(self.usual[:, SPEECH_BANDS]).mean() > _AUDIBLE_DB)


def band_power(samples: Pair) -> Pair:
    """By side, frame and band."""
    return _in_bands(_spectra(samples))


def measure_bleed(power: Pair) -> Bleed:
    """From the `band_power` of a sample in which both sides speak."""
    alone, swing_db = _peaks_alone(power)
    rough = _fitted(power, alone, swing_db)
    # An echo that comes in a pause looks like the other speaker, until its cause is known.
    arriving = _arriving(np.stack([_ringing(each) for each in power]), rough)
    own = (power - arriving * rough.most[:, None])[..., SPEECH_BANDS].sum(axis=2) > 0
    surely = [
        peaks & each if (peaks & each).sum() >= _LEAST_PEAKS else peaks
        for peaks, each in zip(alone, own, strict=True)
    ]
    return _fitted(power, surely, swing_db)


def _fitted(power: Pair, alone: Sequence[NDArray[np.bool_]], swing_db: float) -> Bleed:
    noise = _noise(power)
    lags, usual, spreads = [], [], []
    for side, other_alone in enumerate(alone[::-1]):
        heard, source = power[side], power[1 - side]
        lags.append(_lag(heard, source, other_alone))
        frames = np.flatnonzero(other_alone)
        later = np.minimum(frames + lags[-1], len(heard) - 1)
        cause = _ringing(source)[frames]
        # The noise bounds what can be measured, so it is no evidence of bleed.
        effect = np.maximum(heard[later] - noise[side], 0.01 * noise[side])
        strong = cause >= np.median(cause, axis=0)
        shares = np.where(strong, _decibels(effect) - _decibels(cause), np.nan)
        # Overlaps only ever add to a share, so its spread is read from the lower half.
        low, middle = np.nanpercentile(shares, [16, 50], axis=0)
        spreads.append(np.minimum(middle - low, _MAX_SPREAD_DB))
        usual.append(middle)
    # Sound that goes there and back is much weaker. If it seems not to be, the fault is in what
    # was measured on the side that speaks less, which may never have been heard alone.
    less = int(alone[1].sum() < alone[0].sum())
    usual[1 - less] = np.minimum(usual[1 - less], -_LEAST_ROUND_TRIP_DB - usual[less])
    most = np.array(usual) + _MARGIN_DB + _MARGIN_SPREADS * np.array(spreads)
    return Bleed(tuple(lags), _power(np.array(usual)), _power(most), swing_db)


def without_bleed(samples: Pair, whole: Bleed) -> Pair:
    """`whole` was measured on the whole recording, and serves where `samples` can't show theirs."""
    spectra = _spectra(samples)
    power = _in_bands(spectra)
    bleed = whole
    # People move, and gains are changed. But a very different swing is one speaker taken for two,
    # or a muted channel.
    with suppress(SameVoices, SilentSide):
        if 0.7 < (own := measure_bleed(power)).swing_db / whole.swing_db < 1.5:
            bleed = own
    gains = np.sqrt(_own_power(power, bleed) / power)
    spectra *= np.repeat(gains, np.diff(_BANDS, append=HOP + 1), axis=2)
    pieces = np.asarray(np.fft.irfft(spectra), np.float32) * _WINDOW
    return (pieces[:, 1:, :HOP] + pieces[:, :-1, HOP:]).reshape(2, -1)[:, : samples.shape[1]]


def speaking(power: Pair, bleed: Bleed) -> NDArray[np.bool_]:
    """Roughly, by side and frame."""
    level = _level(_own_power(power, bleed))
    loud = level > np.percentile(level, 99, axis=1, keepdims=True) - _SPEECH_RANGE_DB
    return _widened(loud & _over_noise(level), 13)


def _own_power(power: Pair, bleed: Bleed) -> Pair:
    """Bleed is turned down to the noise and no further, since the voice detector tracks that."""
    noise = _noise(power)[:, None]
    # What a channel only picked up from the other can't bleed back into it.
    picked_up = _arriving(power, bleed) * bleed.usual[:, None]
    ringing = np.stack([_ringing(own) for own in np.where(power > 2 * picked_up, power, _SILENT)])
    arriving = _arriving(ringing, bleed)
    most = arriving * bleed.most[:, None]
    unexplained = np.maximum(power - most - _NOISE_SWELL * noise, 0)
    speaks = unexplained[..., 1:].sum(axis=2) > _OWN_SHARE * power[..., 1:].sum(axis=2)
    speaks = _widened(_around(speaks, 5).sum(axis=-1) >= 3, 5)
    speaks |= most[..., 1:].sum(axis=2) < noise[..., 1:].sum(axis=2)
    own = np.where(speaks[..., None], power - arriving * bleed.usual[:, None], 0)
    return np.minimum(np.maximum(own, noise), power)


def _level(power: Pair) -> Pair:
    """In decibels. A muted channel counts as its noise, or that noise would pass for speech."""
    level = _decibels(_around(power[..., SPEECH_BANDS].sum(axis=2), 3).mean(axis=-1))
    for side in level:
        if len(live := side[side > _MUTED_DB]):
            side.clip(np.percentile(live, 5), out=side)
    return level


def _over_noise(level: Pair) -> NDArray[np.bool_]:
    return level > level.min(axis=1, keepdims=True) + _PEAK_OVER_NOISE_DB


def _peaks_alone(power: Pair) -> tuple[list[NDArray[np.bool_]], float]:
    """For each side, the frames in which its own speaker is plainly heard; and the swing."""
    level = _level(power)
    loudest = _around(level, _PEAK_FRAMES).max(axis=-1)
    peaks = _over_noise(level) & (level > loudest - _PEAK_RANGE_DB)
    for side, own in enumerate(peaks):
        if own.sum() < _LEAST_PEAKS:
            raise SilentSide(side)
        # A channel that is muted for a while shows no bleed there. One that mostly is has none.
        muted = _decibels(power[1 - side, :, SPEECH_BANDS].sum(axis=1)) < _MUTED_DB
        own &= ~muted | (muted[own].mean() > 0.5)
    balance = level[0] - level[1]
    heard = balance[peaks.any(axis=0)]
    right, left = np.percentile(heard, [0.5, 99.5])
    for _ in range(10):
        middle = (left + right) / 2
        right, left = np.median(heard[heard <= middle]), np.median(heard[heard >= middle])
    alone = [peaks[0] & (balance > middle), peaks[1] & (balance < middle)]
    if left - right < _LEAST_SWING_DB or min(own.sum() for own in alone) < _LEAST_PEAKS:
        raise SameVoices
    return alone, float(left - right)


def _lag(heard: Pair, source: Pair, speaking: NDArray[np.bool_]) -> int:
    """The delay at which the rises and falls of `heard` best follow those of `source`."""
    cause, effect = (np.diff(_decibels(each[:, SPEECH_BANDS]), axis=0) for each in (source, heard))
    frames = np.flatnonzero(_widened(speaking[None], 7)[0, 1:])
    cause, effect = cause[frames].clip(-10, 10), effect.clip(-10, 10)
    return max(_LAGS, key=lambda lag: np.vdot(cause, effect.take(frames + lag, 0, mode="clip")))


def _arriving(power: Pair, bleed: Bleed) -> Pair:
    """For each side, the other's power as it arrives there."""
    frames = np.arange(power.shape[1])
    pairs = zip(power[::-1], bleed.lags, strict=True)
    return np.stack([other.take(frames - lag, 0, mode="clip") for other, lag in pairs])


def _ringing(power: Pair) -> Pair:
    """One side's power, dying away as it would in a room, and a frame early to be safe."""
    fall = _REVERBERATION_FALL_DB * np.arange(len(power))[:, None]
    held = np.maximum.accumulate(_decibels(power) + fall) - fall
    held[:-1] = np.maximum(held[:-1], held[1:])
    return _power(held)


def _noise(power: Pair) -> Pair:
    """By side and band."""
    steady = _around(power, 9).mean(axis=-1)
    return np.percentile(steady, 5, axis=1).astype(np.float32) * np.float32(1.5)


def _spectra(samples: Pair) -> NDArray[np.complex64]:
    padded = np.pad(samples, ((0, 0), (HOP, HOP + -samples.shape[1] % HOP)))
    frames = sliding_window_view(padded, 2 * HOP, axis=1)[:, ::HOP]
    return np.asarray(np.fft.rfft(frames * _WINDOW), np.complex64)


def _in_bands(spectra: NDArray[np.complex64]) -> Pair:
    return np.add.reduceat(spectra.real**2 + spectra.imag**2, _BANDS, axis=2) + np.float32(_SILENT)


def _around(values: NDArray, frames: int) -> NDArray:
    """With a last axis of the `frames` that are centred on each."""
    widths = [(0, 0), (frames // 2, frames // 2), *[(0, 0)] * (values.ndim - 2)]
    return sliding_window_view(np.pad(values, widths, "edge"), frames, axis=1)


def _widened(flags: NDArray[np.bool_], frames: int) -> NDArray[np.bool_]:
    return _around(flags, frames).max(axis=-1)


def _decibels(power: NDArray) -> NDArray:
    return 10 * np.log10(power)


def _power(decibels: NDArray) -> Pair:
    return (10 ** (decibels / 10)).astype(np.float32)
