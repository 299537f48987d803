"""The one owner of a listener's input, and of all that changes with it."""

from dataclasses import replace
from math import inf
from operator import attrgetter

from kikite.events import Event, SetAside
from kikite.text.expectation import Expectation
from kikite.text.urgency import is_cry
from kikite.tracking import NEVER, TICK_S
from kikite.tracking.agent_speech import TAIL_S, AgentLog
from kikite.tracking.coverage import Coverage
from kikite.tracking.echo import sounds_like_response
from kikite.tracking.heard import Heard, PauseSound
from kikite.tracking.lag import LONGEST_LAG_S
from kikite.tracking.lateness import Due, words_due
from kikite.tracking.ledger import Ledger
from kikite.tracking.segments import NO_SEGMENT, Result, normalised_end
from kikite.tracking.speech import SpeechLog, Stretch
from kikite.tracking.transcribing import Transcriber

#: After `take_turn`, a shorter sound with no words is a breath, not the user going on.
_RESUMED_S = 0.3
#: A shorter sound with no words may be a cough, which should cancel no reply.
_SUBSTANTIAL_S = 0.6
#: A sound that was taken for an echo may have been speech, so its words get this long.
_AFTER_ECHO_S = 0.7
_ECHO_DELAY_S = 0.8


class Tracker:
    """Each call brings the time at which it happened, which never goes back."""

    def __init__(self) -> None:
        self._speech = SpeechLog()
        self._agent = AgentLog()
        self._coverage = Coverage(self._speech)
        self._ledger = Ledger()
        self._transcriber = Transcriber(self._speech, self._agent, self._coverage, self._ledger)
        self._sieve = self._transcriber.sieve
        self._now = 0.0
        self._heard: Heard | None = None
        #: The latest pause that was recorded, and when it began.
        self._sound: PauseSound | None = None
        self._sound_of = NEVER
        self._expects_words = self._prepared = False
        #: Whether a `take_turn` awaits the agent, and whether the agent stopped and awaits one.
        self._taken = self._owed_a_turn = False
        self._taken_urgently = self._hold_granted = False
        #: Speech up to here is dealt with; and the start of the last backchannel reported.
        self._settled = self._acknowledged = NEVER
        self._unanswered_since = inf
        #: Finals were promised up to this time, at that time, and have come up to the third.
        self._promised = self._promised_at = self._finalised = NEVER

    @property
    def heard(self) -> Heard:
        if self._heard is None:
            self._heard = self._snapshot()
        return self._heard

    @property
    def speaking(self) -> bool:
        return self._speech.speaking

    @property
    def transcript(self) -> str:
        return self._ledger.transcript()

    @property
    def new_words(self) -> str:
        return self._ledger.new_words()

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        return self._ledger.set_aside

    def awaits_words(self, now: float) -> bool:
        return self._expects_words and now < self._coverage.owed_until()

    def begin_sound(self, now: float) -> None:
        """From now on, something says when the user speaks."""
        self._change(now)
        self._transcriber.note_sound_begins(now)

    def begin_speech(self, onset: float, now: float) -> None:
        self._change(now)
        self._speech.begin(onset, self._agent.latest.end)
        self._transcriber.note_onset(onset)
        self._unanswered_since = min(self._unanswered_since, onset)

    def end_speech(self, end: float, now: float) -> None:
        self._change(now)
        self._speech.stop(end)

    def disown_speech(self, before: float, now: float) -> None:
        """The sound that has had no words was somebody else's."""
        self._change(now)
        self._speech.forget(max(self._coverage.claimed, self._ledger.latest.end), before)

    def hear_pause(self, sound: PauseSound, now: float) -> None:
        if not self._may_be_response(self._speech.latest):
            self._change(now)
            self._sound, self._sound_of = sound, self._speech.latest.end

    def check_room(self, written: str) -> None:
        self._ledger.check_room(written)

    def hear_text(self, result: Result) -> None:
        self._change(result.time)
        self._expects_words = True
        self._transcriber.hear(result)
        if result.final and result.until is not None:
            self._finalised = max(self._finalised, result.until)
        if self._ledger.latest.waiting:
            self._unanswered_since = min(self._unanswered_since, result.time)

    def await_words(self, until: float, now: float) -> None:
        self._change(now)
        self._expects_words = True
        self._promised, self._promised_at = max(self._promised, until), now

    def reconsider(self, urgent: tuple[str, ...], now: float) -> None:
        """The options have changed, so nothing that they bring forward falls due before `now`."""
        self._change(now)
        self._sieve.urgent = urgent

    def hear_agent(
        self, speaking: bool, text: str, now: float, expected: Expectation | None = None
    ) -> None:
        self._change(now)
        agent = self._agent
        # An answer may be reported only once it is over.
        if not agent.latest.speaking and (speaking or ((text or expected) and self._taken)):
            self._begin_agent(now)
        agent.say(text)
        agent.expect(expected)
        if agent.latest.speaking and not speaking:
            # What was pushed before this call came during the turn, though at the same time.
            agent.stop(now + TICK_S * (self._speech.latest.start == now))
            self._sieve.take_back_answers()

    def clear_turn(self, now: float) -> None:
        self._change(now)
        self._ledger.clear(now)
        self._coverage.note_turn_taken(now)
        self._settled, self._unanswered_since = now, inf
        self._taken = self._owed_a_turn = self._hold_granted = False

    def stop_waiting(self, now: float) -> bool:
        """No more words are coming. Gives whether that brings any back into the turn."""
        if changed := self._sieve.end_trials(now, now):
            self._change(now)
        return changed

    def let_answer_stand(self) -> None:
        """The next turn isn't marked as revised, so it must not repeat the answered one."""
        self._ledger.let_answer_stand()

    def note(self, event: Event) -> None:
        """Take account of an event that has fallen due."""
        self._change(event.time)
        match event.kind:
            case "take_turn":
                self._take_turn(event.time)
                self._taken_urgently = event.reason == "urgent" or (
                    self._taken_urgently and event.reason == "revised"
                )
            case "yield_turn":
                self._agent.note_yield()
                self._sieve.take_back_openings()
                self._owed_a_turn = True
            case "user_backchannel":
                self._acknowledged = self._overlapping_speech().start
            case "prepare" | "resume":
                self._prepared = event.kind == "prepare"
            case _:
                self._agent.note_response(event.text, event.time)
                self._unanswered_since = event.time
                self._hold_granted = event.reason == "hold"

    def _change(self, now: float) -> None:
        self._now, self._heard = max(self._now, now), None

    def _begin_agent(self, now: float) -> None:
        self._agent.begin(now, answers=self._taken)
        self._ledger.answer()
        self._taken = self._owed_a_turn = self._hold_granted = False
        self._unanswered_since = inf

    def _take_turn(self, now: float) -> None:
        self._settled = min(self._speech.latest.end, now)
        self._transcriber.segments.note_turn_taken(self._ledger.recent)
        self._ledger.deliver(self._settled)
        self._coverage.note_turn_taken(now)
        self._taken, self._owed_a_turn, self._prepared = True, False, False
        self._unanswered_since = inf

    def _snapshot(self) -> Heard:
        ledger, agent, habits = self._ledger, self._agent.latest, self._coverage.habits
        latest, written, new_words = (
            ledger.latest,
            ledger.transcript(False),
            ledger.new_words(False),
        )
        speech = self._speech.latest if agent.speaking else self._own_speech()
        kept = next((each for each in reversed(ledger.recent) if not each.aside), NO_SEGMENT)
        awaited = self._promised > self._finalised + TICK_S
        substantial_at, is_open = self._openness(bool(new_words))
        return Heard(
            now=self._now,
            speaking=self._speech.speaking,
            speech=speech,
            sound=self._sound if self._sound_of == speech.end else None,
            usual_pause_s=self._speech.usual_pause_s,
            written=written,
            text=ledger.text(),
            new_words=new_words,
            latest=latest,
            changed_at=kept.changed_at,
            new_words_end=kept.end,
            late=ledger.late,
            rewrites_answer=any(each.answered and each.waiting for each in ledger.recent),
            cry=bool(new_words) and is_cry(normalised_end(new_words), self._sieve.urgent),
            taken_urgently=self._taken_urgently,
            hold_granted=self._hold_granted,
            expects_words=self._expects_words,
            due=Due(self._promised_at + LONGEST_LAG_S, 0.0) if awaited else self._due(speech),
            lag_s=LONGEST_LAG_S if awaited else habits.bound_s,
            interim_lag_s=habits.interims.confirmed_s,
            interim_gap_s=habits.gap_s,
            first_words_s=habits.first_words_s,
            open=is_open,
            substantial_at=substantial_at,
            unanswered_since=self._unanswered_since,
            prepared=self._prepared,
            agent=agent,
            echoing=agent.speaking and self._is_echoing(),
            said=self._agent.responses[-1],
            unacknowledged=agent.speaking
            and agent.start <= self._overlapping_speech().start > self._acknowledged,
        )

    def _due(self, speech: Stretch) -> Due:
        if self._speech.speaking and not self._ledger.latest.corrects:
            return Due(inf, 0.0)
        if not self._expects_words or speech.end == NEVER:
            due = Due(NEVER, 0.0)
        else:
            latest = self._ledger.latest
            if latest.aside and not self._agent.latest.speaking:
                latest = NO_SEGMENT
            due = words_due(speech, latest, self._transcriber.segments.in_pieces, self._coverage)
            if latest.corrects and speech.start > latest.end and not self._agent.latest.speaking:
                # The speech since the corrected words has yet to get its own.
                due = max(
                    due,
                    words_due(speech, NO_SEGMENT, False, self._coverage),
                    key=attrgetter("time"),
                )
        last = self._speech.latest
        if last.start > speech.start and not last.dismissed and self._may_be_response(last):
            held = last.end + max(_AFTER_ECHO_S, self._coverage.habits.bound_s)
            return replace(due, time=max(due.time, held))
        return due

    def _own_speech(self) -> Stretch:
        """The last stretch that belongs to the user's turn."""
        latest = self._ledger.latest
        reached = min(latest.end, self._now) if latest.waiting else NEVER
        for stretch in self._speech.newest_first():
            if stretch.start <= reached or not self._is_explained(stretch):
                return stretch
        return Stretch()

    def _is_explained(self, stretch: Stretch) -> bool:
        """Whether the sound is, or may be, that of words which are set aside."""
        draft = self._ledger.draft
        in_draft = draft.start <= stretch.start and stretch.end <= draft.explains_to
        if in_draft and draft.aside not in (None, "repeat"):
            return True
        return stretch.dismissed or self._may_be_response(stretch)

    def _may_be_response(self, stretch: Stretch) -> bool:
        if not sounds_like_response(stretch, self._agent.responses[-1]):
            return False
        kept = (each for each in self._ledger.recent if not each.aside)
        return not any(each.end >= stretch.start + TICK_S * each.heard for each in kept)

    def _openness(self, has_new_words: bool) -> tuple[float, bool]:
        """From when the turn is more than a cough, and whether it needs a `take_turn`."""
        agent = self._agent.latest
        if agent.speaking:
            return NEVER if agent.yielded else inf, False
        if has_new_words or self._owed_a_turn:
            return NEVER, True
        fresh = [each for each in self._speech.newest_first(self._settled) if self._counts(each)]
        spoken_s, substantial_at = 0.0, inf
        for stretch in reversed(fresh):
            start = max(stretch.start, self._settled)
            if spoken_s + stretch.end - start >= _SUBSTANTIAL_S:
                substantial_at = min(substantial_at, start + _SUBSTANTIAL_S - spoken_s)
            spoken_s += stretch.end - start
        # What is left of a sound that was under way at the time is only its fading.
        fading = bool(fresh) and fresh[-1].start < self._settled
        least_s = _RESUMED_S if fading or (self._taken and self._expects_words) else TICK_S
        return substantial_at, spoken_s >= least_s

    def _counts(self, stretch: Stretch) -> bool:
        """Whether a sound with no words of its own calls for a turn."""
        agent = self._agent.latest
        if self._is_explained(stretch):
            return False
        if stretch.start >= agent.end or stretch.end > agent.end + TAIL_S:
            return True
        doubted = not self._coverage.is_claimed(stretch) and any(
            each.on_trial and each.aside == "no_sound" and each.end < stretch.end < each.sent_at
            for each in self._ledger.recent
        )
        answers = agent.is_answered_at(stretch.end)
        return stretch.end > agent.start and (agent.yielded or answers or doubted)

    def _is_echoing(self) -> bool:
        """Whether sound began with the agent's turn, on a line that has echoed before."""
        start = self._agent.latest.start
        return self._sieve.line_echoes and self._speech.at(start + _ECHO_DELAY_S).end > start

    def _overlapping_speech(self) -> Stretch:
        """The speech that a `user_backchannel` would report."""
        if not self._expects_words:
            return self._speech.latest
        latest = self._ledger.latest
        return self._speech.at(latest.end) if latest.aside == "backchannel" else Stretch()
