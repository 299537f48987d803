"""Passages spoken by blends of Kokoro's voices, with the time of each pause and phoneme."""

import pickle
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from kikite.audio import RATE
from kikite.files.outputs import replacing
from recipes.ears.examples import PHONEMES
from recipes.ears.kokoro import TIMBRE, Kokoro, read_voices
from recipes.ears.phonemes import pronounce
from recipes.ears.script import Phrase

PASSAGES_A_FILE = 100
#: The tune only tends to follow the grammar, as in real talk.
_PUNCTUATION = {"/": ",,,…—", "、": ",,,,…—.", "；": "..,", "。": "......!…,", "？": "????."}
#: Kokoro says each sound this much before its own durations place it.
_EARLY_S = 0.05
_ROW = RATE // 100
_AUDIBLE = 10**-3.2
_ONSET_ROWS, _PAUSE_ROWS = 5, 13


@dataclass(frozen=True)
class SpokenPassage:
    samples: NDArray[np.float16]
    phrases: list[Phrase]
    #: Where each phrase starts and ends, in seconds; None if it was swallowed or ran on.
    spans: list[tuple[float, float] | None]
    #: An index into `PHONEMES` for each 10 ms.
    phonemes: NDArray[np.int8]


def spoken(
    script: list[list[Phrase]], voice_folder: Path, work: Path, dtype: torch.dtype
) -> Iterator[SpokenPassage]:
    """Each passage, kept in `work` a hundred at a time."""
    kokoro, voices = None, read_voices(voice_folder)
    for first in range(0, len(script), PASSAGES_A_FILE):
        path = work / f"spoken-{first:05}.pickle"
        if not path.exists():
            kokoro, rng = kokoro or Kokoro(dtype), random.Random(first)
            batch = script[first : first + PASSAGES_A_FILE]
            said = [_speak(kokoro, voices, phrases, rng) for phrases in batch]
            with replacing(path) as draft:
                draft.write_bytes(pickle.dumps(said))
        yield from pickle.loads(path.read_bytes())


def _style(voices: dict[str, np.ndarray], length: int, rng: random.Random) -> np.ndarray:
    """A Japanese voice, blended with any other of a random sex, more in timbre than in manner."""
    sex = rng.choice("fm")
    japanese = [name for name in voices if name[0] == "j"]
    if rng.random() < 0.85:
        japanese = [name for name in japanese if name[1] == sex]
    other = rng.choice([name for name in voices if name[1] == sex])
    share = np.repeat([rng.uniform(0, 1), rng.uniform(0, 0.4)], TIMBRE).astype(np.float32)
    return (1 - share) * voices[rng.choice(japanese)][length] + share * voices[other][length]


def _speak(
    kokoro: Kokoro, voices: dict[str, np.ndarray], phrases: list[Phrase], rng: random.Random
) -> SpokenPassage:
    pace = rng.uniform(1.05, 1.55)
    sounds, fixed_s, bounds, said = [], {}, [], []
    for phrase in phrases:
        if not (own := pronounce(phrase.text)):
            continue
        said.append(phrase)
        bounds.append((len(sounds), len(sounds) + len(own)))
        sounds += [*own, (rng.choice(_PUNCTUATION[phrase.mark]), "pau"), (" ", "pau")]
        # Kokoro puts most of a pause into the sound before it.
        last = len(sounds) - 3
        fixed_s |= {last: rng.uniform(0.25, 0.36), last + 1: 0.075, last + 2: 0.05}
    symbols = "".join(symbol for symbol, _ in sounds)
    samples, starts = kokoro.speak(symbols, pace, fixed_s, _style(voices, len(symbols), rng))
    starts = starts - _EARLY_S
    rows = np.searchsorted(starts[:-1], np.arange(len(samples) // _ROW) / 100, side="right")
    phonemes = np.array([0, *(PHONEMES.index(name) for _, name in sounds)], np.int8)[rows]
    power = np.square(samples[: len(rows) * _ROW]).reshape(-1, _ROW).mean(1)
    audible = power > _AUDIBLE * power.max()
    spans: list[tuple[float, float] | None] = []
    for first, stop in bounds:
        start, last, limit = (round(100 * starts[each]) for each in (first, stop - 1, stop + 2))
        end = start + len(np.trim_zeros(audible[start : limit - _ONSET_ROWS], "b"))
        phonemes[end:limit] = 0
        whole = max(start, last - _ONSET_ROWS) < end < limit - _PAUSE_ROWS
        spans.append((start / 100, end / 100) if whole else None)
    return SpokenPassage(samples.astype(np.float16), said, spans, phonemes)
