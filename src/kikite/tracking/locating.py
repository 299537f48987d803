"""Where in the speech a result lies: after it as a rule, but also ahead of it, or nowhere."""

from dataclasses import replace
from math import inf

from kikite.text.morae import speech_s
from kikite.tracking import LATEST_RESULT_S, TICK_S
from kikite.tracking.coverage import Coverage
from kikite.tracking.lag import FASTEST, FINAL_SLACK_S, READS_ON_S, Lag
from kikite.tracking.placement import Placement, place
from kikite.tracking.segments import MISSED_CHARS, Result, Segment
from kikite.tracking.speech import SpeechLog, Stretch

#: A result that is this many spreads from the usual lag is of other speech.
_UNTIMELY_SPREADS = 2.5
#: So is one that takes half the usual time, however widely the lag has varied. The difference
#: must be more than jitter, and need be no more than this.
_JITTER_S, _SOONER_S = 0.5, 2.0
#: No recogniser has words this soon after speech begins.
_FIRST_WORD_S = 0.25


class Locator:
    def __init__(self, speech: SpeechLog, coverage: Coverage) -> None:
        self._speech = speech
        self._coverage = coverage
        self._habits = coverage.habits

    def locate(self, result: Result, draft: Segment) -> Placement | None:
        """The speech that a result stands for, after `draft`; None if there is none."""
        habits, now, until = self._habits, result.time, result.until
        if draft.heard and (until is not None or not result.final):
            reached = max(draft.end, now - habits.interim_lag_s) if until is None else until
            reached = min(reached, now, self._speech.at(reached).end)
            return Placement(draft.start, max(draft.start, reached))
        stretches = self._candidates(result)
        if draft.waiting and not draft.heard:
            # Sound from before its first words had its chance then.
            stretches = [each for each in stretches if each.end > draft.start]
        if not stretches:
            return Placement(draft.start, draft.end, whole=False) if draft.heard else None
        words_s = habits.speech_s(result.text)
        if until is not None:
            return _up_to(min(until, now), words_s, stretches)
        if not draft.heard:
            return place(stretches, words_s, result.final, now, habits.of_kind(result.final))
        if result.text == draft.text:
            # Words can't be of speech that began after they were known.
            stretches = [each for each in stretches if each.start < draft.changed_at] or stretches
        reached = min(draft.end, draft.changed_at - habits.first_words_s)
        return place(stretches, words_s, True, now, habits.finals, reached)

    def is_ahead(self, result: Result, found: Placement | None) -> bool:
        """Whether the words can't have been said yet."""
        if result.until is not None:
            return result.until > result.time + FINAL_SLACK_S and not result.unheard_s
        if not self._speech.speaking or self._habits.lags:
            return False
        least_s = max(_FIRST_WORD_S, FASTEST * speech_s(result.text) / 2)
        return found is None or result.time - found.start < least_s

    def may_be_unheard(self, result: Result, found: Placement, answers: bool) -> bool:
        """Whether a short word fits its sound so badly that it may be of a faint one.

        `answers`: as a faint one, it would answer a question.
        """
        if len(result.text) > MISSED_CHARS:
            return False
        if found.end <= self._coverage.claimed or result.time - found.start < _FIRST_WORD_S:
            return True
        too_short = found.end - found.start < FASTEST * speech_s(result.text)
        if result.final and too_short and not found.whole:
            return True
        if result.until is not None:
            return not found.start <= result.until <= found.end + READS_ON_S
        lag = self._habits.of_kind(result.final)
        lag_s, doubt_s = result.time - found.end, _UNTIMELY_SPREADS * lag.spread_s
        sooner_s = min(max(lag.usual_s / 2, _JITTER_S), _SOONER_S)
        soonest_s = max(lag.confirmed_s - doubt_s, lag.usual_s - sooner_s)
        if not lag.known:
            finals = self._habits.finals
            return (answers and lag_s > _JITTER_S) or (finals.known and lag_s > finals.bound_s)
        return not soonest_s <= lag_s <= min(lag.usual_s + doubt_s, lag.bound_s)

    def spoken_from(self, result: Result) -> float:
        """The earliest that words were said which have no sound to go by."""
        if result.until is not None:
            return min(result.until, result.time) - speech_s(result.text) - FINAL_SLACK_S
        if result.unheard_s == inf:
            return result.time
        lag = self._habits.of_kind(result.final)
        return result.time - lag.usual_s - lag.spread_s * lag.known - speech_s(result.text)

    def timely(self, room: list[Stretch], result: Result) -> list[Stretch]:
        """The part of `room` that this recogniser can have got to by now."""
        if result.until is not None:
            reached = result.until + FINAL_SLACK_S
        else:
            lag = self._habits.of_kind(result.final)
            reached = result.time - max(0.0, lag.confirmed_s - lag.spread_s)
        return [replace(each, end=min(each.end, reached)) for each in room if each.start < reached]

    def _candidates(self, result: Result) -> list[Stretch]:
        coverage = self._coverage
        stretches = coverage.unclaimed(result)
        if not (stretches or coverage.leads):
            # An earlier final may have been given more speech than was its own.
            recent = result.time - max(LATEST_RESULT_S, self._habits.bound_s)
            stretches = [
                each for each in coverage.room(result) if each.end > recent and not each.dismissed
            ]
        if len(result.text) > MISSED_CHARS:
            return stretches
        # So short a word needs no sound, and is not given any that other words have explained.
        return [each for each in stretches if not (each.dismissed or self._is_left_over(each))]

    def _is_left_over(self, stretch: Stretch) -> bool:
        is_part = self._speech.at(stretch.start).start < stretch.start
        return is_part and stretch.end <= self._coverage.claimed + FINAL_SLACK_S


def _up_to(until: float, words_s: float, stretches: list[Stretch]) -> Placement | None:
    """The recogniser says where its words end. Sounds before them may still have had none."""
    before = [Stretch(s.start, min(s.end, until)) for s in stretches if s.start < until - TICK_S]
    if not before:
        # A voice detector may report a start later than the recogniser's first word.
        start = stretches[0].start
        return Placement(start, start) if start < until + FINAL_SLACK_S else None
    end = before[-1].end
    return replace(place(before, words_s, True, end, Lag(), reached=end), whole=True)
