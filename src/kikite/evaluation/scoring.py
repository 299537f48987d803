"""A model's scores at every labelled point."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from kikite.corpora.conversation import AudioSource
from kikite.corpora.labelling.labelled_turns import Point, Turn
from kikite.evaluation.pause_sounds import Sound, is_hearable, sounds_before, sounds_for_ears
from kikite.model import Model
from kikite.scores import Query, Scores

#: Points scored at a time. Fewer with audio, which is what takes the memory.
_BATCH = 4096
_AUDIO_BATCH = 64
#: For the progress: about how many scores by words one by ear takes as long as.
_EAR_COST = 20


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
    from_audio: list[tuple[int, AudioSource, float]] = []
    for_ears: list[tuple[int, AudioSource, float]] = []
    for turn in turns:
        ends = {ipu.point.offset: ipu.end for ipu in turn.ipus}
        for point in turn.points:
            if point.timing is None and point.trp is None and point.shift is None:
                continue
            if model.turn.audio_s and turn.audio and point.offset in ends:
                from_audio.append((len(points), turn.audio, ends[point.offset]))
            else:
                from_words.append(len(points))
            if model.ears and turn.audio and point.offset in ends and is_hearable(turn, point):
                for_ears.append((len(points), turn.audio, ends[point.offset]))
            points.append((turn, point))

    scored: dict[int, Scored] = {}
    total = len(points) + _EAR_COST * len(for_ears)

    def score(heard: Iterator[tuple[int, Sound | None]], size: int) -> None:
        while batch := dict(islice(heard, size)):
            asked = ((*points[index], audio) for index, audio in batch.items())
            queries = [Query(t.heard(point), t.context, profile, a) for t, point, a in asked]
            for index, scores in zip(batch, model.score_queries(queries), strict=True):
                scored[index] = Scored(*points[index], scores)
            on_progress(len(scored) / total)

    score(((index, None) for index in from_words), _BATCH)
    score(sounds_before(from_audio, model.turn.audio_s), _AUDIO_BATCH)
    for count, (index, sound) in enumerate(sounds_for_ears(for_ears, model.audio_s), 1):
        by_words, by_ear = scored[index].scores, model.hear(sound, profile)
        both = model.fuse(by_words, by_ear, 1.0)
        scored[index] = Scored(*points[index], both, by_words, by_ear)
        on_progress((len(points) + _EAR_COST * count) / total)
    return [scored[index] for index in range(len(points))]
