"""How much of the speech has its words, and so what the recogniser still owes.

Two lines move through the speech. Finals have *probably* reached one, and that decides how long to
wait. They have *surely* reached the other, and only that may show that words had no sound.
"""

from math import inf

from kikite.text.morae import speech_s
from kikite.tracking import LATEST_RESULT_S, NEVER
from kikite.tracking.lag import (
    FASTEST,
    FINAL_SLACK_S,
    INTERIM_SLACK_S,
    READS_ON_S,
    SLOWEST,
    Habits,
)
from kikite.tracking.placement import Placement
from kikite.tracking.segments import Result, Segment
from kikite.tracking.speech import EXPLAINED_S, SpeechLog, Stretch, sound_s

#: A long sound is surely speech, so its words are looked for this many times its length longer.
_PATIENCE_A_SECOND = 4
_JITTER_S = 1.5
_BELIEVABLE_LAG_S = 0.6
#: A sound that outlasts its words by more than this factor may be that of others.
_DRAWN_OUT = 1.5


class Coverage:
    def __init__(self, speech: SpeechLog) -> None:
        self.habits = Habits()
        #: Finals probably account for all speech up to `claimed`, give or take `slack_s`.
        self.claimed = NEVER
        self.slack_s = 0.0
        #: Whether the latest words came before they were spoken, as a subtitle's do.
        self.leads = False
        self._speech = speech
        self._sure = NEVER
        #: Any words for the speech between the two lines would have come by this time.
        self._doubt_ends = NEVER

    def is_claimed(self, stretch: Stretch) -> bool:
        return stretch.end <= self.claimed + self.slack_s

    def unclaimed(self, result: Result) -> list[Stretch]:
        """The sound that has probably had no final result."""
        stretches = self._awaiting_words(self.claimed, result)
        if stretches and stretches[0].start == self.claimed:
            return stretches[stretches[0].length_s <= FINAL_SLACK_S :]
        return stretches

    def room(self, result: Result) -> list[Stretch]:
        """All the sound that could be behind `result`."""
        in_doubt = result.time <= self._doubt_ends
        return self._awaiting_words(self._sure if in_doubt else self.claimed, result)

    def ends_in_speech(self) -> bool:
        """Whether the last final stopped in the middle of a stretch."""
        return self._speech.at(self.claimed).end > self.claimed + FINAL_SLACK_S

    def owed_until(self) -> float:
        """Until when a final result may come for speech that has had none."""
        latest = self._speech.latest
        if self.is_claimed(latest):
            return NEVER
        lag_s = max(self.habits.bound_s, _JITTER_S) if self.habits.lags else LATEST_RESULT_S
        return latest.end + lag_s

    def note_interim(self, result: Result, found: Placement, draft: Segment) -> None:
        """Take account of interim words that have changed."""
        self.leads = False
        if not draft.heard or result.until is not None:
            self.habits.interims.note(_lag_s(result, found))
        # A gap that spans a pause is the speaker's, not the recogniser's.
        if draft.heard and self._speech.at(found.end).start <= draft.end < found.end:
            self.habits.note_interim_gap(result.time - draft.changed_at)

    def note_final(self, result: Result, found: Placement, draft: Segment, changed: bool) -> None:
        habits, text = self.habits, result.text
        spoken_s = sound_s(self._speech.between(found.start, found.end))
        self._move_sure_line(result, found, spoken_s, draft)
        if draft.written:
            # An interim result that said it was short of the end was never trusted.
            trusted = draft.until is None or draft.end >= found.end - INTERIM_SLACK_S
            habits.note_final_after_interim(changed and trusted)
            if not changed:
                self._note_shortfall(draft)
        if found.whole:
            guessed = result.until is None and self._speech.latest.end > found.end
            habits.finals.note(_lag_s(result, found), guessed)
            habits.note_pace(text, spoken_s)
        self.leads = False
        self._claim(found.end, INTERIM_SLACK_S if result.until is None else FINAL_SLACK_S)

    def note_without_sound(self, result: Result, draft: Segment, changed: bool) -> None:
        """Take account of words that no sound was found for."""
        if result.unheard_s < inf:
            if result.until is not None:
                self.habits.of_kind(result.final).note(result.time - result.until)
        elif draft.written and result.final:
            # With words alone, all there is to learn is how long a segment goes between results.
            self.habits.finals.note(result.time - draft.changed_at)
            self.habits.note_final_after_interim(changed)
        elif draft.written and changed:
            self.habits.note_interim_gap(result.time - draft.changed_at)

    def note_ahead(self, text: str, onset: float, until: float | None, final: bool) -> float:
        """Take words that run ahead of their speech. Gives the latest that it may end."""
        self.leads = True
        end = onset + SLOWEST * speech_s(text) if until is None else until
        if final:
            self._claim_in_doubt(end, onset, FINAL_SLACK_S)
        return end

    def note_no_words(self, until: float, now: float) -> None:
        self._claim_in_doubt(min(until, now), now, FINAL_SLACK_S)

    def note_misjudged(self, segment: Segment, now: float) -> None:
        """A final result turns out to be of later speech than its lag suggested."""
        self.habits.finals.note(segment.sent_at - segment.end, guessed=True)
        self._claim_in_doubt(segment.end, now)

    def note_abandoned(self, draft: Segment, now: float) -> None:
        self._claim_in_doubt(min(self._speech.at(draft.end).end, draft.end + EXPLAINED_S), now)
        self._note_shortfall(draft)

    def note_turn_taken(self, now: float) -> None:
        self.claimed = min(self.claimed, now)
        if not self.is_claimed(self._speech.latest):
            # The words that were waited for never came, so the last final had them after all.
            self.habits.finals.drop_guess()

    def _move_sure_line(
        self, result: Result, found: Placement, spoken_s: float, draft: Segment
    ) -> None:
        finals, room, words_s = self.habits.finals, self.room(result), speech_s(result.text)
        lag_s = _lag_s(result, found)
        # Words that nothing vouches for may have been invented just before the real ones come.
        if finals.confirmed_s:
            vouched_for = finals.is_steady_at(lag_s)
        else:
            vouched_for = draft.grew or lag_s <= _BELIEVABLE_LAG_S
        vouched_for &= spoken_s <= _DRAWN_OUT * self.habits.speech_s(result.text) + FINAL_SLACK_S
        if result.until is not None and spoken_s <= SLOWEST * words_s:
            self._sure = max(self._sure, found.end)
            self._doubt_ends = NEVER
        elif found.whole and room and vouched_for:
            # Even then, it uses up no sound but the first.
            self._sure = min(room[0].end, room[0].start + FASTEST * words_s)
            doubt_ends = result.time + found.end - self._sure + _JITTER_S
            self._doubt_ends = max(self._doubt_ends, doubt_ends)
        else:
            self._keep_doubting(result.time)

    def _claim(self, end: float, slack_s: float) -> None:
        self.claimed, self.slack_s = max(self.claimed, end), slack_s

    def _claim_in_doubt(self, end: float, now: float, slack_s: float = INTERIM_SLACK_S) -> None:
        self._keep_doubting(now)
        self._claim(end, slack_s)

    def _keep_doubting(self, now: float) -> None:
        if now > self._doubt_ends:
            self._sure = min(self.claimed, now)
        self._doubt_ends = now + max(LATEST_RESULT_S, self.habits.bound_s)

    def _note_shortfall(self, draft: Segment) -> None:
        if draft.heard and draft.until is not None:
            self.habits.note_shortfall(self._speech.at(draft.end).end - draft.end)

    def _awaiting_words(self, since: float, result: Result) -> list[Stretch]:
        if since > result.time:
            return []
        spoken_by = result.time if result.until is None else min(result.time, result.until)
        oldest = spoken_by - max(LATEST_RESULT_S, self.habits.bound_s)
        stretches = self._speech.between(since, inf)
        # Interim words are given so long only if there is no later speech for them to be of.
        recent = [] if result.final else [each for each in stretches if each.end > oldest]
        return recent or [s for s in stretches if s.end + _PATIENCE_A_SECOND * s.length_s > oldest]


def _lag_s(result: Result, found: Placement) -> float:
    return result.time - max(found.end, (result.until or NEVER) - READS_ON_S)
