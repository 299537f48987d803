"""The sound before given moments, cut from each recording in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE, files
from kikite.corpora.conversation import AudioSource
from kikite.corpora.labelling.labelled_turns import Point, Turn
from kikite.model.ears import HEARD_INTO_PAUSE_S

Key = TypeVar("Key")
Sound = NDArray[np.float32]


def is_hearable(turn: Turn, pause: Point) -> bool:
    """Where speakers share a signal, the next voice would give a quick shift away."""
    quiet = pause.pause is None or pause.pause >= HEARD_INTO_PAUSE_S
    return turn.audio is not None and (quiet or not turn.audio.shared)


def sounds_for_ears(
    ends: Iterable[tuple[Key, AudioSource, float]], seconds: float
) -> Iterator[tuple[Key, Sound]]:
    """What the ears get live after speech that ends at each time, if anything was recorded."""
    cuts = ((key, source, end + HEARD_INTO_PAUSE_S) for key, source, end in ends)
    for key, sound in sounds_before(cuts, seconds):
        if sound is not None and sound.any():
            yield key, sound


def sounds_before(
    cuts: Iterable[tuple[Key, AudioSource, float]], seconds: float
) -> Iterator[tuple[Key, Sound | None]]:
    """By recording, then by time. None where the recording has ended by then."""
    by_source = defaultdict[AudioSource, list[tuple[float, Key]]](list)
    for key, source, time in cuts:
        by_source[source].append((time, key))
    for source, own in by_source.items():
        times, keys = zip(*sorted(own, key=itemgetter(0)), strict=True)
        yield from zip(keys, audio_before(source, times, seconds), strict=True)


def audio_before(
    source: AudioSource, ascending_s: Sequence[float], seconds: float
) -> Iterator[Sound | None]:
    """The `seconds` before each time, in one pass. None where the recording has ended by then."""
    blocks = files.read_blocks(source.path, RATE, source.channel)
    wanted = round(seconds * RATE)
    kept, read = np.zeros(0, np.float32), 0
    for time in ascending_s:
        end = round(time * RATE)
        while read < end and (block := next(blocks, None)) is not None:
            kept, read = np.concatenate([kept[-wanted:], block]), read + len(block)
        piece = kept[: len(kept) - max(0, read - end)][-wanted:]
        # A transcript's last time is often rounded up past the last sample.
        yield piece if end - read < RATE // 10 else None
