"""The words of each of one speaker's IPUs, for as few of Whisper's windows as will do.

A window costs the same however little it holds, so speech is packed into windows without its
silences. Among other words Whisper drops a lone うん, so each brief sound gets a small window of
its own.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from kikite.asr.whisper import Attempt, Recogniser
from kikite.audio import RATE
from kikite.audio.voice import Ipu
from kikite.text import bunsetsu_ends_in, normalise
from kikite.text.morae import speech_s
from kikite.text.overlap import is_backchannel
from kikite.text.tokens import tokenise
from kikite.word import Word

Sound = NDArray[np.float32]

_WINDOW_S, _PACKED_S = 15, 13.5
_BRIEF_WINDOW_S, _BRIEF_S = 6, 1.0
_MARGIN_S = 0.15
#: Added after each IPU, so that Whisper hears a plain pause.
_GAP_S = 0.3
#: A brief sound this near a longer one is part of the same phrase.
_PHRASE_GAP_S = 0.5
#: More at once would be little faster, and take more memory on every core.
_BATCH = 4
_NO_REPEATS = 4
#: What a cut costs, in seconds of misfit: after no mark, inside a bunsetsu, and inside a word.
_UNMARKED_S, _MID_PHRASE_S, _MID_WORD_S = 0.1, 0.25, 0.4
_SURE = -1.0
#: Spells the sounds that Whisper otherwise makes nouns of. It also turns いいえ into ええ, so it
#: is only for a second try.
_LISTENER_HINT = "うん。はい。ええ。へえ。ああ、そうですね。"
_FIRST_PHRASE = re.compile(r"[^。、!?！？ ]*.?")
#: Words that would take under this share of their IPU's time are not all that was said.
_LEAST_FILL = 0.25


@dataclass(frozen=True, slots=True)
class IpuText:
    """`text` is empty where nothing that could have been said was recognised."""

    text: str
    doubtful: bool = False


def ipu_texts(recogniser: Recogniser, samples: Sound, ipus: Sequence[Ipu]) -> list[IpuText]:
    """`samples` hold one speaker, at 16 kHz."""
    cuts = [[*_within_a_window(samples, ipu)] for ipu in ipus]
    pieces = [piece for own in cuts for piece in own]
    sounds = {
        piece: _with_margins(samples, piece, ipu)
        for ipu, own in zip(ipus, cuts, strict=True)
        for piece in own
    }
    apart = set(_standing_apart(pieces))
    texts = dict(_packed(recogniser, {p: sounds[p] for p in pieces if p not in apart}))
    left = [piece for piece in pieces if piece not in texts]
    texts.update(_briefly(recogniser, {p: sounds[p] for p in left if _length(p) <= _BRIEF_S}))
    texts.update(_singly(recogniser, {p: sounds[p] for p in left if _length(p) > _BRIEF_S}))
    return [
        IpuText("".join(texts[piece].text for piece in own), texts[own[-1]].doubtful)
        for own in cuts
    ]


def _within_a_window(samples: Sound, ipu: Ipu) -> Iterator[Ipu]:
    """Speech that runs on is cut where it is quietest."""
    start = ipu.start
    while ipu.end - start > _PACKED_S - 2 * _MARGIN_S:
        earliest = start + _PACKED_S / 2
        frames = samples[_at(earliest) :][: 5 * RATE].reshape(100, -1)
        cut = earliest + (int(frames.var(axis=1).argmin()) + 0.5) / 20
        yield Ipu(start, cut)
        start = cut
    yield Ipu(start, ipu.end)


def _with_margins(samples: Sound, piece: Ipu, ipu: Ipu) -> Sound:
    """Beside a cut the margin is silent, or a syllable would be heard twice."""
    start = piece.start - _MARGIN_S * (piece.start == ipu.start)
    end = piece.end + _MARGIN_S * (piece.end == ipu.end)
    silent = [_at(_MARGIN_S) * (piece.start != ipu.start), _at(_MARGIN_S) * (piece.end != ipu.end)]
    return np.pad(samples[_at(start) : _at(end)], silent)


def _standing_apart(ipus: Sequence[Ipu]) -> Iterator[Ipu]:
    """The IPUs of those phrases that have only brief ones."""
    gaps = (n for n, (a, b) in enumerate(pairwise(ipus), 1) if b.start - a.end > _PHRASE_GAP_S)
    for first, stop in pairwise([0, *gaps, len(ipus)]):
        if all(_length(ipu) <= _BRIEF_S for ipu in ipus[first:stop]):
            yield from ipus[first:stop]


def _packed(recogniser: Recogniser, sounds: dict[Ipu, Sound]) -> Iterator[tuple[Ipu, IpuText]]:
    """Leaves out the IPUs that Whisper skipped or looped on."""
    sounds = {ipu: np.pad(sound, (0, _at(_GAP_S))) for ipu, sound in sounds.items()}
    packs: list[list[Ipu]] = []
    room = 0
    for ipu, sound in sounds.items():
        if len(sound) > room:
            packs.append([])
            room = _at(_PACKED_S)
        packs[-1].append(ipu)
        room -= len(sound)
    joined = [np.concatenate([sounds[ipu] for ipu in pack]) for pack in packs]
    for pack, attempt in zip(packs, _try(recogniser, joined, _WINDOW_S, timed=True), strict=True):
        if attempt.runs_on:
            continue
        ends = accumulate(len(sounds[ipu]) / RATE for ipu in pack[:-1])
        joins = (end - _GAP_S / 2 for end in ends)
        for ipu, text in zip(pack, cut_at_joins(attempt.words, joins), strict=True):
            if _fits(text, ipu) and speech_s(normalise(text)) >= _LEAST_FILL * _length(ipu):
                yield ipu, IpuText(text)


def cut_at_joins(words: Sequence[Word], joins_s: Iterable[float]) -> list[str]:
    """The text between the short silences at `joins_s`.

    Whisper gives a silence to the word before it or to the word after, so times alone often move
    a phrase's last particle into the next. People pause at the end of a bunsetsu.
    """
    text = "".join(word.text for word in words)
    offsets = [0, *accumulate(len(word.text) for word in words)]
    word_ends = {*accumulate(len(token.text) for token in tokenise(text))}
    phrase_ends = {*bunsetsu_ends_in(text)}
    oddness = np.array(
        [
            (
                _UNMARKED_S
                + _MID_PHRASE_S * (at not in phrase_ends)
                + _MID_WORD_S * (at not in word_ends)
            )
            * text[at - 1 : at].isalnum()
            for at in offsets
        ]
    )
    ends = np.array([0, *(word.end for word in words)])
    starts = np.array([*(word.start for word in words), np.inf])
    counts = [0]
    for join in joins_s:
        misfit = (np.maximum(ends - join, join - starts) - _MARGIN_S - _GAP_S / 2).clip(0) + oddness
        counts.append(counts[-1] + int(misfit[counts[-1] :].argmin()))
    return [text[offsets[a] : offsets[b]].strip() for a, b in pairwise([*counts, len(words)])]


def _singly(recogniser: Recogniser, sounds: dict[Ipu, Sound]) -> Iterator[tuple[Ipu, IpuText]]:
    attempts = _try(recogniser, [*sounds.values()], _WINDOW_S, no_repeats=_NO_REPEATS)
    for ipu, attempt in zip(sounds, attempts, strict=True):
        yield ipu, IpuText(_possible(attempt, ipu), attempt.confidence < _SURE)


def _briefly(recogniser: Recogniser, sounds: dict[Ipu, Sound]) -> Iterator[tuple[Ipu, IpuText]]:
    """What Whisper is unsure of gets a second try, as a listener's sound."""
    unsure = {}
    attempts = _try(recogniser, [*sounds.values()], _BRIEF_WINDOW_S, no_repeats=_NO_REPEATS)
    for ipu, attempt in zip(sounds, attempts, strict=True):
        if (text := _possible(attempt, ipu)) and attempt.confidence >= _SURE:
            yield ipu, IpuText(text)
        else:
            unsure[ipu] = text
    again = [sounds[ipu] for ipu in unsure]
    attempts = _try(recogniser, again, _BRIEF_WINDOW_S, _LISTENER_HINT, _NO_REPEATS)
    for (ipu, first), attempt in zip(unsure.items(), attempts, strict=True):
        second = _possible(attempt, ipu)
        heard = next((text for text in (second, first) if is_backchannel(normalise(text))), None)
        yield ipu, IpuText(heard or first or second, doubtful=not heard)


def _try(
    recogniser: Recogniser,
    sounds: Sequence[Sound],
    window_s: float,
    hint: str = "",
    no_repeats: int = 0,
    timed: bool = False,
) -> Iterator[Attempt]:
    size = _BATCH * _WINDOW_S // round(window_s)
    for first in range(0, len(sounds), size):
        yield from recogniser.attempt(
            sounds[first : first + size], window_s, hint, no_repeats, timed
        )


def _possible(attempt: Attempt, ipu: Ipu) -> str:
    """Whisper pads a brief sound out with repeats, or with thanks for watching."""
    choices = [] if attempt.runs_on else [attempt.text]
    choices += _FIRST_PHRASE.findall(attempt.text)[:1]
    return next((text for text in choices if _fits(text, ipu)), "")


def _fits(text: str, ipu: Ipu) -> bool:
    """Whether there are words, and the fastest speaker could have said them in the time."""
    words = normalise(text)
    return bool(words) and speech_s(words) <= 2 * _length(ipu) + 0.2


def _length(ipu: Ipu) -> float:
    return ipu.end - ipu.start


def _at(seconds: float) -> int:
    return max(0, round(seconds * RATE))
