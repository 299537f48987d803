"""How right the labels from recordings alone are, and what the whole command costs.

python -m benchmarks.raw_audio labels CORPORA_FOLDER --work FOLDER [--asr openai/whisper-small]
python -m benchmarks.raw_audio cost CORPORA_FOLDER --work FOLDER --hours 10 [--asr ...]
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.raw_audio.agreement import agreement
from benchmarks.raw_audio.assembly import Said, TrueUnit, assemble, read_voices
from benchmarks.raw_audio.rooms import ROOMS, Room, record
from kikite import corpora
from kikite.files.outputs import replacing
from recipes.ears.shares import speakers_of

_CHECKED_S, _TIMED_S = 110, 600


def check_labels(arguments: argparse.Namespace) -> None:
    release = arguments.corpora / "common-voice-ja"
    voices = read_voices(release, speakers_of(release, arguments.speakers))
    for number, (name, room) in enumerate(ROOMS.items()):
        folder = arguments.work / arguments.speakers / name
        first = arguments.seed + number * arguments.talks
        seeds = range(first, first + arguments.talks)
        truths = {str(seed): _make(voices, _CHECKED_S, room, folder, seed) for seed in seeds}
        kept = folder.with_name(f"{name}-{Path(arguments.asr).name}")
        corpus = corpora.read_all(folder, maker=corpora.TranscriptMaker(arguments.asr, kept))
        print(json.dumps({"room": name} | agreement(corpus.conversations, truths)), flush=True)


def measure_cost(arguments: argparse.Namespace) -> None:
    """Sentences recur, since the corpus has under an hour of them."""
    voices = read_voices(arguments.corpora / "common-voice-ja")
    folder = arguments.work / f"{arguments.hours:g}h"
    rooms = islice(cycle(ROOMS.values()), round(arguments.hours * 3600 / _TIMED_S))
    for seed, room in enumerate(rooms):
        _make(voices, _TIMED_S, room, folder, seed)
    del voices
    with TemporaryDirectory(dir=arguments.work) as fresh:
        command = [sys.executable, "-m", "kikite", "train", str(folder), "--out", f"{fresh}/model"]
        command += ["--asr", arguments.asr, "--transcripts", arguments.keep or fresh]
        started = time.monotonic()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit("kikite train failed.")
    cost = {
        "hours": arguments.hours,
        "cpu_s": round(usage.ru_utime + usage.ru_stime),
        "wall_s": round(time.monotonic() - started),
        "peak_mb": round(usage.ru_maxrss / 1024),
    }
    print(json.dumps(cost))


def _make(
    voices: Sequence[Sequence[Said]], seconds: float, room: Room, folder: Path, seed: int
) -> list[TrueUnit]:
    rng, path = np.random.default_rng(seed), folder / f"{seed}.wav"
    tracks, truth = assemble(voices, seconds, rng)
    if not path.exists():
        with replacing(path) as draft:
            record(tracks, room, draft, rng)
    return truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=("labels", "cost"))
    parser.add_argument("corpora", type=Path, help="the folder that holds common-voice-ja")
    parser.add_argument("--work", type=Path, required=True, help="for the assembled recordings")
    parser.add_argument("--asr", default="openai/whisper-small")
    parser.add_argument("--speakers", choices=("test", "dev", "train"), default="test")
    parser.add_argument("--talks", type=int, default=3, help="labels: conversations in each room")
    parser.add_argument("--seed", type=int, default=100, help="labels: the first conversation")
    parser.add_argument("--hours", type=float, default=1, help="cost: how much to train on")
    parser.add_argument("--keep", help="cost: a folder in which to keep and reuse the transcripts")
    arguments = parser.parse_args()
    (check_labels if arguments.measure == "labels" else measure_cost)(arguments)


if __name__ == "__main__":
    main()
