"""Recognisers whose results open with words that they have already given."""

from math import inf

from kikite.text.morae import speech_s
from kikite.text.spelling import is_number, is_version_of, join_written, words_after
from kikite.tracking.agent_speech import AgentLog
from kikite.tracking.coverage import Coverage
from kikite.tracking.drafts import Draft
from kikite.tracking.lag import FASTEST
from kikite.tracking.locating import Locator
from kikite.tracking.resending import Resending
from kikite.tracking.revisions import opens_phrase
from kikite.tracking.segments import KEPT_CHARS, NO_SEGMENT, Result

#: An opening that takes this long to say is more than a はい; and this long, more than a word.
_WORD_S, _PHRASE_S = 0.35, 1.2
#: In nats, how much better the new words alone must fit the speech, by how long the opening takes
#: to say. People say はい again and go on, but seldom a whole phrase, letter for letter.
_MARGINS = ((_PHRASE_S, -1.5), (_WORD_S, 0.0), (0.0, 1.0))
#: The same, once the recogniser has shown that it does repeat, and that it doesn't.
_REPEATING_MARGIN, _PLAIN_MARGIN = -1.5, 3.0
#: One that repeats may start afresh after a longer pause.
_AFRESH_S = 1.2
#: It may go on this long after a turn was taken, so long as the agent hasn't finished answering.
_GOES_ON_S = 2.5


