"""While the agent talks: is the user listening, or asking for the floor?"""

from kikite.events import Event
from kikite.tracking.asides import interruption
from kikite.tracking.echo import may_become_echo
from kikite.tracking.heard import Heard
from kikite.tracking.segments import normalised_end

#: Longer speech is no backchannel, unless its words say so.
_LONG_S = 0.95
#: Interim words that will come this soon into the speech are worth waiting for.
_FIRST_WORDS_S = 1.6
#: The silence that ends a backchannel, and the one that does when there is no recogniser.
_PAUSE_S = 0.25
_WORDLESS_PAUSE_S = 0.8
#: A voice detector goes on for this long after the speech.
_HANGOVER_S = 0.25
_UNSURE = 0.5


def plan_barge_in(heard: Heard, urgent: bool = False, ending: bool = False) -> Event | None:
    """The next event if nothing more is heard. `ending`: the words so far are all there will be."""
    if heard.agent.yielded:
        return None
    if urgent and not heard.late and (heard.latest.final or not _may_be_echo(heard)):
        return Event("yield_turn", heard.now, 1.0, reason="interruption")
    pause_ends = (
        heard.now if ending else max(heard.now, heard.speech.end + _PAUSE_S, heard.due.time)
    )
    plans = (
        _for_words(heard, pause_ends),
        _for_long_speech(heard),
        _backchannel(heard, pause_ends),
    )
    return min(filter(None, plans), key=lambda event: event.time, default=None)


def _for_words(heard: Heard, pause_ends: float) -> Event | None:
    agent, latest = heard.agent, heard.latest
    # An announcement that begins after the user has finished is left to end.
    if not heard.new_words or not (
        agent.answers or heard.new_words_end > agent.start + _HANGOVER_S
    ):
        return None
    final = latest.final or not latest.waiting
    if heard.late:
        time = heard.due.time if latest.corrects and not final else heard.now
        return Event("yield_turn", max(time, heard.now), 1.0, reason="revised")
    probability = interruption(heard.new_words, final)
    if final or (probability >= _UNSURE and not _may_be_echo(heard)):
        return Event("yield_turn", heard.now, max(probability, _UNSURE), reason="interruption")
    probability = max(interruption(heard.new_words, final=True), _UNSURE)
    return Event("yield_turn", pause_ends, probability, reason="interruption")


def _may_be_echo(heard: Heard) -> bool:
    return may_become_echo(normalised_end(heard.new_words), heard.agent)


def _for_long_speech(heard: Heard) -> Event | None:
    if not heard.speaking or heard.echoing:
        return None
    start, latest = heard.speech.start, heard.latest
    # A final that is on trial may be of an earlier sound.
    if latest.end > start and latest.aside != "no_sound" and not (latest.final and latest.on_trial):
        # Its words so far were harmless, and the next are due.
        since = latest.end if latest.final else latest.changed_at
        time = min(since, heard.now) + max(_LONG_S, heard.interim_gap_s)
    else:
        time = start + max(_LONG_S, heard.first_words_s * (heard.first_words_s <= _FIRST_WORDS_S))
    if not heard.agent.answers:
        time = max(time, heard.agent.start + _HANGOVER_S)
    return Event("yield_turn", max(time, heard.now), _UNSURE, reason="long_speech")


def _backchannel(heard: Heard, pause_ends: float) -> Event | None:
    if not heard.unacknowledged:
        return None
    if not heard.expects_words:
        time = max(heard.speech.end + _WORDLESS_PAUSE_S, heard.now)
        return Event("user_backchannel", time, _UNSURE, reason="short_speech")
    latest = heard.latest
    over = latest.final and (not heard.speaking or latest.end < heard.speech.start)
    time = heard.now if over else pause_ends
    probability = 1 - interruption(latest.words, final=True)
    return Event("user_backchannel", time, probability, reason="listening")
