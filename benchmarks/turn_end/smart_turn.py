"""Smart Turn v3.2, as the pipecat-ai wheel ships it."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import numpy as np
from loguru import logger

from benchmarks.turn_end.recordings import MAX_WAIT_S, Recording, samples_of
from kikite.audio import RATE

NAME = "Smart Turn v3.2"
#: Pipecat's defaults: how far into a silence it asks, and how much it keeps from before speech.
ASKED_AT_S = 0.2
_LEAD_S = 0.5
_KEPT_S = 8


@cache
def _analyzer(rate: int):
    logger.disable("pipecat")
    from pipecat.audio.turn.smart_turn.local_smart_turn_v3 import LocalSmartTurnAnalyzerV3

    analyzer = LocalSmartTurnAnalyzerV3()
    analyzer.set_sample_rate(rate)
    return analyzer


def heard(recording: Recording, samples: np.ndarray) -> list[np.ndarray]:
    """The audio that Smart Turn is given in each silence."""
    rate = recording.rate
    first = max(0, round((recording.clip.ipus[0].start - _LEAD_S) * rate))
    return [samples[first : round((s.start + ASKED_AT_S) * rate)] for s in recording.silences]


def before(samples: np.ndarray, speech_end: float) -> np.ndarray:
    """The most of a 16 kHz recording that Smart Turn hears in a pause."""
    return samples[: round((speech_end + ASKED_AT_S) * RATE)][-_KEPT_S * RATE :]


def default_waits(probabilities: np.ndarray) -> np.ndarray:
    return np.where(probabilities > 0.5, ASKED_AT_S, MAX_WAIT_S)


def probability(samples: np.ndarray, rate: int) -> float:
    # The public call wraps this one in a thread pool and a wall clock, and no more.
    return _analyzer(rate)._predict_endpoint(samples)["probability"]


def remembered(sounds: Iterable[np.ndarray], rate: int, cache_folder: Path) -> np.ndarray:
    """The probability for each sound, kept by its digest."""
    path = cache_folder / f"smart-turn-{version('pipecat-ai')}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    found = []
    for samples in sounds:
        key = f"{rate} {sha256(samples.tobytes()).hexdigest()[:16]}"
        if key not in known:
            known[key] = probability(samples, rate)
        found.append(known[key])
    path.write_text(json.dumps(known))
    return np.array(found)


def probabilities(recordings: Sequence[Recording], cache_folder: Path) -> np.ndarray:
    """One for each silence. The recordings have one rate."""
    rate = recordings[0].rate
    sounds = (each for r in recordings for each in heard(r, samples_of(r.clip, rate)))
    return remembered(sounds, rate, cache_folder)
