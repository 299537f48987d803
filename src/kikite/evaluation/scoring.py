"""A model's scores at every labelled point."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from kikite.audio import RATE, files
from kikite.corpora.conversation import AudioSource
from kikite.corpora.labelling.labelled_turns import Point, Turn
from kikite.model import Model
from kikite.model.ears import HEARD_INTO_PAUSE_S
from kikite.scores import Query, Scores

#: Points scored at a time. Fewer with audio, which is what takes the memory.
_BATCH = 4096
_AUDIO_BATCH = 64
#: For the progress: about how many scores by words one by ear takes as long as.
_EAR_COST = 20

Samples = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Scored:
    turn: Turn
    point: Point
    #: By the words, joined with the ears where they heard the pause.
    scores: Scores
    #: Both None where they didn't.
    by_words: Scores | None = None
    by_ear: Scores | None = None


def score_points(
    model: Model, turns: Sequence[Turn], profile: str, on_progress: Callable[[float], object]
) -> list[Scored]:
    """In the order of `turns`. A model that hears audio gets it at the ends of timed IPUs."""
    points: list[tuple[Turn, Point]] = []
    from_words: list[int] = []
    from_audio: defaultdict[AudioSource, list[tuple[float, int]]] = defaultdict(list)
    for_ears: defaultdict[AudioSource, list[tuple[float, int]]] = defaultdict(list)
    for turn in turns:
        ends = {ipu.point.offset: ipu.end for ipu in turn.ipus}
        for point in turn.points:
            if point.timing is None and point.trp is None and point.shift is None:
                continue
            if model.turn.audio_s and turn.audio and point.offset in ends:
                from_audio[turn.audio].append((ends[point.offset], len(points)))
            else:
                from_words.append(len(points))
            if model.ears and turn.audio and point.offset in ends and is_hearable(turn, point):
                for_ears[turn.audio].append((ends[point.offset] + HEARD_INTO_PAUSE_S, len(points)))
            points.append((turn, point))

    scored: dict[int, Scored] = {}
    total = len(points) + _EAR_COST * sum(map(len, for_ears.values()))

    def score(heard: Iterator[tuple[int, Samples | None]], size: int) -> None:
        while batch := dict(islice(heard, size)):
            asked = ((*points[index], audio) for index, audio in batch.items())
            queries = [Query(t.heard(point), t.context, profile, a) for t, point, a in asked]
            for index, scores in zip(batch, model.score_queries(queries), strict=True):
                scored[index] = Scored(*points[index], scores)
            on_progress(len(scored) / total)

    score(((index, None) for index in from_words), _BATCH)
    score(_sounds(from_audio, model.turn.audio_s), _AUDIO_BATCH)
    for count, (index, sound) in enumerate(_sounds(for_ears, model.audio_s), 1):
        if sound is not None and sound.any():
            by_words, by_ear = scored[index].scores, model.hear(sound, profile)
            both = model.fuse(by_words, by_ear, 1.0)
            scored[index] = Scored(*points[index], both, by_words, by_ear)
        on_progress((len(points) + _EAR_COST * count) / total)
    return [scored[index] for index in range(len(points))]


def is_hearable(turn: Turn, pause: Point) -> bool:
    """Where speakers share a signal, the next voice would give a quick shift away."""
    quiet = pause.pause is None or pause.pause >= HEARD_INTO_PAUSE_S
    return turn.audio is not None and (quiet or not turn.audio.shared)


def _sounds(
    cuts: Mapping[AudioSource, Sequence[tuple[float, int]]], seconds: float
) -> Iterator[tuple[int, Samples | None]]:
    for source, own in cuts.items():
        times, indices = zip(*sorted(own), strict=True)
        yield from zip(indices, audio_before(source, times, seconds), strict=True)


def audio_before(
    source: AudioSource, ascending_s: Sequence[float], seconds: float
) -> Iterator[Samples | None]:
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
