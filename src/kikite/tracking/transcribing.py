"""Each of the recogniser's results, matched with its speech and entered in the ledger."""

from dataclasses import replace
from math import inf

from kikite.text.spelling import same_words, words_after
from kikite.tracking import LATEST_RESULT_S, NEVER
from kikite.tracking.agent_speech import AgentLog
from kikite.tracking.asides import may_assent
from kikite.tracking.coverage import Coverage
from kikite.tracking.echo import DELAY_S
from kikite.tracking.lateness import LEAD_S
from kikite.tracking.ledger import Ledger
from kikite.tracking.locating import Locator
from kikite.tracking.placement import Placement
from kikite.tracking.revisions import opens_phrase, with_changes
from kikite.tracking.segmenting import Rendition, SegmentFinder
from kikite.tracking.segments import KEPT_CHARS, Result, Segment
from kikite.tracking.sieve import Sieve
from kikite.tracking.speech import EXPLAINED_S, SpeechLog

#: A recording may open with this much silence, after words that were pushed before all of it.
_OPENING_S = 3.0
_SURELY_SPEECH_S = 1.0
_LONG_AGO_S = 2.0
#: Words that are added to an invention this much later are of speech.
_ADDED_LATER_S = 0.4


class Transcriber:
    def __init__(
        self, speech: SpeechLog, agent: AgentLog, coverage: Coverage, ledger: Ledger
    ) -> None:
        self._speech = speech
        self._agent = agent
        self._coverage = coverage
        self._ledger = ledger
        self._locator = Locator(speech, coverage)
        self.segments = SegmentFinder(speech, agent, coverage, self._locator)
        self.sieve = Sieve(speech, agent, coverage, self._locator, ledger)

    def hear(self, sent: Result) -> None:
        rendition = self.segments.read(sent, self._ledger.draft)
        if rendition.abandons:
            self._close(replace(self._ledger.draft, abandoned=True), sent.time)
        if rendition.replaces:
            self._ledger.retract(rendition.replaces)
        if rendition.result.text:
            self._enter(rendition, self._ledger.draft)
        elif sent.final:
            self._hear_empty_final(sent)

    def note_sound_begins(self, now: float) -> None:
        """Words that came at this very moment have yet to be spoken."""
        for segment in self._ledger.recent:
            if segment.waiting and segment.changed_at == now and not segment.delivered:
                self._ledger.amend(segment, aside="no_sound")
        self._speech.dismiss(now, now)

    def note_onset(self, onset: float) -> None:
        """Words that came just before the speech, as a subtitle's do, are its own."""
        question = self._agent.previous
        for segment in () if self._coverage.habits.lags else self._ledger.recent:
            answers = question.prompt.yes_or_no and segment.start <= question.end
            unspoken = not (segment.heard or segment.delivered or answers)
            lead_s = _OPENING_S if segment.changed_at == 0 else LEAD_S
            close = onset - segment.changed_at <= lead_s or (segment.until or NEVER) > onset
            if unspoken and close and segment.aside in (None, "no_sound"):
                ahead = self.sieve.unless_for_agent(self._ahead(segment, onset))
                self._ledger.replace(segment, ahead)

    def _enter(self, rendition: Rendition, draft: Segment) -> None:
        result, coverage = rendition.result, self._coverage
        changed = _changes(draft, result)
        found = self._locate(result, draft, changed)
        ahead = self._locator.is_ahead(result, found) and not self._may_answer_earlier(result)
        segment = self._next_version(draft, rendition, found, changed)
        if not segment.spoken:
            segment = self.sieve.unless_said(segment, rendition, ahead)
        if segment.aside:
            if segment.aside == "no_sound":
                coverage.note_without_sound(result, draft, changed)
            self._put(segment)
            return
        if ahead:
            self._speech.mark(result.time)
            segment = self._ahead(segment, self._speech.latest.start)
        elif found is None:
            if changed and segment.end == result.time:
                self._speech.mark(result.time)
            coverage.note_without_sound(result, draft, changed)
        elif result.final:
            coverage.note_final(result, found, draft, changed)
        elif changed:
            coverage.note_interim(result, found, draft)
        self._put(self.sieve.unless_for_agent(self._with_share_of_turn(segment)))

    def _locate(self, result: Result, draft: Segment, changed: bool) -> Placement | None:
        if not (changed or result.final or result.until is not None):
            return Placement(draft.start, draft.end) if draft.heard else None
        found = self._locator.locate(result, draft)
        assents = may_assent(result)
        if assents and (answer := self._passed_over(result, found)):
            return answer
        if found is None or draft.heard:
            return found
        # A faint はい must not be put down to a sound that would set it aside, or to one long ago.
        guessed = not self._coverage.habits.lags and self._agent.was_speaking(found.start)
        if guessed and self._may_answer_earlier(result):
            return None
        spoken = self._locator.spoken_from(result)
        ended = result.time - self._coverage.habits.of_kind(result.final).usual_s
        answers = self._agent.at(spoken).is_answered_at(ended if result.until is None else spoken)
        if not self._locator.may_be_unheard(result, found, answers and assents):
            return found
        after_response = spoken <= self._agent.responses[-1].time + DELAY_S
        safer = answers or not (self._agent.was_speaking(spoken) or after_response)
        stale = result.time - found.end > LATEST_RESULT_S
        unlikely = result.time - found.end > self._coverage.habits.bound_s + _LONG_AGO_S
        suspect = unlikely or self.sieve.is_beside_agent(found.start)
        return None if stale or (safer and suspect) else found

    def _passed_over(self, result: Result, found: Placement | None) -> Placement | None:
        """While the lag is in doubt, a はい answers a question rather than listens to the next."""
        habits = self._coverage.habits
        unsure = result.until is None and not habits.finals.confirmed
        spoken = result.time if found is None else found.start
        if not unsure or not self._agent.was_speaking(spoken):
            return None
        # Results come in order, but the first may have been put down to any sound.
        after = self._ledger.latest.start if habits.interims.confirmed else NEVER
        answers = (
            Placement(each.start, each.end)
            for each in self._coverage.room(result)
            if each.start > after
            and result.time - LATEST_RESULT_S < each.end < spoken
            and each.length_s <= _SURELY_SPEECH_S
            and self._agent.at(each.start).is_answered_at(each.end)
        )
        return next(answers, None)

    def _next_version(
        self, draft: Segment, rendition: Rendition, found: Placement | None, changed: bool
    ) -> Segment:
        result = rendition.result
        changed_at = result.time if changed else draft.changed_at
        if found is not None:
            start, end = found.start, found.end
            if draft.waiting and draft.until is not None:
                # Its first word may have been too faint for the detector.
                start = min(start, draft.start)
        else:
            start = draft.start if draft.written else self._locator.spoken_from(result)
            if self._may_answer_earlier(result):
                start = min(start, self._agent.previous.end)
            end = changed_at
            if result.until is not None and self._speech.between(result.until + EXPLAINED_S, inf):
                # The speech after these words has yet to get its own.
                end = result.until
        return Segment(
            written=result.written,
            text=result.text,
            final=result.final,
            until=result.until,
            start=start,
            end=end,
            heard=found is not None,
            changed_at=changed_at,
            sent_at=result.time,
            versions=draft.versions + changed,
            spoken=_is_spoken(draft, result),
            delivered=draft.delivered,
            delivered_end=draft.delivered_end,
            answered=draft.answered,
            cleared=draft.cleared,
            resumes=draft.resumes or rendition.resumes,
            words=result.written,
            new_words=result.written,
        )

    def _may_answer_earlier(self, result: Result) -> bool:
        """While the lag is in doubt, a faint はい may answer the question before this turn."""
        coverage, question = self._coverage, self._agent.previous
        lag = coverage.habits.of_kind(result.final)
        timed = result.until is not None or coverage.leads or (lag.confirmed and lag.steady)
        asked = question.prompt.yes_or_no and result.time - question.end <= LATEST_RESULT_S
        return asked and not (timed or result.unheard_s) and may_assent(result)

    def _ahead(self, segment: Segment, onset: float) -> Segment:
        end = self._coverage.note_ahead(segment.text, onset, segment.until, segment.final)
        return replace(segment, start=onset, end=end, heard=True, late=False)

    def _with_share_of_turn(self, segment: Segment) -> Segment:
        if segment.delivered:
            return with_changes(segment, self._speech)
        taken_end = self._ledger.taken_end
        late = segment.end <= taken_end if segment.heard else segment.start < taken_end
        return replace(segment, late=True) if late or segment.resumes else segment

    def _hear_empty_final(self, result: Result) -> None:
        draft = self._ledger.draft
        if draft.written:
            # Recognisers take back their guess at a noise, but also lose words that were said.
            guess = not draft.heard or len(draft.text) == 1
            withdrawn = guess and draft.waiting and not draft.delivered
            self._close(replace(draft, aside="withdrawn") if withdrawn else draft, result.time)
        if result.until is not None:
            self._coverage.note_no_words(result.until, result.time)

    def _close(self, draft: Segment, now: float) -> None:
        self._put(replace(draft, final=True))
        self._coverage.note_abandoned(draft, now)

    def _put(self, segment: Segment) -> None:
        self._ledger.put(segment)
        if segment.final:
            if not segment.abandoned:
                self.sieve.drop_superseded(segment)
            self.sieve.note_closed(segment)
            if segment.aside in ("echo", "backchannel"):
                self.segments.note_set_aside(segment)
            self.sieve.end_trials(self._coverage.claimed, segment.sent_at)
            self.sieve.take_back_openings()


def _changes(draft: Segment, result: Result) -> bool:
    if result.final:
        return not same_words(draft.written, result.written)
    # Of a very long segment, `text` is only the end.
    return result.text != draft.text or len(result.written) > max(len(draft.written), KEPT_CHARS)


def _is_spoken(draft: Segment, result: Result) -> bool:
    if draft.spoken or draft.delivered or draft.grew:
        return True
    long = draft.heard and draft.end - draft.start > _SURELY_SPEECH_S
    if draft.waiting and (long or draft.text in result.text[1:]):
        return True
    added = draft.aside == "no_sound" and words_after(draft.written, result.written)
    if added and opens_phrase(draft.written, added):
        return True
    longer = bool(draft.written) and len(result.text) > len(draft.text)
    return longer and result.time - draft.changed_at > _ADDED_LATER_S
