"""The clock on which planned events fall due."""

import logging
from collections.abc import Callable
from dataclasses import replace
from math import inf

from kikite.errors import log_failure
from kikite.events import Event
from kikite.policy.barge_in import plan_barge_in
from kikite.policy.ending import is_urgent
from kikite.policy.opinions import Opinions
from kikite.policy.profiles import Pace
from kikite.policy.turn_taking import earliest_event, plan_turn
from kikite.policy.waiting import URGENT
from kikite.text.responses import Responder
from kikite.tracking import TICK_S
from kikite.tracking.heard import Heard
from kikite.tracking.tracker import Tracker

#: Given a listening response and the turn so far, what to say in its place; None for nothing.
Review = Callable[[Event, str], str | None]

_RESPONSES = ("aizuchi", "response")
_log = logging.getLogger(__name__)


class Scheduler:
    """Each input replans one next event, which falls due at an exact time unless more comes."""

    def __init__(
        self,
        tracker: Tracker,
        opinions: Opinions,
        responder: Responder,
        pace: Pace,
        review: Review | None,
    ) -> None:
        self._tracker = tracker
        self._opinions = opinions
        self._responder = responder
        self._pace = pace
        self._review = review
        self._planned: Event | None = None
        self._planned_for: Heard | None = None

    def run_until(self, time: float) -> list[Event]:
        events = []
        while (event := self._due_by(time)) is not None:
            if event.kind != "take_turn" or not self._tracker.stop_waiting(event.time):
                events.append(self._carry_out(event))
        return [event for event in events if event.text or event.kind not in _RESPONSES]

    def end_turn(self, now: float, reason: str) -> list[Event]:
        """Take the turn at once, if the user has said anything that calls for one."""
        self._tracker.stop_waiting(now)
        heard = self._tracker.heard
        if not heard.open and not (heard.new_words and reason == "requested"):
            return []
        scores = self._opinions.of_words(heard)
        return [
            self._carry_out(Event("take_turn", now, scores.shift if scores else 0.0, "", reason))
        ]

    def close(self, now: float) -> list[Event]:
        """The stream ends, so the words so far are all there will be."""
        heard, events = self._tracker.heard, []
        if heard.agent.speaking:
            event = plan_barge_in(heard, ending=True)
            if event is not None and heard.expects_words:
                events.append(self._carry_out(replace(event, time=now)))
            if heard.new_words:
                self._tracker.hear_agent(False, "", now)
        return events + self.end_turn(now, "closed")

    def _due_by(self, time: float) -> Event | None:
        heard = self._tracker.heard
        if heard is not self._planned_for:
            earliest = earliest_event(heard, self._opinions, self._pace, time)
            if time < earliest - TICK_S < inf:
                return None
            event = self._plan(heard) if earliest < inf else None
            if event is not None and event.time < inf:
                event = replace(event, time=round(event.time, 6))
            self._planned, self._planned_for = event, heard
        return self._planned if self._planned and self._planned.time <= time else None

    def _plan(self, heard: Heard) -> Event | None:
        if heard.prepared and (heard.speaking or not heard.open):
            return Event("resume", heard.now, 0.0, reason="speech" if heard.speaking else "dropped")
        if heard.agent.speaking:
            urgent = bool(heard.new_words) and is_urgent(heard, self._opinions.intent(heard))
            return plan_barge_in(heard, urgent)
        return plan_turn(heard, self._opinions, self._pace)

    def _carry_out(self, event: Event) -> Event:
        tracker = self._tracker
        if event.kind in _RESPONSES:
            kind = "hold" if event.reason == "hold" else event.kind
            event = replace(event, text=self._responder.choose(kind, tracker.heard.text))
            event = replace(event, text=self._reviewed(event))
        elif event.kind in ("take_turn", "prepare"):
            if event.reason == URGENT:
                tracker.let_answer_stand()
            event = replace(event, transcript=tracker.transcript, new_words=tracker.new_words)
        tracker.note(event)
        return event

    def _reviewed(self, response: Event) -> str:
        """Empty if it is vetoed. A review that fails costs its response, and not the turn."""
        if self._review is None:
            return response.text
        try:
            text = self._review(response, self._tracker.transcript)
        except Exception as error:
            log_failure(_log, error)
            return ""
        if text is not None and not isinstance(text, str):
            _log.error("review must return a str or None, not %s", type(text).__name__)
        return text.strip() if isinstance(text, str) else ""
