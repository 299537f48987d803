"""Recognisers that mark every result as final, and end a segment by sending its last one again."""

from dataclasses import dataclass

from kikite.text.morae import speech_s
from kikite.text.spelling import is_number
from kikite.tracking.lag import FASTEST
from kikite.tracking.segments import Result

#: The silence by which such a recogniser has ended its segment.
_ENDPOINT_S = 0.9


@dataclass(frozen=True, slots=True)
class Resending:
    #: Whether this recogniser has lately done so, and whether its last final was sent again.
    habitual: bool = False
    just_now: bool = False

    @property
    def segment_goes_on(self) -> bool:
        return self.habitual and not self.just_now

    def is_end(self, result: Result, previous: Result) -> bool:
        """Whether `result` only marks the end of the segment."""
        return self.segment_goes_on and _is_same_final(result, previous)

    def after(self, result: Result, previous: Result) -> "Resending":
        if self.just_now:
            return Resending(self.habitual)
        if not _is_same_final(result, previous):
            return Resending(self.habitual and result.text[:1] == previous.text[:1])
        # The groups of a number are often alike, so they prove nothing.
        too_soon = result.time - previous.time < FASTEST * speech_s(result.text)
        return Resending(self.habitual or (too_soon and not is_number(result.text)), True)


def _is_same_final(result: Result, previous: Result) -> bool:
    soon = result.time - previous.time <= _ENDPOINT_S
    return soon and result.final and result.written == previous.written
