"""What one stream has shown of its recogniser, and of its speaker's pace."""

from collections import deque
from statistics import median

from kikite.text import morae

#: Words that come this soon after their speech are prompt.
PROMPT_S = 0.35
#: While a streaming recogniser has more words, it sends some at least this often.
_WORD_GAP_S = 0.35
_SPARSE_S = 0.6
#: A longer gap between results is a pause of the speaker's.
_LONGEST_GAP_S = 3.0
#: How far words may fall short of the speech's end, which a fading sound draws out.
FINAL_SLACK_S = 0.35
INTERIM_SLACK_S = 0.1
#: How much of the silence after its words a result's `until` may take in.
READS_ON_S = 1.0
_ROUNDING_S = 0.01
#: Interim words are trusted once this many finals have left them as they were.
_TRIALS = 4
#: Against an ordinary pace, the time that the fastest and the slowest speakers take.
FASTEST, SLOWEST = 0.65, 2.0
#: A speaker is taken to have spoken at an ordinary pace for this long.
_PRIOR_S = 0.7
_STEADY_S = 0.7
_SAMPLES = 7
#: No recogniser is waited for any longer.
LONGEST_LAG_S = 30.0


class Lag:
    """How long after their speech one kind of result has lately come."""

    def __init__(self) -> None:
        self._samples_s = deque[float](maxlen=_SAMPLES)
        self._guessed = False
        self._summarise()

    def note(self, lag_s: float, guessed: bool = False) -> None:
        """`guessed`: it holds only if later speech turns out to have words of its own."""
        self._samples_s.append(max(lag_s, 0.0))
        self._guessed = guessed
        self._summarise()

    def is_steady_at(self, lag_s: float) -> bool:
        """Whether all the recent results have come about this late."""
        return all(abs(each - lag_s) <= _STEADY_S for each in self._samples_s)

    def drop_guess(self) -> None:
        if self._guessed:
            self._samples_s.pop()
            self._guessed = False
            self._summarise()

    def _summarise(self) -> None:
        self.known = bool(self._samples_s)
        samples_s = sorted(self._samples_s) or [0.0]
        self.least_s, self.usual_s, most_s = samples_s[0], median(samples_s), samples_s[-1]
        self.confirmed = len(samples_s) > 1
        self.steady = self.is_steady_at(self.usual_s)
        #: The least, once there has been more than one to go by.
        self.confirmed_s = self.least_s * self.confirmed
        #: How far from the usual lag a result may well be.
        self.spread_s = 0.15 + 0.08 * self.usual_s + (most_s - self.least_s) / 2
        #: After this long, a result is not coming.
        self.bound_s = min(1.25 * most_s + 0.4, LONGEST_LAG_S) if self.known else 0.0


class Habits:
    def __init__(self) -> None:
        self.finals = Lag()
        self.interims = Lag()
        self._gaps_s = deque[float](maxlen=_SAMPLES)
        self._usual_gap_s = 0.0
        self._final_changed = deque[bool](maxlen=_SAMPLES)
        self._paces = deque[tuple[float, float]](maxlen=_SAMPLES)
        self._shortfalls_s = deque[float](maxlen=_SAMPLES)

    @property
    def lags(self) -> bool:
        """Whether any words have come after their speech."""
        return self.finals.known or self.interims.known

    @property
    def interim_lag_s(self) -> float:
        """Each sample includes a wait for the next result, so the least is nearest the truth."""
        return self.interims.least_s if self.interims.least_s > PROMPT_S else 0.0

    @property
    def gap_s(self) -> float:
        """Interim words that stand still for this long have stopped coming."""
        return max(_WORD_GAP_S * (2 if self.interim_lag_s else 1), 1.15 * self._usual_gap_s)

    @property
    def finals_change_words(self) -> bool:
        return any(self._final_changed)

    @property
    def finals_worth_waiting_for(self) -> bool:
        """Whether finals follow, and interim words have not proved prompt and right."""
        untried = len(self._final_changed) < _TRIALS or self.gap_s > _SPARSE_S
        return self.finals_change_words or (self.finals.known and untried)

    @property
    def shortfall_s(self) -> float:
        """How far the `until` of whole words falls short of the sound, which fades after them."""
        usual_s = min(self._shortfalls_s, default=0.0 if self.interim_lag_s else INTERIM_SLACK_S)
        return min(usual_s + _ROUNDING_S, INTERIM_SLACK_S)

    @property
    def first_words_s(self) -> float:
        """How far into speech its first interim words come; 0 if there have been none."""
        return self.interims.bound_s + self.gap_s if self.interims.known else 0.0

    @property
    def bound_s(self) -> float:
        """After this much silence, no more words are coming."""
        return max(self.finals.bound_s, self.first_words_s)

    def note_interim_gap(self, gap_s: float) -> None:
        self._gaps_s.append(min(gap_s, _LONGEST_GAP_S))
        self._usual_gap_s = median(self._gaps_s)

    def of_kind(self, final: bool) -> Lag:
        return self.finals if final else self.interims

    def speech_s(self, text: str) -> float:
        """How long this speaker takes over normalised `text`."""
        spoken_s, ordinary_s = map(sum, zip((_PRIOR_S, _PRIOR_S), *self._paces, strict=True))
        return morae.speech_s(text) * min(max(spoken_s / ordinary_s, FASTEST), SLOWEST)

    def note_pace(self, text: str, spoken_s: float) -> None:
        self._paces.append((spoken_s, morae.speech_s(text)))

    def note_shortfall(self, shortfall_s: float) -> None:
        self._shortfalls_s.append(max(shortfall_s, 0.0))

    def note_final_after_interim(self, changed: bool) -> None:
        self._final_changed.append(changed)
