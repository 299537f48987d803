"""Every IPU end as a row of arrays. Nothing here is fitted, so all folds share it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from math import nan

import numpy as np
from numpy.typing import NDArray

from kikite.errors import KikiteError
from kikite.evaluation.pause_sounds import sounds_before
from kikite.experiments.turns.plan import Feature
from kikite.experiments.turns.task_turns import TaskTurn
from kikite.model.networks import ipu_lstm
from kikite.training.fingerprint import fingerprint

Rows = NDArray[np.int64]

#: In `trp` and `shift`, beside 0 and 1.
UNKNOWN = -1
#: The columns of `Examples.measures`. Lengths are in characters and in seconds.
MEASURES: Mapping[Feature, tuple[int, ...]] = {
    "ipu_length": (0, 1),
    "turn_length": (2, 3),
    "speech_rate": (4,),
}


@dataclass(frozen=True)
class IpuEnds:
    tasks: tuple[str, ...]
    #: For each task, what its TRP labels rest on.
    trp_sources: tuple[str, ...]
    vocabulary: tuple[str, ...]
    #: For each conversation, the words of its turns, to train word vectors on.
    sentences: tuple[list[list[str]], ...]
    task: Rows
    conversation: Rows
    trp: NDArray[np.int8]
    shift: NDArray[np.int8]
    #: Indices into `vocabulary`, of this turn's last words and of the other party's.
    words: NDArray[np.int32]
    context: NDArray[np.int32]
    #: Logarithms; NaN where there are no times.
    measures: NDArray[np.float32]
    #: Indices into `sounds`, or `UNKNOWN` where there is no recording.
    sound: Rows
    sounds: NDArray[np.float32]

    @cached_property
    def digest(self) -> str:
        values = (getattr(self, field.name) for field in fields(self))
        return fingerprint(v.tobytes() if isinstance(v, np.ndarray) else repr(v) for v in values)

    @property
    def shift_tasks(self) -> list[int]:
        """The tasks in which turns pass. A monologue only teaches the TRP model."""
        return [int(task) for task in np.unique(self.task[self.shift != UNKNOWN])]


@dataclass(frozen=True, slots=True)
class _IpuEnd:
    source: TaskTurn
    heard: str
    trp: bool | None
    shift: bool | None
    measures: tuple[float, ...]
    time: float | None


def build_examples(turns: Sequence[TaskTurn]) -> IpuEnds:
    ends = [end for turn in turns for end in _ipu_ends(turn)]
    if not ends:
        raise KikiteError("The data has no IPU ends with labels.")
    tasks = _numbered(end.source.task for end in ends)
    conversations = _numbered(sorted(end.source.conversation for end in ends))
    sentences: tuple[list[list[str]], ...] = tuple([] for _ in conversations)
    for turn in turns:
        if turn.conversation in conversations:
            sentences[conversations[turn.conversation]].append(ipu_lstm.split_words(turn.turn.text))
    vocabulary: dict[str, int] = {}

    def indices(text: str) -> list[int]:
        return [vocabulary.setdefault(word, len(vocabulary)) for word in ipu_lstm.last_words(text)]

    words = [indices(end.heard) for end in ends]
    contexts = {text: indices(text) for text in dict.fromkeys(t.turn.context for t in turns)}
    sound, sounds = _sounds(ends)
    return IpuEnds(
        tuple(tasks),
        tuple("; ".join(_numbered(t.trp_source for t in turns if t.task == k)) for k in tasks),
        tuple(vocabulary),
        sentences,
        task=np.array([tasks[end.source.task] for end in ends]),
        conversation=np.array([conversations[end.source.conversation] for end in ends]),
        trp=_labels(end.trp for end in ends),
        shift=_labels(end.shift for end in ends),
        words=np.array(words, np.int32),
        context=np.array([contexts[end.source.turn.context] for end in ends], np.int32),
        measures=np.log1p(np.array([end.measures for end in ends], np.float32).clip(0)),
        sound=sound,
        sounds=sounds,
    )


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _labels(values: Iterable[bool | None]) -> NDArray[np.int8]:
    return np.array([UNKNOWN if value is None else value for value in values], np.int8)


def _ipu_ends(source: TaskTurn) -> Iterator[_IpuEnd]:
    turn = source.turn
    ipus = {(ipu.point.offset, ipu.point.time): ipu for ipu in turn.ipus}
    before = 0
    for index, point in enumerate(turn.points):
        if point.trp is None and point.shift is None:
            continue
        ipu = ipus.get((point.offset, point.time))
        if ipu is None and turn.ipus and point.time is not None:
            # A pause that the transcript marks inside a timed IPU is no IPU end.
            continue
        heard = source.recognised[index] if source.recognised else turn.heard(point)
        turn_chars = len(heard) if source.recognised else point.offset
        ipu_chars, before = turn_chars - before, turn_chars
        ipu_s, turn_s = (ipu.end - ipu.start, ipu.end - turn.ipus[0].start) if ipu else (nan, nan)
        rate = ipu_chars / ipu_s if ipu_s else nan
        measures = (ipu_chars, ipu_s, turn_chars, turn_s, rate)
        yield _IpuEnd(source, heard, point.trp, point.shift, measures, ipu.end if ipu else None)


def _sounds(ends: Sequence[_IpuEnd]) -> tuple[Rows, NDArray[np.float32]]:
    cuts = (
        (row, end.source.turn.audio, end.time)
        for row, end in enumerate(ends)
        if end.source.turn.audio and end.time is not None
    )
    places = np.full(len(ends), UNKNOWN)
    sounds: list[NDArray[np.float32]] = []
    for row, heard in sounds_before(cuts, ipu_lstm.AUDIO_S):
        if heard is not None:
            places[row] = len(sounds)
            sounds.append(ipu_lstm.last_sound(heard))
    shape = (-1, ipu_lstm.SOUND_STEPS, ipu_lstm.SOUND_COLUMNS)
    return places, np.array(sounds, np.float32).reshape(shape)