class Repetition:
    def __init__(self, agent: AgentLog, coverage: Coverage, locator: Locator) -> None:
        #: Whether this recogniser's results have been seen to run on from one segment to the next.
        self.runs_on = False
        self._agent = agent
        self._coverage = coverage
        self._locator = locator
        #: The last result that closed a segment, and the last of all, both as they were sent.
        self._closed = self._latest = Result("", "", True, None, 0.0)
        self._same_turn = self._stripping = self._plain = False
        #: Whether the last closed result opened with the one before it. Twice running is no chance.
        self._grew = False
        self._resending = Resending()
        #: Whether any result of the open segment has lacked the opening.
        self._from_scratch = False
        #: The delivered words since the last final, which the next final may yet hold.
        self._unfinalised = ""
        #: The last echo or backchannel. A user who says them anew must not lose them.
        self._undelivered = ""

    def repeats_last_final(self, written: str) -> bool:
        return self._after_last_final(written) == ""

    def is_resent(self, result: Result) -> bool:
        """Whether it only marks the end of a segment, as this recogniser is known to."""
        return self._resending.is_end(result, self._closed)

    def corrected_opening(self, result: Result, draft: Draft, resumes: bool) -> str:
        """The words that were cut from the open segment, if its final opens in another way."""
        opening, written = self._unfinalised, result.written
        if not (result.final and opening and draft.latest[:2] in written):
            return ""
        corrects = resumes and self._stripping and is_version_of(opening, written)
        # Words that were set aside may come back in front of them.
        encloses = draft.written and join_written(opening, draft.written) in written
        return opening if (corrects or encloses) and words_after(opening, written) is None else ""

    def finishes_taken_turn(self, part: Result) -> bool:
        """Whether `part` is the rest of a sentence whose opening the agent is answering."""
        taken = not self._same_turn and self._is_of_same_turn(part)
        return taken and bool(part.text) and not opens_phrase(self._closed.written, part.written)

    def after_latest(self, sent: Result) -> str | None:
        return words_after(self._latest.written, sent.written)

    def new_part(self, result: Result, draft: Draft, waiting: bool) -> str:
        """The result without an opening that an earlier segment already holds.

        `waiting`: the draft has words for a turn, so a result may step back to before them.
        """
        awaited = result.final and self._unfinalised
        rest = words_after(self._unfinalised, result.written) if awaited else None
        self._stripping |= bool(rest) and not self._was_answered()
        rest = rest or self._after_last_final(result.written)
        self._from_scratch |= rest is None
        if rest is None or not (rest or waiting):
            self._stripping = False
        elif rest and not self._stripping:
            if draft.pieces and self._from_scratch:
                self._stripping = _is_only_of(draft, rest, result.written)
            else:
                self._stripping = self._fits_better(result.saying(rest), result)
                self.runs_on |= self._stripping
        return rest if rest is not None and self._stripping else result.written

    def note(self, sent: Result) -> None:
        # One that finalises only the opening of its interim words goes on from there.
        after_interim = sent.final and not self._latest.final
        self._plain |= after_interim and bool(words_after(sent.written, self._latest.written))
        self._latest = sent

    def close_latest(self) -> None:
        closed, latest = self._closed, self._latest
        follows = self._same_turn and latest.time - closed.time < speech_s(latest.text) + _AFRESH_S
        afresh = closed.text[:1] != latest.text[:1] and not self._resending.just_now
        self._plain |= follows and afresh
        self._grew = self._same_turn and bool(self._after_last_final(latest.written))
        self._resending = self._resending.after(latest, closed)
        self._closed, self._same_turn = latest, True
        self._stripping = self._from_scratch = False
        if latest.final:
            self._unfinalised = ""

    def abandon_latest(self, delivered: str) -> None:
        """Other words follow with no final between. The final may yet hold both."""
        if delivered:
            self.close_latest()
        self._note_unfinalised(delivered)
        self._from_scratch = True

    def cut_after_latest(self, delivered: str, runs_on: bool) -> None:
        """The recogniser keeps its segment open, but what it has sent so far is done with."""
        self._note_unfinalised(delivered)
        self._closed, self._stripping = self._latest, True
        self.runs_on |= runs_on

    def note_turn_taken(self, given_up: str) -> None:
        """`given_up`: the words in it of drafts that other words followed, with no final."""
        self._note_unfinalised(given_up)
        self._same_turn = False

    def note_set_aside(self, written: str) -> None:
        self._undelivered = written

    def _note_unfinalised(self, delivered: str) -> None:
        self._unfinalised = join_written(self._unfinalised, delivered)[-KEPT_CHARS:]

    def _was_answered(self) -> bool:
        """Whether the agent has said a whole turn since the last closed segment."""
        agent = self._agent.latest
        return self._closed.time <= agent.end < inf and not agent.yielded

    def _is_of_same_turn(self, part: Result) -> bool:
        follows = part.time - self._closed.time < speech_s(part.text) + _GOES_ON_S
        return self._same_turn or (follows and not self._was_answered())

    def _after_last_final(self, written: str) -> str | None:
        last = self._closed.written
        return words_after(last, written) if last and last[0] == written[:1] else None

    def _fits_better(self, part: Result, whole: Result) -> bool:
        margin = self._margin(part)
        if margin == -inf:
            return True
        alone, with_opening = (self._locator.locate(each, NO_SEGMENT) for each in (part, whole))
        if alone is not None and with_opening is not None:
            return alone.cost + margin < with_opening.cost
        since_s = whole.time - self._closed.time
        if whole.until is not None and self._closed.until is not None:
            since_s = whole.until - self._closed.until
        too_soon = 0 < since_s < FASTEST * speech_s(whole.text)
        return margin <= 0 or (too_soon and not self._plain)

    def _margin(self, part: Result) -> float:
        """How much better `part` must fit the speech than the whole result does."""
        opening, resending = self._closed.text, self._resending
        opening_s, number = speech_s(opening), is_number(opening)
        often_said_twice = opening_s < _WORD_S or (resending.just_now and number)
        if self._closed.written == self._undelivered and not self._grew:
            return _PLAIN_MARGIN
        if resending.segment_goes_on and (self.runs_on or not number):
            return -inf
        if self.runs_on and not (often_said_twice or number):
            return -inf
        if self._grew and not number:
            return _REPEATING_MARGIN
        plain = self._plain and not self.runs_on and (number or opening_s < _PHRASE_S)
        if plain and number:
            return inf
        if plain or (resending.just_now and often_said_twice):
            return _PLAIN_MARGIN
        if self.runs_on and number:
            return 0.0
        if self.runs_on or self._coverage.ends_in_speech():
            return _REPEATING_MARGIN
        same_turn = self._is_of_same_turn(part)
        if number:
            # 12 may well be followed by 1234, but an area code doesn't come twice.
            return _REPEATING_MARGIN if opening[0] == "0" and same_turn else inf
        opening_s *= same_turn
        return next(margin for least_s, margin in _MARGINS if opening_s >= least_s)


def _is_only_of(draft: Draft, rest: str, whole: str) -> bool:
    """Whether the interim words are of `rest`, and don't have the opening before it."""
    if whole.startswith(draft.written):
        return False
    return rest.startswith(draft.written) or (
        draft.goes_on_in(rest) and not draft.goes_on_in(whole)
    )
