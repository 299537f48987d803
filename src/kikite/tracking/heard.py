"""The frozen view of a conversation that the policy decides by."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kikite.tracking.agent_speech import AgentSpeech, Said
from kikite.tracking.lateness import Due
from kikite.tracking.segments import Segment
from kikite.tracking.speech import Stretch


@dataclass(frozen=True, slots=True, eq=False)
class PauseSound:
    """16 kHz audio up to the end of the speech, and the same running on into the pause."""

    to_end: NDArray[np.float32]
    into_pause: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Heard:
    #: The time of the latest input or event. Nothing can fall due before it.
    now: float

    #: Whether there is any voice now; and the user's latest, which is no echo or backchannel.
    speaking: bool
    speech: Stretch
    sound: PauseSound | None
    #: This speaker's median pause within a turn; 0 if unknown.
    usual_pause_s: float

    #: The end of the turn as written, and normalised; and of the part that no `take_turn` carried.
    written: str
    text: str
    new_words: str
    #: The recogniser's latest segment, whatever became of it.
    latest: Segment
    #: When the turn's words last changed, and when the speech of its new words ended.
    changed_at: float
    new_words_end: float
    #: Whether they change a turn that was already taken; and hold words that the agent answered.
    late: bool
    rewrites_answer: bool
    #: Whether they are a plain cry for help, or hold one of the builder's urgent phrases.
    cry: bool
    #: Whether this turn has had a `take_turn` that was urgent, and the はい that grants a hold.
    taken_urgently: bool
    hold_granted: bool

    #: Whether there is a recogniser, when its words will be whole, and the most that it may lag.
    expects_words: bool
    due: Due
    lag_s: float
    #: How late its interim words are, how far apart, and how far into speech the first come.
    interim_lag_s: float
    interim_gap_s: float
    first_words_s: float

    #: Whether anything calls for a `take_turn`; and from when it is more than a cough.
    open: bool
    substantial_at: float
    #: Since when the user has talked with no response; infinite if they haven't.
    unanswered_since: float
    prepared: bool

    agent: AgentSpeech
    #: Whether the sound over the agent is probably its own voice.
    echoing: bool
    said: Said
    #: Whether the latest backchannel, or wordless sound, over the agent is yet to be reported.
    unacknowledged: bool
