"""When a listener means to take the turn, and how far a learnt pace could move that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import exp, inf

from kikite.events import Event
from kikite.policy.opinions import Opinions
from kikite.policy.profiles import Pace, Traits
from kikite.policy.turn_taking import plan_turn
from kikite.tracking import TICK_S
from kikite.tracking.heard import Heard


@dataclass(frozen=True, slots=True)
class TurnPlan:
    """It holds from `since`, until more is heard."""

    since: float
    take: Event
    #: No pace could take the turn before the first, or wait past the second.
    earliest: float
    latest: float
    #: A pace multiplies `rule_s`, which runs from `began`, by what it makes of the traits.
    began: float
    rule_s: float
    traits: Traits
    #: Whether the time is set by the recogniser's words, and not by the ending.
    for_words: bool


def plan_of(heard: Heard, opinions: Opinions, pace: Pace) -> TurnPlan:
    """`heard` is of a silence in an open turn. The policy is asked, so no rule is repeated here."""
    pace = replace(pace, frequency=0.0, early=False)
    traits: dict[str, float] = {}

    def take_with(factor: float) -> Event:
        def learnt(own: Traits) -> float:
            traits.update(own)
            return factor

        return _take(heard, opinions, replace(pace, learnt=learnt))

    take, earliest, latest = _take(heard, opinions, pace), take_with(0).time, take_with(inf).time
    rule_s = exp(traits.get("wait", 0.0)) * pace.patience
    awaited = take.time <= max(heard.due.time, heard.latest.sent_at) + TICK_S
    awaited |= take.reason == "no_words"
    began = latest - pace.most_s
    return TurnPlan(heard.now, take, earliest, latest, began, rule_s, traits, awaited)


def deciding(plans: Sequence[TurnPlan]) -> TurnPlan:
    """Of one silence's plans, the first to fall due before the next replaced it."""
    due = (plan for plan, following in pairwise(plans) if plan.take.time <= following.since)
    return next(due, plans[-1])


def _take(heard: Heard, opinions: Opinions, pace: Pace) -> Event:
    take = plan_turn(heard, opinions, pace)
    assert take is not None
    return replace(take, time=round(take.time, 6))
