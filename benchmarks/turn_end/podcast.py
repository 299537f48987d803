"""The podcast's labelled pauses, each as a clip that ends in it."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.turn_end import smart_turn
from benchmarks.turn_end.recordings import Recording, record
from kikite.audio import RATE, files
from kikite.audio.voice import IPU_GAP_S, Ipu
from kikite.corpora.sources.common_voice import Clip, Pause

FOLDER = "podcast-talk"


@dataclass(frozen=True)
class TalkPause:
    episode: str
    #: What Smart Turn is given.
    audio: np.ndarray
    #: Infinite where the other speaker went on.
    length_s: float
    heard: str


def talk_pauses(folder: Path) -> Iterator[TalkPause]:
    read = lru_cache(1)(files.read)
    with (folder / "pauses.tsv").open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            audio = smart_turn.before(read(folder / row["recording"]), float(row["speech_end"]))
            length_s = np.inf if row["shift"] == "1" else float(row["silence_s"])
            yield TalkPause(row["recording"], audio.copy(), length_s, row["heard"])


def as_recording(pause: TalkPause) -> Recording:
    """Its one silence never ends, so that every system's wait shows."""
    end = len(pause.audio) / RATE - smart_turn.ASKED_AT_S
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "pause.wav"
        files.write_wav(path, pause.audio)
        last = Pause(end, None, "", pause.heard)
        recording = record(Clip(path, pause.episode, "", (Ipu(0, end),), (), (last,)), RATE)
    return replace(recording, silences=recording.silences[-1:])


def is_found(recording: Recording) -> bool:
    """Whether the voice detector puts the pause about where its label does."""
    return abs(recording.silences[0].start - recording.clip.ipus[0].end) < IPU_GAP_S
