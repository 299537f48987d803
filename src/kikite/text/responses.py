"""What a listening response says."""

import random
import re
from collections import deque
from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Literal

from kikite.errors import KikiteError
from kikite.text.intent import Intent
from kikite.text.intent_reader import SPEECH_CHARS, bundled_reader
from kikite.text.key_phrase import key_phrase

Register = Literal["polite", "casual"]


@dataclass(frozen=True)
class _Forms:
    #: A form that is listed twice comes more often.
    aizuchi: tuple[str, ...]
    #: Safe after anything.
    neutral: tuple[str, ...]
    #: Of things that are over; also the quietest answer to grave news.
    past: tuple[str, ...]
    admiration: tuple[str, ...]
    understanding: tuple[str, ...]


_FORMS: dict[Register, _Forms] = {
    "polite": _Forms(
        aizuchi=("はい", "はい", "はい", "ええ", "ええ", "ええ", "ああ"),
        neutral=("そうですか", "そうなんですね"),
        past=("そうでしたか", "そうだったんですね", "そうですか"),
        admiration=("へえ", "へえ", "へえ", "ほう"),
        understanding=("なるほど",),
    ),
    "casual": _Forms(
        aizuchi=("うん", "うん", "うん", "うん", "うんうん", "うんうん", "ああ"),
        neutral=("そっか", "そうなんだ"),
        past=("そうだったんだ", "そっか", "そうか"),
        admiration=("へえ", "へえ", "へえ", "おお"),
        understanding=("なるほど", "なるほどね"),
    ),
}

REGISTERS: tuple[Register, ...] = tuple(_FORMS)
#: Every fixed form. Any other response repeats the speaker's own words.
FORMS: tuple[str, ...] = tuple(
    dict.fromkeys(form for each in _FORMS.values() for forms in astuple(each) for form in forms)
)
#: Those that show no surprise, and so may follow any news.
PLAIN_FORMS: tuple[str, ...] = tuple(
    form for form in FORMS if not any(form in each.admiration for each in _FORMS.values())
)
#: What a player says in place of a repeat, if it has only recordings. It suits both registers.
FALLBACK_FORM = "ああ"

_EXPLANATION = re.compile(
    "(?:[るたいなすうくぐつぶむ][のん]で|[るたいだすうくぐつぶむ]から|もんで|ために?|わけ|という(?:こと|の)は?)"
    "(?:なん|です|だ)*[ねよさえー]*$|つまり|要するに|理由|仕組み|コツ|によって"
)
_PAST = re.compile("[っしいきれえみ]た(?![いく]).{0,8}$")
_CLAUSE_CHARACTERS = 40
#: About a minute and a half of speech: how long after its turn grave news still sets the tone.
_GRAVE_CHARACTERS = 500
_TURN_CHARACTERS = 400
#: Doubt costs a plain そうですか; a miss could answer a death with へえ.
_LIKELY_GLAD, _MAYBE_GRAVE, _LIKELY_GRAVE = 0.6, 0.05, 0.5


def check_register(register: str) -> None:
    if register not in REGISTERS:
        raise KikiteError(f"The register must be {' or '.join(REGISTERS)}, not {register!r}.")


class Responder:
    """Chooses one listener's words. The same conversation always gets the same choices."""

    def __init__(
        self, register: Register = "polite", read: Callable[[str], Intent | None] | None = None
    ) -> None:
        """`read` gives a text's mood. It is the bundled model's if left out."""
        check_register(register)
        self.register = register
        self._read = read or bundled_reader().read
        self._random = random.Random(1)
        self._said: deque[str] = deque([""], maxlen=8)
        self._grave_for_characters = 0
        self._read_up_to = ""

    @property
    def _forms(self) -> _Forms:
        return _FORMS[self.register]

    def hear(self, text: str) -> None:
        """Take in a finished turn, by either party, so that its mood outlasts it."""
        self._grave_for_characters = max(self._grave_for_characters - len(text), 0)
        self._read_up_to = ""
        self._notice_grave_news(text)

    def choose(self, kind: str, turn: str) -> str:
        """The words for an "aizuchi", a "response" or a "hold", after normalised `turn`."""
        if kind == "hold":
            self._said.append(self._forms.aizuchi[0])
            return self._said[-1]
        fitting = self._forms.aizuchi if kind == "aizuchi" else self._responses(turn)
        fresh = [form for form in fitting if form != self._said[-1]]
        self._said.append(self._random.choice(fresh or self._forms.neutral))
        return self._said[-1]

    def _notice_grave_news(self, text: str, start: int = 0) -> None:
        ends = range(len(text), max(len(text) - _TURN_CHARACTERS, start), -SPEECH_CHARS // 2)
        moods = (self._read(text[:end]) for end in ends)
        if any(mood and mood.grave >= _LIKELY_GRAVE for mood in moods):
            self._grave_for_characters = _GRAVE_CHARACTERS

    def _responses(self, turn: str) -> tuple[str, ...]:
        # What an earlier response in this turn has read needn't be read again.
        self._notice_grave_news(turn, max(turn.rfind(self._read_up_to), 0) * bool(self._read_up_to))
        self._read_up_to = turn[-SPEECH_CHARS:]
        if self._grave_for_characters:
            return self._forms.past
        clause, mood = turn[-_CLAUSE_CHARACTERS:], self._read(turn)
        if not mood or mood.glad < _LIKELY_GLAD or mood.grave >= _MAYBE_GRAVE:
            explains = _EXPLANATION.search(clause)
            return self._forms.understanding if explains else self._neutral(clause)
        phrase = key_phrase(clause)
        if phrase and phrase not in self._said and self._said[-1] in ("", *FORMS):
            return (phrase,)
        return self._forms.admiration

    def _neutral(self, clause: str) -> tuple[str, ...]:
        return self._forms.neutral + (self._forms.past if _PAST.search(clause) else ())
