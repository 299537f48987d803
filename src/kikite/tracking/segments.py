"""A recogniser's results, and the segments that they add up to."""

from dataclasses import dataclass, replace

from kikite.events import AsideReason
from kikite.text import normalise
from kikite.tracking import NEVER
from kikite.tracking.speech import EXPLAINED_S

#: More than any network or rule looks back, so a turn of any length costs the same.
KEPT_CHARS = 400
#: A voice detector may miss a word this short altogether.
MISSED_CHARS = 4


@dataclass(frozen=True, slots=True)
class Result:
    """One `push_text`, which arrived at `time`. `text` is the end of `written`, normalised."""

    written: str
    text: str
    final: bool
    until: float | None
    time: float
    #: How much of the latest time no voice detector was listening.
    unheard_s: float = 0.0

    def saying(self, written: str) -> "Result":
        if written == self.written:
            return self
        return replace(self, written=written, text=normalised_end(written))


@dataclass(frozen=True, slots=True)
class Segment:
    """The recogniser's latest version of one segment. It is kept or set aside whole."""

    written: str = ""
    text: str = ""
    final: bool = False
    until: float | None = None
    #: The speech that it stands for. If none was `heard`, these are when its words came.
    start: float = NEVER
    end: float = NEVER
    heard: bool = False
    #: When its words last changed, and when the recogniser last sent them.
    changed_at: float = NEVER
    sent_at: float = NEVER
    #: How many times its words have changed.
    versions: int = 0
    #: Whether some of it is surely speech, even if it opens with an invention.
    spoken: bool = False
    #: Whether it was closed because other words followed, with no final result of its own.
    abandoned: bool = False
    aside: AsideReason | None = None
    #: It is aside only so long as the later speech that it might stand for gets words of its own.
    on_trial: bool = False

    #: An interim segment may outlive its turn. This is how it read when `take_turn` last carried
    #: it, where its speech had got to then, and how it read when the agent answered it.
    delivered: str = ""
    delivered_end: float = NEVER
    answered: str = ""
    #: The caller discarded that turn instead.
    cleared: bool = False

    #: What it gives to the present turn, and what of that no `take_turn` has carried.
    words: str = ""
    new_words: str = ""
    #: It goes on from words that the agent was still answering.
    resumes: bool = False
    #: It changes a turn that was already taken; and does so with no further speech.
    late: bool = False
    corrects: bool = False

    @property
    def grew(self) -> bool:
        """Speech is recognised bit by bit, and an invention comes all at once."""
        return self.versions >= 2

    @property
    def explains_to(self) -> float:
        """The latest that its sound may end. An invention accounts for none beyond its own."""
        return self.end + EXPLAINED_S * (self.aside != "no_sound")

    @property
    def waiting(self) -> bool:
        return bool(self.new_words) and not self.aside


NO_SEGMENT = Segment()


def normalised_end(written: str) -> str:
    # The margin is for the marks that normalising removes.
    return normalise(written[-2 * KEPT_CHARS :])[-KEPT_CHARS:]
