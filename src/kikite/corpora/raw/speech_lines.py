"""What each side says in one stretch of a recording, as lines for a transcript."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kikite.asr import Recogniser
from kikite.asr.ipu_texts import IpuText, ipu_texts
from kikite.audio import RATE
from kikite.audio.voice import Ipu, find_ipus
from kikite.corpora.conversation import Utterance
from kikite.corpora.labelling.units import Unit, leaves_the_floor
from kikite.corpora.raw.bleed import Bleed, Pair, without_bleed
from kikite.corpora.readers.common import letters
from kikite.text import normalise
from kikite.text.questions import wants_answer

#: The readers take this for no words.
_UNRECOGNISED = "<不明>"
#: How long a sound may be to be taken for an aizuchi: if Whisper is unsure of it, and if it isn't.
_DOUBTFUL_S, _ANY_WORDS_S = 0.8, 0.5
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
    said = [
        dict(zip(ipus, ipu_texts(recogniser, voice, ipus), strict=True))
        for voice, ipus in zip(voices, found, strict=True)
    ]
    lines = []
    for side, own in enumerate(said):
        for ipu, heard in own.items():
            start, end = (round(1000 * (first_sample / RATE + t)) for t in (ipu.start, ipu.end))
            lines.append(SpeechLine(side, start, end, _written(heard, ipu, said[1 - side])))
    return lines


def _ipus(voice: Pair) -> list[Ipu]:
    ipus = find_ipus(voice[at : at + RATE] for at in range(0, len(voice), RATE))
    return [ipu for ipu in ipus if ipu.end - ipu.start >= _SHORTEST_S]


def _written(heard: IpuText, ipu: Ipu, others: Mapping[Ipu, IpuText]) -> str:
    """Whisper makes a noun or a question of many an aizuchi, which would then take the turn."""
    before = [each for each in others if each.start < ipu.start < each.end + _RESPONSE_S]
    goes_on = any(each.start - _RESPONSE_S < ipu.end < each.end for each in others)
    if before and goes_on and _is_misheard(heard, ipu.end - ipu.start, others[before[-1]].text):
        # CSJ's notation for doubt, with the alternatives. The readers take the first.
        return f"(? うん,{letters(heard.text)})" if heard.text else "(? うん)"
    return heard.text or _UNRECOGNISED


def _is_misheard(heard: IpuText, length_s: float, after: str) -> bool:
    if heard.doubtful or not heard.text:
        return length_s <= _DOUBTFUL_S
    sound, held = (
        Unit([Utterance("", text)], normalise(text), 0.0) for text in (heard.text, after)
    )
    takes_turn = not leaves_the_floor(sound, held, from_listener=False)
    return length_s <= _ANY_WORDS_S and takes_turn and not wants_answer(after)
