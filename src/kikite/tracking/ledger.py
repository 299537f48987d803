"""Every word of the user's, in one of three states: waiting, delivered, or set aside."""

from collections import deque
from dataclasses import replace
from typing import Any

from kikite.errors import KikiteError
from kikite.events import SetAside
from kikite.text.spelling import join_written
from kikite.tracking import NEVER
from kikite.tracking.segments import KEPT_CHARS, NO_SEGMENT, Segment, normalised_end

#: Four hours of talk without a `take_turn`.
MAX_WAITING_CHARS = 100_000
#: A turn that the agent never answers goes on, and keeps this much of what it has delivered.
_DELIVERED_CHARS = 30_000
_ASIDES_KEPT = 100
_RECENT = 8


class Ledger:
    def __init__(self) -> None:
        #: Where the speech had got to at the last `take_turn`, and when the turn was last cleared.
        self.taken_end = self.cleared_at = NEVER
        #: The latest segments, which further input may still change. Only the last can be interim.
        self._recent: list[Segment] = []
        #: The words before them: of the turn that the agent answered, and of the present one.
        self._answered = self._delivered = self._waiting = ""
        self._new_words = ""
        self._late = False
        self._normalised = ("", "", ""), ""
        self._asides = deque[SetAside](maxlen=_ASIDES_KEPT)

    @property
    def recent(self) -> tuple[Segment, ...]:
        return tuple(self._recent)

    @property
    def latest(self) -> Segment:
        return self._recent[-1] if self._recent else NO_SEGMENT

    @property
    def draft(self) -> Segment:
        """The interim segment; an empty one if there is none."""
        return NO_SEGMENT if self.latest.final else self.latest

    @property
    def late(self) -> bool:
        """Whether words that change a turn already taken are waiting."""
        return self._late or any(segment.late and segment.waiting for segment in self._recent)

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        recent = (_as_aside(segment) for segment in self._recent if segment.aside)
        return (*self._asides, *recent)[-_ASIDES_KEPT:]

    def transcript(self, whole: bool = True) -> str:
        """The turn so far. If not `whole`, enough of its end to decide by."""
        kept = (segment.words for segment in self._recent if not segment.aside)
        parts = (self._answered if self.late else "", self._delivered, self._waiting, *kept)
        return join_written(*(parts if whole else (part[-2 * KEPT_CHARS :] for part in parts)))

    def text(self) -> str:
        """The end of the turn, normalised. Only the recent segments change with each result."""
        parts = (self._answered if self.late else "", self._delivered, self._waiting)
        if parts != self._normalised[0]:
            written = join_written(*(part[-2 * KEPT_CHARS :] for part in parts))
            self._normalised = parts, normalised_end(written)
        kept = (each.text for each in self._recent if each.words and not each.aside)
        return join_written(self._normalised[1], *kept)[-KEPT_CHARS:]

    def new_words(self, whole: bool = True) -> str:
        """What no `take_turn` has carried."""
        parts = (self._new_words, *(each.new_words for each in self._recent if each.waiting))
        return join_written(*(parts if whole else (part[-2 * KEPT_CHARS :] for part in parts)))

    def check_room(self, written: str) -> None:
        if len(self._waiting) + len(written) > MAX_WAITING_CHARS:
            raise KikiteError(
                f"More than {MAX_WAITING_CHARS:,} characters would be waiting for a turn. "
                "Let time pass, or end the agent's turn."
            )

    def put(self, segment: Segment) -> None:
        """Replace the interim segment, or add one after the last."""
        if self.draft.written:
            self._recent.pop()
        if segment.final and segment.delivered and not segment.new_words:
            # It only confirms what the agent has.
            self._delivered = join_written(self._delivered, segment.words)
            if not segment.words and segment.delivered_end == self.taken_end:
                self._answered = join_written(self._answered, segment.written)
            segment = replace(segment, words="", delivered="")
        self._recent.append(segment)
        if len(self._recent) > _RECENT:
            self._fold(self._recent.pop(0))

    def replace(self, segment: Segment, by: Segment) -> None:
        self._recent = [by if each is segment else each for each in self._recent]

    def amend(self, segment: Segment, **changes: Any) -> Segment:
        self.replace(segment, amended := replace(segment, **changes))
        return amended

    def deliver(self, speech_end: float) -> None:
        """A `take_turn` has carried the turn."""
        draft, answered = self.draft, self._answered if self.late else ""
        self.taken_end = speech_end
        self._fold_finals()
        delivered = join_written(answered, self._delivered, self._waiting)
        self._delivered = delivered[-_DELIVERED_CHARS:]
        self._answered = self._waiting = self._new_words = ""
        self._late = False
        if draft.waiting:
            self._recent[-1] = replace(
                draft,
                answered="",
                cleared=False,
                delivered=draft.written,
                delivered_end=speech_end,
                new_words="",
                late=False,
                corrects=False,
            )

    def retract(self, words: str) -> None:
        """The open segment corrects these words, with which a turn that was taken ended."""
        if self._delivered.endswith(words):
            self._delivered = self._delivered.removesuffix(words)
        else:
            self._answered = self._answered.removesuffix(words)

    def let_answer_stand(self) -> None:
        """Late words go to the agent as a turn of their own, without the answered one."""
        self._answered = ""

    def answer(self) -> None:
        """The agent answers what was delivered. Whatever is waiting goes on waiting."""
        self._answered, self._delivered = self._delivered, ""
        self._recent = [_as_answered(segment) for segment in self._recent]

    def clear(self, now: float) -> None:
        """Discard the turn."""
        if new_words := self.new_words():
            self._asides.append(SetAside(new_words, now, "cleared"))
        self.deliver(now)
        self.answer()
        self._answered, self.cleared_at = "", now
        self.amend(self.draft, cleared=True)

    def _fold_finals(self) -> None:
        while self._recent and self._recent[0].final:
            self._fold(self._recent.pop(0))

    def _fold(self, segment: Segment) -> None:
        if segment.aside:
            self._asides.append(_as_aside(segment))
        else:
            self._waiting = join_written(self._waiting, segment.words)
            self._new_words = join_written(self._new_words, segment.new_words)
            self._late |= segment.late and segment.waiting


def _as_aside(segment: Segment) -> SetAside:
    assert segment.aside
    return SetAside(segment.words, segment.changed_at, segment.aside)


def _as_answered(segment: Segment) -> Segment:
    if not segment.delivered:
        return segment
    return replace(
        segment,
        answered=segment.delivered,
        # If it has changed since, the answer is already out of date.
        words=segment.words if segment.new_words else "",
        new_words=segment.words if segment.new_words else "",
        late=segment.waiting,
    )
