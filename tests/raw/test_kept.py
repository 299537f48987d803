"""The transcripts that are kept: reused, corrected, outdated and resumed."""

import shutil
import tracemalloc

import pytest
from corpora.transcripts import csv_text
from raw.voices import SECONDS, mixed, onsets, read, tracks, true_onsets, write

from kikite import KikiteError, corpora, errors
from kikite.corpora.raw import intake, stretches

pytestmark = pytest.mark.usefixtures("heard")


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "talks" / "talk.wav", mixed(tracks())).parent


def correct(file, old="うん", new="なるほど"):
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    return file.read_bytes()


def texts(corpus):
    return {each.text for talk in corpus.conversations for each in talk.utterances}


def test_a_second_run_recognises_nothing_even_in_a_copy_of_the_folder(folder, heard, tmp_path):
    (first,) = read(folder).conversations
    heard.clear()
    (second,) = read(
        shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)
    ).conversations
    assert (second.utterances, heard) == (first.utterances, [])
    assert sorted(file.name for file in folder.iterdir()) == ["talk.eaf", "talk.wav"]
    assert corpora.read(folder / "talk.eaf").audio["right"].channel == 1


def test_the_words_are_no_more_readable_than_the_recording(folder):
    (folder / "talk.wav").chmod(0o440)
    read(folder)
    assert (folder / "talk.eaf").stat().st_mode & 0o777 == 0o640


def test_corrections_count_and_outlast_another_model(folder):
    read(folder, asr="tiny")
    correct(folder / "talk.eaf", 'PARTICIPANT="left"', 'PARTICIPANT="田中"')
    corrected = correct(folder / "talk.eaf")
    corpus = read(folder, asr="small")
    assert "なるほど" in texts(corpus)
    assert corpus.conversations[0].audio["田中"].channel == 0
    assert (folder / "talk.eaf").read_bytes() == corrected


def test_corrections_follow_a_recording_that_is_renamed(folder, heard):
    read(folder)
    correct(folder / "talk.eaf")
    renamed = (folder / "talk.wav").rename(folder / "面談.WAV")
    heard.clear()
    (talk,) = (corpus := read(folder)).conversations
    assert ("なるほど" in texts(corpus), talk.audio["left"].path, heard) == (True, renamed, [])


def test_an_uncorrected_file_is_made_again_for_a_named_model_or_a_new_recording(folder, heard):
    def recognises(**maker):
        heard.clear()
        read(folder, **maker)
        return bool(heard)

    models = ("tiny", None, "openai/whisper-tiny", "base")
    assert [recognises(asr=asr) for asr in models] == [True, False, False, True]
    write(folder / "talk.wav", mixed(tracks(lead_s=2)))
    assert onsets(read(folder).conversations[0], "left")[0] == pytest.approx(2.5, abs=0.15)
    write(folder / "talk.wav", tracks().sum(axis=0))
    with pytest.raises(KikiteError, match="is mono"):
        read(folder)


def test_a_corrected_file_keeps_a_recording_only_while_it_sounds_the_same(folder):
    read(folder)
    corrected = correct(folder / "talk.eaf")
    write(folder / "talk.wav", mixed(tracks(), right_gain=0.5, seed=1))
    assert read(folder).conversations[0].audio
    write(folder / "talk.wav", mixed(tracks()[::-1]))
    corpus = read(folder)
    assert not corpus.conversations[0].audio
    assert "recording has changed" in " ".join(corpus.notes)
    assert (folder / "talk.eaf").read_bytes() == corrected


def test_a_correction_made_while_a_file_is_being_remade_stays(folder):
    read(folder, asr="tiny")

    def meanwhile(title, fraction):
        if title.startswith("Transcribing") and not fraction:
            correct(folder / "talk.eaf")

    assert "なるほど" in texts(read(folder, asr="base", on_progress=meanwhile))


@pytest.mark.parametrize("given", ["", "talk.wav"])
def test_a_file_that_an_edit_broke_is_named_and_left_alone(folder, given):
    read(folder)
    damaged = correct(folder / "talk.eaf", "</TIER>", "")
    with pytest.raises(KikiteError, match=r"talk\.eaf: it is not well-formed"):
        read(folder / given)
    assert (folder / "talk.eaf").read_bytes() == damaged


