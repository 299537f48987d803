"""One call through a listener, with an agent that thinks, answers and yields."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from math import inf

import kikite
from benchmarks.calls.conditions import Conditions
from benchmarks.calls.record import CallRecord, TakenTurn
from benchmarks.calls.scene import Scene
from benchmarks.calls.sounds import VoiceChange
from kikite.scores import Query, Scores

#: The agent learns of an event at most this long after it falls due.
_STEP_S = 0.2
_THINKING_S = (_STEP_S, 1.5)
_STOPPING_S = (0.0, 0.2)
_GREETING_AT = 0.3


@dataclass(frozen=True, eq=False)
class RememberingModel(kikite.Model):
    """Gives the same scores sooner, as the calls share their sentences."""

    known: dict[Query, Scores] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, model: kikite.Model) -> "RememberingModel":
        return cls(**{part.name: getattr(model, part.name) for part in fields(model)})

    def score_queries(self, queries: Sequence[Query]) -> list[Scores]:
        new = [query for query in queries if query not in self.known]
        self.known.update(zip(new, super().score_queries(new), strict=True))
        return [self.known[query] for query in queries]


class ScriptedAgent:
    """Starts when it has thought, even if the caller has begun again, as real agents do."""

    def __init__(self, scene: Scene, listener: kikite.Listener) -> None:
        self._scene, self._listener, self._record = scene, listener, scene.record
        self._random = scene.record.conditions.random("agent")
        self._starts_at, self._stops_at = _GREETING_AT, inf

    @property
    def due(self) -> float:
        return self._stops_at if self._stops_at < inf else self._starts_at

    def hear(self, events: list[kikite.Event], now: float) -> None:
        for event in events:
            if event.kind == "take_turn":
                self._record.turns.append(TakenTurn(event.time, event.transcript, event.reason))
                if event.transcript or self._speaks_unasked():
                    self._starts_at = round(event.time + self._random.uniform(*_THINKING_S), 3)
            elif event.kind == "yield_turn":
                self._record.yields.append(event.time)
                if self._stops_at < inf:
                    stop = round(event.time + self._random.uniform(*_STOPPING_S), 3)
                    self._stops_at = min(self._stops_at, stop)
            elif event.kind in ("aizuchi", "response"):
                self._scene.agent_responds(now, event.text)

    def act(self, now: float) -> None:
        if self._stops_at <= now:
            self._stops_at = inf
            if now < self._record.speeches[-1].end:
                self._scene.agent_is_cut_off(now)
            self.hear(self._listener.push_agent(False), now)
        elif self.due <= now:
            speech = self._scene.agent_starts(now)
            self._starts_at, self._stops_at = inf, speech.end
            self.hear(self._listener.push_agent(True, speech.text), now)

    def _speaks_unasked(self) -> bool:
        speeches = self._record.speeches
        return self._record.conditions.answers_silence or speeches[-1].cut_off


def play(model: kikite.Model, conditions: Conditions) -> tuple[CallRecord, kikite.Listener]:
    """The listener is left open: closing it would hide a dead line behind a last turn."""
    listener = model.listener(sample_rate=None, profile=conditions.profile)
    listener.push_text("")
    if conditions.voice:
        listener.push_voice(False)
    scene = Scene(conditions)
    agent = ScriptedAgent(scene, listener)
    now = 0.0
    while not scene.is_over(now - _THINKING_S[1]):
        then, now = now, max(now, min(scene.due, agent.due, round(now + _STEP_S, 3)))
        agent.hear(listener.advance(now - then), now)
        for sent in scene.step(now):
            if not isinstance(sent, VoiceChange):
                agent.hear(listener.push_text(sent.text, sent.final, sent.until), now)
            elif conditions.voice:
                agent.hear(listener.push_voice(sent.speaking), now)
        agent.act(now)
        if listener.holding:
            scene.hold(now)
    return scene.record, listener
