"""How long a silence must last before the agent takes the turn."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from kikite.audio.voice import IPU_GAP_S
from kikite.policy.ending import FINISHED, Ending
from kikite.policy.learnt_pace import learnt_wait_s
from kikite.policy.profiles import Pace
from kikite.scores import log_odds
from kikite.tracking.heard import Heard

#: The wait in an ending's silence.
Bound = Callable[[Ending], float]

#: Added to the shortest wait, these outlast a pause between clauses, and one in dictation.
_CLAUSE_S, _GROUP_S = 0.53, 0.8
_THINKING_S, _STOPPED_S = 5.0, 8.0
#: A speaker whose pauses are longer than this gets more time in proportion, up to a limit.
_ORDINARY_PAUSE_S = 0.6
_MAX_SLOWNESS = 1.8
#: The log odds of readiness at which a wait by ear is the shortest, and the longest.
_SURE_BY_EAR, _HOPELESS_BY_EAR = 2.0, -3.5


def _readiness(least: float, most: float) -> Bound:
    """The less ready the speaker is for an answer, within these bounds, the longer the wait."""

    def wait_s(ending: Ending) -> float:
        doubt = max(0.0, 1 - min(max(ending.ready, least), most))
        return _share_of_range(doubt**ending.pace.curve, ending)

    return wait_s


def _by_ear(ending: Ending) -> float:
    """Long pauses grow rare about exponentially, so the best wait is linear in the log odds."""
    doubt = (_SURE_BY_EAR - log_odds(ending.ready)) / (_SURE_BY_EAR - _HOPELESS_BY_EAR)
    return _share_of_range(max(doubt, 0.0), ending)


def _share_of_range(share: float, ending: Ending) -> float:
    return _after((ending.pace.longest_wait_s - ending.pace.shortest_wait_s) * share)(ending)


def _after(extra_s: float) -> Bound:
    return lambda ending: _within_limits(
        ending.pace.shortest_wait_s + extra_s * _slowness(ending.heard), ending.pace
    )


def _held(ending: Ending) -> float:
    pace = ending.pace
    # Said over the agent, 待って is as likely to mean "stop" as "one moment".
    longest_s = _STOPPED_S if ending.heard.agent.yielded else inf
    return max(min(pace.hold_s, pace.timeout_s, longest_s), pace.limit_s())


def _thought(ending: Ending) -> float:
    return max(min(_THINKING_S * ending.pace.patience, _held(ending)), ending.pace.limit_s())


@dataclass(frozen=True, slots=True)
class Rule:
    """Where it `applies`, the wait has this `bound`, and the turn has this `reason`."""

    applies: Callable[[Ending], bool]
    bound: Bound
    reason: str
    #: The fullest listening response that suits such an ending; "hold" is the はい that grants one.
    response: str | None
    #: Whether it is about the last words, and so says nothing while those are missing.
    needs_last_words: bool = True


URGENT, HOLD_OVER = "urgent", "hold_over"

# The first that applies holds.
_RULES = (
    Rule(Ending.is_urgent, lambda _: IPU_GAP_S, URGENT, None, needs_last_words=False),
    Rule(Ending.asks_for_time, _held, HOLD_OVER, "hold", needs_last_words=False),
    Rule(Ending.thinks_aloud, _thought, HOLD_OVER, None, needs_last_words=False),
    Rule(Ending.has_question_mark, _readiness(0.98, 1), "question", None),
    Rule(Ending.ends_in_filler, _readiness(0, 0.1), "long_pause", None),
    Rule(Ending.has_all_digits, _readiness(0.9, 1), "answer", None),
    Rule(Ending.lacks_digits, _readiness(0, 0.1), "long_pause", "aizuchi"),
    Rule(Ending.ends_in_digit_group, _readiness(0, 0.25), "long_pause", "aizuchi"),
    Rule(Ending.asks, _readiness(0.9, 1), "question", None),
    Rule(Ending.is_amid_dictation, _readiness(0, 0.2), "long_pause", "aizuchi"),
    Rule(Ending.may_end_dictation, _after(_GROUP_S), "answer", None),
    Rule(Ending.is_short_answer, _readiness(0.9, 1), "answer", None),
    Rule(Ending.is_whole_and_direct, _readiness(0.9, 1), "finished", None),
    Rule(Ending.may_be_whole_and_direct, _after(_CLAUSE_S), "finished", None),
    Rule(Ending.may_go_on, _readiness(0.42, 0.52), "finished", "response"),
    Rule(Ending.links_clauses, _readiness(0, 0.52), "long_pause", "response"),
    Rule(
        Ending.is_finished, _readiness(FINISHED, 1), "finished", "response", needs_last_words=False
    ),
    Rule(lambda _: True, _readiness(0, FINISHED), "long_pause", "response", needs_last_words=False),
)


def judge_ending(ending: Ending, by_ear: bool) -> tuple[Rule, float]:
    """The rule that holds in this silence, and its wait. `by_ear`: the last words are missing."""
    rule = next(r for r in _RULES if not (by_ear and r.needs_last_words) and r.applies(ending))
    if rule.reason in (URGENT, HOLD_OVER):
        return rule, rule.bound(ending)
    wait_s = _by_ear(ending) if by_ear else rule.bound(ending)
    return rule, learnt_wait_s(ending, rule.reason, wait_s, by_ear)


def timer_s(heard: Heard, pace: Pace) -> float:
    return _within_limits(pace.timer_s * _slowness(heard), pace)


def _slowness(heard: Heard) -> float:
    return min(max(heard.usual_pause_s / _ORDINARY_PAUSE_S, 1.0), _MAX_SLOWNESS)


def _within_limits(wait_s: float, pace: Pace) -> float:
    # No impatience makes a gap inside a word a pause.
    return min(max(wait_s * pace.patience, IPU_GAP_S), pace.limit_s())
