"""Drives a listener the way a caller would, and a model whose scores a test chooses."""

from pathlib import Path

import numpy as np

from kikite import Model

RESPONSES = ("aizuchi", "response")

#                aizuchi, response, none, trp, take
FINISHED = (0.03, 0.03, 0.94, 0.97, 0.6)
CLAUSE = (0.35, 0.05, 0.6, 0.2, 0.5)
FRAGMENT = (0.0, 0.0, 1.0, 0.02, 0.5)
ENDINGS = {"ました": FINISHED, "ですか": FINISHED, "ください": FINISHED, "けど": CLAUSE}


class ScriptedNetwork:
    profiles = ("chat",)

    def __init__(self, endings, audio_s):
        self.endings = endings
        self.audio_s = audio_s
        self.queries = []

    def predict(self, queries):
        self.queries += queries
        rows = [
            next((row for end, row in self.endings.items() if query.text.endswith(end)), FRAGMENT)
            for query in queries
        ]
        return np.array(rows, np.float32)


def scripted(endings=None, audio_s=0.0):
    """A model that scores a text by its ending."""
    network = ScriptedNetwork({**(endings or {}), **ENDINGS}, audio_s)
    return Model(Path(), network, network, (4.0, 8.0, 1.0))


class Talk:
    """A listener whose calls chain, and whose events are kept."""

    def __init__(self, model, **options):
        self.listener = model.listener(**options)
        self.events = []
        self.speech_end = None

    def text(self, text, final=True, until=None):
        self.events += self.listener.push_text(text, final, until)
        return self

    def interim(self, text, until=None):
        return self.text(text, False, until)

    def voice(self, speaking):
        self.events += self.listener.push_voice(speaking)
        self.speech_end = self.listener.time
        return self

    def agent(self, speaking, text=""):
        self.events += self.listener.push_agent(speaking, text)
        return self

    def audio(self, samples):
        self.events += self.listener.push_audio(samples)
        return self

    def late(self, *said, lag_s, pause_s=0.4, until=False):
        """Speak each text, and give its only result `lag_s` after its end."""
        time, cues = self.listener.time, []
        for text in said:
            end = time + 0.1 + 0.14 * len(text)
            cues += [(time, self.voice, True), (end, self.voice, False)]
            cues.append((end + lag_s, self.text, text, True, end if until else None))
            time = end + pause_s
        for time, call, *arguments in sorted(cues, key=lambda cue: cue[0]):
            self.wait(max(0, time - self.listener.time))
            call(*arguments)
        return self

    def answer(self, text="かしこまりました。"):
        """The agent's whole turn, once the listener has had time to give it one."""
        return self.wait(3).agent(True, text).wait(2).agent(False).wait(0.5)

    def wait(self, seconds):
        self.events += self.listener.advance(seconds)
        return self

    def close(self):
        self.events += self.listener.close()
        return self

    def sound(self, seconds):
        """Speech with no words yet."""
        return self.voice(True).wait(seconds).voice(False)

    def say(self, text):
        """Speech at an ordinary pace, with interim words, and a final result as it ends."""
        self.voice(True)
        for end in range(2, len(text) + 2, 2):
            self.wait(0.26).interim(text[:end])
        return self.voice(False).text(text)

    @property
    def kinds(self):
        return [event.kind for event in self.events]

    @property
    def responses(self):
        return [event for event in self.events if event.kind in RESPONSES]

    @property
    def turns(self):
        return [event for event in self.events if event.kind == "take_turn"]

    @property
    def answers(self):
        return [event.transcript for event in self.turns]

    @property
    def asides(self):
        return [(aside.text, aside.reason) for aside in self.listener.set_aside]

    @property
    def waited(self):
        """From the end of the last speech to the only `take_turn`."""
        (turn,) = self.turns
        return round(turn.time - self.speech_end, 6)


def call(model=None, **options):
    """With a voice detector and a recogniser, and no listening responses."""
    return Talk(model or scripted(), **{"frequency": 0, **options}).interim("").voice(False).wait(1)
