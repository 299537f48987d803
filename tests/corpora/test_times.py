import json

import pytest
from corpora.transcripts import TALK, clock, csv_text, rows, textgrid, write

from kikite import KikiteError
from kikite.corpora import read


def test_a_time_before_each_line_is_not_speech(tmp_path):
    text = "会議\n[0:01] 甲: 始めます\n[0:03] 乙: どうぞ\n"
    conversation = read(write(tmp_path / "a.txt", text))
    assert rows(conversation) == [("甲", 1, None, "始めます"), ("乙", 3, None, "どうぞ")]
    assert "title" in conversation.notes[0]


def test_times_under_unknown_keys_are_reported(tmp_path):
    path = write(tmp_path / "a.jsonl", json.dumps({"speaker": "甲", "at": "0:01", "text": "雨だ"}))
    assert "Not read: at. See --column" in read(path).notes[0]


def test_empty_time_columns_are_reported(tmp_path):
    path = write(tmp_path / "a.csv", csv_text([(who, "", "", text) for who, *_, text in TALK]))
    assert "untimed" in read(path).notes[0]


@pytest.mark.parametrize("short", [False, True])
def test_a_textgrid_that_starts_before_zero_starts_at_zero(tmp_path, short):
    text = textgrid({"A": [(-0.25, 1, "駅に着きました")]}, short)
    conversation = read(write(tmp_path / "a.TextGrid", text))
    assert rows(conversation) == [("A", 0, 1, "駅に着きました")]
    assert "below 0" in conversation.notes[0]


@pytest.mark.parametrize(
    "layout",
    [
        "{who} {start} {end} {text}",
        "{start} {end} {who} {text}",
        "talk 1 {who} {start} {end} <o,f0> {text}",
        "{who}: {text} ({start}-{end})",
        "{who}（{clock}）：{text}",
        "{clock} {who}: {text}",
        "{clock}{who}「{text}」",
        "{who} {clock}\n{text}",
        "{who}: {text} [{clock}]",
        "{start} {who}: {text}",
        "{ms} {ms}0 {who} {text}",
        "<{start}-{end}> {who}\n{text}\n{text}\n{text}\n{text}",
        '{{"s": {start}, "e": {end}, "who": "{who}", "said": "{text}"}}',
    ],
)
def test_times_in_an_unknown_layout_are_refused_rather_than_read_as_words(tmp_path, layout):
    lines = (
        layout.format(who=w, start=a, end=b, text=t, clock=clock(a)[:8], ms=round(a * 1000))
        for w, a, b, t in TALK
    )
    with pytest.raises(KikiteError, match=r"line 1 has times .* layout"):
        read(write(tmp_path / "a.txt", "\n".join(lines)))


@pytest.mark.parametrize(
    "text",
    [
        "営業は 10:00 - 18:00 だそうです。",
        "開演は18:30です。\n終演は20:00の予定です。",
        "甲: 10:30に駅で\n乙: 11:00は無理?\n甲: 気温は12.5から18.0度だって",
        "1.1 はじめに\n" + "雨が降った。\n" * 6 + "1.2 つづき\n晴れた。",
    ],
)
def test_times_of_day_and_section_numbers_are_only_words(tmp_path, text):
    conversation = read(write(tmp_path / "a.txt", text))
    assert [each.line for each in conversation.utterances] == list(range(1, text.count("\n") + 2))


def test_whisper_word_times_are_kept(tmp_path):
    words = [{"word": "今日は", "start": 0, "end": 0.4}, {"word": " 3"}]
    words.append({"word": "時です。", "start": 1.0, "end": 1.5})
    segment = {"start": 0, "end": 1.5, "text": " 今日は3時です。", "words": words}
    path = write(tmp_path / "a.json", json.dumps({"text": "", "segments": [segment]}))
    (utterance,) = read(path).utterances
    assert utterance.speaker == ""
    assert [(w.text, w.end) for w in utterance.words] == [("今日は3", 0.4), ("時です。", 1.5)]


def test_words_listed_beside_the_segments_time_them(tmp_path):
    words = [
        {"word": word, "start": n, "end": n + 1} for n, word in enumerate(["雨", "です", "はい"])
    ]
    segments = [{"start": 0, "end": 2, "text": "雨です。"}, {"start": 2, "end": 3, "text": "はい"}]
    path = write(tmp_path / "a.json", json.dumps({"words": words, "segments": segments}))
    assert [[word.end for word in u.words] for u in read(path).utterances] == [[1, 2], [3]]
