"""One call, in which the caller and the agent react to each other.

The agent drops a reply that the caller forestalls, as the adapters do. A caller who is cut off
gives way half the time, and then the recording can't show that they had more to say.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf
from random import Random

import kikite
from benchmarks.calls.conditions import draw_conditions
from benchmarks.calls.microphone import Microphone
from benchmarks.calls.recogniser import ModelledRecogniser
from benchmarks.calls.script import BACKCHANNELS, FAREWELL
from benchmarks.calls.sounds import Sound, speaking_time
from benchmarks.tuning.populations import Population, Reply
from kikite.text.bunsetsu import bunsetsu_ends_in

_LAG_S, _ENDPOINT_S = 0.15, 0.2
_THINKING_S = (0.4, 1.2)
#: A caller who was about to go on can't stop any sooner.
_REACTION_S = 0.3
_GIVES_WAY = 0.5
_STEP_S = 0.2
_LONGEST_CALL_S = 900.0


@dataclass
class Truth:
    """What only the simulation knows."""

    turns: int = 0
    #: Pauses within a turn in which the turn was taken; and those of them that the caller gave up.
    cut_offs: int = 0
    hidden: int = 0
    waits_s: list[float] = field(default_factory=list)


def play_call(
    listener: kikite.Listener,
    population: Population,
    replies: Sequence[Reply],
    pauses_s: Sequence[float],
    seed: int,
) -> Truth:
    return _Call(listener, population, replies, pauses_s, seed).play()


class _Call:
    def __init__(
        self,
        listener: kikite.Listener,
        population: Population,
        replies: Sequence[Reply],
        pauses_s: Sequence[float],
        seed: int,
    ) -> None:
        self._listener, self._population, self._pauses_s = listener, population, pauses_s
        self._seed, self._random = seed, Random(f"{seed} agent")
        self._replies = deque(replies)
        self._microphone = Microphone(0.0)
        conditions = replace(draw_conditions(seed), recogniser=population.recogniser, lag_s=_LAG_S)
        self._recogniser = ModelledRecogniser(
            replace(conditions, until="none", endpoint_s=_ENDPOINT_S, punctuation=False)
        )
        self._truth = Truth()
        #: The present reply's phrases, and the ends of those that were cut off or answered.
        self._phrases: list[list[Sound]] = []
        self._counted: set[float] = set()
        self._starts_at, self._stops_at, self._line_end = 0.3, inf, 0.0

    def play(self) -> Truth:
        listener, microphone, recogniser = self._listener, self._microphone, self._recogniser
        listener.push_text("")
        listener.push_voice(False)
        now, over = 0.0, False
        while not over and now < _LONGEST_CALL_S:
            arrivals = (q[0].time for q in (microphone.voice_changes, recogniser.results) if q)
            due = microphone.due, recogniser.due, self._starts_at, self._stops_at, *arrivals
            then, now = now, max(now, min(*due, round(now + _STEP_S, 3)))
            self._hear(listener.advance(now - then))
            while min(microphone.due, recogniser.due) <= now:
                if recogniser.due < microphone.due:
                    recogniser.work()
                else:
                    recogniser.hear(microphone.start_next())
            while microphone.voice_changes and microphone.voice_changes[0].time <= now:
                self._hear(listener.push_voice(microphone.voice_changes.popleft().speaking))
            while recogniser.results and recogniser.results[0].time <= now:
                result = recogniser.results.popleft()
                self._hear(listener.push_text(result.text, result.final))
            over = self._act(now)
        listener.close()
        return self._truth

    def _hear(self, events: list[kikite.Event]) -> None:
        for event in events:
            if event.kind == "yield_turn":
                self._stops_at = min(self._stops_at, event.time + 0.1)
            elif event.kind == "take_turn":
                self._starts_at = round(event.time + self._random.uniform(*_THINKING_S), 3)
                self._count(event.time)

    def _count(self, time: float) -> None:
        ends = [phrase[-1].end for phrase in self._phrases]
        end = max((each for each in ends if each <= time), default=None)
        if end is not None and end not in self._counted:
            self._counted.add(end)
            if end == ends[-1]:
                self._truth.waits_s.append(time - end)
            else:
                self._truth.cut_offs += 1

    def _act(self, now: float) -> bool:
        """Gives whether the call is over."""
        listener = self._listener
        if self._stops_at <= now:
            stopped, self._stops_at = now < self._line_end, inf
            self._hear(listener.push_agent(False))
            if not stopped and not self._replies:
                return True
            if not stopped:
                self._begin_reply(now)
        elif self._starts_at <= now:
            self._starts_at = inf
            if not (listener.speaking or listener.turn_open):
                self._begin_line(now)
        return False

    def _begin_line(self, now: float) -> None:
        line = self._replies[0].prompt[-60:] if self._replies else FAREWELL
        self._stops_at = self._line_end = round(now + speaking_time(line), 3)
        self._hear(self._listener.push_agent(True, line))
        unsaid = [phrase for phrase in self._phrases if phrase[0].start > now]
        if unsaid and unsaid[0][0].start > now + _REACTION_S and self._random.random() < _GIVES_WAY:
            self._microphone.cancel(lambda sound: sound.start > now)
            self._truth.hidden += 1
            self._phrases = []
        elif not unsaid and self._line_end > now + 2 and self._random.random() < 0.3:
            text, start = self._random.choice(BACKCHANNELS), now + self._random.uniform(0.3, 1.0)
            self._microphone.plan([Sound(text, start, start + speaking_time(text), "backchannel")])

    def _begin_reply(self, now: float) -> None:
        """Its timing is its own, whatever happened before, so that two models meet the same."""
        random, reply = Random(f"{self._seed} {len(self._replies)}"), self._replies.popleft()
        drawn_s = random.choices(self._pauses_s, k=len(reply.phrases))
        pauses_s = reply.pauses_s or [each * self._population.slowness for each in drawn_s]
        busy = [sound.end for sound in (*self._microphone.heard[-1:], *self._microphone.planned)]
        time, self._phrases = max([now, *busy]) + random.uniform(0.4, 1.0), []
        for text, pause_s in zip(reply.phrases, [0.0, *pauses_s], strict=False):
            time, words = round(time + pause_s, 3), []
            for first, last in pairwise([0, *bunsetsu_ends_in(text)]):
                end = round(time + speaking_time(text[first:last], self._population.morae_per_s), 3)
                words.append(Sound(text[first:last], time, end, "meant"))
                time = end
            self._phrases.append(words)
            self._microphone.plan(words)
        self._truth.turns += 1
