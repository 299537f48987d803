"""How quick each profile is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf

from kikite.audio.voice import IPU_GAP_S

#: Long enough to fetch a card from another room.
HOLD_S = 20.0
#: Slow dictation has pauses that outlast a profile's longest wait, by about this factor.
_LEARNT_LIMIT = 1.6

#: What is known of one ending, as numbers by name. See `learnt_pace`.
Traits = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Pace:
    """A profile's timings, and the user's options."""

    shortest_wait_s: float
    longest_wait_s: float
    #: The wait when there is nothing to go by but the silence.
    timer_s: float
    #: The power of P(take): near 0 the agent answers wherever it could, at 1 where people do.
    deference: float
    #: The power of the doubt: the higher, the sooner a fairly sure ending is answered.
    curve: float
    #: The least time between two listening responses.
    response_gap_s: float
    #: Multiplies the odds of a listening response.
    eagerness: float = 1.0
    #: The most readiness that speech can earn when it asks for nothing.
    unasked_readiness: float = 1.0
    #: Whether a reply that may well be whole is answered after one ordinary pause.
    brisk: bool = False

    #: The user's own. See `Model.listener`.
    frequency: float = 1.0
    patience: float = 1.0
    timeout_s: float = inf
    early: bool = False
    hold_s: float = HOLD_S
    #: The model's own, if it was tuned on calls: the factor on the wait after an ending.
    learnt: Callable[[Traits], float] | None = None

    @property
    def least_s(self) -> float:
        return max(IPU_GAP_S, self.shortest_wait_s * self.patience)

    @property
    def most_s(self) -> float:
        """The longest wait that a learnt pace may set."""
        return max(min(_LEARNT_LIMIT * self.limit_s(), self.timeout_s), self.limit_s())

    def limit_s(self, lag_s: float = 0.0) -> float:
        """The longest wait. Impatience doesn't make a recogniser faster."""
        return max(IPU_GAP_S, min(max(self.longest_wait_s * self.patience, lag_s), self.timeout_s))


PACES = {
    "chat": Pace(0.2, 2.5, timer_s=1.0, deference=0.25, curve=2.0, response_gap_s=3.0, brisk=True),
    "interview": Pace(0.35, 3.5, timer_s=1.5, deference=0.6, curve=1.6, response_gap_s=3.0),
    "listening": Pace(
        0.5,
        5.0,
        timer_s=2.5,
        deference=1.0,
        curve=1.3,
        response_gap_s=2.2,
        eagerness=2.0,
        unasked_readiness=0.55,
    ),
}
