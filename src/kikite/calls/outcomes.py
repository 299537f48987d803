"""What came of each silence of a call: the caller went on, or the turn was over.

Only what the caller did is known. One who gave way to the agent looks like one who had finished.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from operator import attrgetter

from kikite.calls.rerun import Rerun
from kikite.calls.watching import CallerSound, CallerWords, OpenSilence
from kikite.events import Event
from kikite.text import normalise
from kikite.text.overlap import is_backchannel
from kikite.text.spelling import join_written
from kikite.tracking import NEVER, TICK_S

#: Speech that begins this soon after the agent's is no reply to it: the caller was going on.
GOING_ON_S = 1.0
#: This long after the turn was taken, speech is rather a もしもし into the silence.
_STILL_GOING_ON_S = 3.0
#: With no recogniser, a shorter sound may be a cough or a はい.
_SPEECH_S = 0.5
#: A word's time and its sound's agree this well.
_SLACK_S = 0.35
#: Turns that the program or the end of the call brought, and that no wait decided.
_UNDECIDED = ("requested", "closed")


@dataclass(frozen=True, slots=True)
class SilenceOutcome:
    silence: OpenSilence
    #: The caller's turn up to it, as far as the recogniser ever gave it; and whether that is all.
    said: str
    said_whole: bool
    #: The `take_turn` that the call had in it, if any.
    take: Event | None
    #: When the agent next began, and when the caller next said anything; infinite for never.
    agent_at: float
    caller_at: float
    #: Whether the caller was going on with the same turn. None if nothing shows either way.
    went_on: bool | None

    @property
    def cut_off(self) -> bool:
        return bool(self.take and self.went_on)


def outcomes_of(call: Rerun) -> list[SilenceOutcome]:
    """Going by the events that were recorded, whatever those of the replay are."""
    takes = [each for each in call.recorded if each.kind == "take_turn"]
    kept = [each for each in call.words if each.kept]
    speech = list(_meant_sounds(call, kept, backchannels=True))
    meant = list(meant_sounds(call))
    starts = [turn.start for turn in call.agent_turns]
    outcomes, next_take, turn_began, ended = [], 0, NEVER, NEVER
    for silence in call.silences:
        next_take = bisect_left(takes, silence.opened, next_take, key=attrgetter("time"))
        take = next((each for each in takes[next_take:][:1] if each.time <= silence.closed), None)
        next_take += take is not None
        following = bisect_left(starts, take.time if take else silence.closed)
        agent = next(iter(call.agent_turns[following : following + 1]), None)
        agent_at = agent.start if agent else inf
        caller_at = _next_speech(meant if take else speech, silence)
        if take is None:
            went_on = True if caller_at <= silence.closed + TICK_S else None
        elif take.reason in _UNDECIDED or not starts:
            went_on = None
        else:
            # After the end of a short line, such as はい？, speech is a reply to that.
            short = agent and agent.end < min(agent_at + GOING_ON_S, caller_at)
            horizon = min(agent_at + GOING_ON_S, take.time + _STILL_GOING_ON_S)
            went_on = caller_at <= horizon and not short
        if (before := bisect_left(starts, silence.opened)) and starts[before - 1] > turn_began:
            turn_began = max(ended, turn_began)
        said, whole = _words_between(kept, turn_began, silence.start)
        outcomes.append(SilenceOutcome(silence, said, whole, take, agent_at, caller_at, went_on))
        ended = silence.start + _SLACK_S if take else ended
    return outcomes


def meant_sounds(call: Rerun) -> Iterator[CallerSound]:
    """The caller's speech, without coughs, echoes and backchannels."""
    return _meant_sounds(call, [each for each in call.words if each.kept], backchannels=False)


def _meant_sounds(
    call: Rerun, kept: Sequence[CallerWords], backchannels: bool
) -> Iterator[CallerSound]:
    if not call.has_recogniser:
        yield from (each for each in call.sounds if each.end - each.start >= _SPEECH_S)
        return
    words = [each for each in kept if backchannels or not is_backchannel(normalise(each.text))]
    for sound in call.sounds:
        first = bisect_left(words, sound.start, key=attrgetter("end"))
        if first < len(words) and words[first].start <= sound.end:
            yield sound


def _next_speech(sounds: Sequence[CallerSound], silence: OpenSilence) -> float:
    following = bisect_right(sounds, silence.opened, key=attrgetter("noticed"))
    return sounds[following].noticed if following < len(sounds) else inf


def _words_between(kept: Sequence[CallerWords], start: float, end: float) -> tuple[str, bool]:
    first, last = (bisect_right(kept, t, key=attrgetter("end")) for t in (start, end + _SLACK_S))
    own = [each for each in kept[max(first, last - 30) : last] if each.start <= end]
    return join_written(*(each.text for each in own)), bool(own) and own[-1].end >= end - _SLACK_S
