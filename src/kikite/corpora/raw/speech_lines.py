"""What each side says in one stretch of a recording, as lines for a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kikite.asr import Recogniser
from kikite.asr.ipu_texts import IpuText, ipu_texts
from kikite.audio import RATE
from kikite.audio.voice import Ipu, find_ipus
from kikite.corpora.raw.bleed import Bleed, Pair, without_bleed

#: In CSJ's notation. The readers take the first for うん, and the second for no words.
GUESSED_AIZUCHI, UNRECOGNISED = "(? うん)", "<不明>"
_AIZUCHI_S = 0.8
#: The other side speaks within this long before an aizuchi, and again within this long after.
_RESPONSE_S = 1.0
_SHORTEST_S = 0.09


@dataclass(frozen=True, slots=True)
class SpeechLine:
    """An inter-pausal unit."""

    side: int
    start_ms: int
    end_ms: int
    text: str


def speech_lines(
    recogniser: Recogniser, bleed: Bleed, first_sample: int, samples: Pair
) -> list[SpeechLine]:
    # Float files may hold any scale.
    voices = without_bleed(samples / max(1.0, float(np.abs(samples).max())), bleed)
    found = [_ipus(voice) for voice in voices]
    lines = []
    for side, (voice, ipus) in enumerate(zip(voices, found, strict=True)):
        for ipu, heard in zip(ipus, ipu_texts(recogniser, voice, ipus), strict=True):
            start, end = (round(1000 * (first_sample / RATE + t)) for t in (ipu.start, ipu.end))
            lines.append(SpeechLine(side, start, end, _written(heard, ipu, found[1 - side])))
    return lines


def _ipus(voice: Pair) -> list[Ipu]:
    ipus = find_ipus(voice[at : at + RATE] for at in range(0, len(voice), RATE))
    return [ipu for ipu in ipus if ipu.end - ipu.start >= _SHORTEST_S]


def _written(heard: IpuText, ipu: Ipu, others: Sequence[Ipu]) -> str:
    """Whisper makes a noun of many an aizuchi, which would then seem to take the turn."""
    if (heard.doubtful or not heard.text) and ipu.end - ipu.start <= _AIZUCHI_S:
        follows = any(each.start < ipu.start < each.end + _RESPONSE_S for each in others)
        goes_on = any(each.start - _RESPONSE_S < ipu.end < each.end for each in others)
        if follows and goes_on:
            return GUESSED_AIZUCHI
    return heard.text or UNRECOGNISED
