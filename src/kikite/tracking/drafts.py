"""Interim results as one text, whichever way the recogniser sends them.

Most send the whole segment each time. OpenAI sends only the newest piece, Google a stable part and
then an unstable one, and Deepgram may finalise only the opening of its last interim result.
"""

from dataclasses import dataclass, replace

from kikite.text import normalise
from kikite.text.morae import speech_s
from kikite.text.spelling import is_version_of, join_written, words_after

#: A final result that falls short of the interim one by this much speech leaves that for the next.
_LEFT_OVER_S = 0.5


@dataclass(frozen=True, slots=True)
class Draft:
    #: Words of earlier speech, which the results after them no longer repeat.
    settled: str = ""
    #: The pieces before the latest, and how many pieces there are.
    earlier: str = ""
    latest: str = ""
    pieces: int = 0
    #: Whether `earlier` and `latest` may be of different speech.
    apart: bool = False
    #: The opening of `settled` that has had its final result, and so won't come again.
    finalised: str = ""

    @property
    def written(self) -> str:
        return join_written(self.settled, self.earlier, self.latest)

    @property
    def in_pieces(self) -> bool:
        """Pieces may not join up rightly, so only a final result can be trusted."""
        return self.pieces > 1

    def unfinalised(self, delivered: str) -> str:
        """Of the words that a turn has carried, those that a final result may yet hold."""
        rest = words_after(self.finalised, delivered) if self.finalised else None
        return delivered if rest is None else rest

    def goes_on_in(self, written: str) -> bool:
        versions = {self.written, join_written(self.earlier, self.latest), self.latest}
        return any(is_version_of(version, written) for version in versions)

    def with_result(self, written: str, final: bool, apart: bool) -> tuple["Draft", bool]:
        """The draft after a result, and whether that closes it."""
        if not self.pieces:
            return Draft(latest=written, pieces=1), final
        settled, unsettled = self.settled, join_written(self.earlier, self.latest)
        if settled and _opens_with(settled, unsettled, written):
            settled, unsettled = "", self.written
        finalised = self.finalised if settled else ""
        if self._restarted_with_latest(written, final):
            settled = join_written(settled, self.earlier) if self.apart else settled
        elif is_version_of(unsettled, written):
            rest = words_after(written, unsettled) if final else None
            if rest and speech_s(normalise(rest)) >= _LEFT_OVER_S and not self.in_pieces:
                settled = join_written(settled, written)
                return Draft(settled, latest=rest, pieces=1, finalised=settled), False
        elif not final and self._extends_latest(written):
            return replace(self, latest=written), False
        elif not final:
            return Draft(settled, unsettled, written, self.pieces + 1, apart, finalised), False
        return Draft(settled, latest=written, pieces=1, finalised=finalised), final

    def _extends_latest(self, written: str) -> bool:
        return (
            self.in_pieces
            and len(written) > len(self.latest) > 1
            and written.startswith(self.latest)
        )

    def _restarted_with_latest(self, written: str, final: bool) -> bool:
        """Whether results are whole after all, and the one before was given up or rewritten."""
        if self.pieces != 2 or is_version_of(self.earlier, written):
            return False
        return (final or len(written) > len(self.latest)) and is_version_of(self.latest, written)


def _opens_with(settled: str, unsettled: str, written: str) -> bool:
    """Whether a result holds the settled words after all, and not only what followed them."""
    if unsettled in (words_after(settled, written) or ""):
        return True
    return is_version_of(settled, written) and not is_version_of(unsettled, written)
