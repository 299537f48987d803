"""Where one segment ends and the next begins.

A final result says so. But a recogniser may also drop a segment, or keep one open for a whole call.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from kikite.text.spelling import join_written, words_after
from kikite.tracking import LATEST_RESULT_S
from kikite.tracking.agent_speech import AgentLog
from kikite.tracking.coverage import Coverage
from kikite.tracking.cumulative import Repetition
from kikite.tracking.drafts import Draft
from kikite.tracking.locating import Locator
from kikite.tracking.revisions import opens_phrase
from kikite.tracking.segments import Result, Segment
from kikite.tracking.speech import SpeechLog

#: A recogniser that sends finals would end its segment at such a pause.
_APART_S = 1.0
_PIECES_APART_S = 3.0
#: Interim words are rewritten as speech goes on, not after this long a gap in the results.
_REWRITTEN_S = 2.0


@dataclass(frozen=True, slots=True)
class Rendition:
    """A result, as a recogniser that always sends its whole segment would have sent it."""

    result: Result
    #: Whether it begins a new segment, though the last had no final result.
    abandons: bool = False
    #: Whether it goes on from words that the agent had not finished answering.
    resumes: bool = False
    #: Whether it has the very words of the last final; and whether it surely is that final.
    repeats: bool = False
    resent: bool = False
    #: Whether it opened with them, and they were taken off.
    goes_on: bool = False
    #: Words of the answered turn that it opens with a correction of.
    replaces: str = ""


class SegmentFinder:
    def __init__(
        self, speech: SpeechLog, agent: AgentLog, coverage: Coverage, locator: Locator
    ) -> None:
        self._speech = speech
        self._agent = agent
        self._habits = coverage.habits
        self._repetition = Repetition(agent, coverage, locator)
        self._draft = Draft()

    @property
    def in_pieces(self) -> bool:
        return self._draft.in_pieces

    def read(self, sent: Result, draft: Segment) -> Rendition:
        """`draft` is the interim segment, if there is one."""
        repetition = self._repetition
        replaces = repetition.corrected_opening(sent, self._draft, draft.resumes)
        result = sent.saying(repetition.new_part(sent, self._draft, draft.waiting))
        # Words are taken back only by a result that is kept whole.
        replaces = replaces if result is sent else ""
        goes_on = result is not sent and result.final
        abandons, resumes = False, goes_on and repetition.finishes_taken_turn(result)
        if draft.written and result.text:
            delivered = self._draft.unfinalised(draft.delivered)
            if rest := self._next_utterance(draft, result):
                abandons, resumes = True, self._is_being_answered(draft, result)
                result = sent.saying(repetition.after_latest(sent) or rest)
                repetition.cut_after_latest(delivered, bool(draft.answered) and not resumes)
            elif self._is_abandoned(draft, result):
                abandons = True
                repetition.abandon_latest(delivered)
            elif result is not sent and repetition.repeats_last_final(draft.written):
                self._draft = Draft()
        if abandons:
            self._draft = Draft()
        repeats, resent = repetition.repeats_last_final(sent.written), repetition.is_resent(sent)
        if result.text:
            apart = bool(draft.written) and self._is_apart(draft, result)
            self._draft, final = self._draft.with_result(result.written, result.final, apart)
            result = replace(result.saying(self._draft.written), final=final)
            repetition.note(sent)
            if sent.final and not final:
                # The next result will open with the words that this one left over.
                repetition.note(replace(sent.saying(self._draft.latest), final=False))
        if result.final:
            self._draft = Draft()
            repetition.close_latest()
        return Rendition(result, abandons, resumes, repeats, resent, goes_on, replaces)

    def note_turn_taken(self, recent: Sequence[Segment]) -> None:
        since_final = takewhile(lambda each: each.abandoned or not each.final, reversed(recent))
        given_up = [each for each in since_final if each.abandoned and not each.delivered]
        words = (each.written for each in reversed(given_up) if each.waiting)
        self._repetition.note_turn_taken(join_written(*words))

    def note_set_aside(self, segment: Segment) -> None:
        self._repetition.note_set_aside(segment.written)

    def _next_utterance(self, draft: Segment, result: Result) -> str:
        """What the result adds to a draft that is done with, if that is another utterance."""
        if draft.waiting or self.in_pieces or not (draft.answered or draft.aside):
            return ""
        if not (rest := words_after(self._draft.latest, result.written)):
            return ""
        if draft.aside:
            # In the first turn, a final may only be slow.
            gap_s = _APART_S if draft.heard and self._agent.latest.answers else _REWRITTEN_S
            no_finals = not (result.final or self._habits.finals.known)
            paused = no_finals and result.time - draft.changed_at > gap_s
            paused &= self._speech.at(draft.end).end <= draft.explains_to
            apart = paused and draft.aside != "repeat" and opens_phrase(draft.written, rest)
        elif self._is_being_answered(draft, result):
            apart = self._spoke_again(draft, result) and opens_phrase(draft.written, rest)
        else:
            unheard = not result.final and self._agent.last_stop > draft.changed_at
            apart = unheard or self._spoke_again(draft, result)
        return rest if apart else ""

    def _is_being_answered(self, draft: Segment, result: Result) -> bool:
        """Whether the result's new words were said before the agent had finished with `draft`."""
        if not draft.answered or draft.cleared or self._repetition.runs_on:
            return False
        spoken = result.time - self._habits.interim_lag_s
        if self._speech.latest.start > draft.end:
            spoken = self._speech.latest.start
        agent = self._agent.at(spoken)
        return agent.yielded or not draft.delivered_end < agent.end <= spoken

    def _is_abandoned(self, draft: Segment, result: Result) -> bool:
        """Whether the recogniser has gone on to other speech without finalising `draft`."""
        finals, spoke_again = self._habits.finals, self._spoke_again(draft, result)
        due_s = (
            max(finals.bound_s, _PIECES_APART_S) if finals.known else LATEST_RESULT_S * result.final
        )
        forgotten = result.time - draft.sent_at > due_s and not draft.waiting
        agent_spoke = draft.sent_at <= self._agent.last_stop
        if not self._draft.goes_on_in(result.written):
            if result.final:
                return spoke_again and not self.in_pieces
            more_pieces = self.in_pieces and result.time - draft.sent_at < _PIECES_APART_S
            apart = self._is_apart(draft, result) and not more_pieces
            same_breath = not spoke_again and result.time - draft.sent_at < _APART_S
            return forgotten and ((agent_spoke and not same_breath) or apart)
        long_after = result.time - draft.sent_at > _REWRITTEN_S and not result.final
        opens_otherwise = long_after and result.text[0] != draft.text[0]
        shrinks = 2 * len(result.written) <= len(self._draft.latest)
        more_speech = long_after or (spoke_again and draft.heard)
        if shrinks and more_speech and not (result.final or self.in_pieces):
            # More speech doesn't halve a segment, so this is another that opens alike: 21, 2121.
            return True
        latest = self._draft.latest
        holds_it = result.written[0] == latest[:1] or latest in result.written
        shorter = long_after and len(result.written) < len(latest)
        if ((opens_otherwise and not holds_it) or shorter) and spoke_again and not self.in_pieces:
            # The likeness may be chance: うんうん, カウンター.
            return True
        if not forgotten or words_after(self._draft.latest, result.written):
            return False
        restarts = len(result.written) < len(self._draft.written) and not result.final
        agent_spoke |= bool(draft.aside) and draft.end <= self._agent.last_stop
        return spoke_again + restarts + agent_spoke + long_after + opens_otherwise >= 2

    def _spoke_again(self, draft: Segment, result: Result) -> bool:
        """Whether the result can be of speech that began after the draft's."""
        if not draft.heard and self._agent.latest.start >= draft.sent_at:
            return True
        reached = result.time - self._habits.interim_lag_s if result.until is None else result.until
        return self._speech.at(reached).start > draft.end

    def _is_apart(self, draft: Segment, result: Result) -> bool:
        """Whether words that are unlike the draft's may be of other speech, and no rewrite."""
        return self._speech.latest.start > draft.end or result.time - draft.changed_at > _APART_S
