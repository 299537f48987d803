"""What happened in a builder's recorded calls, and what other models would have done in them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from kikite.calls.changes import changes_of
from kikite.calls.entries import LOSSES
from kikite.calls.outcomes import outcomes_of
from kikite.calls.rerun import Rerun
from kikite.evaluation.bootstrap import Bootstrap, Estimate, ratio
from kikite.evaluation.call_moments import CallMoment, MomentKind, moments_of
from kikite.evaluation.call_shelf import CallShelf
from kikite.evaluation.call_waits import SeenSilence, WaitComparison, WaitTable, seen_silences
from kikite.folder import read_pace, read_parts
from kikite.model import Model

#: Of the JSON that holds `CallResults`.
CALLS_FORMAT_VERSION = 1


@dataclass(frozen=True)
class TimeSpread:
    count: int
    mean: Estimate
    median: float | None
    p90: float | None
    longest: float | None


@dataclass(frozen=True)
class Occurrences:
    count: int
    per_100_turns: Estimate


@dataclass(frozen=True)
class ReasonFigures:
    turns: int
    wait_ms: float | None
    #: Turns whose wait was set by the recogniser's words.
    held_for_words: int
    cut_offs: int


@dataclass(frozen=True)
class CallResults:
    calls: int
    duration_s: float
    turns: int
    wait_ms: TimeSpread
    #: From the caller's end to the agent's voice.
    reply_ms: TimeSpread
    recogniser_lag_ms: TimeSpread
    cut_offs: Occurrences
    #: Those in which the agent's voice began, where others only cost a dropped reply.
    heard_cut_offs: Occurrences
    dead_air: Occurrences
    stops: Occurrences
    false_stops: Occurrences
    by_reason: Mapping[str, ReasonFigures]
    set_aside: Mapping[str, int]
    worst: Mapping[str, Sequence[CallMoment]]
    #: By name: each model in the place of those that the calls were recorded with.
    models: Mapping[str, WaitComparison]
    caveats: Sequence[str]


@dataclass
class CallCaveats:
    """What the user should know of some of the calls."""

    counts: Counter[str] = field(default_factory=Counter)

    def note(self, call: Rerun) -> None:
        if call.lost:
            self.counts[f"stop before their end, as {LOSSES[call.lost]}"] += 1
        if not call.agent_turns:
            self.counts["never say when the agent spoke, and so show no cut-off or dead air"] += 1
        if not call.has_recogniser:
            self.counts["have no words, and so show no false stop or lag"] += 1
        if changes_of(call):
            self.counts["replay differently, as another model or release recorded them"] += 1

    def lines(self) -> list[str]:
        return [f"Calls that {what}: {count:,}." for what, count in self.counts.items()]


def evaluate_calls(
    shelf: CallShelf,
    models: Mapping[str, Model],
    worst_count: int,
    on_progress: Callable[[float], object],
) -> CallResults:
    moments = defaultdict[MomentKind, list[CallMoment]](list)
    judged: list[list[SeenSilence]] = [[] for _ in range(len(models) + 1 if models else 0)]
    asides, caveats, duration_s = Counter[str](), CallCaveats(), 0.0
    for call in shelf.replay_all(list(models.values()), on_progress):
        outcomes = outcomes_of(call)
        for moment in moments_of(call, outcomes):
            moments[moment.kind].append(moment)
        for judge, silences in enumerate(judged):
            silences += seen_silences(call.call.opening.id, outcomes, judge)
        asides.update(each.reason for each in call.asides)
        caveats.note(call)
        duration_s += call.duration_s
    turns, cut_offs = moments["turn"], moments["cut_off"]
    tally = _Tally(shelf, turns)
    return CallResults(
        len(shelf.calls),
        duration_s,
        len(turns),
        tally.spread(turns, "seconds"),
        tally.spread([each for each in turns if each.reply_s is not None], "reply_s"),
        tally.spread(moments["words"], "seconds"),
        tally.occurrences(cut_offs),
        tally.occurrences([each for each in cut_offs if each.reply_s is not None]),
        tally.occurrences(moments["dead_air"]),
        tally.occurrences(moments["stop"] + moments["false_stop"]),
        tally.occurrences(moments["false_stop"]),
        _by_reason(turns, cut_offs),
        dict(asides.most_common()),
        _worst(moments, worst_count),
        dict(zip(models, _comparisons(judged), strict=False)),
        (*shelf.skipped, *caveats.lines(), *_unfair(shelf, models)),
    )


class _Tally:
    """Figures with intervals, from resampling the calls."""

    def __init__(self, shelf: CallShelf, turns: Sequence[CallMoment]) -> None:
        self._numbers = {call.path: number for number, call in enumerate(shelf.calls.values())}
        self._bootstrap = Bootstrap(range(len(self._numbers)))
        self._turns = self._sums(turns)

    def occurrences(self, moments: Sequence[CallMoment]) -> Occurrences:
        return Occurrences(len(moments), Estimate(100 * ratio(self._sums(moments), self._turns)))

    def spread(self, moments: Sequence[CallMoment], name: str) -> TimeSpread:
        values = [1000 * getattr(each, name) for each in moments]
        mean = Estimate(ratio(self._sums(moments, values), self._sums(moments)))
        points = np.percentile(values, [50, 90, 100]).tolist() if values else [None] * 3
        return TimeSpread(len(values), mean, *points)

    def _sums(self, moments: Sequence[CallMoment], values: list[float] | None = None) -> np.ndarray:
        calls = np.array([self._numbers[each.file] for each in moments], np.int64)
        by_call = np.bincount(calls, values, len(self._numbers))
        return self._bootstrap.counts(np.zeros(len(by_call)), 1, by_call)[:, 0]


def _by_reason(
    turns: Sequence[CallMoment], cut_offs: Sequence[CallMoment]
) -> dict[str, ReasonFigures]:
    figures = {}
    for reason, _ in Counter(each.reason for each in (*turns, *cut_offs)).most_common():
        own = [each for each in turns if each.reason == reason]
        figures[reason] = ReasonFigures(
            len(own),
            1000 * float(np.mean([each.seconds for each in own])) if own else None,
            sum(each.for_words for each in own),
            sum(each.reason == reason for each in cut_offs),
        )
    return figures


def _worst(
    moments: Mapping[MomentKind, list[CallMoment]], count: int
) -> dict[str, list[CallMoment]]:
    def longest(kind: MomentKind) -> list[CallMoment]:
        return sorted(moments[kind], key=attrgetter("seconds"), reverse=True)[:count]

    # The shorter the pause, the less excuse there was.
    cut_offs = sorted(moments["cut_off"], key=lambda each: (each.reply_s is None, each.seconds))
    return {
        "cut_offs": cut_offs[:count],
        "dead_air": longest("dead_air"),
        "false_stops": longest("false_stop"),
        "waits": longest("turn"),
        "recogniser_lag": longest("words"),
    }


def _comparisons(judged: Sequence[Sequence[SeenSilence]]) -> Iterator[WaitComparison]:
    if judged and judged[0]:
        own = WaitTable(judged[0])
        for silences in judged[1:]:
            yield own.compare(own.take_times(), WaitTable(silences).take_times())


def _unfair(shelf: CallShelf, models: Mapping[str, Model]) -> Iterator[str]:
    for name, model in models.items():
        _, turn, _ = read_parts(model.folder)
        if seen := shelf.calls.keys() & read_pace(turn.pace).calls:
            yield f"Not a fair test: {name} learnt from {len(seen):,} of these calls."
