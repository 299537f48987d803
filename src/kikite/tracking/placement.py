"""Which speech a result stands for, where the recogniser doesn't say.

Results come in order, so one stands for a run of the stretches that have no words yet. Each run
gets a cost, in nats, from how well its length fits the words and its end the recogniser's lag. The
answer sets how long to wait, and whether the words were said over the agent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf, log

from kikite.tracking import NEVER
from kikite.tracking.lag import PROMPT_S, Lag
from kikite.tracking.speech import Stretch

#: How much speakers' paces vary, as a logarithm; and what starting and fading add to a sound.
_PACE_SPREAD = 0.25
_EDGES_S = 0.3
#: One misfit alone never settles the matter: recognisers drop words, and stall.
_WORST_PACE, _WORST_LAG = 4.0, 6.0
#: A final result seldom cuts speech in two, or comes before it has ended.
_CUTS_SPEECH, _BEFORE_THE_END = 2.5, 1.5
#: A sound with no words: likely for a cough, and less so the longer it is.
_WORDLESS, _WORDLESS_A_SECOND, _OVERDUE = 0.7, 1.5, 0.2
#: Until the lag is known: short lags are likelier, but a prompt recogniser ends at every pause.
_LAG_A_SECOND, _PROMPT, _MISSES_A_PAUSE = 0.4, -1.2, 1.5
#: A longer lag is far less likely than a cough.
_SLOWEST_S = 5.5
#: Any recogniser ends a segment at a pause much longer than this.
_LONG_PAUSE_S = 1.0
_MOST_SKIPPED = 8


@dataclass(frozen=True, slots=True)
class Placement:
    start: float
    end: float
    cost: float = 0.0
    #: Whether it ends where a stretch does.
    whole: bool = True


def place(
    stretches: Sequence[Stretch],
    words_s: float,
    final: bool,
    now: float,
    lag: Lag,
    reached: float = NEVER,
) -> Placement:
    """`stretches` is not empty, and one that goes on ends at infinity.

    `words_s` is how long the words take to say, and they surely reach as far as `reached`.
    """
    options: list[Placement] = []
    skipped = 0.0
    for first, stretch in enumerate(stretches):
        if first <= _MOST_SKIPPED or first >= len(stretches) - _MOST_SKIPPED:
            options += _runs(stretches[first:], words_s, final, now, lag, skipped)
        overdue = lag.known and now - stretch.end > lag.bound_s
        skipped += _OVERDUE if overdue else _WORDLESS + _WORDLESS_A_SECOND * stretch.length_s
    return min(options, key=lambda option: (option.end < reached, option.cost))


def _runs(
    stretches: Sequence[Stretch], words_s: float, final: bool, now: float, lag: Lag, cost: float
) -> Iterator[Placement]:
    start = previous_end = stretches[0].start
    before_s = pause_s = 0.0
    for stretch in stretches:
        end = min(stretch.end, now)
        pause_s = max(pause_s, stretch.start - previous_end)
        cut = now - lag.usual_s if lag.known and final else stretch.start + words_s - before_s
        ends = [(end, _BEFORE_THE_END * (final and stretch.end == inf))]
        if stretch.start < cut < end:
            ends.append((cut, _CUTS_SPEECH * final))
        for at, oddness in ends:
            oddness += _pace_cost(before_s + at - stretch.start, words_s)
            oddness += _lag_cost(now - at, lag) + max(0.0, pause_s - _LONG_PAUSE_S)
            if final and not lag.known and at == stretch.end:
                oddness += _PROMPT * (now - at <= PROMPT_S) + _MISSES_A_PAUSE * (pause_s > now - at)
            yield Placement(start, at, cost + oddness, at == stretch.end)
        before_s, previous_end = before_s + end - stretch.start, end


def _pace_cost(spoken_s: float, words_s: float) -> float:
    misfit = log((spoken_s + _EDGES_S) / (words_s + _EDGES_S)) / _PACE_SPREAD
    return min(misfit**2 / 2, _WORST_PACE)


def _lag_cost(lag_s: float, lag: Lag) -> float:
    too_slow_s = max(0.0, lag_s - max(_SLOWEST_S, lag.usual_s))
    if not lag.known:
        return _LAG_A_SECOND * lag_s + too_slow_s
    return min(((lag_s - lag.usual_s) / lag.spread_s) ** 2 / 2, _WORST_LAG) + too_slow_s
