"""A recording of any length, surveyed and then heard a stretch at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from kikite.audio import RATE, files
from kikite.corpora.raw.bleed import (
    SPEECH_BANDS,
    Bleed,
    Pair,
    SameVoices,
    SilentSide,
    band_power,
    measure_bleed,
    speaking,
)
from kikite.corpora.raw.pairing import MIXED_VOICES, RawTalk
from kikite.corpora.readers.common import MAX_SECONDS
from kikite.errors import KikiteError

#: The unit of work for one core, and the most that a stop can lose there.
_STRETCH_S = 120
#: A stretch ends at the quietest moment of its last seconds.
_CUT_WITHIN_S, _CUT_FRAME, _CUT_FRAMES = 20, RATE // 20, 5
_OUTLINE_STEPS, _ALIKE = 40, 0.9
_EXCERPT_S, _MAX_EXCERPTS = 10, 120
#: Of the time in which anyone speaks. People who talk with each other overlap far less than by
#: chance, unless one only gives aizuchi, and then they overlap little.
_MUCH_AT_ONCE, _NEAR_CHANCE = 0.25, 0.8


def survey(talk: RawTalk) -> tuple[Bleed, tuple[int, ...]]:
    """Its bleed, and an outline for `sounds_like`. Refuses what doesn't hold two sides."""
    power = _sampled_power(talk)
    return _checked_bleed(talk, power), _outline(power)


def sounds_like(talk: RawTalk, outline: Sequence[int]) -> bool:
    """Whether it is the recording that gave `outline`, if in another format or at another level."""
    own = _outline(_sampled_power(talk))
    varies = len(own) == len(outline) and min(np.ptp(own), np.ptp(outline)) > 0
    return bool(varies and np.corrcoef(own, outline)[0, 1] > _ALIKE)


def _outline(power: Pair) -> tuple[int, ...]:
    """How each side's loudness goes up and down, in decibels from its mean."""
    loudness = power[..., SPEECH_BANDS].sum(axis=2)
    pieces = np.array_split(loudness, min(_OUTLINE_STEPS, loudness.shape[1]), axis=1)
    steps = np.stack([piece.mean(axis=1) for piece in pieces], axis=1)
    decibels = 10 * np.log10(steps / steps.mean(axis=1, keepdims=True) + 0.01)
    return tuple(map(round, decibels.ravel().tolist()))


def _sampled_power(talk: RawTalk) -> Pair:
    """Of excerpts that are spread over the whole."""
    seconds, excerpts, stride, count = _seconds(talk), [], 1, 0
    while blocks := list(islice(seconds, _EXCERPT_S)):
        if count % stride == 0:
            excerpts.append(band_power(np.concatenate(blocks, axis=1)))
        if len(excerpts) == _MAX_EXCERPTS:
            excerpts, stride = excerpts[::2], 2 * stride
        if (count := count + 1) * _EXCERPT_S > MAX_SECONDS:
            raise KikiteError(f"{talk} is over a week long. Cut it into shorter recordings.")
    return np.concatenate(excerpts, axis=1)


def _checked_bleed(talk: RawTalk, power: Pair) -> Bleed:
    try:
        bleed = measure_bleed(power)
    except SilentSide as silent:
        raise KikiteError(
            f"{talk} has no speech on the side {talk.speakers[silent.args[0]]!r}. Each of the two "
            "speakers needs a channel or a file of their own."
        ) from None
    except SameVoices:
        raise KikiteError(
            f"{talk} has the same voices on both channels, as if mono. {MIXED_VOICES}"
        ) from None
    speaks = speaking(power, bleed)
    both, either = speaks.all(axis=0).mean(), speaks.any(axis=0).mean()
    by_chance = both > _NEAR_CHANCE * speaks.mean(axis=1).prod()
    # Two files are only guessed to belong together, so they get less benefit of the doubt.
    if by_chance and both > _MUCH_AT_ONCE * either * (2 if len(talk.paths) == 1 else 1):
        raise KikiteError(
            f"{talk} is not two sides of one conversation: they take no turns. Each may be a mono "
            f"recording of two people. {MIXED_VOICES}"
        )
    return bleed


def stretches(talk: RawTalk) -> Iterator[tuple[int, Pair]]:
    """Each one's first sample, and its samples. The same recording is always cut the same way."""
    start, held = 0, []
    for block in _seconds(talk):
        held.append(block)
        if sum(each.shape[1] for each in held) >= (_STRETCH_S + 1) * RATE:
            samples = np.concatenate(held, axis=1)
            cut = _quietest(samples[:, : _STRETCH_S * RATE])
            yield start, samples[:, :cut]
            start, held = start + cut, [samples[:, cut:].copy()]
    yield start, np.concatenate(held, axis=1)


def _quietest(samples: Pair) -> int:
    end = samples[:, -_CUT_WITHIN_S * RATE :].reshape(2, -1, _CUT_FRAME)
    # Each side counts against its own level, so that a quiet speaker isn't cut instead.
    power = end.var(axis=2) / (samples.var(axis=1, keepdims=True) + 1e-12)
    frame = int(np.convolve(power.sum(axis=0), np.ones(_CUT_FRAMES), "valid").argmin())
    return samples.shape[1] - _CUT_WITHIN_S * RATE + round((frame + _CUT_FRAMES / 2) * _CUT_FRAME)


def _seconds(talk: RawTalk) -> Iterator[Pair]:
    if len(talk.paths) == 1:
        yield from (block.T[[0, -1]] for block in files.read_channels(talk.paths[0]))
        return
    ended = np.zeros(0, np.float32)
    for blocks in zip_longest(*map(_whole_seconds, talk.paths), fillvalue=ended):
        size = max(map(len, blocks))
        yield np.stack([np.pad(block, (0, size - len(block))) for block in blocks])


def _whole_seconds(path: Path) -> Iterator[Pair]:
    """A file that changes its format midway gives a short block there."""
    held = np.zeros(0, np.float32)
    for block in files.read_blocks(path):
        held = np.concatenate([held, block])
        if len(held) >= RATE:
            yield held[:RATE]
            held = held[RATE:]
    if len(held):
        yield held
