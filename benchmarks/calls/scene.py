"""The caller's end of a call, with the line and the recogniser. It needs no listener.

Tell it when the agent speaks, and call `step` on every tick or only when `due` comes. To make
audio for it, sound whatever is in `record.sounds`, and not `faint`, at each tick.
"""

from math import inf

from benchmarks.calls.caller import Caller
from benchmarks.calls.conditions import Conditions
from benchmarks.calls.microphone import Microphone
from benchmarks.calls.recogniser import ModelledRecogniser
from benchmarks.calls.record import AgentSpeech, CallRecord
from benchmarks.calls.sounds import RecogniserResult, Sound, VoiceChange, speaking_time

#: The caller hangs up after this long with nothing happening: longer than the longest wait of any
#: profile and the longest lag together.
HANG_UP_S = 12.0
#: A call that lasts this long is going round in circles.
_LONGEST_CALL_S = 400.0
_ECHO_DELAY_S = 0.15


class Scene:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._microphone = Microphone(conditions.detector_s)
        self._caller = Caller(conditions, self._microphone)
        self._recogniser = ModelledRecogniser(conditions)
        self._random = conditions.random("echo")
        self._last_activity = 0.0
        self.record = CallRecord(conditions, self._microphone.heard)

    @property
    def due(self) -> float:
        """When something next happens; infinite if it is up to the agent."""
        queues = (self._microphone.voice_changes, self._recogniser.results)
        arrivals = (queue[0].time for queue in queues if queue)
        return min(self._microphone.due, self._recogniser.due, *arrivals)

    def is_over(self, now: float) -> bool:
        return now > _LONGEST_CALL_S or (self.due == inf and now > self._last_activity + HANG_UP_S)

    def hold(self, now: float) -> None:
        """A caller who has been granted time doesn't hang up meanwhile."""
        self._last_activity = max(self._last_activity, now)

    def step(self, now: float) -> list[VoiceChange | RecogniserResult]:
        """What the voice detector and the recogniser have sent by now, in order."""
        microphone, recogniser = self._microphone, self._recogniser
        while min(microphone.due, recogniser.due) <= now:
            if recogniser.due < microphone.due:
                recogniser.work()
            elif sound := microphone.start_next():
                self._caller.notice(sound)
                recogniser.hear(sound)
                self.record.finished = self._caller.finished
        sent: list[VoiceChange | RecogniserResult] = []
        while microphone.voice_changes and microphone.voice_changes[0].time <= now:
            sent.append(microphone.voice_changes.popleft())
        while recogniser.results and recogniser.results[0].time <= now:
            self.record.results.append(recogniser.results.popleft())
            sent.append(self.record.results[-1])
        if sent:
            self._last_activity = max(self._last_activity, now)
        return sorted(sent, key=lambda each: each.time)

    @property
    def next_line(self) -> str:
        """What the agent says when it next speaks. That takes `speaking_time(next_line)`."""
        return self._caller.awaited_prompt.replace(" ", "")

    def agent_starts(self, now: float) -> AgentSpeech:
        """The agent starts `next_line`."""
        text = self.next_line
        speech = AgentSpeech(now, round(now + speaking_time(text), 3), text)
        # An echo of every retry would stop for good an agent that can't tell echo from speech.
        if self._conditions.echoes and all(past.text != text for past in self.record.speeches):
            self._leak(now, self._caller.awaited_prompt.split())
        self._caller.hear_prompt(now, speech.end)
        self.record.speeches.append(speech)
        self._last_activity = speech.end
        return speech

    def agent_is_cut_off(self, now: float) -> None:
        speech = self.record.speeches[-1]
        speech.end, speech.cut_off = now, True
        self._last_activity = now
        self._caller.drop_intentions()
        self._microphone.cancel(lambda sound: sound.source == "echo")

    def agent_responds(self, now: float, text: str) -> None:
        """The agent says a listening response."""
        self.record.responses.append((now, text))
        if self._conditions.echoes and self._random.random() < 0.5:
            self._leak(now, [text])

    def _leak(self, now: float, words: list[str]) -> None:
        """Echo the opening, as a canceller does while it adapts, or a later part, or all."""
        first = self._random.choice((0, 0, self._random.randrange(len(words))))
        count = self._random.choice((1, 2, 3, len(words)))
        start = round(now + _ECHO_DELAY_S, 3)
        for index, word in enumerate(words[: first + count]):
            end = round(start + speaking_time(word), 3)
            if index >= first:
                self._microphone.plan([Sound(word.rstrip("、。"), start, end, "echo")])
            start = end
