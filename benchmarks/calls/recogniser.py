"""A streaming recogniser that gets every word right in the end, in its style and with its lag."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from benchmarks.calls.conditions import LAGS_S, Conditions, Trouble
from benchmarks.calls.sounds import RecogniserResult, Sound

#: Lag varies by up to this share of itself, and by no more than this many seconds.
_JITTER = 0.3
_REPEAT_S = 0.05
#: How often a trouble strikes where it could.
_TROUBLED = 0.15


class ModelledRecogniser:
    """Call `hear` as each sound starts, and `work` whenever `due` comes."""

    def __init__(self, conditions: Conditions) -> None:
        #: On their way to the listener, in order.
        self.results: deque[RecogniserResult] = deque()
        self._conditions = conditions
        self._style = conditions.style
        self._random = conditions.random("recogniser")
        self._mishaps = conditions.random("mishaps")
        self._segment: list[Sound] = []
        self._remembered: list[str] = []
        self._reported: list[str] = []
        self._speech_end = 0.0
        self._last_sent = RecogniserResult(0.0, "", False, None, ())
        self._next_report = inf

    @property
    def due(self) -> float:
        return min(self._next_report, self._endpoint) if self._segment else inf

    @property
    def _endpoint(self) -> float:
        return round(self._speech_end + self._conditions.endpoint_s, 3)

    def hear(self, sound: Sound) -> None:
        if not sound.text:
            return
        if not self._segment:
            self._next_report = round(sound.start + self._style.every_s, 3)
            if sound.start - self._speech_end >= self._style.memory_s:
                self._remembered = []
        self._segment.append(sound)
        self._speech_end = max(self._speech_end, sound.end)

    def work(self) -> None:
        now = self.due
        if now == self._endpoint:
            self._end_segment(now)
            return
        self._next_report = round(now + self._style.every_s, 3)
        said = next((i for i, word in enumerate(self._segment) if word.end > now), None)
        if self._style.splits and said is not None and said > 1 and self._random.random() < 0.4:
            self._finalise(now, self._random.randint(said - 1, said))
        else:
            self._report(now, self._segment[:said])

    def _end_segment(self, now: float) -> None:
        if self._style.finals != "last" or self._style.form == "delta":
            self._report(now, self._segment)
        self._finalise(now, len(self._segment))

    def _report(self, now: float, words: list[Sound]) -> None:
        texts = [self._draft(word) for word in words]
        if self._style.half_words and len(words) < len(self._segment):
            texts += self._half_word(self._segment[len(words)], now)
        if texts == self._reported or not texts:
            return
        if self._style.form == "delta":
            pieces = [[text] for text in texts[len(self._reported) :]]
        elif self._style.form == "parts" and len(texts) > 1:
            pieces = [texts[:-1], texts[-1:]]
        else:
            pieces = [self._remembered + texts]
        self._reported = texts
        covered = words[-1].end if len(texts) == len(words) else now
        arrival, until = self._arrival(now, covered), self._until(now, covered)
        for piece in pieces:
            final = self._style.finals == "all"
            self._send(RecogniserResult(arrival, self._join(piece), final, until, tuple(words)))

    def _finalise(self, now: float, count: int) -> None:
        words, self._segment = self._segment[:count], self._segment[count:]
        texts = [word.text for word in words]
        reported, self._reported = self._reported == texts and self._style.form == "whole", []
        text, covered = self._join(self._remembered + texts), max(word.end for word in words)
        if self._style.memory_s:
            self._remembered += texts
        until = self._until(covered if self._segment else now, covered)
        if self._style.finals == "none" and not reported:
            self._send(
                RecogniserResult(self._arrival(now, covered), text, False, until, tuple(words))
            )
        elif self._style.finals == "all":
            arrival = round(max(now, self._last_sent.time + _REPEAT_S), 3)
            self._send(replace(self._last_sent, time=arrival))
        elif self._style.finals == "last" and not (reported and self._strikes("drops")):
            if self._conditions.punctuation and not self._segment and not self._style.memory_s:
                text += "？" if text.endswith("か") else "。"
            arrival = self._arrival(now, covered)
            self._send(RecogniserResult(arrival, text, True, until, tuple(words)))
            if self._strikes("resends"):
                self._send(replace(self._last_sent, time=round(arrival + _REPEAT_S, 3)))
            if not self._segment and self._strikes("blanks"):
                blank = RecogniserResult(round(arrival + _REPEAT_S, 3), "", True, until, ())
                self._send(blank)

    def _strikes(self, trouble: Trouble) -> bool:
        return self._conditions.trouble == trouble and self._mishaps.random() < _TROUBLED

    def _draft(self, word: Sound) -> str:
        rewrites = self._conditions.trouble == "rewrites" and self._style.finals == "none"
        return word.draft if (self._style.revises or rewrites) and word.draft else word.text

    def _half_word(self, word: Sound, now: float) -> list[str]:
        text = self._draft(word)
        letters = int(len(text) * (now - word.start) / (word.end - word.start))
        return [text[:letters]] if letters > 0 and word.source != "noise" else []

    def _join(self, texts: Sequence[str]) -> str:
        return (" " if self._conditions.spaces else "").join(texts)

    def _until(self, read: float, covered: float) -> float | None:
        return {"none": None, "words": covered, "audio": read}[self._conditions.until]

    def _arrival(self, now: float, covered: float) -> float:
        lag_s = self._conditions.lag_s
        lag_s += self._random.uniform(-1, 1) * _JITTER * min(lag_s, 1.0)
        if self._strikes("stalls"):
            lag_s += self._mishaps.uniform(0.5, 3.0)
        return round(max(now, self._last_sent.time, min(now + lag_s, covered + max(LAGS_S))), 3)

    def _send(self, result: RecogniserResult) -> None:
        self._last_sent = result
        self.results.append(result)
