"""The moments of one recorded call that are counted: its turns, and all that went badly."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Literal

from kikite.calls.outcomes import SilenceOutcome
from kikite.calls.planning import deciding
from kikite.calls.rerun import Rerun
from kikite.text import normalise
from kikite.text.overlap import is_backchannel

#: Callers say もしもし after about this long.
DEAD_AIR_S = 3.0
_QUOTED_CHARS = 24

MomentKind = Literal["turn", "cut_off", "dead_air", "stop", "false_stop", "words"]


@dataclass(frozen=True, slots=True)
class CallMoment:
    kind: MomentKind
    file: Path
    time: float
    #: Of a turn, its wait; of a cut-off, the caller's pause; of dead air, its length; of a stop,
    #: how long the agent had talked; of words, their lag.
    seconds: float
    reason: str
    #: The caller's. ▌ stands for the moment.
    words: str
    #: Of a turn or a cut-off: how long after the caller's end the agent's voice began, if it did.
    reply_s: float | None = None
    #: Whether the recogniser's words set the wait.
    for_words: bool = False


def moments_of(call: Rerun, outcomes: Sequence[SilenceOutcome]) -> Iterator[CallMoment]:
    for outcome in outcomes:
        yield from _in_silence(call, outcome)
    yield from _stops(call)
    for each in call.words:
        if each.kept and each.lag_s is not None:
            said = f"{each.text[-_QUOTED_CHARS:]}▌"
            yield CallMoment("words", call.call.path, each.end, each.lag_s, "", said)


def _in_silence(call: Rerun, outcome: SilenceOutcome) -> Iterator[CallMoment]:
    silence, take, path = outcome.silence, outcome.take, call.call.path
    plan, start = deciding(silence.plans[0]), silence.start
    reason, said = (take or plan.take).reason, f"{outcome.said[-_QUOTED_CHARS:]}▌"
    reply_s = outcome.agent_at - start if outcome.answered else None
    if outcome.cut_off:
        said += _words_from(call, outcome.caller_at) if outcome.said_whole else ""
        yield CallMoment("cut_off", path, start, outcome.caller_at - start, reason, said, reply_s)
    elif take and outcome.ends_turn:
        yield CallMoment(
            "turn", path, start, take.time - start, reason, said, reply_s, plan.for_words
        )
    # A hold is silent on purpose, and a cough needs no answer.
    owed = outcome.said or not call.has_recogniser or outcome.answered
    length_s = silence.closed - start
    if call.agent_turns and owed and reason != "hold_over" and length_s > DEAD_AIR_S:
        yield CallMoment("dead_air", path, start, length_s, reason, said)


def _stops(call: Rerun) -> Iterator[CallMoment]:
    """A stop is false if the next turn shows that the caller had nothing to say."""
    for index, event in enumerate(call.recorded):
        if event.kind != "yield_turn":
            continue
        following = (call.recorded[later] for later in range(index, len(call.recorded)))
        take = next((each for each in following if each.kind == "take_turn"), None)
        said = take.new_words if take else ""
        empty = not said or is_backchannel(normalise(said))
        false = call.has_recogniser and take and empty and event.reason != "revised"
        begun = bisect_left(call.agent_turns, event.time, key=attrgetter("end"))
        talked_s = event.time - min(
            [event.time, *(t.start for t in call.agent_turns[begun : begun + 1])]
        )
        quoted = f"▌{said[:_QUOTED_CHARS]}"
        kind: MomentKind = "false_stop" if false else "stop"
        yield CallMoment(kind, call.call.path, event.time, talked_s, event.reason, quoted)


def _words_from(call: Rerun, time: float) -> str:
    first = bisect_left(call.words, time, key=attrgetter("end"))
    return next(
        (each.text[:_QUOTED_CHARS] for each in call.words[first : first + 3] if each.kept), ""
    )
