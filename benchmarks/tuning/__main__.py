"""`python -m benchmarks.tuning CORPORA`: does `kikite train` on recorded calls help later ones?

CORPORA holds j-cre3, maptask, koniwa and hazumi. Each population's calls are recorded with the
bundled model; then both models take unseen calls. There is no audio, so the ears play no part.
With --whole-pauses, they are recorded with the longest waits instead, so that hardly a pause is cut
short. That shows the best that a pace can do.
"""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import kikite
from benchmarks.tuning.closed_loop import Truth, play_call
from benchmarks.tuning.populations import POPULATIONS, Population, corpus_pauses_s
from kikite.evaluation.bootstrap import Bootstrap, Estimate, ratio
from kikite.folder import StoredPace, read_parts, write_model, write_pace

COLUMNS = (
    "Callers",
    "Recorded cut-offs: true, seen",
    "Trained",
    "Cut-offs in 100 turns",
    "Change",
    "Mean wait, ms",
)
_REPLIES = 10
_UNSEEN_SEEDS = 1_000_000


def train(calls: Path, out: Path, options: Sequence[str]) -> dict:
    command = [sys.executable, "-m", "kikite", "train", calls, "--out", out, "--json"]
    command += ["--from", "bundled", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def most_patient(work: Path) -> kikite.Model:
    work.mkdir(parents=True)
    write_pace(work / "pace", StoredPace({"chat": {"all": 10.0}}), "The longest waits.\n")
    timing, turn, class_weights = read_parts()
    write_model(work / "patient", timing, replace(turn, pace=work / "pace"), class_weights)
    return kikite.load(work / "patient")


def figures(calls: Sequence[Truth]) -> tuple[Estimate, Estimate]:
    """Cut-offs in 100 turns, and the mean wait in ms."""
    bootstrap = Bootstrap(range(len(calls)))
    counts = ((c.cut_offs, c.turns, sum(c.waits_s), len(c.waits_s)) for c in calls)
    cut_offs, turns, waited_s, waits = (
        bootstrap.counts(np.zeros(len(calls)), 1, column)[:, 0]
        for column in zip(*counts, strict=True)
    )
    return Estimate(100 * ratio(cut_offs, turns)), Estimate(1000 * ratio(waited_s, waits))


def measure(
    population: Population, pauses_s: Sequence[float], work: Path, arguments: argparse.Namespace
) -> list[str]:
    def play(model: kikite.Model, stock: int, number: int, record: Path | None = None) -> Truth:
        listener = model.listener(sample_rate=None, record=record)
        # Dealt in order, so that no reply comes again before the stock runs out.
        replies = islice(cycle(stocks[stock]), number * _REPLIES, (number + 1) * _REPLIES)
        seed = number + 1000 * arguments.seed + stock * _UNSEEN_SEEDS
        truth = play_call(listener, population, list(replies), pauses_s, seed)
        if listener.recording:
            listener.recording.wait()
        return truth

    stocks = [Random(arguments.seed).sample(each, len(each)) for each in population.stocks]
    bundled = kikite.load()
    recorder = most_patient(work) if arguments.whole_pauses else bundled
    recorded = [play(recorder, 0, seed, work / "calls") for seed in range(arguments.calls)]
    result = train(work / "calls", work / "model", shlex.split(arguments.train))
    seen = result["held_out"]["pace"]["before"]["cut_offs"] if result["held_out"] else "under 10"
    (cut_before, wait_before), (cut_after, wait_after) = (
        figures([play(model, 1, seed) for seed in range(arguments.unseen)])
        for model in (bundled, kikite.load(work / "model"))
    )
    change = Estimate(ratio(cut_after.draws, cut_before.draws) - 1)
    return [
        f"{sum(each.cut_offs for each in recorded)}, {seen}",
        result["chosen"] or "nothing",
        f"{cut_before.value:.1f} → {cut_after.value:.1f}",
        "{:+.0%} [{:+.0%}, {:+.0%}]".format(change.value, *change.interval) if change.value else "",
        f"{wait_before.value:.0f} → {wait_after.value:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--callers", nargs="+", choices=POPULATIONS, default=list(POPULATIONS))
    parser.add_argument("--calls", type=int, default=50, help="to record and train on")
    parser.add_argument("--unseen", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--whole-pauses", action="store_true")
    parser.add_argument("--train", default="", help="options for kikite train, as one string")
    parser.add_argument("--keep", type=Path, help="a new folder for the calls and the models")
    arguments = parser.parse_args()
    pauses_s = corpus_pauses_s(arguments.corpora)
    print("Simulated.", f"| {' | '.join(COLUMNS)} |", "|---" * len(COLUMNS) + "|", sep="\n")
    with nullcontext(arguments.keep) if arguments.keep else TemporaryDirectory() as work:
        for name in arguments.callers:
            population = POPULATIONS[name](arguments.corpora)
            row = measure(population, pauses_s, Path(work) / name, arguments)
            print(f"| {' | '.join([name, *row])} |", flush=True)


if __name__ == "__main__":
    main()
