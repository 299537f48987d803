"""What the ears learn from: the sound before a pause, and what should be said of it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE

#: Room for the window to be sped up, and for the decision to come late.
BEFORE_S, AFTER_S = 4.2, 0.16
#: `ended` is how a reader ends a sentence in any language; `trp` is how Japanese does.
TARGETS = ("aizuchi", "response", "none", "trp", "chat", "interview", "listening", "ended")
ENDED = TARGETS.index("ended")
#: As Open JTalk names them.
PHONEMES = [
    *("pau", "a", "i", "u", "e", "o", "N", "cl", "k", "g", "s", "z", "sh", "j", "t", "d", "ch"),
    *("ts", "n", "h", "f", "b", "p", "m", "y", "r", "w", "ky", "gy", "ny", "hy", "by", "py"),
    *("my", "ry"),
]


@dataclass(frozen=True)
class EarExample:
    #: Ends `AFTER_S` after the speech.
    samples: NDArray[np.float16]
    #: A probability for each of `TARGETS`, or NaN where it is unknown.
    targets: NDArray[np.float32]
    #: One for each 10 ms up to the last sample, where they are known.
    phonemes: NDArray[np.int8] = field(default_factory=lambda: np.zeros(0, np.int8))
    #: How many of the last samples belong to this turn; 0 for all.
    own_samples: int = 0


def targets_of(**known: float) -> NDArray[np.float32]:
    return np.array([known.get(name, np.nan) for name in TARGETS], np.float32)


def before_pause(samples: NDArray, end_s: float, rate: int = RATE) -> NDArray:
    return samples[max(0, round((end_s - BEFORE_S) * rate)) : round((end_s + AFTER_S) * rate)]
