"""Keeps the test and dev calls out of training, as a pattern can produce one by chance."""

from collections.abc import Iterable

from benchmarks.real_calls.rows import CallRow
from kikite.text import normalise

#: Anything shorter, such as はい, belongs to everyone.
_SHORTEST = 5
#: A filler may come first.
_OPENING_CHARS = 8
#: Calls of these kinds are known by what they say, however they open and end.
_TOLD_KINDS = ("urgent", "calm", "hold", "story", "sad", "glad")
_GIST_CHARS, _GIST_SHARE = 7, 0.75


class HeldOut:
    def __init__(self, rows: Iterable[CallRow]) -> None:
        self._calls: set[str] = set()
        #: By their first characters.
        self._gists: dict[str, tuple[str, ...]] = {}
        for row in rows:
            if len(call := normalise(row.caller)) >= _SHORTEST:
                self._calls.add(call)
            phrase = normalise(row.caller.partition("/")[0])
            if row.kind in _TOLD_KINDS and len(phrase) >= _GIST_CHARS:
                gist = phrase[: max(_GIST_CHARS, int(_GIST_SHARE * len(phrase)))]
                self._gists[gist[:_GIST_CHARS]] = (*self._gists.get(gist[:_GIST_CHARS], ()), gist)

    def __contains__(self, text: str) -> bool:
        return any(text[start:] in self._calls for start in range(_OPENING_CHARS)) or any(
            text.startswith(self._gists.get(text[start : start + _GIST_CHARS], ()), start)
            for start in range(len(text))
        )
