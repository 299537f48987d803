"""While the floor is the user's: when to respond, and when to take the turn."""

from dataclasses import replace
from math import inf

from kikite.audio.voice import IPU_GAP_S
from kikite.events import Event
from kikite.policy import responding
from kikite.policy.ending import Ending, is_urgent, takes_time
from kikite.policy.opinions import Opinions
from kikite.policy.profiles import Pace
from kikite.policy.waiting import HOLD_OVER, URGENT, judge_ending, timer_s
from kikite.tracking import TICK_S
from kikite.tracking.heard import Heard

#: About how long an LLM needs for its first words, and so how far `prepare` may run ahead.
_PREPARING_S = 0.5
#: Surely urgent words wait no longer than this for the rest, which then get a turn of their own.
_URGENT_S = 0.4


def earliest_event(heard: Heard, opinions: Opinions, pace: Pace, time: float) -> float:
    """As seen at `time`. Nothing falls due before this, so the scores needn't be worked out."""
    if heard.agent.speaking or heard.prepared or responding.may_interject(heard, pace):
        return heard.now
    if heard.speaking or not heard.open:
        return inf
    pause = heard.speech.end + IPU_GAP_S
    if time < pause - TICK_S or pace.early or responding.may_respond_in_pause(heard, pace):
        return pause
    intent = opinions.intent(heard)
    if is_urgent(heard, intent) or takes_time(intent):
        return pause
    return max(pause, min(heard.due.time, heard.speech.end + pace.limit_s()))


def plan_turn(heard: Heard, opinions: Opinions, pace: Pace) -> Event | None:
    """The next event if nothing more is heard."""
    if responding.may_interject(heard, pace) and (scores := opinions.of_words(heard)):
        urge = responding.urge_to_respond(scores, opinions.class_weights, pace)
        aizuchi = responding.response_in_speech(heard, scores, urge)
        if aizuchi and not is_urgent(heard, opinions.intent(heard)):
            return aizuchi
    if heard.speaking or not heard.open:
        return None
    scores = opinions.of_pause(heard)
    if scores is None:
        wait_s, reason = timer_s(heard, pace), "silence"
        response = None if heard.expects_words else responding.response_to_long_talk(heard, pace)
    else:
        by_ear = opinions.can_hear(heard) and not (heard.text and heard.due.covered)
        rule, wait_s = judge_ending(Ending(heard, scores, opinions.intent(heard), pace), by_ear)
        urge = responding.urge_to_respond(scores, opinions.class_weights, pace)
        reason = rule.reason if heard.expects_words else "silence"
        if rule.response == "hold":
            response = responding.response_to_hold(heard, pace)
        elif by_ear and rule.response:
            response = responding.response_by_ear(heard, urge, wait_s, pace)
        else:
            response = responding.response_to_words(heard, urge, rule, pace)
    probability = scores.shift if scores else 0.0
    take = _take_turn(heard, wait_s, probability, reason, pace)
    if take.reason == URGENT and is_urgent(heard, opinions.intent(heard), surely=True):
        take = replace(take, time=min(take.time, max(heard.speech.end + _URGENT_S, heard.now)))
    if response is None or response.time + responding.ROOM_S > take.time:
        response = take
    early = _early_event(heard, wait_s, take) if pace.early else None
    return early if early is not None and early.time <= response.time else response


def held_for_s(heard: Heard, opinions: Opinions, pace: Pace) -> float:
    """How long a silence the user has asked for; 0 if they haven't."""
    scores = opinions.of_words(heard) if heard.open else None
    if scores is None:
        return 0.0
    rule, wait_s = judge_ending(Ending(heard, scores, opinions.intent(heard), pace), by_ear=True)
    return wait_s if rule.reason == HOLD_OVER else 0.0


def _early_event(heard: Heard, wait_s: float, take: Event) -> Event | None:
    """`prepare` goes by how finished the turn seems, and doesn't wait for words."""
    time = min(_silence_began(heard) + max(IPU_GAP_S, wait_s - _PREPARING_S), take.time)
    if not heard.prepared:
        return Event("prepare", max(time, heard.now), take.probability, reason="likely")
    return Event("resume", heard.now, 0.0, reason="words") if time > heard.now + TICK_S else None


def _take_turn(heard: Heard, wait_s: float, probability: float, reason: str, pace: Pace) -> Event:
    end, limit_s = heard.speech.end, pace.limit_s(heard.lag_s)
    # Only `revised` tells the agent that it has had some of the words before.
    if heard.late and (reason != URGENT or heard.rewrites_answer or heard.taken_urgently):
        reason = "revised"
    elif heard.expects_words and not heard.text:
        wait_s, reason = pace.limit_s(), "no_words"
    # Words that are still coming in are waited for, unless the user has set a time-out.
    latest = max(end, heard.changed_at) + limit_s
    if not heard.late:
        latest = min(latest, end + max(pace.timeout_s, IPU_GAP_S))
    time = max(_silence_began(heard) + wait_s, min(heard.due.time, latest), heard.now)
    return Event("take_turn", time, probability, reason=reason)


def _silence_began(heard: Heard) -> float:
    """After an early answer, the user may still have more to say once the question is over."""
    agent = heard.agent
    waits_for_agent = not agent.yielded and agent.start <= heard.speech.start
    return max(heard.speech.end, agent.end) if waits_for_agent else heard.speech.end
