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
from kikite.replay import AgentTurn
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
_SEGMENTS_KEPT = 30
_NO_AGENT = AgentTurn(inf, inf)
#: Turns that the program or the end of the call brought, and that no wait decided.
_UNDECIDED = ("requested", "closed")
_UNPROMPTED = ("hold_over", "no_words")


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
    #: Whether the agent began before the next `take_turn`.
    answered: bool
    #: Whether the caller was going on with the same turn. None if nothing shows either way.
    went_on: bool | None

    @property
    def cut_off(self) -> bool:
        return bool(self.take and self.went_on)

    @property
    def ends_turn(self) -> bool:
        """Whether a wait ran out after the caller's last words. A hold or a cough is no turn."""
        decided = self.take is not None and self.take.reason not in (*_UNDECIDED, *_UNPROMPTED)
        return decided and not self.went_on


def outcomes_of(call: Rerun) -> list[SilenceOutcome]:
    """Going by the events that were recorded, whatever those of the replay are."""
    kept = [each for each in call.words if each.kept]
    speech, meant = list(_meant_sounds(call, kept, backchannels=True)), list(meant_sounds(call))
    starts = [turn.start for turn in call.agent_turns]
    outcomes, turn_began = [], NEVER
    for silence, take, next_take in _with_takes(call):
        following = bisect_left(starts, take.time if take else silence.closed)
        agent = call.agent_turns[following] if following < len(starts) else _NO_AGENT
        caller_at = _next_speech(meant if take else speech, silence)
        if take is None:
            went_on = True if caller_at <= silence.closed + TICK_S else None
        else:
            known = starts and take.reason not in _UNDECIDED
            went_on = _goes_on(caller_at, take, agent) if known else None
        said, whole = _words_before(silence, turn_began, kept, call.sounds)
        answered = take is not None and agent.start < next_take
        outcomes.append(
            SilenceOutcome(silence, said, whole, take, agent.start, caller_at, answered, went_on)
        )
        turn_began = silence.start + _SLACK_S if answered else turn_began
    return outcomes


def _with_takes(call: Rerun) -> Iterator[tuple[OpenSilence, Event | None, float]]:
    """Each silence, its first `take_turn`, and the time of the one after that."""
    takes = [each for each in call.recorded if each.kind == "take_turn"]
    times, index = [*(each.time for each in takes), inf], 0
    for silence in call.silences:
        index = bisect_left(times, silence.opened, index)
        take = takes[index] if times[index] <= silence.closed else None
        index += take is not None
        yield silence, take, times[index]


def _goes_on(caller_at: float, take: Event, agent: AgentTurn) -> bool:
    # After the end of a short line, such as はい？, speech is a reply to that.
    return caller_at <= min(agent.start + GOING_ON_S, agent.end, take.time + _STILL_GOING_ON_S)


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


def _words_before(
    silence: OpenSilence, since: float, kept: Sequence[CallerWords], sounds: Sequence[CallerSound]
) -> tuple[str, bool]:
    """They are not whole if the last speech had none, or its segment runs on past the silence."""
    first = bisect_right(kept, since, key=attrgetter("end"))
    last = bisect_right(kept, silence.start, key=attrgetter("start"))
    own = kept[max(first, last - _SEGMENTS_KEPT) : last]
    sound = bisect_right(sounds, silence.start, key=attrgetter("start")) - 1
    reached = bool(own) and sound >= 0 and own[-1].end >= sounds[sound].start
    whole = reached and own[-1].end <= silence.closed
    return join_written(*(each.text for each in own)), whole
