"""Finding who speaks when, and which files belong together."""

import numpy as np
import pytest
import soxr
from raw.voices import PHRASE_S, RATE, mixed, onsets, read, tracks, true_onsets, write

from kikite import KikiteError, corpora
from kikite.corpora.raw.pairing import find_talks

pytestmark = pytest.mark.usefixtures("heard")


@pytest.mark.parametrize(
    ("room", "rate"),
    [
        ({"bleed": 0}, RATE),
        ({"bleed": 0.4}, 44100),
        ({"bleed": 0.3, "right_gain": 0.1}, RATE),
        ({"bleed": 0.2, "delay_s": 0.25}, 8000),
    ],
)
def test_each_side_gets_its_own_speech_and_none_of_the_bleed(tmp_path, room, rate):
    write(tmp_path / "talk.wav", soxr.resample(mixed(tracks(), **room).T, RATE, rate).T, rate)
    (talk,) = read(tmp_path).conversations
    for side, speaker in enumerate(("left", "right")):
        assert onsets(talk, speaker) == pytest.approx(true_onsets(side), abs=0.15)
        assert talk.audio[speaker] == corpora.AudioSource(
            tmp_path / "talk.wav", side, shared=room["bleed"] > 0
        )
    turns = corpora.label([talk]).turns
    assert [ipu.point.shift for turn in turns for ipu in turn.ipus] == [False, True] * 2 + [None]
    responses = [point.time for point in turns[0].points if point.timing == "aizuchi"]
    assert responses == pytest.approx([0.5 + PHRASE_S, 5.4], abs=0.3)


def test_a_listener_who_is_never_heard_alone_cuts_no_hole_in_the_speaker(tmp_path):
    both = tracks()[:, : round(7.6 * RATE)]
    both[1, : 5 * RATE] = 0
    write(tmp_path / "story.wav", mixed(np.tile(both, 3), delay_s=0.2))
    (story,) = read(tmp_path).conversations
    assert (len(onsets(story, "left")), len(onsets(story, "right"))) == (6, 3)


def test_a_file_for_each_speaker_may_end_early_or_be_doubled(tmp_path):
    left, right = mixed(tracks())
    write(tmp_path / "call_田中.wav", [left, left])
    write(tmp_path / "call_佐藤.wav", right[: 16 * RATE])
    (call,) = read(tmp_path).conversations
    assert onsets(call, "佐藤") == pytest.approx(true_onsets(1), abs=0.15)
    assert call.audio["田中"].path.name == "call_田中.wav"
    # Other commands find the same recordings.
    plain = corpora.read(tmp_path / "call.eaf")
    assert {name: own.path for name, own in plain.audio.items()} == {
        name: own.path for name, own in call.audio.items()
    }


@pytest.mark.parametrize(
    ("names", "talks"),
    [
        ("a_L a_R b_L b_R", {"a": "L R", "b": "L R"}),
        ("talk1_1 talk1_2 talk2_1 talk2_2", {"talk1": "1 2", "talk2": "1 2"}),
        ("agent_1 agent_2 caller_1 caller_2", {"1": "agent caller", "2": "agent caller"}),
        ("talk1A talk1B talk2A talk2B", {"talk1": "A B", "talk2": "A B"}),
        ("x/agent x/caller y/agent y/caller", {"x": "agent caller", "y": "agent caller"}),
        ("agent/1 agent/2 caller/1 caller/2", {"1": "agent caller", "2": "agent caller"}),
        ("c_ch0 c_ch1 d_ch0 d_ch1", {"c": "ch0 ch1", "d": "ch0 ch1"}),
        ("call_1 call_2 call_3", {}),
    ],
)
def test_files_are_paired_by_their_names(tmp_path, names, talks):
    paths = [write(tmp_path / f"{name}.wav", np.zeros(RATE)) for name in names.split()]
    unusable = []
    found = {talk.name: " ".join(talk.speakers) for talk in find_talks(paths, unusable)}
    assert (found, len(unusable)) == (talks, 0 if talks else len(paths))


def everyone(lead_s=0.0):
    return mixed(tracks(lead_s=lead_s))[:, : 19 * RATE].sum(axis=0)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: [everyone()], "is mono.*a channel or a file for each speaker"),
        (lambda: [[everyone()] * 2], "the same sound on both channels"),
        (lambda: [mixed(np.stack([everyone()] * 2), 0, right_gain=0.5)], "the same voices on both"),
        (
            lambda: [mixed(np.stack([everyone(), 0 * everyone()]), 0)],
            "no speech on the side 'right'",
        ),
        (lambda: [everyone(), everyone(1.3)], "take no turns.*mono recording of two people"),
        (lambda: [[everyone()] * 3], "has 3 channels"),
        (lambda: [np.zeros((2, 9))], "no speech"),
    ],
)
def test_what_does_not_part_two_speakers_is_refused_with_the_cause(tmp_path, heard, files, cause):
    for number, samples in enumerate(files()):
        write(tmp_path / f"call_{number}.wav", samples)
    with pytest.raises(KikiteError, match=cause):
        read(tmp_path)
    assert not heard
    assert {file.suffix for file in tmp_path.iterdir()} == {".wav"}


def test_unusable_recordings_are_named_and_the_rest_are_read(tmp_path):
    write(tmp_path / "good.wav", mixed(tracks()))
    write(tmp_path / "mono.wav", everyone())
    (tmp_path / "damaged.mp3").write_text("not audio")
    corpus = read(tmp_path)
    assert [each.name for each in corpus.conversations] == ["good"]
    left_out = [note for note in corpus.notes if note.startswith("Left out")]
    assert ["damaged.mp3" in left_out[0], "mono.wav is mono" in left_out[1]] == [True, True]
