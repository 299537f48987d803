"""The model's scores for what has been heard, each worked out once."""

from dataclasses import replace

from kikite.audio.voice import FRAME_S, IPU_GAP_S
from kikite.scores import PauseOpinion, Query, Scorer, Scores
from kikite.text.expectation import Expectation
from kikite.text.intent import Intent
from kikite.tracking import NEVER
from kikite.tracking.heard import Heard, PauseSound


class Opinions:
    def __init__(self, model: Scorer, profile: str) -> None:
        self.class_weights = model.class_weights
        self._model = model
        self._profile = profile
        self._read: tuple[object, Scores] | None = None
        self._heard: tuple[PauseSound, Scores] | None = None
        self._intent: tuple[tuple[str, str, Expectation | None], Intent | None] | None = None

    def intent(self, heard: Heard) -> Intent | None:
        if not heard.text:
            return None
        key = heard.text, heard.agent.context, heard.agent.expected
        if self._intent is None or self._intent[0] != key:
            self._intent = key, self._read_intent(*key)
        return self._intent[1]

    def _read_intent(self, text: str, context: str, expected: Expectation | None) -> Intent | None:
        """The agent's own words say more than the builder's hint, unless they mislead."""
        intent = self._model.read_intent(text, context)
        if expected and not (intent and intent.ask == expected.ask):
            intent = self._model.read_intent(text, expected.question)
            return intent and replace(intent, ask=expected.ask)
        return intent

    def can_hear(self, heard: Heard) -> bool:
        return self._model.has_ears and heard.sound is not None

    def of_words(self, heard: Heard) -> Scores | None:
        if not heard.text:
            return None
        sound = heard.sound
        key = heard.text, heard.agent.context, heard.agent.expected, sound
        if self._read is None or self._read[0] != key:
            audio = None if sound is None else sound.to_end
            intent = self.intent(heard) if heard.agent.context else None
            query = Query(heard.text, heard.agent.context, self._profile, audio, intent)
            self._read = key, self._model.score_queries([query])[0]
        return self._read[1]

    def of_pause(self, heard: Heard) -> Scores | None:
        """By ear, and by the words as far as they cover the speech."""
        by_ear = self._of_sound(heard)
        if by_ear is None:
            return self.of_words(heard)
        by_words = self.of_words(heard) if heard.due.covered else None
        return self._model.fuse(by_words, by_ear, heard.due.covered) if by_words else by_ear

    def apart(self, heard: Heard, time: float) -> PauseOpinion | None:
        """What `of_pause` goes by, from a frame before a pause can bring an event."""
        end = heard.speech.end
        if heard.speaking or heard.agent.speaking or not NEVER < end <= time - IPU_GAP_S + FRAME_S:
            return None
        by_ear = self._of_sound(heard)
        counts = heard.due.covered or by_ear is None
        return PauseOpinion(end, by_ear, self.of_words(heard) if counts else None)

    def _of_sound(self, heard: Heard) -> Scores | None:
        sound = heard.sound
        if sound is None or not self._model.has_ears:
            return None
        if self._heard is None or self._heard[0] is not sound:
            self._heard = sound, self._model.hear(sound.into_pause, self._profile)
        return self._heard[1]
