"""Two-channel conversations, assembled from Common Voice's read sentences.

The corpus has no listening responses, so those are the bundled synthetic clips at other pitches.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import soxr

from kikite.audio import RATE, files
from kikite.audio.voice import Ipu, find_ipus
from kikite.clips import clip
from kikite.corpora.sources.common_voice import validated_rows

_AIZUCHI = ("うん", "はい", "ええ", "うんうん")
_RESPONSES = ("へえ", "なるほど", "そうですか", "そうなんだ", "ああ")
#: A lone sound this short before or after a sentence may be a breath or the record button.
_NOISE_S = 0.7
_MARGIN_S = 0.05
_LEVEL = 0.05


@dataclass(frozen=True)
class Said:
    """`ipus` are what the voice detector finds in `samples` alone, before any mixing."""

    text: str
    samples: np.ndarray
    ipus: tuple[Ipu, ...]


@dataclass(frozen=True)
class TrueUnit:
    """`kind` is shift or hold for a speaker's IPU, and aizuchi or response for a listener's."""

    side: int
    start: float
    end: float
    kind: str
    #: A sentence's words are all with its first IPU.
    text: str


def read_voices(release: Path, speakers: Container[str] | None = None) -> list[list[Said]]:
    """The sentences of each speaker who has several."""
    voices: dict[str, list[Said]] = {}
    for row in validated_rows(release):
        if speakers is None or row["client_id"] in speakers:
            said = _trimmed(row["sentence"], files.read(release / "clips" / row["path"]))
            if (
                said
                and min(each.end - each.start for each in said.ipus[:1] + said.ipus[-1:]) > _NOISE_S
            ):
                voices.setdefault(row["client_id"], []).append(said)
    return [own for own in voices.values() if len(own) >= 4]


def assemble(
    voices: Sequence[Sequence[Said]], seconds: float, rng: np.random.Generator
) -> tuple[np.ndarray, list[TrueUnit]]:
    """Two people's voices, each alone in a row, and what happens when."""
    pair = [voices[index] for index in rng.choice(len(voices), 2, replace=False)]
    tracks = np.zeros((2, round((seconds + 60) * RATE)), np.float32)
    truth: list[TrueUnit] = []

    def place(side: int, said: Said, onset: float, kinds: Sequence[str]) -> list[TrueUnit]:
        at = onset - said.ipus[0].start
        tracks[side, round(at * RATE) :][: len(said.samples)] += said.samples
        texts = [said.text, *[""] * (len(kinds) - 1)]
        for ipu, kind, text in zip(said.ipus, kinds, texts, strict=True):
            truth.append(TrueUnit(side, at + ipu.start, at + ipu.end, kind, text))
        return truth[-len(kinds) :]

    side, clock = int(rng.integers(2)), 1.0
    while clock < seconds:
        turn: list[TrueUnit] = []
        free_from = clock + 1.5
        for left in reversed(range(rng.integers(1, 4))):
            said = pair[side][rng.integers(len(pair[side]))]
            kinds = ["hold"] * (len(said.ipus) - 1) + ["hold" if left else "shift"]
            turn += place(side, said, clock, kinds)
            clock = turn[-1].end + rng.uniform(0.3, 1.2)
        for unit in turn:
            # Most responses come in a pause, and some wholly under the speaker's voice.
            for onset, chance in (
                ((unit.start + unit.end) / 2, 0.12),
                (unit.end + rng.uniform(-0.1, 0.3), 0.4),
            ):
                if free_from < onset < turn[-1].end - 1.5 and rng.random() < chance:
                    kind, forms = (
                        ("aizuchi", _AIZUCHI) if rng.random() < 0.7 else ("response", _RESPONSES)
                    )
                    said = _response(str(rng.choice(forms)), int(rng.integers(7, 12)) / 10)
                    free_from = place(1 - side, said, onset, [kind])[0].end + 0.6
        side, clock = 1 - side, turn[-1].end + float(np.clip(rng.normal(0.3, 0.35), -0.4, 1.5))
    return tracks[:, : round((clock + 1.5) * RATE)], sorted(truth, key=lambda unit: unit.start)


@cache
def _response(text: str, speed: float) -> Said:
    """Listeners are quieter than speakers."""
    samples = soxr.resample(clip(text), RATE * speed, RATE)
    audible = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max()) / RATE
    level = 0.6 * _LEVEL / samples.std()
    return Said(text, samples * level, (Ipu(float(audible[0]), float(audible[-1])),))


def _trimmed(text: str, samples: np.ndarray) -> Said | None:
    if not (ipus := find_ipus([samples])):
        return None
    start = max(0, ipus[0].start - _MARGIN_S)
    kept = samples[round(start * RATE) : round((ipus[-1].end + _MARGIN_S) * RATE)]
    moved = tuple(Ipu(ipu.start - start, ipu.end - start) for ipu in ipus)
    return Said(text, kept * np.float32(_LEVEL / kept.std()), moved)
