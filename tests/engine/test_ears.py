"""A pause is judged by ear at once, and again when its words come."""

from dataclasses import dataclass, fields

import numpy as np
import pytest
from engine.talk import CLAUSE, FINISHED, FRAGMENT, Talk, scripted

from kikite import Model
from kikite.scores import scores_of

RATE = 16000
DONE, GOING_ON = "昨日は雨でございました", "昨日は雨だったけど"
#: The recording's first phrase ends here.
END_S = 1.76


@dataclass(frozen=True, eq=False)
class Hearing(Model):
    """Hears every pause as `sounds`, and believes words that cover the speech."""

    sounds: tuple = ()
    clips: list | None = None
    has_ears, audio_s = True, 1.0

    def hear(self, audio, profile):
        self.clips.append(audio)
        return scores_of(self.sounds[:3], *self.sounds[3:], self.class_weights)

    def fuse(self, by_words, by_ear, covered):
        return by_words if covered > 0.5 else by_ear


def hearing(sounds):
    deaf = scripted()
    return Hearing(*(getattr(deaf, each.name) for each in fields(deaf)), sounds=sounds, clips=[])


def spoken(speech, model, words=None, lag_s=0.0, **options):
    samples = np.concatenate((speech[: 2 * RATE], np.zeros(8 * RATE, np.float32)))
    talk, cut = Talk(model, **options), round((END_S + lag_s) * RATE)
    if words is None:
        return talk.audio(samples)
    return talk.interim("").audio(samples[:cut]).text(words).audio(samples[cut:])


def times(talk):
    return [(event.kind, pytest.approx(event.time - END_S, abs=0.07)) for event in talk.events]


def test_with_no_recogniser_the_sound_sets_the_wait(speech):
    assert times(spoken(speech, hearing(FINISHED))) == [("take_turn", 0.3)]
    assert times(spoken(speech, hearing(FRAGMENT))) == [("take_turn", 2.5)]


@pytest.mark.parametrize("lag_s", [0.5, 2])
def test_an_aizuchi_does_not_wait_for_late_words(speech, lag_s):
    (aizuchi,) = spoken(speech, hearing(CLAUSE), GOING_ON, lag_s).responses
    assert aizuchi.kind == "aizuchi"
    assert aizuchi.time - END_S < 0.4


def test_a_turn_that_sounds_finished_is_prepared_for_and_waits_for_its_words(speech):
    talk = spoken(speech, hearing(FINISHED), DONE, 0.9, early=True)
    assert times(talk) == [("prepare", 0.2), ("take_turn", 0.9)]
    assert talk.answers == [DONE]


def test_words_overrule_the_sound(speech):
    assert spoken(speech, hearing(FINISHED), GOING_ON, 0.4).turns[0].time - END_S > 1.5
    assert spoken(speech, hearing(FRAGMENT), DONE, 0.4).turns[0].time - END_S < 0.5


@pytest.mark.parametrize("late_s", [None, 0, 0.5])
def test_each_pause_is_heard_once_and_to_the_same_point_whoever_finds_it(speech, late_s):
    model, cut = hearing(FINISHED), round((END_S + (late_s or 0)) * RATE)
    talk = Talk(model)
    if late_s is None:
        talk.audio(speech[: int(2.35 * RATE)])
    else:
        talk.voice(True).audio(speech[:cut]).voice(False).audio(speech[cut : int(2.35 * RATE)])
    talk.wait(3)
    (clip,) = model.clips
    last_sound_s = (len(clip) - np.flatnonzero(np.abs(clip) > 0.01)[-1]) / RATE
    assert len(clip) == RATE
    assert 0.05 < last_sound_s < 0.2


def test_the_bundled_ears_tell_a_clause_from_a_sentence(bundled, speech):
    talk = Talk(bundled).audio(speech[: int(4.9 * RATE)])
    assert [turn.time for turn in talk.turns] == [pytest.approx(3.95, abs=0.2)]
