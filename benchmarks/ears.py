"""How well the ears tell a turn's end from a pause, and what that costs, beside Smart Turn.

python -m benchmarks.ears CORPORA --cache FOLDER [--model FOLDER] [--publish]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score

import kikite
from benchmarks.turn_end import podcast, smart_turn
from benchmarks.turn_end.cost import cpu_ms
from benchmarks.turn_end.recordings import add_corpus_options, stops_short, unseen_clips
from benchmarks.turn_end.report import PAGE, fill, table
from kikite.audio import RATE
from kikite.corpora.sources.common_voice import Clip
from kikite.model.ears import HEARD_INTO_PAUSE_S
from recipes.ears.augmentation import coloured_noise, through_telephone, with_noise

_SNR_DB = 15
_UNHEARD = round((smart_turn.ASKED_AT_S - HEARD_INTO_PAUSE_S) * RATE)
_TIMED_ROUNDS, _CALLS_A_ROUND = 5, 30


@dataclass(frozen=True)
class Moment:
    #: Up to where Smart Turn is asked. The ears get less of the silence.
    audio: np.ndarray
    shift: bool
    #: By whose words they are.
    texts: dict[str, str]


def noisy(audio: np.ndarray, slope: float) -> np.ndarray:
    noise = coloured_noise(len(audio) + 1, slope, np.random.default_rng(len(audio)))
    return with_noise(audio, noise[: len(audio)], _SNR_DB)


CONDITIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Clean": lambda audio: audio,
    "8 kHz µ-law": through_telephone,
    f"White noise, {_SNR_DB} dB": partial(noisy, slope=0),
    f"Pink noise, {_SNR_DB} dB": partial(noisy, slope=1),
}


def podcast_moments(folder: Path) -> Iterator[Moment]:
    for pause in podcast.talk_pauses(folder):
        yield Moment(pause.audio, pause.length_s == np.inf, {"Whisper's": pause.heard})


def read_moments(clips: Sequence[Clip], finished_only: bool = False) -> Iterator[Moment]:
    for clip in clips:
        samples = clip.audio()
        for pause in clip.pauses[:-1] if finished_only and stops_short(clip) else clip.pauses:
            texts = {"Whisper's": pause.heard, "true": pause.text}
            yield Moment(smart_turn.before(samples, pause.start), pause.final, texts)


def rows(model: kikite.Model, name: str, moments: Sequence[Moment], cached: Path) -> Iterator[list]:
    truth = np.array([each.shift for each in moments])
    scores: dict[str, list[Sequence[float]]] = {}
    for degrade in CONDITIONS.values():
        sounds = [degrade(each.audio) for each in moments]
        by_ear = [model.score("", audio=each[:-_UNHEARD]) for each in sounds]
        found = {
            smart_turn.NAME: smart_turn.remembered(sounds, RATE, cached),
            "Kikite by ear": [each.shift for each in by_ear],
        }
        for source in moments[0].texts:
            texts = [each.texts[source] for each in moments]
            by_words = model.score_many(texts)
            both = zip(by_words, by_ear, texts, strict=True)
            found[f"Kikite by {source} words"] = [each.shift for each in by_words]
            found[f"Kikite by ear and {source} words"] = [
                model.fuse(words, ear, bool(text)).shift for words, ear, text in both
            ]
        for system, values in found.items():
            scores.setdefault(system, []).append(values)
    title = f"{name}: {truth.sum()} shifts, {(~truth).sum()} holds"
    for system, conditions in scores.items():
        lead = _lead(truth, conditions[0], scores[smart_turn.NAME][0])
        aucs = [f"{roc_auc_score(truth, each):.3f}" for each in conditions]
        yield [title, system, aucs[0], lead if system != smart_turn.NAME else "", *aucs[1:]]
        title = ""


def _lead(truth: np.ndarray, scores: Sequence[float], peer: Sequence[float]) -> str:
    def gap(labels: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> float:
        return roc_auc_score(labels, ours) - roc_auc_score(labels, theirs)

    found = stats.bootstrap(
        (truth, scores, peer), gap, paired=True, n_resamples=500, method="percentile", rng=0
    )
    return "{:+.2f} to {:+.2f}".format(*found.confidence_interval)


def decision_costs(model: kikite.Model, moments: Sequence[Moment]) -> Iterator[list[str]]:
    calls: dict[str, Callable[[Moment], object]] = {
        smart_turn.NAME: lambda each: smart_turn.probability(each.audio, RATE),
        "Kikite by ear": lambda each: model.score("", audio=each.audio),
        "Kikite by ear and words": lambda each: model.score(each.texts["true"], audio=each.audio),
        "Kikite by words": lambda each: model.score(each.texts["true"]),
    }
    times: dict[str, list[float]] = {name: [] for name in calls}
    for first in range(_TIMED_ROUNDS):
        for name, call in calls.items():
            times[name] += [cpu_ms(call, m) for m in moments[first::_TIMED_ROUNDS][:_CALLS_A_ROUND]]
    for name, found in times.items():
        ratio = median(times[smart_turn.NAME]) / median(found)
        yield [name, f"{median(found):.3g} ms", f"1/{ratio:.1f}" if ratio != 1 else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_options(parser)
    parser.add_argument("--model", help="else the bundled one")
    arguments = parser.parse_args()
    model = kikite.load(arguments.model)
    clips = unseen_clips(arguments)
    read, finished = list(read_moments(clips)), list(read_moments(clips, finished_only=True))
    talk = list(podcast_moments(arguments.corpora / podcast.FOLDER))
    clean, *degraded = CONDITIONS
    tables = {
        "auc": table(
            ["Data", "System", clean, "Lead over Smart Turn", *degraded],
            [
                *rows(model, "Podcast", talk, arguments.cache),
                *rows(model, "Common Voice", read, arguments.cache),
                *rows(model, "Its finished sentences", finished, arguments.cache),
            ],
        ),
        "decision": table(["One decision", "Median CPU", "Ratio"], decision_costs(model, read)),
    }
    print(*tables.values(), sep="\n\n")
    if arguments.publish:
        fill(PAGE, tables)


if __name__ == "__main__":
    main()
