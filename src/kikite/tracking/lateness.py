"""How long into a silence more words may still come."""

from dataclasses import dataclass

from kikite.text.morae import speech_s
from kikite.tracking import NEVER
from kikite.tracking.coverage import Coverage
from kikite.tracking.lag import FASTEST, FINAL_SLACK_S
from kikite.tracking.segments import Segment
from kikite.tracking.speech import Stretch

#: The least wait for words that are known to be missing, and for words that may be.
_MISSING_S, _DOUBTFUL_S = 1.3, 0.8
#: The same, for interim words that come just as the speech ends.
_INTERIM_S = 0.55
#: With no sound to go by, how long interim words must stand still to count as a pause.
_STILL_S = 0.5
#: How soon speech follows words that were sent ahead of it.
LEAD_S = 0.35
#: A shortfall of a short word's length is surely speech, and of a phrase's surely words.
_WORD_S, _PHRASE_S = 0.15, 0.5


@dataclass(frozen=True, slots=True)
class Due:
    #: By this time the words are whole, or the rest is not coming.
    time: float = NEVER
    #: How surely the words so far reach the end of the speech, from 0 to 1.
    covered: float = 1.0


def words_due(speech: Stretch, latest: Segment, in_pieces: bool, coverage: Coverage) -> Due:
    """`speech` is the user's last stretch, which has ended, and `latest` the last segment."""
    is_draft = bool(latest.written) and not latest.final
    if is_draft and latest.corrects:
        # Interim words flicker, so only a change that lasts is worth stopping the agent for.
        return Due(latest.changed_at + max(_MISSING_S, coverage.habits.finals.bound_s))
    if not latest.heard and latest.end >= speech.end:
        return _after_words_alone(latest, in_pieces, coverage)
    if coverage.leads and latest.end >= speech.end:
        return _after_words_ahead(speech, latest)
    if is_draft:
        return _after_interim(speech, latest, in_pieces, coverage)
    if coverage.claimed <= speech.start:
        return _missing(speech, coverage)
    least_s = _MISSING_S if latest.until is not None else _DOUBTFUL_S
    return _missing(speech, coverage, speech.end - coverage.claimed - coverage.slack_s, least_s)


def _after_words_alone(latest: Segment, in_pieces: bool, coverage: Coverage) -> Due:
    habits = coverage.habits
    if latest.final:
        return Due(latest.changed_at + LEAD_S * coverage.leads)
    if in_pieces or habits.finals_worth_waiting_for:
        return Due(latest.changed_at + max(_MISSING_S, habits.finals.bound_s) + habits.gap_s)
    return Due(latest.changed_at + max(_STILL_S, habits.gap_s))


def _after_words_ahead(speech: Stretch, latest: Segment) -> Due:
    if latest.until is not None:
        return Due(latest.until if latest.until > speech.end + FINAL_SLACK_S + _WORD_S else NEVER)
    if speech.end - latest.start < FASTEST * speech_s(latest.text):
        return Due(speech.end + _DOUBTFUL_S, 0.0)
    return Due(NEVER if latest.final else speech.end + _INTERIM_S)


def _after_interim(speech: Stretch, draft: Segment, in_pieces: bool, coverage: Coverage) -> Due:
    habits, short_s = coverage.habits, speech.end - draft.end
    if draft.end <= speech.start:
        return _missing(speech, coverage)
    final_due = _missing(speech, coverage).time
    if draft.until is not None:
        due = _missing(speech, coverage, short_s - habits.shortfall_s)
        unsure = due.covered < 1 and (habits.finals.known or habits.interim_lag_s)
        if in_pieces or unsure or habits.finals_change_words:
            return Due(final_due, due.covered)
        if habits.finals.known and habits.interim_lag_s:
            # The last sound, perhaps a か, may be written just after `until` has passed it.
            return Due(min(final_due, draft.changed_at + habits.gap_s))
        if due.covered < 1:
            # However little is missing, it comes with the next result.
            return Due(max(due.time, min(final_due, draft.changed_at + habits.gap_s)), due.covered)
        return due
    covered = 1 - _ramp(short_s, _PHRASE_S)
    if in_pieces or habits.finals_worth_waiting_for or (habits.interim_lag_s and not covered):
        return Due(final_due, covered)
    doubt_s = (_DOUBTFUL_S - _INTERIM_S) * _ramp(speech.end - draft.changed_at, _WORD_S)
    silence_s = max(_INTERIM_S + doubt_s, habits.interims.bound_s if habits.interim_lag_s else 0.0)
    if not covered and speech_s(draft.text) < FASTEST * (speech.end - draft.start):
        return Due(final_due, 0.0)
    return Due(max(speech.end + silence_s, draft.changed_at + habits.gap_s), covered)


def _missing(
    speech: Stretch, coverage: Coverage, short_s: float = _WORD_S, least_s: float = _MISSING_S
) -> Due:
    missing = _ramp(short_s, _WORD_S)
    return Due(speech.end + missing * max(least_s, coverage.habits.bound_s), 1 - missing)


def _ramp(value: float, width: float) -> float:
    return min(1.0, max(0.0, value / width))
