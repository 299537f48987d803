"""Fitting a pace: the fewest cut-offs that the same mean wait can buy. It needs no PyTorch."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kikite.evaluation.bootstrap import Floats
from kikite.evaluation.call_waits import WaitTable
from kikite.tracking import TICK_S

#: New calls differ a little, so the aim is under the wait allowed: by this share of it, or by that
#: of the part that a pace can move, which is little with a slow recogniser.
_MARGIN, _MOVABLE_MARGIN = 0.03, 0.15
_STEPS, _RATE = 400, 0.03
#: How firmly each weight is held to its start, in cut-offs for a move of 1.
_PULL = 2.0
#: A pause counts as partly cut off within this factor of the wait (as a log), ever more sharply.
_BLURS = (1.0, 0.25)
_WIDEST_SHIFT = 3.0
_LEAST_CALLS, _MOST_TRAITS = 4, 300


@dataclass(frozen=True)
class FittedPace:
    weights: dict[str, float]
    #: For each silence, when a pace that had not seen its call takes the turn.
    held_out: Floats


def fit_pace(
    table: WaitTable,
    before: Floats,
    folds: NDArray[np.int64],
    start: Mapping[str, float],
    extra_s: float,
) -> FittedPace:
    """`before` holds the times of the starting model, and `folds` the fold of each silence.

    The mean wait may grow by `extra_s`.
    """
    problem = _Problem(table, before, start, extra_s)
    exponents = np.zeros(len(table.plans))
    for fold in np.unique(folds):
        held_out = np.repeat(folds == fold, table.counts)
        exponents[held_out] = problem.traits[held_out] @ problem.fit(folds != fold)
    # A fit spends less on the turns that it has seen, so the held-out ones settle the level.
    shift = problem.level(exponents)
    weights = problem.fit(np.ones(len(folds), bool))
    weights[problem.names.index("all")] += shift
    named = dict(zip(problem.names, weights.round(3).tolist(), strict=True))
    return FittedPace(named, problem.take_times(exponents + shift))


def _common_traits(table: WaitTable) -> list[str]:
    """A rare one could learn little, and might tell of one caller."""
    calls = np.repeat(table.calls, table.counts)
    seen = {
        (name, call) for call, plan in zip(calls, table.plans, strict=True) for name in plan.traits
    }
    counts = Counter(name for name, _ in seen)
    ranked = sorted(counts, key=lambda name: (-counts[name], name))[:_MOST_TRAITS]
    return [name for name in ranked if counts[name] >= _LEAST_CALLS]


class _Problem:
    def __init__(
        self, table: WaitTable, before: Floats, start: Mapping[str, float], extra_s: float
    ) -> None:
        self._table, self._before = table, before
        self.names = sorted({"all", *start, *_common_traits(table)})
        self.traits = np.array([[p.traits.get(n, 0.0) for n in self.names] for p in table.plans])
        self._start = np.array([start.get(name, 0.0) for name in self.names])
        self._began, self._rule_s, self._earliest, self._latest = (
            np.array([getattr(plan, name) for plan in table.plans])
            for name in ("began", "rule_s", "earliest", "latest")
        )
        allowed_s = table.waits_s(before, before) + extra_s * table.ends
        movable_s = allowed_s - table.waits_s(table.take_times(self._earliest), before)
        margin = min(_MARGIN, _MOVABLE_MARGIN * movable_s.sum() / max(allowed_s.sum(), TICK_S))
        #: What each end may wait, on average.
        self._allowed_s = (1 - margin) * allowed_s + TICK_S * table.ends

    def take_times(self, exponents: Floats) -> Floats:
        planned = self._began + self._rule_s * np.exp(exponents.clip(max=10))
        return self._table.take_times(planned.clip(self._earliest, self._latest))

    def level(self, exponents: Floats, among: NDArray[np.bool_] | slice = slice(None)) -> float:
        """The most that can be added to every exponent within the budget."""
        table, before = self._table, self._before
        budget_s = self._allowed_s[among].sum()
        low, high = -_WIDEST_SHIFT, _WIDEST_SHIFT
        for _ in range(16):
            middle = (low + high) / 2
            spent_s = table.waits_s(self.take_times(exponents + middle), before)[among].sum()
            low, high = (low, middle) if spent_s > budget_s else (middle, high)
        return low

    def fit(self, among: NDArray[np.bool_]) -> Floats:
        """Adam on blurred cut-offs, and on the wait at a price that rises while it is too long."""
        table, last = self._table, self._table.last
        least_s, most_s = (self._earliest - self._began)[last], (self._latest - self._began)[last]
        pause_s = table.resumed - self._began[last]
        # Any other pause is cut off, or isn't, whatever the pace.
        pauses = last[among & (least_s <= pause_s) & (pause_s < most_s)]
        margins = np.log(np.repeat(pause_s, table.counts)[pauses] / self._rule_s[pauses])
        ends = among & table.ends
        budget_s = (self._allowed_s + table.start - self._began[last])[ends].sum()
        scale_s = max(self._allowed_s[ends].sum(), 1e-9)
        rule_s, least_s, most_s = self._rule_s[last][ends], least_s[ends], most_s[ends]
        of_pauses, of_ends = self.traits[pauses], self.traits[last][ends]

        weights, log_price = self._start.copy(), 0.0
        mean, square = np.zeros((2, len(weights)))
        for step, blur in enumerate(np.geomspace(*_BLURS, _STEPS), 1):
            cut = 0.5 + 0.5 * np.tanh((margins - of_pauses @ weights) / blur / 2)
            wanted_s = rule_s * np.exp((of_ends @ weights).clip(max=10))
            waits_s = wanted_s.clip(least_s, most_s)
            # Under its least, a wait costs nothing more yet; but it soon would.
            costs = wanted_s * (wanted_s / waits_s).clip(max=1) ** 2 * (wanted_s < most_s)
            log_price += 0.3 * np.clip((waits_s.sum() - budget_s) / scale_s, -0.3, 0.3)
            price = np.exp(log_price) * max(len(pauses), 1) / scale_s / 4
            slope = price * costs @ of_ends - (cut * (1 - cut) / blur) @ of_pauses
            slope += 2 * _PULL * (weights - self._start)
            mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
            size = np.sqrt(square / (1 - 0.99**step)) + 1e-9
            weights -= _RATE * min(1, 2 - 2 * step / _STEPS) * mean / (1 - 0.9**step) / size
        weights[self.names.index("all")] += self.level(self.traits @ weights, among)
        return weights
