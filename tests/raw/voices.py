"""Short two-channel conversations, made of the demo's synthetic speech."""

import wave
from functools import cache
from pathlib import Path

import numpy as np

from kikite import clips, corpora
from kikite.audio import files

RATE = 16000
#: Side, onset and what is said: a phrase of the demo by its number, or an aizuchi.
SCRIPT = [(0, 0.5, 0), (1, 3.6, "うん"), (0, 4.4, 0), (1, 5.4, "はい"), (1, 7.8, 0), (1, 11.5, 0)]
SCRIPT += [(0, 15.0, 0)]
SECONDS = 19
PHRASE_S = 2.9


@cache
def phrase():
    """久しぶりに妹と軽井沢に行ったんですよ"""
    story = files.read(Path(__file__).parents[2] / "demo" / "story.ogg")
    return story[round(1.735 * RATE) :][: round(PHRASE_S * RATE)]


def tracks(times=1, lead_s=0.0):
    both = np.zeros((2, SECONDS * RATE), np.float32)
    for side, onset, said in SCRIPT:
        sound = clips.clip(said) if said else phrase()
        both[side, round(onset * RATE) :][: len(sound)] = 0.05 * sound / sound.std()
    return np.pad(np.tile(both, times), ((0, 0), (round(lead_s * RATE), 0)))


def mixed(both, bleed=0.2, delay_s=0.002, right_gain=1.0, seed=0):
    heard = both + bleed * np.roll(both[::-1], round(delay_s * RATE), axis=1)
    heard = heard + np.random.default_rng(seed).normal(0, 0.001, both.shape)
    return (heard * [[1], [right_gain]]).astype(np.float32)


def write(path, samples, rate=RATE):
    samples = np.atleast_2d(samples)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((len(samples), 2, rate, 0, "NONE", ""))
        wav.writeframes(files.as_int16(samples.T).tobytes())
    return path


def read(*paths, options=corpora.ReadOptions(), **maker):  # noqa: B008
    return corpora.read_all(*paths, options=options, maker=corpora.TranscriptMaker(**maker))


def onsets(conversation, speaker):
    return [each.start for each in conversation.utterances if each.speaker == speaker]


def true_onsets(side):
    return [onset for own, onset, _ in SCRIPT if own == side]
