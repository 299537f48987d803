"""What is known of the speech before a silence, as the conditions that bound its wait."""

from dataclasses import dataclass

from kikite.policy.profiles import Pace
from kikite.scores import Scores
from kikite.text import ends_in_filler
from kikite.text.digits import last_number
from kikite.text.intent import Intent
from kikite.text.prompts import ends_in_noun, is_short_answer
from kikite.text.questions import asks, has_question_mark
from kikite.tracking.heard import Heard

FINISHED = 0.5
_LIKELY, _SURELY_DIRECT, _SURE_HOLD = 0.5, 0.8, 0.8
#: A missed cry costs far more than a turn that is taken early.
_MAYBE_URGENT, _SURELY_URGENT = 0.15, 0.9
#: A cry is short. A longer sentence may yet turn out to be a story.
_CRY_CHARS = 16
#: P(whole) from which a request or an answer is surely over, and from which it may be.
_SURE, _MAYBE = 0.85, 0.2
#: P(shift) between which a reply in a chat is as likely to go on as not. Chosen on Hazumi.
_SURE_SHIFT, _MAYBE_SHIFT = 0.65, 0.25
#: Unless the model is this sure that て ends the turn, the wait outlasts a pause between clauses.
_SURE_REQUEST = 0.92
#: These are said in parts, each of which sounds finished.
_DICTATED = ("digits", "phone", "address", "spelling", "list")
#: So are these, but more often a single part is all.
_IN_TWO_PARTS = ("name", "date")
_UNREAD = Intent(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, "none")


def is_urgent(heard: Heard, intent: Intent | None, surely: bool = False) -> bool:
    if surely and len(heard.new_words) > _CRY_CHARS:
        return heard.cry
    least = _SURELY_URGENT if surely else _MAYBE_URGENT
    return heard.cry or bool(heard.new_words and intent and intent.urgent >= least)


def takes_time(intent: Intent | None) -> bool:
    return intent is not None and intent.hold + intent.thinking >= _LIKELY


@dataclass(frozen=True, slots=True)
class Ending:
    heard: Heard
    scores: Scores
    #: None with no words, or from a model that reads no intent.
    read: Intent | None
    pace: Pace

    @property
    def ready(self) -> float:
        """How sure it is, from 0 to 1, that the speaker now wants an answer."""
        ready: float = self.scores.trp * self.scores.take**self.pace.deference
        return min(ready, self.pace.unasked_readiness)

    @property
    def _intent(self) -> Intent:
        return self.read or _UNREAD

    def is_urgent(self) -> bool:
        return is_urgent(self.heard, self.read)

    def asks_for_time(self) -> bool:
        """Muttering doesn't end a hold."""
        mutters = self.heard.hold_granted and (self._takes_time() or self.ends_in_filler())
        return mutters or (self._takes_time() and self._intent.hold >= self._intent.thinking)

    def thinks_aloud(self) -> bool:
        return self._takes_time()

    def has_question_mark(self) -> bool:
        return has_question_mark(self.heard.written)

    def ends_in_filler(self) -> bool:
        """The ちょっと of a refusal is none."""
        return ends_in_filler(self.heard.text) and not self.is_whole_and_direct(_LIKELY)

    def has_all_digits(self) -> bool:
        return self._missing_digits() == 0

    def lacks_digits(self) -> bool:
        return bool(self._missing_digits())

    def ends_in_digit_group(self) -> bool:
        """Only the question tells an amount from the start of a longer number."""
        answers = self.heard.agent.has_words and self._intent.whole >= _MAYBE
        return not answers and last_number(self.heard.text).is_group

    def asks(self) -> bool:
        return asks(self.heard.text)

    def is_whole_and_direct(self, least: float = _SURE) -> bool:
        """With no question to go by, the intent part alone doesn't overrule the other parts."""
        believed = self._intent.ask != "none" or self.is_finished()
        return believed and self._intent.whole >= least and self._is_direct()

    def is_amid_dictation(self) -> bool:
        return self._intent.ask in _DICTATED + _IN_TWO_PARTS and self._intent.whole < _MAYBE

    def may_end_dictation(self) -> bool:
        """Without a です, nothing in its last part says that there is no further one."""
        text = self.heard.text
        if self._intent.ask == "name":
            return self._intent.whole < _SURE
        return self._intent.ask in _DICTATED and (
            self._intent.whole < _SURE or ends_in_noun(text) or bool(last_number(text).digits)
        )

    def is_short_answer(self) -> bool:
        """Between people, はい or a noun often opens a longer turn."""
        opens = self.read is not None and self.read.whole < _SURE
        return not opens and is_short_answer(self.heard.text, self.heard.agent.prompt)

    def may_be_whole_and_direct(self) -> bool:
        intent, heard = self._intent, self.heard
        if (intent.ask == "date" and intent.whole < _SURE) or is_short_answer(
            heard.text, heard.agent.prompt
        ):
            return True
        if not self.pace.brisk:
            return self._is_direct() and intent.whole >= _LIKELY
        # With no question to go by, this only shortens a wait.
        sure = self.scores.shift >= _SURE_SHIFT if heard.agent.has_words else self.is_finished()
        return (not sure or self.links_clauses()) and self._is_direct() and intent.whole >= _MAYBE

    def links_clauses(self) -> bool:
        return self.heard.text.endswith(("て", "で")) and self.ready < _SURE_REQUEST

    def may_go_on(self) -> bool:
        replies = self.pace.brisk and self.read is not None and self.heard.agent.has_words
        return replies and _MAYBE_SHIFT <= self.scores.shift < _SURE_SHIFT

    def is_finished(self) -> bool:
        return self.ready >= FINISHED

    def _is_direct(self) -> bool:
        """It takes more to believe it of speech that nobody asked for, or in a patient profile."""
        expected = self.pace.brisk and self.heard.agent.has_words
        return self._intent.direct >= (_LIKELY if expected else _SURELY_DIRECT)

    def _takes_time(self) -> bool:
        if self.pace.hold_s == 0 or not takes_time(self.read):
            return False
        # Any other request that was taken for a hold would go unanswered for long.
        return (
            self._intent.hold >= _SURE_HOLD or self._intent.thinking >= _LIKELY or not self.asks()
        )

    def _missing_digits(self) -> int | None:
        """None unless the turn ends in a number whose length is known."""
        number, wanted = last_number(self.heard.text), self.heard.agent.prompt.digits
        if wanted is None and self._intent.ask in ("phone", "none", "open"):
            wanted = number.phone_length
        if wanted is None or not number.digits:
            return None
        missing = wanted - len(number.digits)
        return None if missing < 0 else max(missing, number.linked)
