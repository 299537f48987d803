"""The power spectra that the ears hear, the same for training and live use."""

import numpy as np
from numpy.typing import NDArray

HOP = 160
WINDOW = 400
BINS = WINDOW // 2 + 1
#: Scaled to undo the transform's division by its length.
_HANN = (WINDOW * np.hanning(WINDOW + 1)[:-1]).astype(np.float32)


def samples_for(rows: int, hop: int = HOP) -> int:
    return (rows - 1) * hop + WINDOW


def power_spectra(samples: NDArray[np.float32], rows: int, hop: int = HOP) -> NDArray[np.float32]:
    """Shape (rows, `BINS`). The last row ends at the last sample; silence precedes short audio."""
    needed = samples_for(rows, hop)
    heard = samples[-needed:]
    padded = np.zeros(needed, np.float32)
    if len(heard):
        padded[-len(heard) :] = heard - heard.mean()
    frames = np.ndarray((rows, WINDOW), np.float32, padded, strides=(4 * hop, 4)) * _HANN
    # Without a norm, NumPy goes by way of float64, which is slower.
    parts = np.fft.rfft(frames, norm="forward").view(np.float32)
    parts *= parts
    return parts[:, ::2] + parts[:, 1::2]
