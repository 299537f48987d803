"""A listener that keeps what it made of a call: the speech, the words and the silences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kikite.audio.voice import IPU_GAP_S
from kikite.calls.planning import TurnPlan, plan_of
from kikite.events import Event, SetAside
from kikite.listener import Listener
from kikite.policy.opinions import Opinions
from kikite.replay import AgentTurn
from kikite.scores import Scorer
from kikite.tracking import NEVER, TICK_S
from kikite.tracking.heard import Heard
from kikite.tracking.segments import NO_SEGMENT, Segment


@dataclass(frozen=True, slots=True)
class CallerSound:
    start: float
    end: float
    #: When the listener learnt that it had begun.
    noticed: float


@dataclass(frozen=True, slots=True)
class CallerWords:
    """One of the recogniser's segments, placed on the speech that it stands for."""

    text: str
    start: float
    end: float
    #: When its words last changed.
    came: float
    kept: bool
    #: From the end of its speech to its last result; None if no voice detector heard that speech.
    lag_s: float | None


@dataclass(frozen=True, slots=True)
class OpenSilence:
    """A time in which the turn was there for the taking."""

    #: The end of the caller's speech, or of the agent's if that was later.
    start: float
    #: When the listener learnt of it, and of its end.
    opened: float
    closed: float
    #: False where only words told of the speech before it.
    heard: bool
    profile: str
    #: The agent's last words, normalised.
    context: str
    #: For each judge, its plans in order.
    plans: tuple[tuple[TurnPlan, ...], ...]
    #: What the ears were given, if that was asked for.
    sound: NDArray[np.float32] | None


class WatchedListener(Listener):
    """Decides as any listener does. Each of `judges` is asked what it would do in its place."""

    def __init__(
        self,
        model: Scorer,
        judges: Sequence[Scorer],
        with_sounds: bool,
        sample_rate: int | None,
        **options: Any,
    ) -> None:
        super().__init__(model, sample_rate, **options)
        self.sounds: list[CallerSound] = []
        self.words: list[CallerWords] = []
        self.agent_turns: list[AgentTurn] = []
        self.silences: list[OpenSilence] = []
        self.asides: list[SetAside] = []
        self.has_recogniser = False
        self._judges, self._with_sounds = judges, with_sounds
        self._seen: Heard | None = None
        self._segment = NO_SEGMENT
        self._in_silence: list[Heard] = []
        self._listed: tuple[SetAside, ...] = ()

    def planned_turn(self) -> tuple[float, Event] | None:
        """In a silence whose turn is still open: its start, and the `take_turn` that is to come."""
        heard = self._tracker.heard
        if heard.speaking or heard.agent.speaking or not heard.open:
            return None
        take = plan_of(heard, self._opinions, self._pace).take
        return heard.speech.end, replace(take, transcript=self.transcript, new_words=self.new_words)

    def stop_watching(self) -> None:
        self._look()
        self._close_silence(self.time)
        self.sounds = [replace(each, end=min(each.end, self.time)) for each in self.sounds]
        self.agent_turns = [replace(t, end=min(t.end, self.time)) for t in self.agent_turns]

    def _decide_until(self, time: float) -> list[Event]:
        self._look()
        return super()._decide_until(time)

    def _look(self) -> None:
        heard = self._tracker.heard
        if heard is self._seen:
            return
        self._seen = heard
        self.has_recogniser = heard.expects_words
        self._note_sound(heard)
        self._note_words(heard.latest)
        self._note_agent(heard)
        self._note_asides()
        busy = heard.speaking or heard.agent.speaking
        if self._in_silence and (busy or heard.speech.end != self._in_silence[0].speech.end):
            self._close_silence(heard.now)
        if heard.open and not busy:
            self._in_silence.append(heard)

    def _note_sound(self, heard: Heard) -> None:
        speech, last = heard.speech, self.sounds[-1].start if self.sounds else NEVER
        if speech.start > last:
            self.sounds.append(CallerSound(speech.start, speech.end, heard.now))
        elif self.sounds and speech.start == last:
            self.sounds[-1] = replace(self.sounds[-1], end=speech.end)
        elif self.sounds and not heard.speaking:
            # It was a backchannel or an echo, and so is shown no more.
            self.sounds[-1] = replace(self.sounds[-1], end=min(self.sounds[-1].end, heard.now))

    def _note_words(self, segment: Segment) -> None:
        before, self._segment = self._segment, segment
        if segment is before or not segment.written:
            return
        words, text = self.words, segment.words if segment.aside else segment.new_words
        resent = (segment.sent_at, segment.written) == (before.sent_at, before.written)
        same = bool(words) and (resent or (not before.final and segment.start <= words[-1].end))
        lag_s = max(segment.sent_at - segment.end, 0.0) if segment.heard else None
        if not text:
            if same and segment.final and not resent:
                words[-1] = replace(words[-1], lag_s=lag_s)
            return
        # An interim segment may go on after a turn has carried its first words.
        if same and (resent or before.new_words or text == segment.written):
            words.pop()
        start = min(max(segment.start, words[-1].end + TICK_S if words else 0.0), segment.end)
        kept = not segment.aside
        words.append(CallerWords(text, start, segment.end, segment.changed_at, kept, lag_s))

    def _note_agent(self, heard: Heard) -> None:
        agent, turns = heard.agent, self.agent_turns
        if agent.start > NEVER:
            del turns[len(turns) - (bool(turns) and turns[-1].start == agent.start) :]
            turns.append(AgentTurn(agent.start, agent.end, agent.text))

    def _note_asides(self) -> None:
        """The listener lists only the latest, and may take one back."""
        before, listed = self._listed, self.set_aside
        if listed != before:
            moved_on = len(listed) >= len(before) and listed[0] in before
            older = before[: before.index(listed[0])] if moved_on else ()
            self.asides[len(self.asides) - len(before) :] = [*older, *listed]
            self._listed = listed

    def _close_silence(self, now: float) -> None:
        seen, self._in_silence = self._in_silence, []
        if not seen or now < seen[0].speech.end + IPU_GAP_S - TICK_S:
            return
        first, profile = seen[0], self._options.profile
        # What was replaced before the shortest wait could bring no turn.
        soonest = first.speech.end + IPU_GAP_S - TICK_S
        states = [*(each for each, then in pairwise(seen) if then.now >= soonest), seen[-1]]
        plans = {}
        for judge in set(self._judges):
            opinions, pace = Opinions(judge, profile), self._options.pace(judge)
            plans[judge] = tuple(plan_of(heard, opinions, pace) for heard in states)
        start = max(first.speech.end, first.agent.end, 0.0)
        last = seen[-1].sound
        sound = last.into_pause if last and self._with_sounds else None
        self.silences.append(
            OpenSilence(
                start,
                first.now,
                now,
                first.speech.length_s > 0,
                profile,
                first.agent.context,
                tuple(plans[judge] for judge in self._judges),
                sound,
            )
        )