def test_peoples_own_transcripts_come_first(folder, heard):
    read(folder)
    rows = [("A", 0.5, 3.4, "こんにちは。"), ("B", 7.8, 10.7, "どうも。")]
    (folder / "talk.csv").write_text(csv_text(rows), "utf-8")
    write(folder / "new.wav", mixed(tracks()))
    write(folder / "far" / "old.wav", mixed(tracks()))
    (folder / "old.txt").write_text("A: 昔の話です。\nB: そうですか。", "utf-8")
    formats = {each.name: each.format for each in read(folder).conversations}
    assert formats.keys() == {"talk", "new", "old"}
    assert [name for name, kind in formats.items() if kind == "ELAN"] == ["new"]


def test_transcripts_are_still_read_without_the_asr_extra(folder, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(KikiteError, match="'asr' extra"):
        read(folder)
    (folder / "old.txt").write_text("A: 昔の話です。\nB: そうですか。", "utf-8")
    assert "'asr' extra" in " ".join(read(folder).notes)


@pytest.mark.parametrize("why", ["read-only", "archive", "option"])
def test_transcripts_that_cannot_lie_beside_are_found_again(
    folder, heard, data_folder, monkeypatch, why
):
    def check_writable(path):
        if path.parent == folder:
            raise KikiteError("Permission denied")

    given, chosen = folder, None
    if why == "read-only":
        monkeypatch.setattr(intake, "check_writable", check_writable)
    elif why == "archive":
        given = shutil.make_archive(folder, "tar", folder)
    else:
        data_folder = chosen = folder / "text"
    assert str(data_folder) in " ".join(read(given, folder=chosen).notes)
    correct(*data_folder.iterdir())
    heard.clear()
    corpus = read(given)
    assert [(each.name, len(each.audio)) for each in corpus.conversations] == [("talk", 2)]
    assert ("なるほど" in texts(corpus), heard) == (True, [])


def test_channels_names_the_speakers_at_any_run(folder):
    read(folder)
    (talk,) = read(folder, options=corpora.ReadOptions(channels=("客", "<店員>"))).conversations
    assert talk.audio["<店員>"].channel == 1
    assert onsets(talk, "客") == pytest.approx(true_onsets(0), abs=0.15)


def test_a_stop_inside_a_long_recording_loses_little(tmp_path, heard, monkeypatch):
    monkeypatch.setattr(stretches, "_STRETCH_S", 25)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: {0}, raising=False)
    for name in ("whole", "stopped"):
        write(tmp_path / name / "talk.wav", mixed(tracks(times=5)))
    (whole,) = read(tmp_path / "whole").conversations
    expected = [SECONDS * n + onset for n in range(5) for onset in true_onsets(0)]
    assert onsets(whole, "left") == pytest.approx(expected, abs=0.15)
    everything = len(heard)

    def stop(title, fraction):
        if title.startswith("Transcribing") and fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read(tmp_path / "stopped", on_progress=stop)
    (journal,) = (tmp_path / "stopped").glob(".*")
    journal.write_bytes(journal.read_bytes() + b'\n{"origin":{"stem":"\xe3')
    heard.clear()
    corpus = read(tmp_path / "stopped")
    assert corpus.conversations[0].utterances == whole.utterances
    assert len(heard) < 0.6 * everything
    assert "Resumed" in " ".join(corpus.notes)
    assert not journal.exists()


def test_memory_does_not_grow_with_a_recording(tmp_path, monkeypatch):
    monkeypatch.setattr(stretches, "_STRETCH_S", 25)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: {0}, raising=False)
    monkeypatch.setattr("kikite.corpora.raw.speech_lines.find_ipus", lambda blocks: [])
    peaks = []
    for times in (6, 18):
        folder = write(tmp_path / str(times) / "talk.wav", mixed(tracks(times))).parent
        tracemalloc.start()
        with pytest.raises(KikiteError, match="Without any utterance"):
            read(folder)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_splits_may_list_the_recordings(folder):
    (folder.parent / "splits.json").write_text('{"dev": ["talk.wav"]}')
    divided = corpora.split(read(folder).conversations, folder.parent / "splits.json")
    assert [each.name for each in divided.dev] == ["talk"]
