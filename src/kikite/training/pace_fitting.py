"""Fitting a pace: the fewest cut-offs at no longer a mean wait. It needs no PyTorch."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kikite.evaluation.bootstrap import Floats
from kikite.evaluation.call_waits import WaitTable
from kikite.evaluation.hidden_pauses import LENGTHS_S
from kikite.tracking import TICK_S

#: New calls differ a little, so the aim is under the wait allowed: by this share of it, or by that
#: of the part that a pace can move, which is little with a slow recogniser.
_MARGIN, _MOVABLE_MARGIN = 0.03, 0.15
_STEPS, _RATE = 400, 0.03
#: How firmly each weight is held to its start, in cut-offs for a move of 1.
_PULL = 2.0
#: A pause counts as partly cut off within this factor of the wait (as a log), ever more sharply.
_BLURS = (1.0, 0.25)
#: In cut-offs for a second of waiting. What is left of the budget below this price is not spent.
_LEAST_PRICE = 0.1
_WIDEST_SHIFT = 3.0
_LEAST_CHANCE = 1e-3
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
        movable = table.finished @ movable_s / max(float(table.finished @ allowed_s), TICK_S)
        margin = min(_MARGIN, _MOVABLE_MARGIN * float(movable))
        #: What each end may wait, on average.
        self._allowed_s = (1 - margin) * allowed_s + TICK_S * table.ends

    def take_times(self, exponents: Floats) -> Floats:
        planned = self._began + self._rule_s * np.exp(exponents.clip(max=10))
        return self._table.take_times(planned.clip(self._earliest, self._latest))

    def level(self, exponents: Floats, among: NDArray[np.bool_] | slice = slice(None)) -> float:
        """What must be added to every exponent to keep within the budget: 0 or less."""
        table, before, finished = self._table, self._before, self._table.finished[among]
        budget_s = finished @ self._allowed_s[among]
        low, high = -_WIDEST_SHIFT, 0.0
        for _ in range(16):
            middle = (low + high) / 2
            spent_s = finished @ table.waits_s(self.take_times(exponents + middle), before)[among]
            low, high = (low, middle) if spent_s > budget_s else (middle, high)
        return low

    def _pauses(self, among: NDArray[np.bool_]) -> tuple[NDArray[np.intp], Floats, Floats]:
        """Those that were seen, and those that may be hidden: their silences, ends and chances."""
        table, own = self._table, np.flatnonzero(among)
        chances = np.column_stack((~table.ends[own], table.hidden(among)))
        resumed = np.column_stack((table.resumed[own], table.start[own, None] + LENGTHS_S))
        possible = chances > _LEAST_CHANCE
        return own[possible.nonzero()[0]], resumed[possible], chances[possible]

    def fit(self, among: NDArray[np.bool_]) -> Floats:
        """Adam on blurred cut-offs, and on the wait at a price that rises while it is too long."""
        table, last = self._table, self._table.last
        least_s, most_s = (self._earliest - self._began)[last], (self._latest - self._began)[last]
        silences, resumed, chances = self._pauses(among)
        pause_s = resumed - self._began[last][silences]
        # Any other pause is cut off, or isn't, whatever the pace.
        movable = (least_s[silences] <= pause_s) & (pause_s < most_s[silences])
        paused, places = np.unique(silences[movable], return_inverse=True)
        margins = np.log(pause_s[movable] / self._rule_s[last][paused][places])
        chances, ends = chances[movable], among & table.ends
        finished = table.finished[ends]
        budget_s = finished @ (self._allowed_s + table.start - self._began[last])[ends]
        scale_s = max(finished @ self._allowed_s[ends], 1e-9)
        rule_s, least_s, most_s = self._rule_s[last][ends], least_s[ends], most_s[ends]
        of_pauses, of_ends = self.traits[last[paused]], self.traits[last][ends]

        weights, price = self._start.copy(), chances.sum() / scale_s / 4
        mean, square = np.zeros((2, len(weights)))
        for step, blur in enumerate(np.geomspace(*_BLURS, _STEPS), 1):
            cut = 0.5 + 0.5 * np.tanh((margins - (of_pauses @ weights)[places]) / blur / 2)
            wanted_s = rule_s * np.exp((of_ends @ weights).clip(max=10))
            waits_s = wanted_s.clip(least_s, most_s)
            # Under its least, a wait costs nothing more yet; but it soon would.
            costs = wanted_s * (wanted_s / waits_s).clip(max=1) ** 2 * (wanted_s < most_s)
            excess = np.clip((finished @ waits_s - budget_s) / scale_s, -0.3, 0.3)
            price = max(price * np.exp(0.3 * excess), _LEAST_PRICE)
            savings = np.bincount(places, chances * cut * (1 - cut) / blur, len(paused))
            slope = price * (finished * costs) @ of_ends - savings @ of_pauses
            slope += 2 * _PULL * (weights - self._start)
            mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
            size = np.sqrt(square / (1 - 0.99**step)) + 1e-9
            weights -= _RATE * min(1, 2 - 2 * step / _STEPS) * mean / (1 - 0.9**step) / size
        weights[self.names.index("all")] += self.level(self.traits @ weights, among)
        return weights
