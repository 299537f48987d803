"""When another model or pace would have taken the turn in the silences of recorded calls.

A call shows a silence only until the agent began. So a longer wait is credited only with the
cut-offs that were seen, and a shorter one only with time that was seen. In the mean wait, each
seeming end counts by the chance that it was one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import NDArray

from kikite.calls.outcomes import SilenceOutcome
from kikite.calls.planning import TurnPlan
from kikite.evaluation.bootstrap import Bootstrap, Estimate, Floats, ratio
from kikite.evaluation.hidden_pauses import hidden_pauses
from kikite.policy.learnt_pace import is_specific


@dataclass(frozen=True, slots=True)
class SeenSilence:
    call: str
    profile: str
    start: float
    #: When the caller went on. Infinite at the end of a turn.
    resumed: float
    #: When the agent began, after which nothing is known of it.
    seen_until: float
    plans: tuple[TurnPlan, ...]


def seen_silences(
    call: str, outcomes: Iterable[SilenceOutcome], judge: int
) -> Iterator[SeenSilence]:
    for each in outcomes:
        if each.went_on or (each.went_on is not None and each.ends_turn):
            silence, resumed = each.silence, each.caller_at if each.went_on else inf
            plans = silence.plans[judge]
            yield SeenSilence(call, silence.profile, silence.start, resumed, each.agent_at, plans)


@dataclass(frozen=True)
class WaitFigures:
    cut_offs: int
    cut_offs_per_100_turns: Estimate
    wait_ms: Estimate


@dataclass(frozen=True)
class WaitComparison:
    before: WaitFigures
    after: WaitFigures
    #: After, less before; and the chance of so large a difference in cut-offs if there were none.
    more_cut_offs_per_100_turns: Estimate
    more_wait_ms: Estimate
    p_value: float | None


class WaitTable:
    """Silences as arrays. Those of `plans` have a row for each plan of each silence."""

    def __init__(self, silences: Sequence[SeenSilence], like: "WaitTable | None" = None) -> None:
        """`like` has the same silences under another judge. Their mean waits can be compared."""
        self._like = like
        self.calls = [each.call for each in silences]
        self.start, self.resumed, self.seen_until = (
            np.array([getattr(each, name) for each in silences], np.float64)
            for name in ("start", "resumed", "seen_until")
        )
        self.ends = np.isinf(self.resumed)
        self.plans = [plan for each in silences for plan in each.plans]
        self.counts = np.array([len(each.plans) for each in silences], np.int64)
        self.last = self.counts.cumsum() - 1
        self._replaced = np.array([*(plan.since for plan in self.plans[1:]), inf])
        self._replaced[self.last] = inf

    def hidden(self, among: NDArray[np.bool_] | slice = slice(None)) -> Floats:
        """The `hidden_pauses` of these silences, going by them alone."""
        last = [self.plans[index].traits for index in self.last[among]]
        names = sorted({name for traits in last for name in traits if not is_specific(name)})
        traits = np.array([[1.0, *(own.get(name, 0.0) for name in names)] for own in last])
        paused_s, agent_s = (times - self.start for times in (self.resumed, self.seen_until))
        return hidden_pauses(traits, paused_s[among], agent_s[among])

    @cached_property
    def finished(self) -> Floats:
        """For each silence, the chance that the caller had finished."""
        return self._like.finished if self._like else self.ends - self.hidden().sum(axis=1)

    def take_times(self, planned: Floats | None = None) -> Floats:
        """From each plan's time, or else the judge's own: the first that falls due in time."""
        if planned is None:
            planned = np.array([plan.take.time for plan in self.plans])
        due = np.where(planned <= self._replaced, planned, inf)
        return np.minimum.reduceat(due, self.last + 1 - self.counts)

    def cut(self, times: Floats) -> NDArray[np.bool_]:
        return ~self.ends & (times <= self.resumed)

    def waits_s(self, times: Floats, before: Floats) -> Floats:
        """After each end. Time that is saved past what the call showed is not counted as saved."""
        unseen = np.maximum(before - np.maximum(times, self.seen_until), 0)
        return np.where(self.ends, times + unseen - self.start, 0)

    def compare(self, before: Floats, after: Floats) -> WaitComparison:
        bootstrap = Bootstrap(self.calls)
        turns = bootstrap.counts(self.ends, 2)[:, 1]
        finished = bootstrap.counts(self.ends, 2, self.finished)[:, 1]

        def mean_wait_ms(times: Floats) -> Estimate:
            waits_s = self.finished * self.waits_s(times, before)
            return Estimate(1000 * ratio(bootstrap.counts(self.ends, 2, waits_s)[:, 1], finished))

        was, now = (
            WaitFigures(
                int(self.cut(times).sum()),
                Estimate(100 * ratio(bootstrap.counts(self.cut(times), 2)[:, 1], turns)),
                mean_wait_ms(times),
            )
            for times in (before, after)
        )
        more = now.cut_offs_per_100_turns - was.cut_offs_per_100_turns
        p_value = more.p_value(len(set(self.calls)))
        return WaitComparison(was, now, more, now.wait_ms - was.wait_ms, p_value)
