"""What the agent said, and when."""

from collections import deque
from dataclasses import dataclass, replace
from math import inf

from kikite.scores import MAX_CHARS
from kikite.text import normalise
from kikite.text.expectation import Expectation
from kikite.text.prompts import Prompt, read_prompt
from kikite.tracking import NEVER

#: The agent's voice may be heard this long after it stops.
TAIL_S = 0.5
#: About as long as よろしいでしょうか: はい from there on answers the question.
_ANSWER_LEAD_S = 1.4
_TEXT_CHARS = 2000
#: Enough for words that come several turns late.
_KEPT = 6


@dataclass(frozen=True, slots=True)
class AgentSpeech:
    """One turn of the agent's."""

    start: float = NEVER
    #: Infinite while it goes on.
    end: float = NEVER
    #: Normalised: all of it, and the part that was reported last.
    text: str = ""
    context: str = ""
    prompt: Prompt = Prompt()  # noqa: RUF009
    #: What the builder says that it asks for. `prompt` then follows it.
    expected: Expectation | None = None
    #: Whether it answers a `take_turn`, so that further words put it out of date.
    answers: bool = False
    yielded: bool = False

    @property
    def has_words(self) -> bool:
        """Whether anything is known of what it said."""
        return bool(self.context or self.expected)

    @property
    def speaking(self) -> bool:
        return self.end == inf

    def is_answered_at(self, time: float) -> bool:
        """Whether a はい that ended at `time` is an early answer."""
        return self.prompt.yes_or_no and time >= self.end - _ANSWER_LEAD_S


@dataclass(frozen=True, slots=True)
class Said:
    """One of Kikite's listening responses, normalised."""

    text: str = ""
    time: float = NEVER


class AgentLog:
    def __init__(self) -> None:
        self._turns = deque([AgentSpeech()], maxlen=_KEPT)
        self._responses = deque([Said()], maxlen=_KEPT)

    @property
    def latest(self) -> AgentSpeech:
        return self._turns[-1]

    @property
    def previous(self) -> AgentSpeech:
        return self._turns[-2] if len(self._turns) > 1 else AgentSpeech()

    @property
    def last_stop(self) -> float:
        return (self.previous if self.latest.speaking else self.latest).end

    @property
    def responses(self) -> tuple[Said, ...]:
        return tuple(self._responses)

    def at(self, time: float) -> AgentSpeech:
        """The last turn that had begun by `time`."""
        return next((turn for turn in reversed(self._turns) if turn.start <= time), AgentSpeech())

    def was_speaking(self, time: float) -> bool:
        return time < self.at(time).end

    def begin(self, now: float, answers: bool) -> None:
        self._turns.append(AgentSpeech(now, inf, answers=answers))

    def say(self, written: str) -> None:
        written = written[-_TEXT_CHARS:]
        if not (words := normalise(written)):
            return
        # Agents report a turn whole, as it grows, or a sentence at a time.
        before = self.latest.text
        text = (words if before in words else before + words)[-_TEXT_CHARS:]
        self._turns[-1] = replace(
            self.latest, text=text, context=words[-2 * MAX_CHARS :], prompt=read_prompt(written)
        )
        self.expect(self.latest.expected)

    def expect(self, expected: Expectation | None) -> None:
        if expected:
            prompt = self.latest.prompt
            digits = expected.digits or (prompt.digits if expected.ask == "digits" else None)
            prompt = replace(prompt, asks=True, yes_or_no=expected.ask == "yes_no", digits=digits)
            self._turns[-1] = replace(self.latest, prompt=prompt, expected=expected)

    def stop(self, now: float) -> None:
        self._turns[-1] = replace(self.latest, end=now)

    def note_yield(self) -> None:
        self._turns[-1] = replace(self.latest, yielded=True)

    def note_response(self, written: str, time: float) -> None:
        self._responses.append(Said(normalise(written), time))
